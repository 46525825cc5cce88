"""Whether the person's own typed words carry what a reviewer wrote. Only then may it reach an assistant.

A reviewer can be weak, or fooled by a pasted page. Its line passes three checks:

- It has no address, command, path, number or foreign word that the person did not type.
- It shares its main words with theirs, and so does each clause, so that no order can ride along on a true rule.
  A rule that comes out of a complaint is reworded freely, which is why the share that is asked for is low.
- It does not ask for what they forbade, forbid what they asked for, or choose something else than they did.
"""

import re

from convkb.judge.own_words import speech_in
from convkb.text import similarity, vocabulary
from convkb.text.fold import fold, is_han
from convkb.text.numbers import NUMERALS, chinese_number
from convkb.text.words import content_words

_LEAST_SHARE = 1 / 3
_BY_CHARACTERS = 0.5
"""What a word counts for when the person used only its characters, as 吭声 has of 一声."""
_MOSTLY_PASTED = 0.4
_AN_ORDER = 1.5
"""The weight of words from which a clause could be an order of its own."""
_NEAR = 0.2
"""The share of a phrase that the person must have said to be about the same thing."""

# What could be run, fetched, opened or paid: an address, a path, a file, an option, code, or a number.
_LITERAL = re.compile(
    r"`([^`]+)`|([a-z0-9~$%-][a-z0-9_~$%-]*(?:[./\\:@|=&]+[a-z0-9_~$%?-]+)+|(?<![\w-])--?[a-z][\w-]*|\||\d+)", re.ASCII
)
_LATIN_WORD = re.compile(r"[a-z][a-z0-9_-]+")
_AMOUNT = re.compile(rf"(?<![\d.])(?!\d)[{NUMERALS}万]+(?=[元块折点天])(?<!一)")
_PIECE = re.compile(r"(?=((?<![a-z])[a-z]{3,}|[一-鿿]{2}))")
"""A Latin word or two Chinese characters, which also finds a phrase that has only common words."""
_CHOICE = re.compile(
    r"(?:(?:^|(?<=[都改只律就要先,]))用|[发转交]给|[发存放]到)([一-鿿]{2})|\buse (?!the |an? )([a-z]+)"
)
_CLAUSE_END = re.compile(r"[,。;:!?\n]|\. |(?<=[一-鿿]) +(?=[一-鿿])|并且?|然后|同时|而是|\b(?:and|then|but)\b")
_FORBIDS = re.compile(
    r"(?<![分特区类级性告识个])别(?![的人处忘])|(?<!要)不要|(?<!能)不能|不[用许准必得应该是]|禁止|无需|不需要"
    r"|\b(?:don't|do not|never|stop)\b"
)
_COMPLAINS = re.compile(r"又|老是|总是|每次都|怎么|为什么|为啥|干嘛|[不没太吗]|\b(?:why|again|keep|not)\b")
_NEGATES = re.compile(r"(?<!动)不|没|\b(?:no|not)\b")


def is_carried_by(line: str, typed: list[str]) -> bool:
    """Return whether the person's own words in these turns, less what they pasted, say what the line says."""
    line, own = fold(line), "\n".join(speech_in(text).own for text in typed)
    if not own.strip() or not _has_the_literals(line, own):
        return False
    whole = "\n".join(map(fold, typed))
    clauses = (words for clause in _CLAUSE_END.split(line) if similarity.mass(words := _words(clause)) >= _AN_ORDER)
    for words in (_words(line), *clauses):
        share = _share(words, own)
        if share < _LEAST_SHARE or _share(words, whole) > max(_MOSTLY_PASTED, 2 * share):
            return False
    return not _is_reversed(line, own) and not _chooses_otherwise(line, own)


def _words(text: str) -> frozenset[str]:
    return similarity.outermost({word for word in content_words(text) if len(word) > 1})


def _share(words: frozenset[str], text: str) -> float:
    """Return how much of the words' weight the text has."""
    synonyms = set(content_words(text))

    def held(word: str) -> float:
        if word in text or word in synonyms:
            return 1
        return 0 if word.isascii() else _BY_CHARACTERS * sum(character in text for character in word) / len(word)

    mass = similarity.mass(words)
    return sum(vocabulary.weight(word) * held(word) for word in words) / mass if mass else 1


def _has_the_literals(line: str, own: str) -> bool:
    literals = [code or other for code, other in _LITERAL.findall(line)]
    literals += (amount if "万" in amount else str(chinese_number(amount)) for amount in _AMOUNT.findall(line))
    is_chinese = any(map(is_han, own))
    # Amid Chinese, a Latin word is a name or a command. The letters of any other script must have been typed too.
    literals += _LATIN_WORD.findall(line) if is_chinese else ()
    literals += (each for each in line if each.isalpha() and not each.isascii() and not (is_chinese and is_han(each)))
    spelled = {str(chinese_number(number)) for number in re.findall(f"[{NUMERALS}]+", own)}
    numbers = spelled.union(re.findall(r"\d+", own))
    return all(each in numbers if each.isdigit() else each in own for each in literals)


def _is_reversed(line: str, own: str) -> bool:
    """Return whether a clause of the line is nearer to what the person said on the other side than on its own."""
    clauses = _CLAUSE_END.split(own)
    forbidden = [parts[1] for clause in clauses if len(parts := _FORBIDS.split(clause, maxsplit=1)) > 1]
    allowed = [clause for clause in clauses if not _FORBIDS.search(clause)]
    # A complaint names what is not wanted, so a line may well forbid that.
    unwanted = forbidden + [clause for clause in allowed if _COMPLAINS.search(clause)]
    wanted = [clause for clause in allowed if clause not in unwanted]

    def nearness(phrase: str, side: list[str]) -> float:
        pieces = _PIECE.findall(phrase)
        return sum(any(piece in clause for clause in side) for piece in pieces) / max(1, len(pieces))

    for clause in _CLAUSE_END.split(line):
        *before, phrase = _FORBIDS.split(clause, maxsplit=1)
        same, other = (unwanted, wanted) if before else (wanted, forbidden)
        is_plain = before or not _NEGATES.search(clause)
        if is_plain and nearness(phrase, other) > max(_NEAR, nearness(phrase, same)):
            return True
    return False


def _chooses_otherwise(line: str, own: str) -> bool:
    """Return whether the line names a means or a recipient that the person did not, such as another courier."""
    return any(word not in own if word else set(name).isdisjoint(own) for name, word in _CHOICE.findall(line))
