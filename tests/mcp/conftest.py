import json
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Assistant:
    """The SDK's real client, talking to a real `convkb mcp` over stdio."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def text(self, tool, fails=False, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        (content,) = result.content
        assert bool(result.is_error) == fails, content.text
        return content.text

    def call(self, tool, **arguments):
        opening, _notice, body, closing = self.text(tool, **arguments).split("\n")
        assert (opening, closing) == ("<convkb-context>", "</convkb-context>")
        return json.loads(body)

    def every_page(self, tool, **arguments):
        pages = [self.call(tool, **arguments)]
        while pages[-1]["next_offset"] is not None:
            pages.append(self.call(tool, **arguments, offset=pages[-1]["next_offset"]))
        return [page["items"] for page in pages]


@pytest.fixture
def connect(machine):
    @contextmanager
    def connected(entry=None, **options):
        """`entry` is one from an assistant's mcp.json."""
        entry = entry or {"command": sys.executable, "args": ["-m", "convkb", "mcp"]}
        server = StdioServerParameters(**entry, env=machine.variables(), cwd=machine.path)
        client = Client(server, read_timeout_seconds=120, **options)
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            yield Assistant(portal, client)

    return connected
