"""The one step that gets a period reviewed on this machine. Every surface that shows guesses says it in these words."""

from convkb.config.environment import Environment
from convkb.hosts.assistants import app_options, installed
from convkb.hosts.descriptions import NAMES
from convkb.language import tr
from convkb.sources.registry import SOURCES
from convkb.store import exchanges
from convkb.store.connection import Store
from convkb.text.times import Period


def review_advice(store: Store, env: Environment, period: Period | None) -> str:
    """Return how much of the period awaits review, and what to do about it; empty if nothing does."""
    waiting = exchanges.awaiting_by_app(store, period)
    if not waiting:
        return ""
    count = sum(waiting.values())
    opening = tr(
        f"有 {count} 轮对话还没整理，推测可能不准。", f"{count} exchanges await review, so guesses may be wrong. "
    )
    return opening + _step(env, set(waiting), period)


def _step(env: Environment, apps: set[str], period: Period | None) -> str:
    days = " ".join(dict.fromkeys(map(str, (period.first_day, period.last_day)))) if period else "all"
    if apps <= _reviewed_by_convkb(env):
        return tr(f"现在整理：convkb review --run {days}", f"To review them now: convkb review --run {days}")
    hosts = installed(env, NAMES)
    connected = {host.name: host.label for host in hosts if host.skill_file.is_file()}
    request = _request(period)
    if sees_all := [label for name, label in connected.items() if apps == {name} or not app_options(env, name)]:
        return tr(f"对 {sees_all[0]} 说{request}。", f"Tell {sees_all[0]} {request}.")
    if apps <= connected.keys():
        each = tr("、", " and ").join(connected[app] for app in sorted(apps))
        return tr(f"分别对 {each} 说{request}。", f"Tell each of {each} {request}.")
    if not connected or apps <= {host.name for host in hosts}:
        return tr("先运行 convkb setup，把它接到你的助手上。", "First connect your assistant: convkb setup")
    # An assistant reviews only what was said to it, unless the person allows more.
    host = next(host for host in hosts if host.name in connected)
    others = tr("、", ", ").join(SOURCES[app].label for app in sorted(apps - {host.name}))
    allowing = "convkb config review.all_apps " + ",".join(dict.fromkeys([*env.settings["review.all_apps"], host.name]))
    return tr(
        f"如果愿意让 {host.label} 读 {others} 的对话，先运行 {allowing}，再运行 convkb setup。",
        f"If {host.label} may read your conversations with {others}, run {allowing} and then convkb setup.",
    )


def _reviewed_by_convkb(env: Environment) -> set[str]:
    """Return the apps whose conversations convkb has leave to send to a reviewer."""
    if not (env.settings["review.auto"] or env.settings["local_model.enabled"]):
        return set()
    from convkb.review.reviewers import agreed_duties  # it would slow every question

    return {app for duty in agreed_duties(env) for app in duty.apps}


def _request(period: Period | None) -> str:
    """Return the words for an assistant. They name the period, since 整理对话 alone covers only the last week."""
    if not period:
        return tr("“整理全部对话”", '"review all my conversations"')
    days = dict.fromkeys(map(str, (period.first_day, period.last_day)))
    return tr(f"“整理 {' 到 '.join(days)} 的对话”", f'"review my conversations of {" to ".join(days)}"')
