import sys
from typing import BinaryIO

import click

from convkb.cli.base import Help, caught_up, confirm, define, json_option, period_of, when_argument, yes_option
from convkb.cli.commands.report import refresh_pages
from convkb.cli.output import say, say_json, warn
from convkb.cli.review_first import ReviewProgress
from convkb.errors import BadInput, ConvkbError
from convkb.language import tr
from convkb.review.batches import CHARACTERS, CHARACTERS_AN_EXCHANGE, DEFAULT_DAYS, NO_BATCH, next_batch
from convkb.sources.registry import SOURCES
from convkb.store import exchanges, reviews
from convkb.text.decoding import decode
from convkb.text.display import when as moment
from convkb.text.keys import REVIEW, short
from convkb.text.times import Period


@define(
    "review",
    Help(
        "把还没整理的对话分批交给助手核对，默认最近 7 天。\n通常不用自己运行：对助手说“整理对话”就行。",
        "Hand unreviewed exchanges to an assistant, a batch at a time; 7 days by default.\n"
        'You seldom run it yourself: tell your assistant "review my conversations".',
    ),
    "convkb review --status",
    "convkb review today --app workbuddy",
    "convkb review --preview",
    "convkb review --list",
)
@when_argument
@click.option(
    "--app",
    "apps",
    multiple=True,
    type=click.Choice(list(SOURCES)),
    metavar="NAME",
    help=Help("只要和这个助手的对话，可以写多次。", "Only conversations held with this app; may be repeated."),
)
@click.option(
    "--submit",
    "file",
    type=click.File("rb"),
    metavar="FILE",
    help=Help(
        "提交一批的整理结果（JSON），- 表示标准输入。", "Store the answer to a batch (JSON); - is standard input."
    ),
)
@click.option("--status", is_flag=True, help=Help("只看还有多少没整理。", "Only say how much awaits review."))
@click.option("--list", "lists", is_flag=True, help=Help("列出历次整理。", "List the reviews."))
@click.option(
    "--run",
    "runs",
    is_flag=True,
    help=Help("现在就调用各助手自己的程序来整理。", "Review now, through each app's own reviewer."),
)
@click.option(
    "--preview",
    is_flag=True,
    help=Help("只显示 --run 会发出的下一批原文，不发送。", "Print the next text that --run would send; send nothing."),
)
@click.option(
    "--model",
    is_flag=True,
    help=Help("让 local_model 里设的模型来整理。", "Have the server set in local_model review."),
)
@yes_option
@json_option
def command(
    when: tuple[str, ...],
    apps: tuple[str, ...],
    file: BinaryIO | None,
    status: bool,
    lists: bool,
    runs: bool,
    preview: bool,
    model: bool,
    yes: bool,
    as_json: bool,
) -> None:
    if bool(file) + status + lists + (runs or preview) + model > 1 or (model and apps):
        raise BadInput(
            tr(
                "--submit、--status、--list、--run 和 --model 一次只能用一个，--model 也不能和 --app 一起用。",
                "Give one of --submit, --status, --list, --run and --model; and --model takes no --app.",
            )
        )
    period = period_of(when, DEFAULT_DAYS)
    if file:
        _submit(decode(file.read(), "--submit").text, as_json)
    elif lists:
        _list(as_json)
    elif preview:
        _preview(period, apps, as_json)
    elif runs or model:
        _run(period, apps, model, yes, as_json)
    else:
        (_status if status else _batch)(period, apps, as_json)


