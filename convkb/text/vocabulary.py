"""How much a word says about a subject."""

from functools import cache, lru_cache

from convkb.text import lexicon
from convkb.text.fold import is_han
from convkb.text.synonyms import word_groups

# By the first letter of jieba's tags. Any other is a function word.
_BY_PART_OF_SPEECH = {"n": 1.0, "j": 1.0, "l": 0.8, "i": 0.6, "s": 0.7, "v": 0.7, "b": 0.6, "a": 0.45, "z": 0.3}
# jieba's tags for rare words are unreliable: many nouns are tagged as numbers, adverbs or times.
_MISTAGGED = 0.7
_RARE_ENOUGH_TO_DOUBT_ITS_TAG = 0.8
_LATIN_WORD, _UNKNOWN_WORD, _SINGLE_CHARACTER = 0.9, 0.7, 0.35
_LONGEST_LATIN_WORD = 30
# What is left of a word's weight if it is among the commonest, and if it holds a function character.
_WHEN_COMMON, _WITH_FUNCTION_CHARACTER = 0.25, 0.5
_TIMES = frozenset("年月日天周号早晚午夜晨今明昨前后上下时期末初底本近来当此现在目星礼拜中间刻代去平常同过未将从季度点")
_NUMERALS = "零一二两三四五六七八九十百千万亿几半第每好多整"
FUNCTION_CHARACTERS = frozenset(
    "我你他她它咱的了吗呢吧啊呀嘛哦哈是不没就都也还又再很太这那哪啥咋个把被给让在有要得着过先才"
)


@lru_cache(maxsize=100_000)
def weight(word: str) -> float:
    """Return how much a folded word says: from 0 for one that could stand anywhere to 1 for a rare noun."""
    if word in stopwords() or not word[:1].isalnum():
        return 0.0
    if not is_han(word[0]) and word.isascii():
        has_letters = sum(map(str.isalpha, word)) > 1
        return 0.0 if not has_letters or len(word) > _LONGEST_LATIN_WORD else _LATIN_WORD
    entry = lexicon.look_up(word)
    if entry is None:
        return 0.0 if len(word) == 1 or not FUNCTION_CHARACTERS.isdisjoint(word) else _UNKNOWN_WORD
    rarity, tag = entry.rarity, entry.part_of_speech[0]
    if len(word) == 1:
        return _SINGLE_CHARACTER * rarity if tag in "nv" and word not in FUNCTION_CHARACTERS else 0.0
    is_a_quantity = 2 * sum(map(_NUMERALS.__contains__, word)) >= len(word) or _TIMES.issuperset(word)
    is_mistagged = not is_a_quantity and (tag in "tm" or (tag in "dfq" and rarity > _RARE_ENOUGH_TO_DOUBT_ITS_TAG))
    by_tag = _BY_PART_OF_SPEECH.get(tag, _MISTAGGED if is_mistagged else 0.0)
    by_rarity = _WHEN_COMMON + (1 - _WHEN_COMMON) * rarity
    return by_tag * by_rarity * (1 if FUNCTION_CHARACTERS.isdisjoint(word) else _WITH_FUNCTION_CHARACTER)


@lru_cache(maxsize=100_000)
def can_join(word: str) -> bool:
    """Return whether a character that was cut off alone may be half of a word that the dictionary lacks: 看板."""
    entry = lexicon.look_up(word) if len(word) == 1 and is_han(word) else None
    return bool(
        entry
        and entry.part_of_speech[0] in "nvajb"
        and word not in FUNCTION_CHARACTERS
        and word not in "去来到说做想能会用请帮"
    )


@cache
def stopwords() -> frozenset[str]:
    return frozenset(word for group in word_groups("stopwords.txt") for word in group)
