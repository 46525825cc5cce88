"""Whether something that the person said is a lasting rule, and how far it reaches."""

import re
from datetime import datetime
from typing import NamedTuple

from convkb.judge.criteria import Criteria
from convkb.judge.instructions import instruction_at, instructs, is_for_now, looks_ahead, teaches
from convkb.judge.rule_lines import is_complaint, line_in
from convkb.kinds import RULES
from convkb.store.insights import Insight
from convkb.text.fold import fold
from convkb.text.periods import find_due
from convkb.text.secrets import MASK

KINDS = (*RULES, "lesson")
CORRECTIONS = ("pain", "disagreement")
"""These state a rule only if they also say what to do instead."""
NOT_LASTING = ("one-off", "pasted", "group", "unrecorded")
_NEARLY_SURE, LIKELY, _UNLIKELY = 0.75, 0.5, 0.1
"""The model's chance from which an instruction is a rule even amid an errand, from which it needs no word such as 以后,
and below which such a word is not enough."""
_MOST_CLAUSES = 5
"""More than this, and nobody asking for it to be kept, is a brief for the work at hand."""
_EVERY_PROJECT = re.compile(
    r"(?:哪个|什么|啥|所有|任何|每个|别的|其[他它])的?(?:项目|工作区|仓库|对话|话题|活儿?)|不[只止仅光]是?这个|全局|在哪[儿里]"
    r"|\b(?:(?:all|any|every) (?:my )?(?:projects?|repos?)|everywhere|globally)"
)
_ANYWHERE = re.compile(r"(?:不管|无论|甭管|不论)[^,。 ]{0,4}(?:啥|什么|哪)|任何(?:时候|情况)|凡是[替帮给]我")
# 把标题统一改成黑体 is a task at hand, unless it also looks ahead.
_TASK = re.compile(r"^(?!.*(?:[以今往之]后|从今|下[次回]|每[次回]|永远))(?:请|你|再|先|现在)*(?:帮我|把|将)")
# Said once, this is about the thing at hand.
_A_LIKING = re.compile(r"^我[^,。]{0,3}喜欢[^,。]*$|^i (?:like|love) [^,.]*$")
# How the assistant talks to the person, and who they are, hold in every project.
_PERSONAL = re.compile(
    r"回[答复]|说话|语气|口吻|称呼|[叫喊问跟替帮给教]我(?!记)|告诉我|问你|结论|道歉|客套|废话|啰嗦|解释|emoji|表情|[用说讲](?:简体)?中文"
    r"|我[^们,。 ]{0,4}(?:喜欢|习惯|讨厌|过敏|不吃|不喝)|我(?:是|叫|住|家|妈|爸|老婆|老公|女儿|儿子)"
    r"|\b(?:repl(?:y|ies)|answer|respon|call me|tell me|ask me|give me|tone|apologi|i (?:am|prefer|like|hate|live))"
)


class Statement(NamedTuple):
    insight: Insight
    line: str
    reason: str
    """asked (to be remembered), standing, or repeated: it is a rule only once it is said again."""

    @property
    def is_passing(self) -> bool:
        return self.reason == "repeated"


def is_lasting(insight: Insight) -> bool:
    """Return whether these are the person's own typed words, and not meant for one time only."""
    return insight.origin != "model" and not any(map(insight.has, NOT_LASTING))


def statement_in(
    group: list[Insight], kinds: set[str], likely: float, criteria: Criteria, said_at: datetime
) -> Statement | None:
    """Return the rule in one message's insights.

    `kinds` are all that the message has, and `likely` is the model's chance that it lays down a rule.
    """
    cues, group = criteria.cues, list(filter(is_lasting, group))
    group = [i for i in group if i.kind in KINDS] or [i for i in group if instructs(i.quote)]
    is_asked = any(insight.kind == "remember" for insight in group)
    # "Remember it" after a password is about the password, whatever sentence that stands in.
    if not group or (is_asked and any(MASK in insight.quote for insight in group)):
        return None
    ranked = sorted(group, key=lambda insight: (insight.has("standing"), insight.confidence), reverse=True)
    best, line = next(((each, line) for each in ranked if (line := line_in(each.quote, cues))), (None, ""))
    if best is None:
        return None
    folded = fold(line)
    says_how = instruction_at(folded) >= 0 or cues.shows(folded, "preference")
    is_implied = likely >= LIKELY and not _TASK.search(folded) and not _A_LIKING.search(folded)
    if is_implied and likely >= _NEARLY_SURE and says_how and best.kind in RULES:
        return Statement(best, line, "asked" if is_asked else "standing")
    is_standing = cues.shows(folded, "standing") or (cues.shows(folded, "preference") and best.has("project"))
    is_standing &= not _TASK.search(folded) and best.kind in KINDS
    is_errand = kinds & {"todo", "money"} or find_due(line, said_at)
    is_pain = "lesson" not in kinds and is_complaint(line, cues) and ("pain" in kinds or not is_asked)
    if cues.shows(folded, "todo") or (is_errand and not is_standing) or (is_pain and best.kind in KINDS):
        return None
    # Amid much else, what 记住 refers to cannot be told unless it is an instruction.
    is_plain = says_how or looks_ahead(line) or len(re.findall("[,。;!?]", fold(best.quote))) < _MOST_CLAUSES - 1
    if best.origin != "rules" and (is_asked or best.origin == "person"):
        return Statement(best, line, "asked")
    if is_asked:
        return Statement(best, line, "asked" if is_plain else "repeated")
    # 所有 or 统一 in the middle of an errand speaks of that errand.
    is_part_of_errand = is_standing and not (looks_ahead(line) or best.has("project")) and is_for_now(best.quote)
    if is_part_of_errand or not _could_be_a_rule(line, group):
        return None
    # A turn that is nothing but the rule needs no second opinion.
    is_trusted = likely >= _UNLIKELY or best.origin != "rules" or not re.search("[,。;!?:\n ].", fold(best.quote))
    is_standing = (is_standing and is_trusted) or is_implied
    return Statement(best, line, "standing" if is_standing else "repeated")


def scope_of(statement: Statement) -> str:
    """Return `user` or `workspace`; in doubt the latter, as a rule does less harm in one workspace than in all."""
    insight, folded = statement.insight, fold(statement.line)
    if insight.has("project") and not _EVERY_PROJECT.search(fold(insight.quote)):
        return "workspace"
    if insight.project is None or _EVERY_PROJECT.search(folded):
        return "user"
    if fold(insight.project) in folded:
        return "workspace"
    return "user" if _ANYWHERE.search(folded) or _PERSONAL.search(folded) else "workspace"


def _could_be_a_rule(line: str, group: list[Insight]) -> bool:
    """Return whether it is a wish about the future.

    A decision settles one matter and a lesson may only tell a story, however often they are said.
    """
    is_wish = any(i.kind in ("preference", *CORRECTIONS) or (i.kind == "lesson" and teaches(i.quote)) for i in group)
    is_brief = len(re.findall("[,。;!]", fold(line))) >= _MOST_CLAUSES
    return (is_wish or looks_ahead(line) or any(i.has("project") for i in group)) and not (is_brief or is_for_now(line))
