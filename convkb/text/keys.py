"""Stable names for stored things. The first letter says what a key names."""

from convkb.text.fold import fold

MESSAGE, INSIGHT, RECURRING, ENTITY, NOTE, CALL = "m", "i", "r", "e", "n", "c"
NOTICED, RULE, WORK, REVIEW, MARK, FACT = "w", "p", "k", "v", "a", "f"
_SHOWN_LENGTH = 9


def make_key(letter: str, *parts: object) -> str:
    """Return a stable hash of `parts`. Never change it: notes, verdicts and tombstones point at these keys."""
    from hashlib import blake2b  # It loads OpenSSL, which a command that only reads can do without.

    return letter + blake2b("\x1f".join(map(str, parts)).encode("utf-8", "replace"), digest_size=8).hexdigest()


def entity_key(name: str) -> str:
    return make_key(ENTITY, fold(name).replace(" ", ""))


def short(key: str) -> str:
    """Return the beginning of a key, as it is printed. Commands accept any unambiguous beginning."""
    return key[:_SHOWN_LENGTH]


def bare(written: str) -> str:
    """Return a pasted id without the spaces and brackets that get copied along with it."""
    return written.strip().strip("[]()")
