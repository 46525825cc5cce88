"""People, tools and files that the person names. Projects come from where a session ran."""

import re

from convkb.store.entities import Entity
from convkb.text import keys, lexicon, vocabulary

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范"
    "金石廖贾夏韦方邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔汤"
)
_TITLES = "老师|经理|主任|医生|律师|教授|师傅|会计|校长|院长|老板|总监|师兄|师姐|阿姨|护士|同学|姐|哥|总|工|叔|姨|导"
_PERSON = re.compile(
    rf"[{_SURNAMES}](?:{_TITLES})|[老小阿][{_SURNAMES}]|我[妈爸](?![妈爸])|\b(?:mr|mrs|ms|dr|prof)\.? [a-z]{{2,20}}"
)
_FILE = re.compile(
    r"(?<![a-z0-9_.-])[a-z0-9_][a-z0-9_.-]{0,40}\.(?:xlsx?|docx?|pptx?|pdf|csv|txt|md|json|ya?ml|toml|py|[jt]sx?|r|sql|html)(?![a-z0-9])"
)
_LATIN_NAME = re.compile(
    r"(?<![A-Za-z0-9_./\\-])[A-Za-z][A-Za-z0-9+#]{1,20}(?: [A-Z][A-Za-z]{1,12})?(?![./\\-]?[A-Za-z0-9_])"
)
_CHINESE_TOOL = re.compile(
    "企业微信|微信|飞书|钉钉|腾讯文档|腾讯会议|石墨文档|金山文档|语雀|剪映|达芬奇|百度网盘|坚果云|支付宝|小红书|抖音|淘宝|天猫|京东|金蝶|用友|问卷星"
)
_MOST = 8


def entity(kind: str, name: str) -> Entity:
    return Entity(keys.entity_key(name), kind, name)


def entities_in(text: str, own: str) -> list[Entity]:
    """Return the names in a turn. `own` is its folded text with pasted matter blanked out."""
    found = [entity("person", text[slice(*m.span())]) for m in _PERSON.finditer(own) if not _is_part_of_a_word(own, m)]
    found += (entity("file", text[slice(*match.span())]) for match in _FILE.finditer(own))
    found += (entity("tool", text[slice(*match.span())]) for match in _CHINESE_TOOL.finditer(own))
    # Amid Chinese a Latin word is nearly always a name; in English only one with a capital inside it surely is.
    is_chinese = len(own.encode()) > 1.6 * len(own)
    for match in _LATIN_NAME.finditer(text, 0, len(own)):
        name = match[0]
        is_name = len(name) > 2 and (is_chinese or (not name[1:].islower() and " " not in name))
        if is_name and own[match.start()] != "\n" and vocabulary.weight(name.split()[0].lower()):
            found.append(entity("tool", name))
    return list({item.key: item for item in found}.values())[:_MOST]


def _is_part_of_a_word(own: str, match: re.Match[str]) -> bool:
    """Return whether the match only looks like a person, as in 周总结, 小程序 and 这周总."""
    start, end = match.span()
    if own[start:end].isascii():
        return False
    overlapping = (own[max(0, start - 1) : start + 1], own[end - 1 : end + 1], own[start : end + 1])
    entries = (lexicon.look_up(word) for word in overlapping if len(word) > 1 and word != match[0])
    return any(entry and entry.frequency > 100 for entry in entries)
