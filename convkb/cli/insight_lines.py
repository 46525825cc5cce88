"""Insights on a terminal."""

from datetime import datetime

import click

from convkb.cli.output import say, styled
from convkb.kinds import kind_label, status_label
from convkb.knowledge.statements import remarks
from convkb.language import tr
from convkb.store.insights import Insight
from convkb.text.display import one_line, when
from convkb.text.keys import short


def print_insight(group: list[Insight], now: datetime, with_kind: bool = False) -> None:
    """`group` is the times that one thing was said, oldest first."""
    insight = group[-1]
    tags = " · ".join(
        filter(None, (kind_label(insight.kind) if with_kind else "", status_label(insight.kind, insight.status)))
    )
    words = tr("「{}」", "“{}”").format(one_line(insight.quote, 140))
    click.echo(f"  {styled(short(insight.key), dim=True)} {styled(f'[{tags}] ' if tags else '')}{styled(words)}")
    subject = tr("说的是「{}」", "about “{}”").format(one_line(insight.subject, 50)) if insight.subject else ""
    details = (
        when(insight.said_at, now),
        f"{insight.confidence:.2f}",
        subject,
        *remarks(group, now.date()),
        one_line(insight.rationale),
    )
    say(" " * 12 + " · ".join(filter(None, details)), dim=True)
