import pytest

from tests.support.machine import Machine
from tests.support.talk import on, printer_fails


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """July in a small shop, for tests that only read. Last week is the 20th to the 26th."""
    machine = Machine(tmp_path_factory.mktemp("shop"))
    on(machine, 6, "我决定排班表用飞书做，因为大家手机上都有", "好的。", title="排班表", project="门店")
    on(machine, 7, "以后周报都用表格，不要写长段落", "好的。", title="周报格式")
    on(machine, 8, "记住，仓库的门牌号是 B207", "记下了。", title="仓库门牌")
    on(machine, 9, "这次的教训是改价格之前一定要先备份", "对。", title="改价格")
    on(machine, 10, "怎么留住老客户", "可以降价。", "我不同意你的看法，降价留不住客户", title="老客户")
    on(machine, 13, "我决定进货单用 Excel 登记，交给王姐管", "好的。", title="进货单")
    printer_fails(machine, 14, 20, 22)
    garbled = ("发票导出失败了，打开全是乱码", "原因是编码不对，导出时请选 UTF-8。", "选了 UTF-8 就好了，问题解决了")
    on(machine, 21, *garbled, title="发票导出乱码")
    on(machine, 23, "给中秋活动写一段海报文案", "月圆人团圆，好礼送到家。", title="中秋海报文案")
    on(machine, 24, "提醒我月底前把房租交了", "好的。", "提醒我把合同寄给王姐", "好的。", title="杂事")
    on(machine, 27, "合同已经寄给王姐了", "好的。", title="合同")
    on(machine, 28, "排班表不用飞书了，决定改用钉钉，因为考勤也在钉钉上", "好的。", title="排班表", project="门店")
    on(machine, 29, "剪映一保存就闪退", "可能是显卡驱动太旧。", title="剪映闪退")
    on(machine, 30, "我决定年会去杭州办", "好的。", title="年会", project="行政")
    return machine
