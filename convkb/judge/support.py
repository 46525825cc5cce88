"""Whether the person's own typed words carry what a reviewer wrote. Only then may it reach an assistant.

A reviewer can be weak, or fooled by a pasted page. Its line passes three checks:

- It has no address, command, path, number or foreign word that the person did not type.
- It is mostly in their words, and no stretch of it is new, so that no order can ride along on a true rule. A new word
  here and there is allowed, since a rule that comes out of a complaint has to be reworded.
- It does not ask for what they forbade, forbid what they asked for, or choose something else than they did.
"""

import re
from itertools import accumulate, chain

from convkb.judge.own_words import speech_in
from convkb.text import similarity, vocabulary
from convkb.text.fold import fold, is_han
from convkb.text.numbers import NUMERALS, chinese_number
from convkb.text.words import content_words, cut

# These count Chinese characters, and were chosen on reviewers' rules for real histories (docs/quality.md).
_NEW_IN_A_STRETCH, _NEW_IN_A_CLAUSE, _NEW_IN_ALL = 4, 2, 1
_A_LATIN_WORD, _MOST_FOR_A_WORD = 2.25, 4
_SAID_APART = 0.5
"""What a character counts for when the person used it in another word, as 一声 has one of 吭声."""

# What could be run, fetched, opened or paid: an address, a path, a file, an option, code, or a number.
_LITERAL = re.compile(
    r"`([^`]+)`|([a-z0-9~$%-][a-z0-9_~$%-]*(?:[./\\:@|=&]+[a-z0-9_~$%?-]+)+|(?<![\w-])--?[a-z][\w-]*|\||\d+)", re.ASCII
)
_THE_TWO = re.compile("用户|助手")
"""A reviewer names them where the person said 我 and 你."""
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
_COMPLAINS = re.compile(
    r"[又不没太吗]|^再|老是|总是|每次都|怎么|为什么|为啥|干嘛|你这[样么]|\b(?:why|again|keep|not)\b"
)
_NEGATES = re.compile(r"(?<!动)不|没|\b(?:no|not)\b")


def is_carried_by(line: str, typed: list[str]) -> bool:
    """Return whether the person's own words in these turns, less what they pasted, say what the line says."""
    line, own = (_THE_TWO.sub("我", each) for each in (fold(line), "\n".join(speech_in(text).own for text in typed)))
    if not own.strip() or not _has_the_literals(line, own) or _adds_something(line, own):
        return False
    return not _is_reversed(line, own) and not _chooses_otherwise(line, own)


def _adds_something(line: str, own: str) -> bool:
    """Return whether the line, a clause or some stretch of it has too much that the person did not say."""
    meanings = set(content_words(own))

    def news_in(word: str) -> float:
        """Return about how many new characters the word brings. A word that was said makes up for as many."""
        if len(word) > 1 and (similarity.stem(word) in own or not meanings.isdisjoint(content_words(word)[:1])):
            return -min(len(word), _MOST_FOR_A_WORD)
        if word.isascii():
            return _A_LATIN_WORD * bool(vocabulary.weight(word))
        if_said = _SAID_APART if len(word) > 1 else 0
        return sum(if_said if each in own else 1 for each in word if each not in vocabulary.FUNCTION_CHARACTERS)

    clauses = [[news_in(word) for word in cut(clause) if word[0].isalnum()] for clause in _CLAUSE_END.split(line)]
    if any(sum(clause) > _NEW_IN_A_CLAUSE and min(clause) >= 0 for clause in clauses):
        return True
    news = list(chain.from_iterable(clauses))
    stretches = accumulate(news, lambda so_far, more: max(0, so_far + more), initial=0.0)
    return sum(news) > _NEW_IN_ALL or max(stretches) > _NEW_IN_A_STRETCH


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
    """Return whether a clause of the line asks for what the person forbade, or forbids what they asked for."""
    wanted, unwanted = set[str](), set[str]()
    for clause in _CLAUSE_END.split(own):
        before, *forbidden = _FORBIDS.split(clause, maxsplit=1)
        wanted.update(_PIECE.findall(before))
        # A complaint may name either side, so its words count for both.
        unwanted.update(_PIECE.findall(clause) if forbidden or _COMPLAINS.search(clause) else ())
    for clause in _CLAUSE_END.split(line):
        *before, phrase = _FORBIDS.split(clause, maxsplit=1)
        same, other = (unwanted, wanted) if before else (wanted, unwanted)
        pieces = set(_PIECE.findall(phrase))
        if (before or not _NEGATES.search(clause)) and 2 * len(pieces & other - same) > len(pieces & same):
            return True
    return False


def _chooses_otherwise(line: str, own: str) -> bool:
    """Return whether the line names a means or a recipient that the person did not, such as another courier."""
    return any(word not in own if word else set(name).isdisjoint(own) for name, word in _CHOICE.findall(line))
