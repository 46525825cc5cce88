"""Where a label's value stands. The looser its tie to the label, the odder the value must look."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from convkb.text.secrets.labels import (
    ACCOUNT,
    LABEL,
    TOKEN,
    UNIT,
    Kind,
    Label,
    Value,
    fits,
    stands_free,
    text_before,
    value_of,
    values_in,
)
from convkb.text.secrets.values import MASK, Look, Span, look_of

_QUOTED = re.compile(r"(?<=[\"'`“‘「])[^\"'`“”‘’「」\n\\]{3,200}+(?=\\?[\"'`”’」])")
_LINK = re.compile(
    r"(?:(?:[_-](?:[a-z]{0,4}\d{1,2}|prod|dev|test|base|value|db)){1,2}(?=[\"']? ?[:=]))?"  # PASSWORD_DB2=
    r"\\?[\"'*`]{0,3}(?: ?[(（][^()（）\n]{1,20}[)）]"
    r"| (?:for|of|on|to) [\w .@'-]{1,40}?(?= (?:is|was) |:))?\*{0,2}[ \t]{0,9}"
    r"(?:(?P<said>(?:就|还|還|应该|已经|已|现在|我|都|也|默认|统一|一律){0,3}"
    r"(?:是|为|為|就用|(?:修改|改|换|換|设置|設定|设|設|重置|更新)了?[成为為]了?)"
    r"|(?<= )(?:is(?: now| still)?|was|to)\b)"
    r" ?[:：]?|(?P<set>[:：=]=?>?|->|→|>(?=[^<\n]{3,80}</)|value=))?"
    r"(?:\*\*)?[ \t]{0,9}(?:\*\*)?\\?[\"'`“‘「【]?",
    re.IGNORECASE,
)
_CLAUSE_ENDS = re.compile(
    r"[ \t]*(?:$|[\r\n\"'`”’」】*|,，。;；!！、)）<\\]|\.(?!\w)|[吧啊哦呀哈了帮你请别记再试]"
    r"|然后|用户|[账帐]号|(?:and|but|please)\b|--?\w|\w+=)"
)
_CHINESE_PASSWORD = re.compile(r"[\u4e00-\u9fff]{2,8}+(?P<tail>[!#-&*+\-0-9@-Z_a-z]*+)(?![\u4e00-\u9fff])")
_CHINESE_PROSE = re.compile(
    "[什啥多错錯对對不没沒的吗嗎哪谁我你他她这這那空否已必需在怎几个了位请用是和或后同旧新]|明文|密文|加密|随机|默认|初始"
    "|数字|字母|生日|号|拼音|密码|哈希|问题|安全|敏感|隐私|关键|秘密|一样|正确|过期|选填|设置|输入|无|见|长度|至少|以上"
)
_SENTENCE_END = re.compile(r"[\n。]|[.?!] ")
_SMALL_TALK = re.compile(
    r"[\W我你的话是为成就还也都已经现在改了过设置定换新原来那个这放给发一样用先刚才收到应该好像可能记得如下]*"
    r"|.*(?:[,，]|\b(?:for|of|on)\b|改).*(?:[是为成:：]|\b(?:is|to))\W*|(?:\W|\b(?:is|are|now|still|here|it|s|the|same)\b)*"
)
"""What may stand between a label and a value that is not odd enough to speak for itself."""
_ATTRIBUTE = re.compile(r"[_./-][A-Za-z0-9]|框|策略|规则|文件|字段| ?(?:地址|指纹|address|hash|field|fingerprint)")
_NAMES_BOTH = re.compile(
    r"(?i)(?:(?:[账帐賬帳][号户號戶]名?|用[户戶]名?|登[录陆]名|邮箱|手机号"
    r"|user ?(?:name)?|account|login|email|zhang ?hao)"
    r"(?:[ /、,，:&+和与及跟-]|and|登[录陆]){0,4}(?:密[码碼]|口令|pass\w*|pwd?|mi ?ma)|[账帐]密|zhangmi"
    r"|creds|credentials|登[录陆]信息)$"
)
"""A label for an account and its password together, such as 账号/密码."""
_PAIR = re.compile(
    r"(?![_./-]\w)(?:[(（][^()（）\n]{1,20}[)）])?"
    r"(?:[^\w\[]|[是为我你的给发就分别依次如下在面这个里改成了]|is\b|are\b){0,16}"
    r"(?P<account>\[\*\*\*\]|[A-Za-z0-9_.@+]++(?:-[A-Za-z0-9_.@+]++)*+"
    r"|(?<=[:：是 ])[\u4e00-\u9fff]{2,4}(?= ?/))"
    r"(?:[\s/|,，、;；:：和与跟`\"'“”-]|and\b){1,6}"
)
_REACH = 40


def _right_after(text: str, label: Label) -> Iterator[Span]:
    link = _LINK.match(text, label.end)
    if not link or (link.end() == label.end and text[label.start].isascii()):
        return
    is_tied = bool(link["said"] or link["set"]) or text[label.start - 2 : label.start] == "--"
    quoted = _QUOTED.match(text, link.end()) if link[0].strip("\"'`*\\ ") or link[0][:1] == " " else None
    if quoted and label.kind == Kind.PASSWORD and not TOKEN.fullmatch(quoted[0]):
        if (is_tied or " " not in quoted[0]) and _is_passphrase(quoted[0]):
            yield quoted.span()
        return
    if not (token := TOKEN.match(text, link.end())):
        if link["said"] or link["set"] in (":", "："):
            yield from _chinese_password(text, label, link.end())
        return
    value = value_of(token)
    if _is_said_of_it(text, value, is_tied):
        return
    if value.look == Look.WORD and not quoted and _is_prose_or_variable(text, label, value):
        return
    if _is_its_value(text, label, value, is_tied, may_be_word=bool(is_tied or quoted) and link["said"] != "to"):
        yield value.start, value.end


def _is_said_of_it(text: str, value: Value, is_tied: bool) -> bool:
    """Return whether the words only describe the secret, as in 密码是2025年改的 and 密码是Excel2016设的."""
    if value.text.isdigit():
        is_year = re.fullmatch(r"20[0-3]\d", value.text) and not (is_tied or _CLAUSE_ENDS.match(text, value.end))
        return bool(is_year or UNIT.match(text, value.end))
    return bool(re.match(r"[A-Za-z]*[A-Z][a-z]+\d{0,4} ?[\u4e00-\u9fff]{0,4}的", text[value.start : value.end + 6]))


def _is_its_value(text: str, label: Label, value: Value, is_tied: bool, may_be_word: bool) -> bool:
    name, kind, look = text[label.start : label.end], label.kind, value.look
    is_whole = bool(_CLAUSE_ENDS.match(text, value.end))
    is_setting = is_tied and is_whole and name.isupper() and "_" in text_before(text, label.end)
    if kind == Kind.KEY and is_setting and look > Look.ORDINARY and len(value.text) >= 12:
        return True
    if kind == Kind.MAYBE_PASSWORD and (look in (Look.NUMBER, Look.NAME) or value.text.isupper()):
        form = r"^\d+$" if name.lower() == "pin" else r"\d{6}|[a-z].*\d\d"
        return fits(
            kind, value, Look.NUMBER if is_tied and is_whole and re.search(form, value.text) else Look.CONTRIVED
        )
    if not is_tied and kind in (Kind.KEY, Kind.MAYBE_PASSWORD):
        return fits(kind, value, Look.MIXED)
    if not is_tied and look == Look.NAME and (name.isascii() or not re.search(r"\d", value.text)):
        return False
    if name.lower() == "token" and is_tied and look >= Look.MIXED:
        kind = Kind.KEY
    follows_account = not name.isascii() and ACCOUNT.search(text_before(text, label.start, 30))
    return fits(kind, value, Look.WORD if (may_be_word or follows_account) and is_whole else Look.NUMBER)


def _is_prose_or_variable(text: str, label: Label, value: Value) -> bool:
    is_in_code = text[label.end : value.start] == " = " or text[value.end : value.end + 1] in (")", "(")
    is_prose = text[label.start].isascii() and not re.search("[=_]", text[max(0, label.start - 1) : value.start])
    if is_prose and re.search("(?:ed|ing|ly|ble|less|ive|ion|[it]al|[ae]nt|ous|ary|ful)$", value.text):
        return True
    return is_in_code or bool(re.fullmatch(r"[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+|(?:[A-Z][a-z]+)+Str", value.text))


def _is_passphrase(quoted: str) -> bool:
    is_message = re.search(r"(?i)\b(?:pass\w*|enter|your|is|must|not|the|invalid|required)\b|[${<*]|^\W", quoted)
    return not (is_message or _CHINESE_PROSE.search(quoted))


def _chinese_password(text: str, label: Label, start: int) -> Iterator[Span]:
    match = _CHINESE_PASSWORD.match(text, start)
    if match and label.kind == Kind.PASSWORD and not _CHINESE_PROSE.search(match[0]):
        # Few logins take Chinese, so without digits it is a password only where one is usual.
        is_usual = re.search("(?i)(?:wi-?fi|无线|解压|压缩包)的? ?密码$", text_before(text, label.end))
        tail = match["tail"]
        if (tail.isdigit() and len(tail) > 2) or look_of(tail) > Look.WORD or (is_usual and len(match[0]) > 3):
            yield match.span()


def _later_in_sentence(text: str, label: Label) -> Iterator[Span]:
    if _ATTRIBUTE.match(text, label.end):
        return  # it speaks of something else, such as token_url or 密码框
    stop = _SENTENCE_END.search(text, label.end, label.end + _REACH)
    for value in values_in(text, label.end, stop.start() if stop else label.end + _REACH):
        between = text[label.end : value.start]
        if value.text == MASK or (value.look == Look.ORDINARY and "://" in value.text):
            return
        is_given = _SMALL_TALK.fullmatch(between)
        if label.kind in (Kind.CODE, Kind.CARD_CODE):
            least, is_meant = Look.NUMBER, value.text.isdigit() and bool(is_given or len(value.text) == 6)
        elif label.kind == Kind.DOCUMENT:
            least, is_meant = Look.NUMBER, bool(is_given) or not value.text.isdigit()
        elif label.kind != Kind.PASSWORD:
            least, is_meant = Look.RANDOM, len(value.text) >= 16
        elif Look.NUMBER <= value.look <= Look.MIXED:
            has_digits = re.search(r"\d{3}|\d[A-Za-z]+\d", value.text) and len(value.text) >= 6
            is_meant = bool(has_digits and is_given and _CLAUSE_ENDS.match(text, value.end))
            least = Look.NUMBER
        else:
            least, is_meant = Look.CONTRIVED, bool(re.search(r"\d", value.text)) or value.look == Look.RANDOM
        if is_meant and fits(label.kind, value, least) and stands_free(text, value):
            account = re.match(r"[A-Za-z]+/", value.text) if label.kind == Kind.PASSWORD else None
            yield value.start + (account.end() if account else 0), value.end
            return


def _second_of_pair(text: str, label: Label) -> Iterator[Span]:
    pair = _NAMES_BOTH.search(text_before(text, label.end, 30)) and _PAIR.match(text, label.end)
    if pair and (token := TOKEN.match(text, pair.end())) and not any(_in_table(text, label)):
        value = value_of(token)
        may_be_word = not text[label.start].isascii() and _CLAUSE_ENDS.match(text, value.end)
        is_password = fits(Kind.PASSWORD, value, Look.WORD if may_be_word else Look.NUMBER)
        if value.text == MASK or (is_password and stands_free(text, value)):
            yield value.start, value.end
            if look_of(pair["account"]) > Look.MIXED:  # They may have been given the other way round.
                yield pair.span("account")


def _just_before(text: str, label: Label) -> Iterator[Span]:
    start = max(0, label.start - 24)
    link = re.search(
        r"[`\"'”]?[\s，,]{0,3}(?:(?:这个?|就|才|上面|以上)?是[\u4e00-\u9fff ]{0,8}(?:[A-Za-z]{2,10} ?的? ?)?|这个 ?"
        r"|(?:(?:this|that) )?(?<= )(?:is|as) (?:my|your|the)(?: [\w-]{1,12}){0,2} |[(（])$",
        text[start : label.start],
    )
    if link and (token := re.search(r"[!#-&*+\--9=?-Z^_a-z~]{4,200}$", text_before(text, start + link.start(), 200))):
        end = start + link.start()
        value = Value(token[0], end - len(token[0]), end, look_of(token[0]))
        ends_there = re.match(r"[ \t]*(?:$|[^\w\s]|[你帮请试吧]|for|and)", text[label.end : label.end + 6])
        if ends_there and fits(label.kind, value, Look.MIXED if value.look == Look.NAME else Look.NUMBER):
            yield from [(value.start, value.end)] if stands_free(text, value) else []


def _on_next_line(text: str, label: Label) -> Iterator[Span]:
    gap = re.compile(r"([^\n]{0,16})(?:\n[ \t\r]{0,9}(?:```\w{0,12}\r?)?){1,4}[->*` \"']{0,4}").match(text, label.end)
    if gap and (token := TOKEN.match(text, gap.end())):
        value = value_of(token)
        is_heading = re.fullmatch(r"(?:如下|在下面|是|为| is| below|[\W_])*", gap[1])
        is_alone = re.match(r"[`\"'*,]{0,3}[ \t\r]*(?:\n|$)", text[value.end : value.end + 12])
        is_announced = is_heading and re.search("[:：是为]", gap[1]) and "```" not in gap[0]
        least = Look.WORD if is_announced else Look.NUMBER if is_heading else Look.CONTRIVED
        if is_alone and "=" not in value.text.rstrip("=") and fits(label.kind, value, least):
            yield value.start, value.end


def _in_table(text: str, label: Label) -> Iterator[Span]:
    """Yield the secrets in the cell beside the label and in the cells below it."""
    start = text.rfind("\n", max(0, label.start - 300), label.start) + 1
    if label.start - start > 300:
        return
    head = text[start : label.end + 300].partition("\n")[0]
    divider = next((mark for mark in ("|", "\t", ",", "  ") if mark in head), None)
    if not divider:
        return
    cell = re.compile(r"(?:^|(?<=  ))\S+(?: \S+)*" if divider == "  " else rf"(?:^|(?<=[{divider}]))[^{divider}]*")
    cells = list(cell.finditer(head))
    column = next((n for n, one in enumerate(cells) if one.start() <= label.start - start < one.end()), None)
    if column is None or len(cells[column][0].strip()) > 30 or re.search(r"\w", head[label.end - start :][:1]):
        return

    def secret_in(one: re.Match[str], offset: int, least: Look) -> Iterator[Span]:
        inner = one[0].strip(" \r`*\"'")
        begins = offset + one.start() + one[0].find(inner)
        value = Value(inner, begins, begins + len(inner), look_of(inner))
        if re.fullmatch("[!-~]+", inner) and fits(label.kind, value, least):
            yield value.start, value.end

    if divider in "|\t" and column + 1 < len(cells):
        yield from secret_in(cells[column + 1], start, Look.NUMBER)
    if MASK in head or any(value.look > Look.WORD for value in values_in(head, 0, len(head))):
        return  # a row, not a heading
    has_accounts = ACCOUNT.search(head)
    offset = start + len(head) + 1
    while offset < len(text):
        end = text.find("\n", offset)
        row = text[offset : end if end >= 0 else None]
        if len(below := list(cell.finditer(row))) != len(cells) or LABEL.search(below[column][0].lower()[-8:]):
            return
        yield from secret_in(below[column], offset, Look.WORD if has_accounts and divider != "  " else Look.NUMBER)
        offset += len(row) + 1


class Place(NamedTuple):
    name: str
    find: Callable[[str, Label], Iterator[Span]]
    example: str
    """An invented text, with the secret between « and »."""


PLACES = (
    Place("the second of a pair", _second_of_pair, "账号/密码：suhe01 «vorpal91»"),
    Place("right after its label", _right_after, "数据库密码是«Zq7#vorpal91x»，别外传"),
    Place("on the next line", _on_next_line, "API Key:\n«vorpal7Hq2LmN8xR5tY1»"),
    Place("in a table", _in_table, "| 账号 | 密码 |\n|---|---|\n| su | «vorpal91» |"),
    Place("later in the sentence", _later_in_sentence, "授权码我刚生成了，是 «vorpal7Hq2LmN8xR»"),
    Place("just before its label", _just_before, "«482913» 是你的验证码"),
)


def spans(text: str, labels: list[Label]) -> Iterator[Span]:
    """Yield where each label's value stands. Only the first of `PLACES` that has one counts."""
    for label in labels:
        # What is masked close to a label is its value, unless it is only the first of a pair.
        places = PLACES[:1] if MASK in text[label.end : label.end + 12] else PLACES
        found: list[Span] = next(filter(None, (list(place.find(text, label)) for place in places)), [])
        yield from ((start, end) for start, end in found if text[start:end] != MASK)
