"""Short conversations, and what convkb makes of them."""

PRINTER = (
    "打印机又连不上了，一直显示脱机",
    "办公室的打印机还是脱机，打印不了",
    "打印机今天又脱机了，文件打印不出来",
    "打印机怎么又显示脱机，打印任务全卡住了",
)
PRINTER_ADVICE = "可能是打印机的 IP 地址变了，请把打印机端口改成固定 IP。"


def found(machine, kind=None, *options):
    """The insights of July, oldest first."""
    items = machine.json("insights", "2026-07-01", "2026-07-31", *options)["items"]
    return sorted((item for item in items if kind in (None, item["kind"])), key=lambda item: item["sent_at"])


def kinds(machine):
    return {item["kind"] for item in found(machine)}


def recurring(machine):
    return machine.json("recurring")["items"]


def on(machine, day, *turns, **about):
    """A session on that day of July, named after the day."""
    return machine.say(f"day{day}", *turns, at=f"2026-07-{day:02}T09:00", **about)


def printer_fails(machine, *days, then=()):
    for day in days:
        on(machine, day, PRINTER[day % len(PRINTER)], PRINTER_ADVICE, *then, title="打印机脱机")


def invoices_fail(machine, *days):
    for day in days:
        said = f"发票导出又失败了，{day} 号的发票全是乱码"
        on(machine, day, said, "原因可能是发票文件的编码不对，导出时请选 UTF-8。", title="发票导出乱码")


def write(machine, name, text, encoding="utf-8"):
    machine.store.mkdir(exist_ok=True)
    (machine.store / name).write_bytes(text.encode(encoding))
