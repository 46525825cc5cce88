import pytest

from convkb.judge.comparing import Relation, compare, contradicts, says
from convkb.judge.cues import Cues
from convkb.judge.rule_lines import line_in


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("金额保留两位小数", "以后金额一律保留2位小数", "same"),
        ("回复不要使用表情符号", "以后回答别带emoji", "same"),
        ("回答时先给结论，再讲原因", "以后都先给结论再说理由", "same"),
        ("用户喜欢简短的回复", "以后回答都简洁一点", "same"),
        ("Always write commit messages in English", "From now on write commit messages in English", "same"),
        ("金额保留两位小数", "以后金额一律保留三位小数", "opposed"),
        ("回复里多用 emoji", "以后回答别带表情", "opposed"),
        ("快递都用顺丰", "以后快递一律用中通", "opposed"),
        ("用英文回答", "以后都用中文回答", "opposed"),
        ("先说理由再给结论", "以后先给结论再说理由", "opposed"),
        ("导出文件用 gbk 编码", "导出文件统一用 utf-8 编码", "opposed"),
        ("称呼用户为老王", "以后叫我王工", "opposed"),
        ("会议纪要存在石墨", "石墨不用了，以后纪要放飞书", "opposed"),
        ("Use npm to install packages", "Never use npm to install packages", "opposed"),
        ("注释用中文", "以后都用中文", "unrelated"),
        ("回复多用表情", "邮件里不要用表情", "unrelated"),
        ("回复中不要使用 emoji", "我不喜欢emoji 以后都别带", "same"),
        ("导出 csv 时使用 utf-8 编码", "导出csv统一用utf-8 别再忘了", "same"),
        ("标题用宋体", "以后标题都用黑体", "opposed"),
        ("Use npm for packages", "Always use pnpm for packages", "opposed"),
        ("周报用中文", "周报用表格", "unrelated"),
        ("报告放在桌面", "报告用宋体", "unrelated"),
        ("周报用表格", "合同不要用表格", "unrelated"),
        ("周报标题用黑体", "周报正文用宋体", "unrelated"),
        ("金额保留两位小数", "百分比保留一位小数", "unrelated"),
        ("快递都用顺丰", "发票抬头写公司全称", "unrelated"),
        ("代码注释用英文", "以后都用中文回答", "unrelated"),
        ("周报里不要写客户姓名", "周报里要写下周计划", "unrelated"),
        ("回答要简短", "回答不要太简短", "opposed"),
        ("用表格", "别用表格", "opposed"),
        ("叫我老周", "叫我周老师", "opposed"),
        ("我住在苏州", "我住在南京", "opposed"),
        ("每天早上八点提醒我吃药", "每天晚上八点提醒我吃药", "opposed"),
        ("报价单发给王经理", "报价单发给李经理", "opposed"),
        ("周会在周一", "周会在周三", "opposed"),
        ("邮件语气正式一点", "邮件语气随意一点", "opposed"),
        ("把英文翻译成中文", "把中文翻译成英文", "opposed"),
        ("默认字体是宋体", "默认字体是黑体", "opposed"),
        ("Prefer pytest over unittest", "Prefer unittest over pytest", "opposed"),
        ("多举例子", "少举例子", "opposed"),
        ("回答要简短", "回答简短一点", "same"),
        ("我对花生过敏", "我对芒果过敏", "unrelated"),
        ("工作日七点叫我", "周末九点叫我", "unrelated"),
        ("每段不超过五行", "每段不超过三行", "opposed"),
        ("日报每天18:00发", "日报每天9:30发", "opposed"),
        ("Max line length is 80", "Max line length is 120", "opposed"),
        ("每段不超过五行", "每段不要超过5行", "same"),
        ("日报每天18:00发", "每天18:00发日报", "same"),
        ("我是护士", "我是左撇子", "unrelated"),
        ("一级标题用18号字", "二级标题用14号字", "unrelated"),
        ("Don't edit generated files", "Edit config files by hand", "unrelated"),
        ("周一不营业", "周二不营业", "unrelated"),
    ],
)
def test_how_two_rules_bear_on_each_other(old, new, relation):
    assert compare(old, new) is Relation(relation)
    assert (says(old, new), contradicts(old, new)) == (relation == "same", relation == "opposed")


@pytest.mark.parametrize(
    ("quote", "line"),
    [
        ("太长了。以后邮件一律不超过五行，记住", "以后邮件一律不超过五行"),
        ("记住：发票抬头写公司全称", "发票抬头写公司全称"),
        ("我问菜谱的时候，以后都写上克数", "我问菜谱的时候，以后都写上克数"),
        ("以后报价都含税。海外客户除外。", "以后报价都含税。海外客户除外"),
        ("合同编号写在页脚。以后都这样", "合同编号写在页脚。以后都这样"),
        ("以后日期都写年份。帮我看下这张表", "以后日期都写年份"),
        ("以后换行一律别用<br>", "以后换行一律别用`<br>`"),
        ("Thanks. From now on, never add a summary at the end.", "From now on, never add a summary at the end"),
        ("别急着夸我，以后都直接说问题，记住了没", "别急着夸我，以后都直接说问题"),
        ("好，以后都这样", None),
        ("记住", None),
        ("以后每次都要重新登录吗？", None),
        ("以后登录都用密码[***]", None),
        ("以后报告都要写" + "很长的附录和" * 40, None),
    ],
)
def test_the_line_is_the_rule_with_its_limits(quote, line):
    assert line_in(quote, Cues()) == line
