"""Setting up a plan, and recording progress and rests."""

import json
import re
from collections.abc import Sequence
from datetime import date, timedelta
from math import ceil
from typing import Any

from convkb.config.environment import Environment
from convkb.errors import BadInput
from convkb.knowledge.note_input import NewNote, cleaned
from convkb.knowledge.noting import add_notes
from convkb.language import tr
from convkb.plans.events import NOTE_KINDS, REMOVAL
from convkb.plans.progress import plan_states
from convkb.plans.schedule import Schedule
from convkb.store import notes, plans
from convkb.store.connection import Store
from convkb.store.notes import Note
from convkb.store.plans import Plan
from convkb.text import keys
from convkb.text.display import one_line
from convkb.text.fold import fold
from convkb.text.periods import parse_when
from convkb.text.times import Period, stamp

_LONGEST_DAYS = 3660
_MOST_UNITS = 100_000
_QUIET_DAYS = 3
_LONGEST_NAME, _LONGEST_TITLE, _LONGEST_SETTING = 60, 80, 200
_NAMES_A_MONTH = re.compile(
    r"[\d一二三四五六七八九十] ?月|\d[-/.]\d|\b(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)"
)
_LOOKS_AHEAD = timedelta(days=270)


def set_plan(store: Store, env: Environment, name: str, days: int | None, **given: Any) -> Plan:
    """Create the plan, or change the given fields of the one with that name."""
    name = one_line(cleaned(name), _LONGEST_NAME)
    if not name:
        raise BadInput(tr("请给计划起个名字，比如书名。", "Give the plan a name, such as the book's title."))
    fields = {key: value for key, value in given.items() if value is not None}
    fields |= {key: one_line(cleaned(fields[key]), _LONGEST_SETTING) for key in ("unit", "tone") if key in fields}
    if "titles" in fields:
        titles = (one_line(cleaned(title), _LONGEST_TITLE) for title in fields["titles"])
        fields["titles"] = tuple(filter(None, titles))
        fields.setdefault("units", len(fields["titles"]))
    if fields.get("send_time"):
        fields["send_time"] = _clock(fields["send_time"])
    if days is not None and not 0 < days <= _LONGEST_DAYS:
        raise BadInput(tr(f"--days 要在 1 到 {_LONGEST_DAYS} 之间。", f"--days must be from 1 to {_LONGEST_DAYS}."))
    with store.transaction():
        old = next((plan for plan in plans.everything(store) if fold(plan.name) == fold(name)), None)
        if days:
            first = fields.get("first_day", old.first_day if old else env.now.date())
            fields["last_day"] = first + timedelta(days=days - 1)
        if old and "last_day" in fields:
            # The day that the person names is the end, whatever rests lie before it.
            fields["rests"] = dict.fromkeys(old.rests, False)
        plan = old._replace(**fields) if old else _new(env, name, fields)
        _check(plan)
        plans.save(store, plan)
    return plan


def chosen(store: Store, env: Environment, name: str | None) -> Plan:
    """Return the plan that has this name or a part of it; with no name, the only unfinished plan."""
    known = plans.everything(store)
    if not known:
        raise BadInput(no_plan_yet())
    if name:
        exact = [plan for plan in known if fold(plan.name) == fold(name)]
        found = exact or [plan for plan in known if fold(name) in fold(plan.name)]
    else:
        found = known if len(known) == 1 else [s.plan for s in plan_states(store, env) if s.status != "finished"]
    if len(found) != 1:
        names = tr("、", ", ").join(plan.name for plan in known)
        raise BadInput(tr(f"不知道是哪个计划，请写上名字（--plan）：{names}", f"Name one plan (--plan): {names}"))
    return found[0]


def days_ahead(env: Environment, words: Sequence[str]) -> Period:
    """Return the days that the words name. For a plan, 8月10日 is the coming one, unless it has only just passed."""
    text = fold(" ".join(words))
    lacks_year = _NAMES_A_MONTH.search(text) and not re.search(r"年|\d{4}|year|last|next|[今明昨后]天|today", text)
    return parse_when(words, env.now + _LOOKS_AHEAD if lacks_year else env.now)


def no_plan_yet() -> str:
    return tr(
        "还没有计划。可以这样建一个：convkb plan set 书名 --units 24 --days 30",
        "There is no plan yet. Make one with: convkb plan set TITLE --units 24 --days 30",
    )


def record_done(store: Store, env: Environment, plan: Plan, unit: int | None, day: date, remark: str) -> None:
    """Note progress up to `unit`, or without one up to what was planned for that day."""
    schedule = Schedule(plan)
    if day > env.now.date():
        raise BadInput(tr(f"{day} 还没到，只能记今天或以前的进度。", f"{day} is still to come; give an earlier day."))
    if unit is None and not schedule.number_of(day):
        raise BadInput(
            tr(
                f"{day} 没有安排内容。请写上读完了第几{plan.unit}，如 convkb plan done 6。",
                f"Nothing was planned for {day}. Say how far you are, as in convkb plan done 6.",
            )
        )
    if unit is not None and not 0 <= unit <= plan.units:
        whole = schedule.amount(plan.units)
        raise BadInput(tr(f"这个计划一共 {whole}，请写 0 到 {plan.units}。", f"The plan has {whole}; give 0 to that."))
    number = schedule.number_of(day)
    reached = f"Day {number}" if unit is None else schedule.text(unit, unit) if unit else schedule.amount(0)
    # With the time in it, going back and forth on one day is not taken for a repeated note.
    details = {"plan": plan.name, "at": stamp(env.now)} | ({"day": number} if unit is None else {"unit": unit})
    text = remark or tr(f"{reached} 完成", f"{reached} done")
    add_notes(store, env, [NewNote("progress", text, day=str(day), details=details)])


