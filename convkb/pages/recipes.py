"""What is recorded with a generated file, so that `forget` can make it again: its maker, then its subject."""

import json
from datetime import date, tzinfo
from pathlib import Path

from convkb.text.times import Period

DIARY, TRANSCRIPT, PART, NOTE, TRAJECTORY = "diary", "transcript", "transcript-part", "note", "trajectory"
"""The makers that other modules name. remaking.py has them all."""


def maker_of(recipe: str) -> str:
    return recipe.partition(" ")[0]


def subject_of(recipe: str) -> str:
    return recipe.partition(" ")[2]


def for_period(maker: str, period: Period, only: Path | None = None) -> str:
    """Return the recipe of a period's page. `only` is the folder of transcripts to which it is limited."""
    # As JSON, since a path need not be Unicode.
    return f"{maker} {period.first_day} {period.last_day}" + (f" {json.dumps(str(only))}" if only else "")


def period_of(recipe: str, zone: tzinfo | None) -> Period:
    first, last = map(date.fromisoformat, recipe.split(" ")[1:3])
    return Period.of_days(first, last, zone)


def limit_of(recipe: str) -> Path | None:
    written = recipe.split(" ", 3)[3:]
    return Path(json.loads(written[0])) if written else None
