"""Failures that the person can act on. Each message names the cause and the remedy."""


class ConvkbError(Exception):
    """The job could not be done: exit status 1."""


class BadInput(ConvkbError):
    """The call itself was wrong: exit status 2."""
