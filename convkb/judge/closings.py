"""What an assistant says that it has made or found wrong, and the subject of a commit."""

import re

from convkb.judge.cues import Cues
from convkb.kinds import KNOWLEDGE
from convkb.text.fold import HAN, fold
from convkb.text.secrets import MASK

_READ, _LINES_READ, _WIDEST, _NAME_BYTES = 400, 3, 110, 10
_FAULT_READ, _LONGEST_FAULT, _A_HEADLINE, _A_LONG_CUE = 400, 100, 24, 3
_SENTENCE = re.compile(r"(?:[^。！!？?\n.]|\.(?! ))+[？?]?")
_MADE = (
    "创建|新建|生成|安装|配置|部署|添加|新增|整理|编写|撰写|实现|修复|搭建|上线|发布|升级|导出|导入|汇总|翻译|制作|开发"
    "|迁移|重构|改写|合并|接入|起草|核对"
)
_MADE_IN_ENGLISH = "created|added|implemented|fixed|built|wrote|written|generated|deployed|migrated|installed|published"
_CLAIM = re.compile(
    rf"已经?(?:成功|全部)?(?:[为帮给][你您]|[把将].{{2,24}}?)?(?:{_MADE}|完成)|(?:{_MADE})(?:完成|完毕|成功|好了)"
    rf"|[写做改]好了|^(?:i(?:'ve| have)? )?(?:successfully )?(?:{_MADE_IN_ENGLISH}) "
    rf"|\b(?:has|have) been (?:successfully )?(?:{_MADE_IN_ENGLISH})\b"
)
# A question, a condition, a failure, a look at how things stand, or words that lean on the conversation.
_UNFIT = re.compile(
    r"[?吗]|如果|是否|[但没未也]|^added \d|^(?:已经?)?\w{1,2}(?:好了|完成|成功了?),"
    r"|无法|失败|正在|等待|完成的|[之然]后|完成后|刚才|之前|当前|目前|现在|[这那该]个?|以[上下]|如下|[我你您]"
    r"|\b(?:if|not|but|already|this|that|these|it|you|your|following)\b|https?:|[\\/].*[\\/]|[a-z]:\\|[0-9a-f]{12}"
)
_NAMES_NOTHING = re.compile(
    rf"{_MADE}|{_MADE_IN_ENGLISH}|已经?|成功|完[成毕]|全部|所有|[写做改]?好了|技能|文[件档]|任务|问题|目录|脚本|内容|更新|修改"
    r"|方案|报告|总结|代码|功能|新的|[了的并和个]|successfully|\b(?:ha(?:s|ve)|been|the|a|files?|skill)\b|[\W\d]"
)
_ADDRESS = re.compile(r"^我(?=已)|[为帮给][你您]|^I(?:'ve| have)? (?=[a-z]+(?:ed|t|en|te) )")
_DECORATION = re.compile(rf"[^\w{HAN} ，、：:（）()./\\+&%'?？-]")
_DOCUMENT = re.compile(r"[\w-]{2,60}\.(?:docx?|xlsx?|pptx?|pdf)\b")
_COMMIT = re.compile(r"""\bgit commit [^\n"']*?-a?m\s*(["'])(?:\$\(cat <<-?\s*['"]?\w+['"]?\s*)?(.+?)(?:\1|$)""", re.M)
_CHORE = re.compile(r"(?i)\$|backup|备份|^(?:merge|wip|sync|chore|initial commit|update\W*\S*$)")


def claim_in(reply: str) -> str:
    """Return the first sentence near the top that says a named thing was made; empty if there is none."""
    for line in [line for line in reply[:_READ].splitlines() if line.strip(" -")][:_LINES_READ]:
        if MASK in line or line.lstrip().startswith(("|", "```", ">", "- ")):
            continue
        for sentence in re.split(r"[。！!；;]|\. |[：:](?:\s|$|(?=[`*]))| [-—] ", line):
            plain = " ".join(_DECORATION.sub("", _ADDRESS.sub("", sentence.strip())).split()).strip(".，：: ")
            plain = re.sub(r"(?:(?<=..)[到至在](?:.{0,6}(?:目录|位置|路径))?)$", "", plain)  # the place follows
            folded = fold(plain)
            is_named = len(_NAMES_NOTHING.sub("", folded).encode()) >= _NAME_BYTES
            if _CLAIM.search(folded) and is_named and not _UNFIT.search(folded) and len(plain.encode()) <= _WIDEST:
                return plain[0].upper() + plain[1:] if plain.isascii() else plain
    return ""


def faults_in(reply: str) -> list[str]:
    """Return the sentences near the top that say what was wrong, word for word, the plainest first."""
    cues, found = Cues(), {}
    for match in _SENTENCE.finditer(reply.partition("```")[0]):
        if match.start() > _FAULT_READ:
            break
        sentence = match[0].strip(" -：:")
        if not sentence.startswith("|") and not sentence.endswith(("?", "？")) and len(sentence) <= _LONGEST_FAULT:
            hits = [hit for hit in cues.hits(fold(sentence), ("pain", "diagnosis")) if hit.cue.weight >= KNOWLEDGE]
            # One cue proves little: 重启 may be advice, and 报错 a word in passing in a long sentence.
            is_headline = len(sentence) <= _A_HEADLINE and any(hit.cue.kind == "pain" for hit in hits)
            gives_a_cause = any(hit.cue.kind == "diagnosis" and hit.end - hit.start >= _A_LONG_CUE for hit in hits)
            if len(hits) > 1 or is_headline or gives_a_cause:
                found[sentence] = len(hits)
    return sorted(found, key=lambda sentence: -found[sentence])


def documents_in(reply: str) -> list[str]:
    """Return the documents that it says were made. A script may have written them, which no tool call shows."""
    first_line = fold(reply.strip().partition("\n")[0][:_READ])
    return _DOCUMENT.findall(reply[:_READ]) if _CLAIM.search(first_line) else []


def commit_in(command: str) -> str:
    """Return the subject of the commit that a command makes, unless that is only a backup or the like."""
    found = _COMMIT.search(command)
    if not found or _CHORE.search(found[2]) or MASK in found[2]:
        return ""
    return re.sub(r"^(?:feat|fix|docs|refactor|test|perf|style)(?:\([^)]*\))?!?:\s*", "", found[2]).strip()
