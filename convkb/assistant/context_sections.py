"""What could go into the context pack: each section's lines, best first."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.judge.rule_lines import without_opener
from convkb.kinds import Basis, Sort, State, status_label
from convkb.knowledge import cards, rules, statements, strategies, troubles
from convkb.knowledge.cards import is_own
from convkb.knowledge.guesses import A_NAMED_THING, naming
from convkb.language import tr
from convkb.plans import progress
from convkb.profile.portrait import CONFIDENT, profile
from convkb.profile.traits import Trait
from convkb.store import exchanges, items, notes, promotions
from convkb.store.connection import Store
from convkb.store.items import Item
from convkb.text.display import day_label, in_quotes, one_line
from convkb.text.keys import short
from convkb.text.secrets import MASK
from convkb.text.times import Period, local

_PAIN_DAYS, _THREAD_DAYS, _NEXT_STEP_DAYS, _DECISION_DAYS = 14, 30, 3, 30
_TALLY = re.compile(r" ?[（(][^（(]*\d[^（(]*[）)]$")
# Half a rule can mean the opposite of the whole, so a long one is rather left out.
_NEVER_CUT, _WHOLE = ("rules", "strategies", "plans"), 400


class Line(NamedTuple):
    id: str | None
    text: str
    remark: str = ""


class Section(NamedTuple):
    name: str
    heading: str
    lines: list[str]


def inert(text: str, limit: int) -> str:
    """Return one line that can neither close the wrapper nor open a tag of the host's."""
    return one_line(text, limit).replace("<", "‹").replace(">", "›")


def day_of(env: Environment, stamped: str) -> str:
    return day_label(local(stamped, env.zone).date(), env.now.date())


def sections(store: Store, env: Environment, length: int) -> list[Section]:
    ways = strategies.current(store, env)
    active = [way for way in ways if way.status == "active" and not way.rule.challenged_by]
    # What waits for approval must not slip in under another heading.
    told = {way.id for way in ways if not way.rule.challenged_by}
    # Preferences are rules, and come under that heading once they are checked.
    traits = [t for t in profile(store, env) if t.confidence >= CONFIDENT and t.aspect != "preference"]
    traits.sort(key=lambda trait: trait.aspect not in ("observed", "speaking"))
    offered = (
        ("rules", tr("定下的规矩", "Rules"), list(_rules(store, env, told))),
        ("strategies", tr("反复纠正过的做法", "Strategies"), [Line(None, s.text) for s in active]),
        ("pains", tr("没解决的问题", "Open problems"), list(_pains(store, env))),
        ("todos", tr("待办", "Todos"), list(_todos(store, env))),
        ("threads", tr("想接着聊的", "Threads to pick up"), list(_threads(store, env))),
        ("decisions", tr("最近的决定", "Recent decisions"), list(_decisions(store, env))),
        ("plans", tr("进行中的计划", "Plans"), [Line(None, line) for line in progress.context_lines(store, env)]),
        ("profile", tr("关于用户", "About the user"), [Line(None, _about(trait)) for trait in traits]),
    )
    return [
        Section(
            name, heading, list(dict.fromkeys(_shown(line, _WHOLE if name in _NEVER_CUT else length) for line in lines))
        )
        for name, heading, lines in offered
    ]


def _about(trait: Trait) -> str:
    if trait.aspect == "interest":
        return tr("常聊：", "Often: ") + trait.text
    # How a habit was counted is for its owner to check; an assistant has no use for it.
    return without_opener(trait.text) if trait.id else _TALLY.sub("", trait.text)


def _shown(line: Line, length: int) -> str:
    remark = tr("（{}）", " ({})").format(inert(line.remark, length)) if line.remark else ""
    return inert(line.text, length) + remark + (f" [{short(line.id)}]" if line.id else "")


