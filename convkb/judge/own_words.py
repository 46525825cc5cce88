"""Which part of a turn is the person speaking, and which was pasted or written by a machine."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from convkb.text.fold import fold

_READ = 4000
_COPY_WINDOW = 24
_LONGEST_COMMAND, _LONGEST_CLOSING = 60, 80
_SHORTEST_PASTE, _TOO_LONG_TO_TYPE = 40, 600

_RUNS_CONVKB = re.compile(
    r"准备结束工作|生成[^,。\n]{0,6}对话(?:纪要|精选)|挖掘[^,。\n]{0,8}对话价值|检测重复痛点|起草 ?skill ?草稿"
    r"|提取我的发言|回顾我的对话"
    r"|^(?:请|帮我)?整理(?:一下)?[^,。\n]{0,6}对话\W*$|^(?:review my conversations|wrap up)\W*$"
    r"|晋升高价值洞察|配置纪要标准|用认知放大器|^(?:请|帮我)?(?:运行|跑一?下?|用|run)? ?convkb |^上+周我?都?卡在哪"
    r"|^(?:请|帮我)?写(?:一下)?[本这上]?周?的?[周日]报\W*$"
)
_OWN_OUTPUT = re.compile(
    r"<!-- convkb|<convkb|\[convkb\]|对话纪要 - \d{4}"
    r"|(?:^|\n)#* ?(?:本期概览|高质量对话详单|下一步最小行动|对话洞察)\s*\n"
    r"|置信度:? ?[01]\.\d|[(·] ?(?:长发言|触发词)(?:\)|\s*\n|$)|(?<![a-z0-9])[mir][0-9a-f]{8}(?![0-9a-z-])[^\n]*[\n「]"
)
_CONTEXT_PACK = re.compile(r"<convkb-context>[^<]*+</convkb-context>")
_CONTINUATION = re.compile(
    r"\s*(?:please continue with the conversation|this session is being continued|continue from where you left off"
    r"|请根据(?:以上|上面的?)(?:摘要|总结)继续|请继续之前的对话|<(?:cb_summary|conversation_history_summary)>)"
)
_ERROR = re.compile(
    r"traceback \(most|error(?:\]|:| code| writing| reading|\[)|exception(?::| in )|\b(?:fatal|panic|err!):? |errno "
    r"|failed (?:to|with|\()|command not found|no such file|permission denied|cannot find|is not (?:defined|recognized)"
    r"|exit (?:code|status) [1-9]|不是内部或外部命令|错误[:代]|失败:|出错了|拒绝访问|\berror in "
    r"|\b[45]0\d (?:bad|not|internal|forb|unauth)"
)
_FENCED = re.compile(
    r"```.*?(?:```|\Z)|<(long_text_quote|selection_quote)>.*?(?:</\1>|\Z)|@long-text:\"[^\"\n]{0,200}\""
    r"|“[^“”]{16,}”|「[^「」]{16,}」|(?<=:)\s?\"[^\"]{24,}\"|https?://[!-~]+|^> [^\n]*",
    re.DOTALL | re.MULTILINE,
)
# Where copied matter begins: a notice, a letter, a log, code, a table or an assistant's Markdown.
_PASTE_BEGINS = re.compile(
    r"【[^】\n]{2,20}】(?=[^\n]{0,200}\n|[^\n]{30})|(?:各位|尊敬的|亲爱的)[^,:\n]{1,10}[,:]|^dear \w+|traceback \(most"
    r"|^[^\W\d]{2,4}:[^\n]{4,}\n+[^\W\d]{2,4}:[^\n]{4,}\n+[^\W\d]{2,4}:"
    r"|^\s*(?:#{1,4} |[●⎿│┌├✅❌💡⚠]|\*\*|\| |at [\w.$<]+ ?\(|file \""
    r"|(?:def|function) \w+\(|class \w+[(:]|from [\w.]+ import |import [\w.{]+(?: from|$)|const \w+ =|[{\[]\s*$"
    r"|\[?\d{4}-\d\d-\d\d[ t]\d\d:|(?:warning|error|info|debug|npm)\b[:\] ]|ps [a-z]:\\|\$ |发件人:|主题:)",
    re.MULTILINE,
)
_INTRODUCES_PASTE = re.compile(
    r"(?:转发?的|发来?的|群里|原文|原话|如下|下面|以下|这[段篇封条份]|通知|公告|邮件|翻译|润色|总结|贴给|粘贴|复制"
    r"|translate|summari[sz]e|proofread|the following|this (?:email|text|article|message))[^\n:]{0,24}(?::\s*"
    r"|\n\s*)(?=\S[\s\S]{40})"
)
# An opening that hands over a text, to be worked on or because someone else wrote it.
_GIVES_A_TEXT = re.compile(
    r"(?:帮我)?(?:润色|翻译|改写)一?下 |(?![^:\n]*(?:以后|今后|每次|一律|记住|规矩|always|never|from now on))"
    r"[^\n:]{0,20}(?:翻译|译成|润色|改写|错别字|下面|这[句段]|短信|微信|邮件|私信|消息|群里|[发转]来?的|收到|原文|提示词"
    r"|截图|合同|条款|文案|台词|translate|proofread|rewrite|rate this|fwd)[^\n:]{0,20}(?::(?![\d/])|\n)"
)
_SPEAKS_AGAIN = re.compile(r"[我你咋啥吗呢吧?]|怎么|什么|\b(?:i|you|why|what|how|please|fix)\b")


class Speech(NamedTuple):
    own: str
    """The folded turn with all that is not the person's own blanked out, so places still match the original."""
    error: tuple[int, int] | None = None
    """Where a pasted error stands."""


