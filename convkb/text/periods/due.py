"""The day by which something has to be done: the same phrases as in questions, read towards the future."""

from datetime import date, datetime

from convkb.text.fold import fold
from convkb.text.numbers import chinese_number
from convkb.text.periods import chinese, english, steps
from convkb.text.periods.days import DAY, IMPOSSIBLE, WEEK, moved, one_day, working_days_after
from convkb.text.periods.phrases import find_phrases, is_trusted, lead_in, word_after
from convkb.text.periods.ranges import is_range
from convkb.text.periods.rules import SURE, Match, Piece, Reading, Rule, after, rule

_RULES: list[Rule] = []
# Said on 10 July, 7月1号 looks back; it is not a deadline 356 days away.
_FURTHEST_GUESS_DAYS = 270


def _from_now(count: float, unit: int) -> Reading:
    if not count:
        return None
    # Outranks the backward reading of the same words: 三天内.
    return SURE + 1, [steps.Step(DAY, lambda today: one_day(moved(today.first, count, unit)))]


@rule(_RULES, f"{chinese.LENGTH}(?:之|以)?(?:后|内)")
def _chinese_after(match: Match) -> Reading:
    is_other_word = after(match).startswith(("端", "台", "存", "容", "部"))
    if is_other_word or "几" in match[1] or chinese.continues_a_number(match) or chinese.is_a_date(match):
        return None
    return _from_now(*chinese.length(match))


@rule(_RULES, f"(?:(?<![超不经通错跳用做试])过|未来|接下来的?){chinese.LENGTH}")
def _chinese_ahead(match: Match) -> Reading:
    return None if "几" in match[1] else _from_now(*chinese.length(match))


@rule(_RULES, f"({chinese.NUMBER}) ?个工作日(?:之|以)?(?:后|内)")
def _working_days(match: Match) -> Reading:
    count = chinese_number(match[1])
    return SURE, [steps.Step(DAY, lambda today: one_day(working_days_after(today.first, count)))]


@rule(_RULES, f"{english.START}(?:in|within|next) {english.LENGTH}{english.END}")
@rule(_RULES, f"{english.START}{english.LENGTH} (?:from now|from today|later)")
def _english_ahead(match: Match) -> Reading:
    return _from_now(*english.length(match))


@rule(_RULES, f"{english.START}(?:eod|end of (?:the )?day){english.END}")
def _end_of_day(_: Match) -> Reading:
    return SURE, [steps.current(DAY)]


def find_due(written: str, said_at: datetime) -> date | None:
    """Return the day by which a todo is due, never before that of `said_at`.

    A week or month is due on its last day. Of several days, one marked as a deadline wins, then one that lies ahead,
    then the first.
    """
    text, today = fold(written), said_at.date()
    phrases = find_phrases(text, _RULES)
    candidates = []
    for index, phrase in enumerate(phrases):
        opens_a_range = index + 1 < len(phrases) and is_range(text, phrase, phrases[index + 1])
        if opens_a_range or not is_trusted(text, phrase):
            continue
        opening = phrases[index - 1] if index and is_range(text, phrases[index - 1], phrase) else None
        word = word_after(text, phrase.end, ("之前", "以前", "前", "截止"))[1] or lead_in(text, phrase.start)[1]
        try:
            day = _last_day(phrase, opening, word.endswith(("前", "before")), today)
        except IMPOSSIBLE:
            continue
        if day and word != "since":
            is_deadline = word.endswith(("前", "截止", "by", "before", "until"))
            candidates.append((not is_deadline, day == today, index, day))
    return min(candidates)[-1] if candidates else None


def _last_day(phrase: Piece, opening: Piece | None, is_before: bool, today: date) -> date | None:
    head = phrase.steps[0]
    if head.size == steps.STRETCH and not head.cycle:  # 最近三天, "a week ago"
        return None
    # In 下周一到周三 the Wednesday is next week's.
    origin = steps.resolve(opening.steps, today, steps.FORWARD).first if opening and head.cycle else today
    days = steps.resolve(phrase.steps, origin, steps.FORWARD)
    if days.last < today or (head.cycle and (days.first - today).days > _FURTHEST_GUESS_DAYS):
        return None
    # 周五之前 allows Friday, but 下个月之前 allows none of next month.
    if is_before and phrase.steps[-1].size >= WEEK and days.first > today:
        return moved(days.first, -1, DAY)
    return days.last
