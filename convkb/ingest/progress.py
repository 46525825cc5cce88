"""How a long job tells the person what is going on. By itself it says nothing; the command line prints."""

from typing import NamedTuple

from convkb.language import tr
from convkb.store.cursors import Skipped


class Progress:
    def step(self, label: str, done: int, total: int) -> None:
        pass

    def warn(self, message: str) -> None:
        pass

    def finish(self) -> None:
        pass


def describe(skipped: Skipped) -> str:
    """Return why a place was skipped. It is never quoted, since a broken line may hold a secret."""
    understood = tr(
        "能读的有：DeepSeek、ChatGPT、Claude.ai 导出的压缩包或其中的 conversations.json，以及每行一条消息的 JSONL",
        "convkb reads the exports of DeepSeek, ChatGPT and Claude.ai, as the zip or its conversations.json, "
        "and JSONL with one message a line",
    )
    reasons = {
        "broken": tr("不是完整的 JSON 记录，已跳过", "not a whole JSON record; skipped"),
        "encoding": tr("不是 UTF-8 编码，已跳过；请把文件另存为 UTF-8", "not UTF-8; skipped. Save the file as UTF-8"),
        "too long": tr("这一行超过 128 MB，已跳过", "the line is longer than 128 MB; skipped"),
        "denied": tr(
            "没有读取权限或被别的程序占用，下次再试", "no permission, or held by another program; will be tried again"
        ),
        "unreadable": tr("不是能读取的文件，已跳过", "not a readable file; skipped"),
        "message": tr("认不出这条消息的类型或说话人，已跳过", "a message of an unknown type or role; skipped"),
        "layout": tr("认不出这个文件的格式，已跳过。", "is of an unknown layout; skipped. ") + understood,
        "unknown export": tr("认不出这是哪家的导出，已跳过。", "is an unknown export; skipped. ") + understood,
        "damaged export": tr(
            "不完整、已损坏或加了密码，从出错的地方起没有读入；请重新下载，或解压后再试，读过的不会重复",
            "is incomplete, damaged or encrypted; nothing after the fault was read. "
            "Download it again, or unpack it; nothing is stored twice",
        ),
        "nested too deeply": tr(
            "里面的数据嵌套得太深，不像是正常的导出，从那里起没有读入",
            "is nested more deeply than any export; nothing from there on was read",
        ),
        "manifest": tr(
            "只是 Claude.ai 的下载清单，里面没有对话。请用记事本打开它，"
            "下载名字像 conversations-000.zip 的那几个，再交给 convkb ingest",
            "is only Claude.ai's list of downloads. Open it in a text editor, download those named like "
            "conversations-000.zip, and give them to convkb ingest",
        ),
        "conversation": tr(
            f"第 {skipped.line} 段对话里有认不出的内容，这部分已跳过",
            f"conversation {skipped.line} has parts that are not recognised; they were skipped",
        ),
        "unrecognised": tr(
            "里面没有认得出的对话，可能是格式变了；请试试升级 convkb。",
            "no conversation recognised; the format may have changed. Try upgrading convkb. ",
        )
        + understood,
    }
    place = f"{skipped.path}:{skipped.line}" if skipped.line and skipped.reason != "conversation" else skipped.path
    return f"{place} {reasons[skipped.reason]}"


class Summary(NamedTuple):
    files_found: int
    files_read: int = 0
    sessions_updated: int = 0
    new_messages: int = 0
    skipped: int = 0
