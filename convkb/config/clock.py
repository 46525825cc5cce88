"""The time and the person's zone."""

import time
from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo

from convkb.errors import BadInput
from convkb.language import tr


class SystemZone(tzinfo):
    """The operating system's zone with its daylight saving rules. Windows has no IANA name for it."""

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        if moment is None:
            return None
        try:
            return moment.replace(tzinfo=None).astimezone().utcoffset()
        except (OSError, OverflowError, ValueError):  # Windows knows no time before 1970
            return timedelta(seconds=-time.timezone)

    def fromutc(self, moment: datetime) -> datetime:
        seconds = (moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds()
        try:
            return datetime.fromtimestamp(seconds).replace(tzinfo=self)
        except (OSError, OverflowError, ValueError):
            return moment - timedelta(seconds=time.timezone)

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> str:
        return "local"


def read_clock(variables: Mapping[str, str]) -> datetime:
    zone = _zone(variables.get("TZ", ""))
    moved = variables.get("CONVKB_NOW")
    if not moved:
        return datetime.now(zone)
    try:
        now = datetime.fromisoformat(moved)
    except ValueError:
        example = "2026-07-31T21:00:00+08:00"
        raise BadInput(
            tr(f"CONVKB_NOW={moved} 不是时间，应写成 {example}。", f"CONVKB_NOW={moved} is not a time like {example}.")
        ) from None
    return now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)


def _zone(name: str) -> tzinfo:
    if name:
        from zoneinfo import ZoneInfo

        try:
            return ZoneInfo(name.removeprefix(":"))
        except (KeyError, ValueError, OSError):
            pass  # a POSIX rule such as CST-8, which the system reads
    return SystemZone()
