"""What was said about money, held against the ledger. It is only compared, and never joins a total."""

import re
from datetime import date, timedelta, tzinfo
from typing import NamedTuple

from convkb.money.mentions import Mention, amounts_in, matching_entry
from convkb.money.model import Transaction
from convkb.store import insights
from convkb.store.connection import Store
from convkb.store.insights import Insight
from convkb.text.fold import fold
from convkb.text.times import Period, local
from convkb.text.words import content_words

REFUND_WAIT = 90
"""Days for which a promised refund is looked for."""
_NEAR_DAYS = 3
_REFUND = re.compile(r"退(?:[款钱费回还给我]|差价|押金| ?[¥$\d一二两三四五六七八九十])|refund")
_PROMISE = re.compile(
    r"(?:答应|说好|同意|承诺|申请|客服说|[家方]说|会|等)[^。?\n]{0,16}退|退[^。?\n]{0,12}(?:[没未]到|没收到|[日天]内?到账)"
    r"|(?:promis|agree|will|'ll|waiting|request|expect|said)[^.?\n]{0,30}refund"
)
_SETTLED = re.compile(
    r"(?:已经?|终于)(?:到账|退|收到)|(?<!没)到账了|不(?:同意|会|给|肯)退|won't refund|refund (?:arrived|came)"
)
_ABOUT_MONEY = re.compile(
    r"退款|报销|还款|还钱|[房车]贷|房租|账单|信用卡|花呗|转账|付款|缴费|[交续]费|发票|记账|对账|工资|保费"
    r"|\b(?:refund|reimburs|pay|rent|bills?|invoice)"
)
_OF_ANY_REFUND = "退款 退钱 退费 退回 商家 卖家 客服 答应 同意 申请 到账 原路 工作日 块钱 refund promised"


class MoneyRemark(NamedTuple):
    insight: Insight
    day: date
    mention: Mention | None
    """None for a refund promised without an amount."""
    entry: Transaction | None
    """The ledger row that bears it out."""
    is_promise: bool


def said_in(store: Store, entries: list[Transaction], period: Period, zone: tzinfo | None) -> list[MoneyRemark]:
    """Return each amount or promised refund that the person spoke of, oldest first."""
    first, last = period.first_day - timedelta(days=_NEAR_DAYS), period.last_day + timedelta(days=REFUND_WAIT)
    near = [entry for entry in entries if first <= entry.day <= last]
    found: list[MoneyRemark] = []
    for insight in insights.within(store, period, ("money",)):
        if insight.has("group") or (insight.has("pasted") and insight.origin == "rules"):
            continue
        day, text, mentions = local(insight.said_at, zone).date(), fold(insight.quote), amounts_in(insight.quote)
        if _PROMISE.search(text) and not _SETTLED.search(text):
            # In 花了300，答应退80 the refund is the second amount.
            verb = _REFUND.search(text)
            after = (mention for mention in mentions if verb and mention.start >= verb.start())
            promised = next(after, mentions[-1] if mentions else None)
            found.append(MoneyRemark(insight, day, promised, _refund(near, insight, promised, day, found), True))
            mentions = [mention for mention in mentions if mention != promised]
        those_days = [entry for entry in near if abs((entry.day - day).days) <= _NEAR_DAYS]
        found += [MoneyRemark(insight, day, each, matching_entry(those_days, each, day), False) for each in mentions]
    return found


def money_todos(store: Store, period: Period) -> list[Insight]:
    todos = insights.within(store, period, ("todo",), statuses=("open",))
    found = (todo for todo in todos if _ABOUT_MONEY.search(fold(todo.quote)) or amounts_in(todo.quote))
    return list({todo.item: todo for todo in found}.values())


def _refund(
    entries: list[Transaction], insight: Insight, mention: Mention | None, day: date, earlier: list[MoneyRemark]
) -> Transaction | None:
    """Return the ledger row that keeps a promised refund: by its amount, or by its subject if none was said."""
    subject = _subject(insight.quote)
    # One refund cannot keep two promises, though one promise may be spoken of twice.
    taken = [
        said.entry
        for said in earlier
        if said.is_promise and subject and (other := _subject(said.insight.quote)) and not subject & other
    ]
    in_time = (entry for entry in entries if -1 <= (entry.day - day).days <= REFUND_WAIT)
    refunds = [entry for entry in in_time if entry.flow == "refund" and entry not in taken]
    if mention:
        return matching_entry(refunds, mention, day)
    return next((entry for entry in refunds if subject & _subject(f"{entry.payee} {entry.description}")), None)


def _subject(text: str) -> set[str]:
    return {word for word in content_words(text) if not word[0].isdigit()} - set(content_words(_OF_ANY_REFUND))
