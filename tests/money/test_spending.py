from datetime import date, timedelta
from decimal import Decimal as D
from pathlib import Path

from convkb.money.bills import read_ledger
from convkb.money.model import Place, Transaction
from convkb.money.spending import spending_by_week, unusual_spending

BILLS = Path(__file__).parents[2] / "fixtures" / "ledger" / "bills"
TODAY = date(2026, 3, 2)


def entry(days_ago, amount, category="餐饮", currency="CNY", flow="expense"):
    return Transaction(
        TODAY - timedelta(days_ago), flow, D(amount), currency, category, "", "", "", Place(Path("a.csv"))
    )


MEALS = [entry(days_ago, amount) for days_ago, amount in enumerate((20, 25, 30, 35, 40), 1)]


def test_weeks_start_on_monday_and_keep_currencies_apart():
    weeks = spending_by_week(read_ledger(BILLS / "own-chinese.csv").entries)
    assert weeks == [
        (date(2026, 1, 5), ("CNY", 4 + 4 + 3500, 0, 12000, {"住房": 3500, "交通": 8})),
        (date(2026, 1, 12), ("CNY", D("260.30") - D("60.10"), D("60.10"), 0, {"购物": D("200.20")})),
        (date(2026, 1, 12), ("USD", 20, 0, 0, {"订阅": 20})),
    ]


def test_a_purchase_far_above_the_usual_stands_out():
    dinner, phone = entry(0, 300), entry(0, 4000, "数码")
    found = unusual_spending([*MEALS, entry(0, 60), dinner, phone], TODAY)
    assert found == [(dinner, 30, True), (phone, 30, False)]


def test_rent_other_currencies_and_refunded_purchases_do_not():
    rent = [entry(30, 3500, "住房"), entry(0, 3500, "住房")]
    returned = [entry(0, 900), entry(0, 900, flow="refund")]
    assert unusual_spending([*MEALS, *rent, *returned, entry(0, 1500, currency="JPY")], TODAY) == []
