"""An id as the person pasted it."""


def bare(written: str) -> str:
    """Without the spaces and brackets that get copied along with it."""
    return written.strip().strip("[]()")
