"""Findings, insights and quotes on a terminal."""

from collections.abc import Iterable
from datetime import datetime

import click

from convkb.cli.output import say, styled
from convkb.kinds import basis_label, kind_label, status_label
from convkb.knowledge.findings import Finding, Quote
from convkb.language import tr
from convkb.store.insights import Insight
from convkb.text.display import as_prose, in_quotes, one_line, when
from convkb.text.keys import short

_A_LINE, _AN_ANSWER, _A_TITLE, _READ_IN_FULL = 100, 240, 60, 2
_WITHOUT_BOXES = dict.fromkeys(range(0x2500, 0x2580), " ")


def print_findings(findings: Iterable[Finding], now: datetime, most_quotes: int = 3) -> None:
    for number, finding in enumerate(findings, 1):
        state = status_label(finding.kind, finding.status) if finding.status else ""
        tag = " · ".join(filter(None, ("" if finding.kind in ("session", "pain") else kind_label(finding.kind), state)))
        tag = " · ".join(filter(None, (tag, basis_label(finding.basis) if finding.messages else "")))
        quoted = one_line(finding.quotes[0].text, _A_LINE)
        is_own_title = finding.kind == "session" or finding.title.rstrip("…") not in quoted
        # A card or a file has several remarks, which are easier to read on a line each.
        lines = finding.remark.split(tr("；", "; ")) if tr("；", "; ") in finding.remark else []
        parts = (
            f"{number}.",
            styled(f"[{tag}]", colour="yellow" if finding.is_open else "green") if tag else "",
            styled(one_line(finding.title, _A_TITLE), bold=True) if is_own_title else "",
            styled(tr(f"（{finding.remark}）", f"({finding.remark})")) if finding.remark and not lines else "",
            styled(short(finding.id), dim=True) if finding.id != finding.quotes[0].message else "",
        )
        click.echo("\n" + " ".join(filter(None, parts)))
        for line in lines:
            say(f"   {line}")
        quotes, for_a_reply = finding.quotes, _AN_ANSWER if number <= _READ_IN_FULL else _A_LINE
        # A reply stays with the words that it answers; otherwise the first and the latest tell the most.
        has_replies = any(quote.role == "assistant" for quote in quotes[1:])
        later = (
            quotes[1 : max(most_quotes // 2 * 2, 2)] if has_replies else quotes[1:][max(0, len(quotes) - most_quotes) :]
        )
        for quote in quotes[:1] + later:
            print_quote(quote, now, limit=for_a_reply if quote.role == "assistant" else _A_LINE)
        for quote in finding.fix:
            print_quote(quote, now, _closing_label(finding, quote), _A_LINE if has_replies else for_a_reply)
        for quote in finding.replaced:
            print_quote(quote, now, tr("取代了", "replaces"))


def print_insight(insight: Insight, now: datetime, remarks: Iterable[str] = (), with_kind: bool = False) -> None:
    tags = " · ".join(
        filter(None, (kind_label(insight.kind) if with_kind else "", status_label(insight.kind, insight.status)))
    )
    words = in_quotes(one_line(insight.quote, 140))
    click.echo(f"  {styled(short(insight.key), dim=True)} {styled(f'[{tags}] ' if tags else '')}{styled(words)}")
    subject = tr("说的是「{}」", "about “{}”").format(one_line(insight.subject, 50)) if insight.subject else ""
    details = (
        when(insight.said_at, now),
        f"{insight.confidence:.2f}",
        subject,
        *remarks,
        one_line(insight.rationale),
    )
    say(" " * 12 + " · ".join(filter(None, details)), dim=True)


def print_advice(advice: str) -> None:
    """Print the line about reviewing, if there is one."""
    if advice:
        say(f"\n{advice}", dim=True)


def print_quote(quote: Quote, now: datetime, label: str = "", limit: int = _A_LINE) -> None:
    speaker = label or (tr("助手", "assistant") if quote.role == "assistant" else "")
    words = tr("「{}」", " “{}”").format(one_line(as_prose(quote.text).translate(_WITHOUT_BOXES), limit))
    moment, name = styled(when(quote.sent_at, now), dim=True), styled(short(quote.message), dim=True)
    click.echo(f"   {moment} {speaker}{styled(words)} {name}")


def _closing_label(finding: Finding, quote: Quote) -> str:
    if finding.status == "superseded":
        return tr("后来改为", "later")
    if quote.role == "assistant":
        return tr("办法", "fix") if finding.kind == "pain" else tr("回应", "reply")
    return tr("结果", "outcome")
