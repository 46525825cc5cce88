"""Stand-ins for the programs that convkb starts. Each notes its calls, and gives the next of the planned replies."""

import json
import sys

import pytest

_SCRIPT = """\
import json, os, pathlib, subprocess, sys
here, name = pathlib.Path(__file__).parent, pathlib.Path(__file__).name
call = {"name": name, "arguments": sys.argv[1:], "input": sys.stdin.buffer.read().decode(), "variables": {**os.environ}}
with (here / "calls").open("a") as calls:
    print(json.dumps(call), file=calls)
if "-p" in sys.argv:
    planned = here / f"{name}.replies"
    reply, *later = json.loads(planned.read_text()) or ['{"troubles": []}']
    planned.write_text(json.dumps(later))
    if isinstance(reply, list):
        subprocess.run(reply)
        reply = '{"troubles": []}'
    event = reply if isinstance(reply, dict) else {"result": reply}
    events = ({"type": "system"}, {"type": "result", **event})
    print(reply if name == "pi" else "\\n".join(map(json.dumps, events)))
"""


class Programs:
    def __init__(self, folder):
        self.folder = folder

    def add(self, name, *replies):
        """A reply is a text, the fields of a `result` event, or a command that is run before an empty answer."""
        if sys.platform == "win32":
            pytest.skip("the stand-ins are scripts")
        (self.folder / name).write_text(f"#!{sys.executable} -IS\n{_SCRIPT}")
        (self.folder / name).chmod(0o755)
        (self.folder / f"{name}.replies").write_text(json.dumps(replies))

    def calls(self, name):
        file = self.folder / "calls"
        calls = map(json.loads, file.read_text().splitlines() if file.exists() else ())
        return [call for call in calls if call["name"] == name]

    def inputs(self, name):
        return [call["input"] for call in self.calls(name)]
