"""What only a week or a range has: change, anomalies and questions to think over."""

from collections import defaultdict
from datetime import timedelta
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from convkb.kinds import kind_label
from convkb.language import tr
from convkb.pages.diary import entries
from convkb.pages.diary.material import Material
from convkb.store import cursors, messages, sessions, tool_calls
from convkb.store.connection import Store
from convkb.store.cursors import Skipped
from convkb.store.messages import Message
from convkb.store.tool_calls import ToolCall
from convkb.text.display import one_line
from convkb.text.times import Period, local

_FEWEST_QUESTIONS, _MOST_QUESTIONS = 5, 7


class Change(NamedTuple):
    label: str
    before: int
    now: int


class FailedRun(NamedTuple):
    prompt: Message
    failure: ToolCall | None
    """None when the run got no reply at all."""


class Review(NamedTuple):
    before: Period
    changes: list[Change]
    failing_tools: list[list[ToolCall]]
    failed_runs: list[FailedRun]
    skipped: list[list[Skipped]]
    questions: list[str]


def review(material: Material) -> Review:
    store, period = material.store, material.period
    # A week that is still running is compared with the same days of the week before.
    shift = timedelta(days=period.days)
    before = Period.of_days(
        period.first_day - shift, max(material.last_day, period.first_day) - shift, material.env.zone
    )
    earlier = _counts(material.of_period(before))
    changes = [Change(label, earlier[label], count) for label, count in _counts(material).items()]
    failures: defaultdict[str, list[ToolCall]] = defaultdict(list)
    for call in (call for entry in material.sessions for call in entry.calls if call.outcome == "failed"):
        failures[call.name].append(call)
    skipped: defaultdict[str, list[Skipped]] = defaultdict(list)
    for line in cursors.skipped_between(store, *period.stamps):
        if not material.only or Path(line.path).is_relative_to(material.only):
            skipped[line.path].append(line)
    return Review(
        before,
        [change for change in changes if change.before or change.now],
        sorted(failures.values(), key=len, reverse=True),
        [run for run in _failed_runs(store, period) if material.covers(run.prompt.session)],
        list(skipped.values()),
        _questions(material),
    )


def _counts(material: Material) -> dict[str, int]:
    store, period, found = material.store, material.period, material.insights
    active = [session for session in sessions.active_in(store, period) if material.covers(session.session)]
    if material.only:
        turns = [message.sent_at for entry in material.sessions for message in entry.messages if message.is_own]
    else:  # the period before is then never read in full
        turns = messages.own_turn_times(store, period)
    return {
        tr("有对话的天数", "Active days"): len({local(turn, period.start.tzinfo).date() for turn in turns}),
        tr("对话", "Conversations"): len(active),
        tr("你的发言", "Your turns"): len(turns),
        tr("遇到的问题", "Problems met"): len(material.problems),
        **{kind_label(kind): sum(i.kind == kind for i in found) for kind in ("resolved", "decision", "lesson", "idea")},
    }


def _failed_runs(store: Store, period: Period) -> list[FailedRun]:
    """A run failed when it got no reply, or when the last thing that it tried did."""
    by_session: defaultdict[int, list[Message]] = defaultdict(list)
    for prompt in messages.scheduled_within(store, period):
        by_session[prompt.session_id].append(prompt)
    failed = []
    for session_id, prompts in by_session.items():
        calls = tool_calls.of_session(store, session_id, period)
        for prompt, end in zip(prompts, [*(later.sent_at for later in prompts[1:]), "~"], strict=True):
            tried = [call for call in calls if prompt.sent_at <= call.called_at < end]
            replies = (m for m in messages.after(store, prompt, 1) if m.role == "assistant" and m.sent_at < end)
            if tried and tried[-1].outcome == "failed":
                failed.append(FailedRun(prompt, tried[-1]))
            elif not tried and not any(replies):
                failed.append(FailedRun(prompt, None))
    return failed


def _questions(material: Material) -> list[str]:
    """One of each sort before a second of any, no third, and never two about the same words."""

    def about(kind: str, question: str, status: str = "open") -> list[tuple[str, str]]:
        return [(i.quote, question) for i in reversed(material.of_kind(kind)) if i.status == status]

    problems = material.problems
    stuck = tr(
        "「{}」还没解决。还有什么没试过，或者可以问谁？", "“{}” is still open. What is untried, or who could help?"
    )
    solved = tr("「{}」解决了。办法记在下次找得到的地方了吗？", "“{}” is solved. Is the fix where you will find it?")
    routine = tr("「{}」一再出现，值得固定成一套做法吗？", "“{}” keeps returning. Is it worth a routine?")
    sorts = [
        [(problem.title, stuck) for problem in problems if problem.is_open],
        about(
            "decision",
            tr("「{}」现在看还对吗？出现什么情况你会改？", "Does “{}” still hold? What would change your mind?"),
        ),
        about("todo", tr("「{}」还没办。是排个时间，还是不做了？", "“{}” is not done. Schedule it, or drop it?")),
        about("lesson", tr("「{}」下一次会用在哪里？", "Where will “{}” apply next?")),
        about("idea", tr("「{}」最小可以怎么试？", "What is the smallest trial of “{}”?")),
        about("thread", tr("「{}」现在还想聊吗？", "Do you still want to take up “{}”?")),
        [(entry.item.title, routine) for entry in entries.skills_to_draft(material)],
        [(problem.title, solved) for problem in problems if not problem.is_open],
        about(
            "decision", tr("「{}」后来改了。当初漏看了什么？", "“{}” was reversed. What had you missed?"), "superseded"
        ),
    ]
    chosen: dict[str, str] = {}
    for words, question in filter(None, chain.from_iterable(zip_longest(*(sort[:2] for sort in sorts)))):
        chosen.setdefault(words, question.format(one_line(words, 60)))
    questions = list(chosen.values())[:_MOST_QUESTIONS]
    return questions + _plain_questions(material)[: max(0, _FEWEST_QUESTIONS - len(questions))]


def _plain_questions(material: Material) -> list[str]:
    """For a period with few insights."""
    count, longest = len(material.sessions), max(material.sessions, key=lambda entry: len(entry.messages))
    most, first, last = (one_line(e.session.title, 40) for e in (longest, material.sessions[0], material.sessions[-1]))
    return [
        tr(f"聊得最多的是「{most}」，花的时间值得吗？", f"“{most}” took the most turns. Was it worth them?"),
        tr(f"最后聊的是「{last}」，接下来该做什么？", f"You ended on “{last}”. What comes next?"),
        tr(f"如果重做「{first}」，开头你会怎么交代？", f"If you began “{first}” again, how would you ask?"),
        tr(f"这 {count} 段对话里，哪个结果真的用上了？", f"Of {count} conversations, which result did you use?"),
        tr(
            f"{material.period.label} 还有什么要紧事没在对话里出现？",
            f"What mattered in {material.period.label} and never came up?",
        ),
    ]
