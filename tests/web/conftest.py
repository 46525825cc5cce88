import http.client
import re
import shutil
from contextlib import ExitStack, closing, contextmanager
from html import unescape
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest

# The shell has no windows to draw, and takes half the time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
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


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    """Shared, since a new one takes as long as five pages. No longer than a module: Playwright holds the event loop."""
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not executable:
        pytest.skip("no Chromium on PATH")
    # This outlives a test's throwaway home, so it has one of its own.
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("browser")))
        driver = playwright.sync_playwright().start()
    with ExitStack() as running:
        running.callback(driver.stop)
        browser = driver.chromium.launch(executable_path=executable, args=QUIET_CHROMIUM)
        yield running.enter_context(closing(browser)).new_context().new_page()


@pytest.fixture
def page(tab):
    """Fails the test on a script error, a refusal by the content security policy, or a load from elsewhere."""
    problems, own = [], ("http://127.0.0.1:", "file:", "data:")
    listeners = {
        "pageerror": lambda error: problems.append(str(error)),
        "console": lambda line: "Content Security Policy" in line.text and problems.append(line.text),
        "request": lambda request: request.url.startswith(own) or problems.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.emulate_media(color_scheme="light")
    tab.context.clear_permissions()
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.goto("about:blank")  # or the page would go on asking its server for news
    assert problems == []
