"""Which app wrote a file that the person pointed at."""

import re
from collections.abc import Iterable

from convkb.sources.records import Json
from convkb.sources.registry import SOURCES, Source


def detect(path: str, records: Iterable[Json]) -> Source | None:
    if re.search(r"[\\/]rollout-\d{4}-[^\\/]*$", path):
        return SOURCES["codex"]  # the oldest rollouts look like any other list of messages
    # Two pairs of apps share a format, so only the path can tell them apart.
    candidates = (
        "codex",
        "claude",
        "pi" if re.search(r"[\\/]\.pi[\\/]|\dZ_[^\\/]*$", path) else "openclaw",
        "codebuddy" if ".codebuddy" in path else "workbuddy",
        "generic",
    )
    for record in records:
        for name in candidates:
            if SOURCES[name].reader_class().recognises(record):
                return SOURCES[name]
    return None
