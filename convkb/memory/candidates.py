"""Which of the things that the person said are lasting rules, and how far each reaches."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.judge.comparing import Index, says
from convkb.judge.criteria import Criteria
from convkb.judge.cues import Cues
from convkb.judge.instructions import is_for_now, looks_ahead, teaches
from convkb.judge.rule_lines import is_complaint, line_in
from convkb.kinds import RULES
from convkb.mining.sayings import NOT_LASTING
from convkb.mining.withdrawals import Rule, withdrawn
from convkb.store import insights
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text.fold import fold
from convkb.text.periods import find_due
from convkb.text.secrets import MASK
from convkb.text.times import Period, local

KINDS = (*RULES, "lesson")
_MOST = 2000
_MOST_CLAUSES = 5
"""More than this, and nobody asking for it to be kept, is a brief for the work at hand."""
_EVERY_PROJECT = re.compile(
    r"(?:哪个|什么|啥|所有|任何|每个|别的|其[他它])的?(?:项目|工作区|仓库|对话|话题|活儿?)|不[只止仅光]是?这个|全局|在哪[儿里]"
    r"|\b(?:(?:all|any|every) (?:my )?(?:projects?|repos?)|everywhere|globally)"
)
_ANYWHERE = re.compile(r"(?:不管|无论|甭管|不论)[^,。 ]{0,4}(?:啥|什么|哪)|任何(?:时候|情况)|凡是[替帮给]我")
# 把标题统一改成黑体 is a task at hand, unless it also looks ahead.
_TASK = re.compile(r"^(?!.*(?:[以今往之]后|从今|下[次回]|每[次回]|永远))(?:请|你|再|先|现在)*(?:帮我|把|将)")
# How the assistant talks to the person, and who they are, hold in every project.
_PERSONAL = re.compile(
    r"回[答复]|说话|语气|口吻|称呼|[叫喊问跟替帮给教]我(?!记)|告诉我|问你|结论|道歉|客套|废话|啰嗦|解释|emoji|表情|[用说讲](?:简体)?中文"
    r"|我[^们,。 ]{0,4}(?:喜欢|习惯|讨厌|过敏|不吃|不喝)|我(?:是|叫|住|家|妈|爸|老婆|老公|女儿|儿子)"
    r"|\b(?:repl(?:y|ies)|answer|respon|call me|tell me|ask me|give me|tone|apologi|i (?:am|prefer|like|hate|live))"
)


class Candidate(NamedTuple):
    text: str
    reason: str
    """asked, standing or repeated."""
    said: list[Insight]
    """One for each message, oldest first."""

    @property
    def sessions(self) -> list[str]:
        return list(dict.fromkeys(insight.session for insight in self.said if insight.session))

    @property
    def rule(self) -> Rule:
        last = self.said[-1]
        return Rule(fold(self.text), last.session, last.said_at, last.project if self.scope == "workspace" else None)

    @property
    def is_tied_to_project(self) -> bool:
        is_universal = _EVERY_PROJECT.search(fold(self.said[-1].quote))
        return self.said[-1].has("project") and not is_universal

    @property
    def scope(self) -> str:
        """Where the words do not tell, the narrower: a rule does less harm in one workspace than in all."""
        folded, projects = fold(self.text), {insight.project for insight in self.said}
        if self.is_tied_to_project:
            return "workspace"
        if len(projects) > 1 or None in projects or _EVERY_PROJECT.search(folded):
            return "user"
        if fold(self.said[-1].project or "") in folded:
            return "workspace"
        return "user" if _ANYWHERE.search(folded) or _PERSONAL.search(folded) else "workspace"


def candidates(store: Store, env: Environment, period: Period) -> list[Candidate]:
    cues = Criteria.of(env).cues
    found = insights.within(store, period, KINDS, statuses=("open", "done", "superseded", "dismissed"), latest=_MOST)
    by_message = defaultdict(list)
    for insight in found:
        by_message[insight.message or insight.key].append(insight)
    beside = defaultdict(set)
    for insight in insights.of_messages(store, {i.message_id for i in found if i.message_id}):
        beside[insight.message_id].add(insight.kind)
    single = (_candidate(env, cues, group, beside[group[0].message_id]) for group in by_message.values())
    merged = _merged([candidate for candidate in single if candidate])
    lasting = [candidate for candidate in merged if candidate.reason != "repeated" or len(candidate.sessions) > 1]
    rules = [(candidate, candidate.rule) for candidate in _not_taken_back(lasting, found)]
    gone = withdrawn(store, [rule for _, rule in rules])
    return [candidate for candidate, rule in rules if rule not in gone]


def lasting_statements(found: Iterable[Insight]) -> list[Insight]:
    return [i for i in found if i.kind in RULES and i.status in ("open", "done") and not any(map(i.has, NOT_LASTING))]


def _candidate(env: Environment, cues: Cues, group: list[Insight], kinds: set[str]) -> Candidate | None:
    """From the insights of one message. `kinds` are all that the message has."""
    if any(insight.status in ("superseded", "dismissed") for insight in group):
        return None
    group = [insight for insight in group if not any(map(insight.has, NOT_LASTING))]
    is_asked = any(insight.kind == "remember" for insight in group)
    # "Remember it" after a password is about the password, whatever sentence that stands in.
    if not group or (is_asked and any(MASK in insight.quote for insight in group)):
        return None
    best = max(group, key=lambda insight: (insight.has("standing"), insight.confidence))
    line = line_in(best.quote, cues)
    if line is None:
        return None
    folded = fold(line)
    is_worded_as_rule = cues.shows(folded, "preference")
    is_standing = cues.shows(folded, "standing") or (is_worded_as_rule and best.has("project"))
    is_standing &= not _TASK.search(folded)
    is_errand = kinds & {"todo", "money"} or find_due(line, local(best.said_at, env.zone))
    is_pain = "lesson" not in kinds and is_complaint(line, cues) and ("pain" in kinds or not is_asked)
    if cues.shows(folded, "todo") or (is_errand and not is_standing) or is_pain:
        return None
    is_asked |= best.origin == "person"
    # 所有 or 统一 in the middle of an errand speaks of that errand.
    is_part_of_errand = is_standing and not (looks_ahead(line) or best.has("project")) and is_for_now(best.quote)
    if not is_asked and (is_part_of_errand or not _could_be_a_rule(line, group)):
        return None
    return Candidate(line, "asked" if is_asked else "standing" if is_standing else "repeated", [best])


def _could_be_a_rule(line: str, group: list[Insight]) -> bool:
    """A decision settles one matter and a lesson may only tell a story, however often they are said."""
    is_wish = any(i.kind == "preference" or (i.kind == "lesson" and teaches(i)) for i in group)
    is_brief = len(re.findall("[,。;!]", fold(line))) >= _MOST_CLAUSES
    return (is_wish or looks_ahead(line) or any(i.has("project") for i in group)) and not (is_brief or is_for_now(line))


def _merged(single: list[Candidate]) -> list[Candidate]:
    """What was said several times is one rule, in the latest of its most explicit wordings."""
    index = Index((candidate.text, place) for place, candidate in enumerate(single))
    group_of: dict[int, int] = {}
    by_first_key: dict[str, int] = {}
    for place, candidate in enumerate(single):
        linked = by_first_key.setdefault(candidate.said[0].first_key, place)
        earlier = (other for other in (linked, *index.saying(candidate.text)) if other < place)
        same = next((other for other in earlier if _are_one(single[other], candidate)), None)
        group_of[place] = place if same is None else group_of[same]
    groups = defaultdict(list)
    for place, group in group_of.items():
        groups[group].append(single[place])
    return [
        min(reversed(group), key=lambda c: c.reason == "repeated")._replace(said=[c.said[0] for c in group])
        for group in groups.values()
    ]


def _are_one(one: Candidate, other: Candidate) -> bool:
    are_apart = one.said[0].project != other.said[0].project and (one.is_tied_to_project or other.is_tied_to_project)
    return not are_apart and says(one.text, other.text)


def _not_taken_back(lasting: list[Candidate], found: list[Insight]) -> Iterator[Candidate]:
    """Two lines that exclude each other must never both reach memory: the later one holds."""
    index = Index((candidate.text, place) for place, candidate in enumerate(lasting))
    proposed = {insight.key: candidate.text for candidate in lasting for insight in candidate.said}
    overruled = set()
    for later in {*lasting_statements(found), *(candidate.said[-1] for candidate in lasting)}:
        wordings = filter(None, (proposed.get(later.key), later.quote if later.has("reversal") else None))
        for place in {place for wording in wordings for place in index.contradicted_by(wording)}:
            old = lasting[place]
            reaches = later.project == old.said[-1].project if old.scope == "workspace" else not later.has("project")
            if reaches and later.said_at > old.said[-1].said_at:
                overruled.add(place)
    return (candidate for place, candidate in enumerate(lasting) if place not in overruled)
