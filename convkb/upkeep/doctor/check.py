"""One line of the doctor's report."""

from collections.abc import Sequence
from typing import NamedTuple

OK, REPAIRED, WARNING, FAULT = "ok", "repaired", "warning", "fault"


class Check(NamedTuple):
    name: str
    """Stable, for scripts."""
    status: str
    summary: str
    remedy: str = ""
    details: Sequence[str] = ()