def record_remark(store: Store, env: Environment, plan: Plan, remark: str) -> None:
    add_notes(store, env, [NewNote("progress", remark, details={"plan": plan.name})])


def set_rest(store: Store, plan: Plan, period: Period, postpones: bool | None) -> None:
    """Make these days a rest or, when `postpones` is None, reading days again."""
    last = Schedule(plan).last_day
    if period.days > _LONGEST_DAYS or period.last_day < plan.first_day or period.first_day > last:
        dates = f"{plan.first_day} ~ {last}"
        raise BadInput(tr(f"请写计划期间（{dates}）里的日子。", f"Give days within the plan, {dates}."))
    days = {period.first_day + timedelta(days=offset) for offset in range(period.days)}
    rests = {day: later for day, later in plan.rests.items() if day not in days}
    if postpones is not None:
        rests |= {day: postpones for day in days if day >= plan.first_day}
    changed = plan._replace(rests=rests)
    _check(changed)
    with store.transaction():
        plans.save(store, changed)


def remove_plan(store: Store, env: Environment, plan: Plan) -> None:
    """Remove the plan, and note where it ended, so that a new one of its name starts from nothing."""
    with store.transaction():
        now, details = stamp(env.now), json.dumps({"notes": [n.key for n in notes.within(store, None, NOTE_KINDS)]})
        key = keys.make_key(keys.NOTE, REMOVAL, plan.name, now, details)
        notes.add(store, Note(key, REMOVAL, "person", plan.name, None, None, None, details, now, now))
        plans.remove(store, plan.name)


def _new(env: Environment, name: str, fields: dict[str, Any]) -> Plan:
    if "units" not in fields:
        raise BadInput(
            tr(
                "新计划要写一共多少章（--units 24），或给出目录文件（--titles）。",
                "A new plan needs its number of units (--units 24) or a file of their titles (--titles).",
            )
        )
    units, first = min(max(1, fields["units"]), _MOST_UNITS), fields.get("first_day", env.now.date())
    last = fields.get("last_day", first + timedelta(days=units - 1))
    rate = units / max(1, (last - first).days + 1)
    most = fields.get("daily_max", max(2 * ceil(rate), fields.get("daily_min", 0)))
    least = min(most, ceil(rate / 2) if rate >= 1 else 0)
    usual = Plan(name, units, tr("章", "chapter"), (), first, last, least, most, "", "", "ease", _QUIET_DAYS, {})
    return usual._replace(**fields)


def _check(plan: Plan) -> None:
    length = (plan.last_day - plan.first_day).days + 1
    rules = (
        (0 < plan.units <= _MOST_UNITS, f"总数要在 1 到 {_MOST_UNITS} 之间。", f"Give 1 to {_MOST_UNITS} units."),
        (bool(plan.unit), "--unit 不能是空的，可以写 章、页、课。", "--unit cannot be empty; try chapter or page."),
        (length > 0, "结束日期早于开始日期，请检查 --start 和 --end。", "The end is before the start; check both."),
        (
            length <= _LONGEST_DAYS,
            "计划最长十年，请用 --end 提前结束日期。",
            "A plan lasts ten years at most; set --end.",
        ),
        (
            len(plan.titles) in (0, plan.units),
            f"目录有 {len(plan.titles)} 行，总数却是 {plan.units}。请让 --titles 和 --units 一致。",
            f"There are {len(plan.titles)} titles for {plan.units} units; make --titles and --units agree.",
        ),
        (
            0 <= plan.daily_min <= plan.daily_max and 0 < plan.daily_max <= 2 * _MOST_UNITS,
            "每天最高量（--max）至少是 1，而且不能小于最低量（--min）。",
            "--max must be at least 1 and no less than --min.",
        ),
        (
            plan.units <= plan.daily_max * _LONGEST_DAYS,
            "按这个最高量十年也完不成，请调大 --max。",
            "At that maximum it would take over ten years; raise --max.",
        ),
        (0 < plan.quiet_days <= 365, "--quiet-days 要在 1 到 365 之间。", "--quiet-days must be from 1 to 365."),
    )
    for holds, chinese, english in rules:
        if not holds:
            raise BadInput(tr(chinese, english))
    if not Schedule(plan).days:
        raise BadInput(
            tr("这样就一天也不剩了，请缩短休息或推迟结束。", "No day would be left; rest less or end later.")
        )


def _clock(written: str) -> str:
    if not (found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", fold(written).strip())):
        raise BadInput(tr("--send-time 请写成 08:30 这样。", "Write --send-time as 08:30."))
    return f"{int(found[1]):02}:{found[2]}"
