"""Moments as the store spells them, and stretches of local days."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

END_OF_TIME = "~"
"""Stands for "no end", since it sorts after every stamp."""
MOMENT_DAYS = 1 / 86_400_000
"""The least step between two stamps."""


def stamp(moment: datetime) -> str:
    """Return the moment as `YYYY-MM-DDTHH:MM:SS.sssZ`, which sorts as text."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def local(stamped: str, zone: tzinfo | None) -> datetime:
    return datetime.fromisoformat(stamped).astimezone(zone)


def days_between(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)) / timedelta(days=1)


def shifted(stamped: str, days: float) -> str:
    return stamp(datetime.fromisoformat(stamped) + timedelta(days=days))


class Period(NamedTuple):
    """The time from `start` up to but not including `end`, both in the person's zone."""

    start: datetime
    end: datetime

    @classmethod
    def of_days(cls, first: date, last: date, zone: tzinfo | None) -> "Period":
        return cls(datetime.combine(first, time(), zone), datetime.combine(last + timedelta(days=1), time(), zone))

    @classmethod
    def last_days(cls, count: int, now: datetime) -> "Period":
        """Return the `count` days that end with today."""
        return cls.of_days(now.date() - timedelta(days=count - 1), now.date(), now.tzinfo)

    @classmethod
    def week_of(cls, day: date, zone: tzinfo | None) -> "Period":
        monday = day - timedelta(days=day.weekday())
        return cls.of_days(monday, monday + timedelta(days=6), zone)

    @property
    def first_day(self) -> date:
        return self.start.date()

    @property
    def last_day(self) -> date:
        return (self.end - timedelta(microseconds=1)).date()

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1

    @property
    def stamps(self) -> tuple[str, str]:
        return stamp(self.start), stamp(self.end)

    @property
    def label(self) -> str:
        return str(self.first_day) if self.days == 1 else f"{self.first_day} ~ {self.last_day}"

    def holds(self, stamped: str) -> bool:
        return self.start <= datetime.fromisoformat(stamped) < self.end

    def as_json(self) -> dict[str, str]:
        return {"start": self.start.isoformat(), "end": self.end.isoformat()}