def speech_in(text: str, earlier_replies: Iterable[str] = ()) -> Speech:
    # What a hook put before the person's words is convkb's, but the words after it are theirs.
    folded = _CONTEXT_PACK.sub(lambda match: "\n" * len(match[0]), fold(text[:_READ]))
    if is_continuation(folded) or is_own_output(folded) or runs_convkb(folded):
        return Speech("")
    own = _FENCED.sub(lambda match: "\n" * len(match[0]), folded)
    start, end = _pasted_span(own)
    own = own[:start] + "\n" * (end - start) + own[end:]
    for start, end in copied_spans(text[:_READ], earlier_replies):
        own = own[:start] + "\n" * (end - start) + own[end:]
    searched = folded if len(text) <= _READ else fold(text[: _READ * 5])
    error = _ERROR.search(searched)
    if error and error[0].startswith("traceback"):
        error = _ERROR.search(searched, error.end()) or error  # its last line says what went wrong
    return Speech(own, _line_at(text, error.start()) if error else None)


def place_of_quote(quote: str, text: str) -> tuple[int, int] | None:
    """Return where the quote stands, whatever became of its line breaks and the width of its punctuation."""
    words = fold(quote).split()
    found = (
        re.search(r"\s+".join(map(re.escape, words)), fold(text)) if len("".join(words)) >= min(2, len(text)) else None
    )
    return found.span() if found else None


def runs_convkb(folded: str) -> bool:
    return len(folded) <= _LONGEST_COMMAND and bool(_RUNS_CONVKB.search(folded))


def is_own_output(folded: str) -> bool:
    return bool(_OWN_OUTPUT.search(folded))


def is_continuation(folded: str) -> bool:
    return bool(_CONTINUATION.match(folded))


def copied_spans(text: str, earlier_replies: Iterable[str]) -> list[tuple[int, int]]:
    """Return the stretches that stand word for word in an earlier reply. It needs no spaces between words."""
    if len(text) < _COPY_WINDOW:
        return []
    replies = "\n".join(earlier_replies)
    # Copying from the screen loses the Markdown.
    replies += replies.replace("**", "").replace("`", "") if "**" in replies or "`" in replies else ""
    spans, start = [], 0
    while replies and start + _COPY_WINDOW <= len(text):
        found = replies.find(text[start : start + _COPY_WINDOW])
        if found < 0:
            start += _COPY_WINDOW // 3
            continue
        end, shift = start + _COPY_WINDOW, found - start
        while start > 0 and start + shift > 0 and text[start - 1] == replies[start + shift - 1]:
            start -= 1
        while end < len(text) and end + shift < len(replies) and text[end] == replies[end + shift]:
            end += 1
        spans.append((start, end))
        start = end
    return spans


def _pasted_span(folded: str) -> tuple[int, int]:
    """Return the span from the first sign of pasting to the end, less a last line where the person speaks again."""
    if given := _GIVES_A_TEXT.match(folded):
        return given.end(), len(folded)
    if len(folded) < _SHORTEST_PASTE:
        return 0, 0
    marked, introduced = _PASTE_BEGINS.search(folded), _INTRODUCES_PASTE.search(folded, 0, 200)
    starts = [*([marked.start()] if marked else []), *([introduced.end()] if introduced else [])]
    if not starts and len(folded) > _TOO_LONG_TO_TYPE:
        starts = [max(0, folded.find("\n", 0, 120))]
    if not starts:
        return 0, 0
    start, last_line = min(starts), folded.rstrip().rfind("\n") + 1
    closing = folded[last_line:].strip()
    is_own_line = last_line > start and len(closing) < _LONGEST_CLOSING and _SPEAKS_AGAIN.search(closing)
    is_notice = re.search(r"各位|请|您|我们|感谢|^\w{2,4}:", closing) or _PASTE_BEGINS.match(closing)
    return start, last_line if is_own_line and not is_notice else len(folded)


def _line_at(text: str, position: int) -> tuple[int, int]:
    end = text.find("\n", position, position + 160)
    return max(text.rfind("\n", 0, position) + 1, position - 80), end if end >= 0 else min(len(text), position + 160)
