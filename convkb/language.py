"""What the product says, in the language that the person chose."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_language = ContextVar("language", default="zh")


def tr(chinese: str, english: str) -> str:
    """Return the wording in the person's language. The two stand side by side so that neither falls behind."""
    return english if _language.get() == "en" else chinese


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)
