"""Masking secrets. The rules load when they are first used, as most commands need only `MASK`."""

from convkb.text.secrets.values import MASK, looks_random

__all__ = ["MASK", "looks_random", "mask"]


def mask(text: str) -> str:
    """Mask a text that stands alone. Turns of a conversation go through `conversation.Conversation`."""
    from convkb.text.secrets.conversation import Conversation

    conversation = Conversation()
    return conversation.without_repeats(conversation.read(text))
