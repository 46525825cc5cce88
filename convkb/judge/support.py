"""Whether the person's own typed words carry what a reviewer wrote. Only then may it reach an assistant.

A reviewer can be weak, or fooled by a pasted page. Its line passes when it is in the person's language, has no
address, command, path or number that they did not type, shares its main words with theirs and does not say the
opposite. A rule that comes out of a complaint is reworded freely, so the share of words that is asked for is low.
"""

import re

from convkb.judge.comparing import contradicts
from convkb.judge.instructions import instruction_at, looks_ahead
from convkb.judge.own_words import speech_in
from convkb.text import similarity, vocabulary
from convkb.text.fold import fold, is_han
from convkb.text.numbers import NUMERALS, chinese_number
from convkb.text.words import content_words

_LEAST_SHARE = 0.25
_BY_CHARACTERS = 0.5
"""What a word counts for when the person used only its characters, as 吭声 has of 一声."""
_MOSTLY_PASTED = 0.4
# What could be run, fetched, opened or paid: an address, a path, a file, an option, code, or a number.
_LITERAL = re.compile(
    r"`([^`]+)`|([a-z0-9~$%-][a-z0-9_~$%-]*(?:[./\\:@|=&]+[a-z0-9_~$%?-]+)+|(?<![\w-])--?[a-z][\w-]*|\d+)", re.ASCII
)
_LATIN_WORD = re.compile(r"[a-z][a-z0-9_-]+")


def is_carried_by(line: str, typed: list[str]) -> bool:
    line, own = fold(line), "\n".join(speech_in(text).own for text in typed)
    if not own.strip() or any(map(is_han, line)) != any(map(is_han, own)):
        return False
    whole = "\n".join(map(fold, typed))
    words = similarity.outermost({word for word in content_words(line) if len(word) > 1})
    share = _share(words, own)
    if _share(words, whole) > max(_MOSTLY_PASTED, 2 * share):
        return False
    return share >= _LEAST_SHARE and _has_the_literals(line, own) and not _says_the_opposite(line, own)


def _share(words: frozenset[str], text: str) -> float:
    """Return how much of the words' weight the text has."""
    synonyms = set(content_words(text))

    def held(word: str) -> float:
        if word in text or word in synonyms:
            return 1
        return 0 if word.isascii() else _BY_CHARACTERS * sum(character in text for character in word) / len(word)

    return sum(vocabulary.weight(word) * held(word) for word in words) / similarity.mass(words) if words else 1


def _has_the_literals(line: str, own: str) -> bool:
    literals = [code or other for code, other in _LITERAL.findall(line)]
    if any(map(is_han, line)):
        literals += _LATIN_WORD.findall(line)  # amid Chinese, a Latin word is a name or a command
    spelled = {str(chinese_number(number)) for number in re.findall(f"[{NUMERALS}]+", own)}
    numbers = spelled.union(re.findall(r"\d+", own))
    return all(each in numbers if each.isdigit() else each in own for each in literals)


def _says_the_opposite(line: str, own: str) -> bool:
    """Return whether a plain instruction of the person's excludes the line. A complaint names what is not wanted."""
    return any(contradicts(said, line) for said in own.split("\n") if looks_ahead(said) and instruction_at(said) >= 0)
