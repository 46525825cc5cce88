"""The text of each file in the diary folder. None means that there is nothing to write."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from convkb.assistant.review_advice import review_advice
from convkb.config.environment import Environment
from convkb.knowledge import highlights, recurring
from convkb.knowledge.scores import Scored
from convkb.memory import routines
from convkb.pages import critique
from convkb.pages.diary.conclusion import conclusion, other_doubts
from convkb.pages.diary.echo import echo
from convkb.pages.diary.material import Material
from convkb.pages.diary.retrospect import retrospect
from convkb.pages.diary.subjects import subjects, weightiest
from convkb.pages.vault_links import suggested_links
from convkb.pages.writing import render
from convkb.sources.registry import GENERIC, SOURCES
from convkb.store import messages, promotions, sessions
from convkb.store.connection import Store
from convkb.store.sessions import Session
from convkb.text.display import one_line, printable
from convkb.text.times import Period

_LATEST_INDEXED = 200


def diary_text(material: Material, page: Path) -> str | None:
    if not material.sessions:
        return None
    store, period = material.store, material.period
    closing, is_day = conclusion(material), period.days == 1
    apps = Counter(entry.session.source for entry in material.sessions)
    return _render(
        material,
        "diary.md.j2",
        page,
        apps=[SOURCES[app].label for app, _ in apps.most_common() if app in SOURCES and app != GENERIC.name] or ["AI"],
        echo=echo(material),
        advice=review_advice(store, material.env, period),
        subjects=subjects(material),
        weightiest=weightiest,
        thoughts=highlights.thoughts(material.highlights, material.statements),
        skills_to_draft=[] if material.only else routines.due(store, material.env, period),
        promotions=[p for p in promotions.within(store, period) if material.covers(p.session)] if is_day else [],
        review=None if is_day else retrospect(material),
        conclusion=closing,
        other_doubts=other_doubts(material, closing),
        links=[] if material.only else suggested_links(store, material.env, period),
        critique=material.env.diary / critique.FILE_NAME if material.has_critique else None,
    )


def insights_of_day(material: Material, page: Path) -> str | None:
    if not (material.sessions or material.insights):
        return None
    return _render(material, "insights.md.j2", page, subjects=subjects(material))


def recurring_items(material: Material, page: Path) -> str:
    return _render(material, "recurring.md.j2", page, days=recurring.DEFAULT_DAYS)


def transcript(store: Store, env: Environment, session: Session, part: Period | None = None) -> str:
    said = [m._replace(text=printable(m.text).strip()) for m in messages.held_by(store, session.id, part)]
    return render(env, "transcript.txt.j2", session=session, title=one_line(session.title), messages=said)


def index(material: Material, page: Path) -> str:
    known = {*sessions.latest(material.store, _LATEST_INDEXED), *(entry.session for entry in material.sessions)}
    written = [
        session for session in known if material.covers(session.session) and material.transcript(session).exists()
    ]
    return _render(
        material, "index.md.j2", page, sessions=sorted(written, key=lambda s: (s.started_at, s.session), reverse=True)
    )


def digest(material: Material, page: Path) -> str | None:
    return _render(material, "digest.md.j2", page) if material.sessions else None


def highlighted(material: Material, page: Path) -> str | None:
    return _render(material, "highlights.md.j2", page) if material.sessions else None


def digest_json(material: Material, page: Path) -> str:
    described = [session_json(entry) for entry in material.sessions]
    return _json(material.period, "digest/v1", sessions=described, themes=[t.as_json() for t in material.topics])


def recurring_json(material: Material, page: Path) -> str:
    lately = Period.last_days(recurring.DEFAULT_DAYS, material.env.now)
    return _json(lately, recurring.SCHEMA, items=[entry.as_json() for entry in material.recurring_lately])


def highlights_json(material: Material, page: Path) -> str:
    return _json(material.period, highlights.SCHEMA, items=[turn.as_json() for turn in material.highlights])


def session_json(entry: Scored) -> dict[str, object]:
    session = entry.session
    named = {"session": session.session, "title": session.title, "project": session.project}
    span = {"started_at": entry.messages[0].sent_at, "ended_at": entry.messages[-1].sent_at}
    return named | span | {"first_request": _first_request(entry), "files": entry.files} | entry.as_json()


def _first_request(entry: Scored) -> str:
    return one_line(entry.own[0].text, 200)


def _file_names(paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(re.split(r"[\\/]", path)[-1] for path in paths))


def _json(period: Period, schema: str, **fields: object) -> str:
    return json.dumps({"schema": schema, "range": period.as_json(), **fields}, ensure_ascii=False, indent=2) + "\n"


def _render(material: Material, template: str, page: Path, **data: object) -> str:
    helpers = {
        "first_request": _first_request,
        "one_line": one_line,
        "file_names": _file_names,
        "priority_label": recurring.priority_label,
    }
    return render(material.env, template, material=material, period=material.period, page=page, **helpers, **data)
