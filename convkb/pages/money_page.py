"""The money page, and the same as JSON."""

from collections import defaultdict
from datetime import date
from pathlib import Path
from typing import Any

from convkb.config.environment import Environment
from convkb.jsonable import jsonable
from convkb.language import tr
from convkb.money.cross_check import MoneyRemark
from convkb.money.overview import QUOTE_LENGTH, Overview, amount_label, described, row_of
from convkb.pages.vault_links import diary_of
from convkb.pages.writing import render
from convkb.text.display import one_line

_MOST_DAYS = 20


def money_page(env: Environment, view: Overview) -> str:
    return render(
        env,
        "money.md.j2",
        view=view,
        page=env.notes / "money.md",
        today=env.now.date(),
        uncategorised=sum(not entry.category and entry.flow == "expense" for entry in view.shown),
        diaries=_diaries(env, view),
        money=amount_label,
        described=described,
        row_of=row_of,
    )


def money_json(view: Overview) -> dict[str, Any]:
    plain: dict[str, Any] = jsonable(
        {
            "snapshot_day": view.latest and view.latest.day,
            "previous_snapshot_day": view.previous and view.previous.day,
            "ledger_ends": view.ledger_ends,
            "net_worth": view.worth,
            "weeks": [{"monday": week.monday, **week.totals._asdict()} for week in view.weeks],
            "totals": view.totals,
            "changes": [{**move.change._asdict(), "receipt": move.receipt} for move in view.moves],
            "todos": [todo.as_json() for todo in view.todos],
            "unusual": view.unusual,
            "refunds_awaited": list(map(_said, view.refunds_awaited)),
            "unrecorded": list(map(_said, view.unrecorded)),
            "repeated_rows": view.books.repeated,
            "problems": view.books.problems,
        }
    )
    return plain


def _diaries(env: Environment, view: Overview) -> list[tuple[Path, date, list[str]]]:
    """Return the diaries of days on which something happened to money, with the reasons, newest first."""
    reasons: dict[date, list[str]] = defaultdict(list)
    for snapshot in filter(None, (view.previous, view.latest)):
        reasons[snapshot.day].append(tr("这天记了资产快照", "a snapshot was taken"))
    for said in (*view.recorded, *view.refunds_awaited, *view.unrecorded):
        quote = one_line(said.insight.quote, QUOTE_LENGTH)
        row = tr(f"，对应 {described(said.entry)}", f", matching {described(said.entry)}") if said.entry else ""
        reasons[said.day].append(tr(f"说过「{quote}」{row}", f"said “{quote}”{row}"))
    for entry in (*(each.entry for each in view.unusual), *(move.receipt for move in view.moves if move.receipt)):
        reasons[entry.day].append(described(entry))
    days = sorted((day for day in reasons if diary_of(env, day).is_file()), reverse=True)
    return [(diary_of(env, day), day, list(dict.fromkeys(reasons[day]))) for day in days[:_MOST_DAYS]]


def _said(said: MoneyRemark) -> dict[str, object]:
    mention = said.mention
    return said.insight.as_json() | {"amount": mention and mention.amount, "currency": mention and mention.currency}
