"""How a long job tells the person what is going on. By itself it says nothing; the command line prints."""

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
    """Names the place and never quotes it: a broken line may hold a secret."""
    reasons = {
        "broken": tr("不是完整的 JSON 记录，已跳过", "not a whole JSON record; skipped"),
        "encoding": tr("不是 UTF-8 编码，已跳过；请把文件另存为 UTF-8", "not UTF-8; skipped. Save the file as UTF-8"),
        "too long": tr("这一行超过 128 MB，已跳过", "the line is longer than 128 MB; skipped"),
        "denied": tr(
            "没有读取权限或被别的程序占用，下次再试", "no permission, or held by another program; will be tried again"
        ),
        "unreadable": tr("不是能读取的文件，已跳过", "not a readable file; skipped"),
        "message": tr("认不出这条消息的类型或说话人，已跳过", "a message of an unknown type or role; skipped"),
        "layout": tr(
            "不是每行一条 JSON 记录的文件，已跳过；请导出为 JSONL 格式",
            "not one JSON record a line; skipped. Export it as JSONL",
        ),
        "unrecognised": tr(
            "里面没有认得出的对话，可能是格式变了；请试试升级 convkb",
            "no conversation recognised; the format may have changed. Try upgrading convkb",
        ),
    }
    place = f"{skipped.path}:{skipped.line}" if skipped.line else skipped.path
    return f"{place} {reasons[skipped.reason]}"