def _batch(period: Period, apps: tuple[str, ...], as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        batch = next_batch(store, env, period, apps)
    if as_json:
        say_json(batch.as_json() if batch else NO_BATCH, stale)
    elif batch:
        how = tr(
            "把 JSON 存成 UTF-8 文件，运行 convkb review --submit 文件名",
            "Save the JSON as a UTF-8 file and run convkb review --submit FILE",
        )
        say(batch.text(how))
    else:
        say(_nothing_in(period))


def _submit(text: str, as_json: bool) -> None:
    from convkb.review.answers import answer_in
    from convkb.review.submitting import submit
    from convkb.upkeep.schedule.workbuddy import offer_once

    answer = answer_in(text)
    with caught_up() as (store, env, stale):
        stored = submit(store, env, answer)
        refresh_pages(store, env)
        offer = "" if as_json or stored.remaining else offer_once(store, env)
    if as_json:
        say_json(stored._asdict(), stale)
    else:
        say(stored.summary + offer)


def _status(period: Period, apps: tuple[str, ...], as_json: bool) -> None:
    with caught_up() as (store, _, stale):
        waiting = exchanges.awaiting_by_app(store, period, apps)
    count = sum(waiting.values())
    characters = count * CHARACTERS_AN_EXCHANGE
    if as_json:
        say_json({"range": period.as_json(), "unreviewed": count, "by_app": waiting, "characters": characters}, stale)
    elif count:
        by_app = tr("，", ", ").join(f"{SOURCES[app].label} {number}" for app, number in waiting.items())
        say(
            tr(
                f"{period.label} 有 {count} 轮对话还没整理（{by_app}），助手大约要读 {characters:,} 字。",
                f"{count} exchanges of {period.label} await review ({by_app}): about {characters:,} characters.",
            )
        )
    else:
        say(_nothing_in(period))


def _list(as_json: bool) -> None:
    with caught_up() as (store, env, stale):
        found = reviews.latest(store, REVIEW, -1)[::-1]
    if as_json:
        say_json(
            {"reviews": [{"id": each.key} | each._asdict() | {"is_dropped": bool(each.is_dropped)} for each in found]},
            stale,
        )
        return
    for each in found:
        span = f"{moment(each.first_at, env.now)} ~ {moment(each.last_at, env.now)}"
        dropped = tr("  已撤掉", "  dropped") if each.is_dropped else ""
        say(f"{short(each.key)}  {span}  {tr('{} 轮', '{} exchanges').format(each.exchanges)}{dropped}")
    advice = tr(
        "看内容：convkb show 编号；撤掉：convkb mark 编号 dismiss",
        "To see one: convkb show ID. To drop it: convkb mark ID dismiss",
    )
    say(advice if found else tr("还没有整理过。", "Nothing has been reviewed yet."), dim=bool(found))


def _preview(period: Period, apps: tuple[str, ...], as_json: bool) -> None:
    from convkb.review.reviewers import duties, without_attachments
    from convkb.review.running import SYSTEM_PROMPT, request_for

    with caught_up() as (store, env, stale):
        # With no reviewer, it shows what an app's own program would get.
        scopes = [(duty.apps, duty.reviewer.batch_size) for duty in duties(env, apps)]
        scopes += [([app], CHARACTERS) for app in exchanges.awaiting_by_app(store, period, apps)]
        batch = next(filter(None, (next_batch(store, env, period, *scope) for scope in scopes)), None)
    text = without_attachments(request_for(batch)) if batch else ""
    if as_json:
        say_json({"batch": batch and batch.token, "system": SYSTEM_PROMPT, "text": text}, stale)
    else:
        say(f"{SYSTEM_PROMPT}\n\n{text}" if batch else _nothing_in(period))


def _run(period: Period, apps: tuple[str, ...], only_model: bool, yes: bool, as_json: bool) -> None:
    from convkb.cli.review_consent import what_goes_where
    from convkb.review.model_server import ModelServer
    from convkb.review.reviewers import Duty, agreed_duties, duties
    from convkb.review.running import review_period

    with caught_up() as (store, env, stale):
        waiting = list(exchanges.awaiting_by_app(store, period, apps))
        if only_model:
            planned = [Duty(ModelServer(env), [])]
            env = env._replace(settings=env.settings | {"review.daily_characters": sys.maxsize})
        else:
            planned = duties(env, waiting) if waiting else []
            if {duty.reviewer.name for duty in planned} - {duty.reviewer.name for duty in agreed_duties(env)}:
                warn(what_goes_where(env, planned))
                confirm(tr("这一次就这样整理？", "Review like that, this once?"), yes)
        if not only_model and (left := [SOURCES[app].label for app in waiting if not duties(env, [app])]):
            notice = tr(
                "convkb 没法自己整理 {} 的对话。请对助手说“整理对话”，或运行 convkb setup --review 选一个来整理。",
                "convkb has no reviewer for {}. Ask your assistant to review, or choose one: convkb setup --review",
            ).format(tr("、", ", ").join(left))
            if not planned:
                raise ConvkbError(notice)
            warn(notice)
        done = review_period(store, env, period, ReviewProgress(), planned)
        refresh_pages(store, env)
    if as_json:
        say_json(vars(done), stale)
    else:
        say(
            tr("整理了 {} 轮对话，记下 {} 条。", "Reviewed {} exchanges and noted {} items.").format(
                done.exchanges, done.items
            )
        )
    if done.is_over_budget:
        warn(
            tr(
                "今天能发的字数用完了。明天再继续，或调高设置 review.daily_characters。",
                "Today's budget is spent. Go on tomorrow, or raise the setting review.daily_characters.",
            )
        )
    if done.failures:
        raise ConvkbError("\n".join(done.failures))


def _nothing_in(period: Period) -> str:
    return tr(f"{period.label} 没有要整理的对话。", f"Nothing awaits review in {period.label}.")
