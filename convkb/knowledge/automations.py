"""Scheduled tasks: when each runs, what it last said, and whether it keeps failing or has stopped."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from convkb.knowledge.files import is_assistants_own
from convkb.knowledge.findings import Finding, Quote
from convkb.language import tr
from convkb.store import messages, tool_calls, turns
from convkb.store.connection import Store
from convkb.store.messages import Message
from convkb.store.tool_calls import ToolCall
from convkb.store.turns import Turn
from convkb.text.display import in_quotes, one_line, when
from convkb.text.times import Period, days_between, stamp

_DAYS_READ, _RUNS_READ, _RUNS_COMPARED, _OPENING = 90, 200, 5, 80
_LONGEST_NAME = 40
_RUNNING_DAYS = 1 / 48
_GRACE_DAYS = 2.5
"""A computer that is off for the weekend has not stopped a task."""
_NEWS_DAYS = 14
"""A task that has been silent for this much longer was probably switched off on purpose."""
_WEEKDAYS = {"MO": "一", "TU": "二", "WE": "三", "TH": "四", "FR": "五", "SA": "六", "SU": "日"}
_UNITS = {
    "MINUTELY": ("分钟", "minute", 1),
    "HOURLY": ("小时", "hour", 1),
    "DAILY": ("天", "day", 1),
    "WEEKLY": ("周", "week", 7),
    "MONTHLY": ("个月", "month", 31),
    "YEARLY": ("年", "year", 366),
}
"""Each frequency of a schedule in Chinese and English, and the most days that pass between two of its runs."""


class Automation(NamedTuple):
    name: str
    timing: tuple[str, str]
    """Its schedule in words, where the app gives one, and when it last ran."""
    last: Turn
    faults: list[str]

    @property
    def warning(self) -> str:
        return tr("定时任务{}{}", "The scheduled task {} {}").format(
            in_quotes(self.name), tr("；", "; ").join(self.faults)
        )

    @property
    def finding(self) -> Finding:
        prompt, remark = self.last.prompt, tr("；", "; ").join(filter(None, (*self.timing, *self.faults)))
        quotes = [Quote.of_message(self.last.reply or prompt)]
        return Finding(prompt.key, "session", self.name, None, [prompt.session], quotes, remark)


def automations(store: Store, period: Period, now: datetime) -> list[Automation]:
    """Return how they stood at the period's end, those with faults first. Failed runs are counted within it."""
    read, end = Period(period.start - timedelta(days=_DAYS_READ), period.end), min(stamp(now), period.stamps[1])
    prompts = messages.scheduled_within(store, read)
    named = {run.message_id: run for run in tool_calls.runs(store, read)} if prompts else {}
    series: defaultdict[str, list[Message]] = defaultdict(list)
    for prompt in prompts:
        # A task with no name is known by its prompt, which often has the time in it.
        run = named.get(prompt.id)
        series[run.automation if run else re.sub(r"\d", "", prompt.text[:_OPENING])].append(prompt)
    found = []
    for started in sorted(series.values(), key=lambda started: started[-1].sent_at, reverse=True):
        run, counted = named.get(started[-1].id), sum(period.holds(prompt.sent_at) for prompt in started)
        rule = dict(re.findall(r"(\w+)=([\w,-]+)", run.schedule.upper())) if run else {}
        ran = turns.opened_by(
            store, (prompt.id for prompt in started[-max(min(counted, _RUNS_READ), _RUNS_COMPARED) :])
        )
        ended = [turn for turn in ran if turn.reply or days_between(turn.prompt.sent_at, stamp(now)) > _RUNNING_DAYS]
        faults = list(_failures(ended, period, now))
        late = days_between(started[-1].sent_at, end) - _longest_wait(rule, started) - _GRACE_DAYS
        last_run = when(started[-1].sent_at, now)
        if 0 < late < _NEWS_DAYS:
            faults.append(tr("从 {} 之后没再运行", "has not run since {}").format(last_run))
        timing = _in_words(rule), tr("上次运行 ", "last run ") + last_run
        found.append(
            Automation(one_line(run.name if run else started[-1].text, _LONGEST_NAME), timing, ran[-1], faults)
        )
    return sorted(found, key=lambda automation: not automation.faults)


