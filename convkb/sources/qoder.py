"""Qoder and QoderWork, which write Claude Code's records and describe each session in a file beside them."""

from contextlib import suppress

from convkb.sources.claude import ClaudeReader
from convkb.sources.fields import object_of, parsed
from convkb.sources.records import Batch, TitleRank


class QoderReader(ClaudeReader):
    def batch(self) -> Batch:
        with suppress(OSError, ValueError):
            sidecar = self.path.with_name(f"{self.session_in_name()}-session.json")
            about = object_of(parsed(sidecar.read_text("utf-8-sig")))
            self.set_title(about.get("title"), TitleRank.GENERATED)
            self.set_cwd(about.get("working_dir"))
            self.set_parent(about.get("fork_from") or about.get("parent_session_id"))
        return super().batch()
