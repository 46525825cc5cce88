import http.client
import re
import shutil
from contextlib import ExitStack, closing, contextmanager
from html import unescape
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    def field(self, name):
        return unescape(re.search(f'name="{name}" value="([^"]*)"', self.text)[1])


class Served:
    """`convkb serve` as a process of its own, on a loopback port."""

    def __init__(self, process):
        self.process = process
        line = process.stdout.readline().decode()
        assert "http://127.0.0.1:" in line, process.stderr.read().decode()
        self.url = re.search(r"http://\S+", line)[0]
        self.port, self.root = urlsplit(self.url).port, urlsplit(self.url).path

    def send(self, page, form=None, **headers):
        """`page` follows the token unless it begins with a slash."""
        path = page if page.startswith("/") else self.root + page
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if form is None else "POST", path, form and urlencode(form), headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())

    def act(self, action, **form):
        """The page that a button leads to."""
        reply = self.send(action, form | {"csrf": self.send("timeline").field("csrf")})
        return self.send(reply.headers["Location"]) if reply.status == 303 else reply


@contextmanager
def serving(machine, port=0):
    pytest.importorskip("flask", reason="the extra [web] is not installed")
    variables = machine.variables() | {"PYTHONIOENCODING": "utf-8"}
    with machine.start("serve", "--no-open", "--port", port, env=variables) as process:
        try:
            yield Served(process)
        finally:
            process.kill()


@pytest.fixture
def serve(machine):
    with ExitStack() as running:
        yield lambda port=0: running.enter_context(serving(machine, port))


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    executable = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not executable:
        pytest.skip("no Chromium on PATH")
    # This outlives a test's throwaway home, so it has one of its own.
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("browser")))
        driver = playwright.sync_playwright().start()
    with ExitStack() as running:
        running.callback(driver.stop)
        yield running.enter_context(closing(driver.chromium.launch(executable_path=executable, args=QUIET_CHROMIUM)))


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a refusal by the content security policy, or a load from elsewhere."""
    with closing(browser.new_context()) as context:
        page, problems = context.new_page(), []
        own = ("http://127.0.0.1:", "file:", "data:")
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        yield page
        assert problems == []
