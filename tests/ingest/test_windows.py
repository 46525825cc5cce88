"""What can be simulated of Windows."""

import json
import os

from tests.ingest.transcripts import buddy, buddy_file, encoded, put, taken_in
from tests.support.machine import Machine


def test_a_drive_letter_cwd_names_the_project(machine):
    taken_in(machine, buddy_file(machine), buddy(1, "user", "汇总报销单"))
    assert machine.rows("SELECT project, cwd FROM v_sessions") == [("预算", "d:\\资料\\预算")]


def test_a_chinese_user_with_a_gbk_pipe_and_no_zone_database(tmp_path):
    machine = Machine(tmp_path / "用户 苏禾#100%")
    put(buddy_file(machine), encoded(buddy(1, "user", "报销单错了🙂")) + b"broken\n")
    variables = machine.variables() | {"PYTHONIOENCODING": "gbk", "PYTHONTZPATH": "", "PYTHONUTF8": "0"}
    for name in ("HOME", "CONVKB_HOME", "TZ"):
        del variables[name]

    def output(*args):
        process = machine.start(*args, env=variables)
        streams = process.communicate()
        assert process.returncode == 0, streams
        return [stream.decode("gbk") for stream in streams]

    summary, warnings = output("ingest")
    assert ("1 条新消息" in summary, "苏禾" in warnings) == (True, True)
    assert "报销单错了?" in output("search", "报销")[0]
    assert "🙂" in str(json.loads(output("search", "报销", "--json")[0]))
    assert os.path.exists(machine.store / "convkb.db")
