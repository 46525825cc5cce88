"""Stable names for stored things. The first letter says what a key names."""

from hashlib import blake2b

from convkb.text.fold import fold

MESSAGE, INSIGHT, RECURRING, ENTITY, NOTE, CALL = "m", "i", "r", "e", "n", "c"
NOTICED = "w"
_SHOWN_LENGTH = 9
_EMPTY_DIGEST = blake2b(digest_size=8)


def make_key(letter: str, *parts: object) -> str:
    """Part of the stored format: the person's notes, verdicts and tombstones point at these."""
    digest = _EMPTY_DIGEST.copy()
    digest.update("\x1f".join(map(str, parts)).encode("utf-8", "replace"))
    return letter + digest.hexdigest()


def entity_key(name: str) -> str:
    return make_key(ENTITY, fold(name).replace(" ", ""))


def short(key: str) -> str:
    """What is printed. Any unambiguous beginning of a key resolves."""
    return key[:_SHOWN_LENGTH]