def _rules(store: Store, env: Environment, told: set[str]) -> Iterator[Line]:
    """Yield the checked rules: those that the person accepted, then in turn the most repeated and the newest."""
    # An imported line has no conversation, and so is no item.
    yield from (
        Line(None, each.text) for each in promotions.within(store, None) if not (each.message_key or each.insight_key)
    )
    newest = [rule for rule in rules.in_force(store) if rule.basis != Basis.GUESS and rule.key not in told]
    repeated = sorted(newest, key=lambda rule: -rule.occasions)
    ranked = {rule.key: rule for pair in zip(repeated, newest, strict=True) for rule in pair}.values()
    for rule in sorted(ranked, key=lambda rule: rule.basis != Basis.CONFIRMED):
        later = (
            tr("用户后来说过{}，用之前先问", "later the user said {}; ask first").format(
                in_quotes(one_line(x.quote, 30))
            )
            for x in exchanges.by_key(store, [rule.challenged_by or ""])
        )
        if MASK not in rule.wording:
            yield Line(None, rule.wording, tr("，", ", ").join(filter(None, (_only_in(rule.only_in), *later))))


def _only_in(project: str | None) -> str:
    return tr(f"只限 {project}", f"only in {project}") if project else ""


def _decisions(store: Store, env: Environment) -> Iterator[Line]:
    for item in items.of_sorts(store, [Sort.DECISION], Period.last_days(_DECISION_DAYS, env.now), [State.OPEN]):
        is_lasting = is_own(item) and not item.has("one-off") and MASK not in item.wording
        if item.basis != Basis.GUESS and "wording" not in item.doubts and is_lasting:
            place = item.said[-1].project if "project" in item.doubts else item.place
            yield Line(
                None, words_of(store, item), tr("，", ", ").join(filter(None, (place, day_of(env, item.last_seen))))
            )


def _line(store: Store, env: Environment, item: Item, *remarks: str) -> Line:
    """Return an open item as a line. A guess is only a dated quote, and says so."""
    parts, day = [*filter(None, remarks)], day_of(env, item.said[-1].said_at)
    if item.basis == Basis.GUESS:
        parts = [day, *parts, tr("未核对", "unchecked")]
    return Line(item.id, words_of(store, item), tr("，", ", ").join(parts) or day)


def _pains(store: Store, env: Environment) -> Iterator[Line]:
    for tally in troubles.tallies_in(store, Period.last_days(_PAIN_DAYS, env.now), env.now):
        # A title that the person's words do not carry gives way to a quote, which may be as bare as "1".
        is_clear = "wording" not in tally.item.doubts or naming(words_of(store, tally.item)) >= A_NAMED_THING
        if tally.item.is_open and is_clear:
            ending = status_label("pain", tally.item.state) if tally.item.state == State.UNKNOWN else ""
            yield _line(store, env, tally.item, troubles.remark_on(tally, env.now), ending)


def _todos(store: Store, env: Environment) -> Iterator[Line]:
    for note in notes.within(store, Period.last_days(_NEXT_STEP_DAYS, env.now), ["next_step"])[-1:]:
        yield Line(None, tr("下一步：", "Next step: ") + note.text, day_of(env, note.about_at))
    for card in cards.in_hand(store, env.now)[0]:
        if card.work and is_own(card.work):
            yield _line(store, env, card.work, *cards.vouched(store, card).remarks(env.now.date()))


def _threads(store: Store, env: Environment) -> Iterator[Line]:
    found = items.of_sorts(
        store, [Sort.REMARK], Period.last_days(_THREAD_DAYS, env.now), [State.OPEN], kinds=["thread"]
    )
    return (_line(store, env, item) for item in filter(is_own, found))


def words_of(store: Store, item: Item) -> str:
    words = statements.vouched(store, item).wording
    is_quote = item.basis == Basis.GUESS or "wording" in item.doubts
    words = without_opener(words) if is_quote or not item.reviewed_at else words
    about = tr("（说的是：{}）", " (about: {})").format(item.about) if item.about else ""
    return (in_quotes(words) if is_quote else words) + about