def warnings_in(store: Store, period: Period, now: datetime) -> list[str]:
    return [each.warning for each in automations(store, period, now) if each.faults]


def _failures(ran: list[Turn], period: Period, now: datetime) -> Iterator[str]:
    """Yield the runs that got no reply or ended on an error, and an error that the latest runs have in common."""
    within = [turn for turn in ran if period.holds(turn.prompt.sent_at)]
    errors = [_errors_in(turn) for turn in ran[-_RUNS_COMPARED:]]
    for error, call in errors[-1].items() if within else ():
        if (times := sum(error in each for each in errors)) > 1:
            said = tr("最近 {} 次里有 {} 次报同一个错：{}", "hit the same error in {1} of its last {0} runs: {2}")
            yield said.format(len(errors), times, one_line((call.error or call.label).partition(". ")[0], _OPENING))
            return
    failed = [t for t in within if (t.calls[-1] in _errors_in(t).values() if t.calls else not t.reply)]
    # One failure needs no look if the task has run well since.
    if len(failed) > 1 or (failed and failed[0] is within[-1]):
        said = tr("有 {} 次没跑成，最近一次在 {}", "did not succeed {} times, last at {}")
        yield said.format(len(failed), when(failed[-1].prompt.sent_at, now))


def _errors_in(turn: Turn) -> dict[str, ToolCall]:
    """Return the calls that failed for good, by their error less its numbers. A missing memory log is no fault."""
    last_tries = {(call.name, call.target): call for call in turn.calls if not is_assistants_own(call.target)}
    failed = (call for call in last_tries.values() if call.outcome == "failed")
    return {re.sub(r"\d", "", f"{call.name} {call.error}"): call for call in failed}


def _longest_wait(rule: dict[str, str], started: list[Message]) -> float:
    """Return the most days between two runs, by the schedule or else by the runs so far. It is endless if unknown."""
    if rule.get("FREQ") in _UNITS and not rule.keys() & {"COUNT", "UNTIL"}:
        interval = int(rule["INTERVAL"]) if re.fullmatch("[0-9]{1,4}", rule.get("INTERVAL", "")) else 1
        days = _UNITS[rule["FREQ"]][2] * (1 if rule["FREQ"] in ("MINUTELY", "HOURLY") else interval)
        return max(days, len(_WEEKDAYS) - rule["BYDAY"].count(",")) if "BYDAY" in rule else days
    waits = [days_between(earlier.sent_at, later.sent_at) for earlier, later in pairwise(started)]
    return max(waits) if len(waits) > 1 and sum(waits) > 1 and not rule else float("inf")


def _in_words(rule: dict[str, str]) -> str:
    """Return a schedule such as FREQ=DAILY;BYHOUR=8;BYMINUTE=30 as 每天 08:30."""
    if rule.get("FREQ") not in _UNITS:
        return ""
    (chinese, english, _), count = _UNITS[rule["FREQ"]], rule.get("INTERVAL", "1")
    every = (
        tr(f"每{chinese}", f"every {english}")
        if count == "1"
        else tr(f"每 {count} {chinese}", f"every {count} {english}s")
    )
    days = [tr(f"周{name}", day.title()) for day, name in _WEEKDAYS.items() if day in rule.get("BYDAY", "")]
    dates = tr("{} 号", "on day {}").format(rule["BYMONTHDAY"]) if "BYMONTHDAY" in rule else ""
    minutes = rule.get("BYMINUTE", "0").split(",")
    times = [f"{hour:0>2}:{minute:0>2}" for hour in rule.get("BYHOUR", "").split(",") if hour for minute in minutes]
    lists = (tr("、", ", ").join(each) for each in (days if len(days) < len(_WEEKDAYS) else [], times))
    return " ".join(filter(None, (every, dates, *lists)))
