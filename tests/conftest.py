import os
import time

import click.testing
import pytest
from hypothesis import HealthCheck, settings

from tests.support.machine import Machine
from tests.support.programs import Programs

KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "PYTEST_CURRENT_TEST")

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def throwaway_home(tmp_path_factory, monkeypatch):
    """No test can see the real home folder, or a variable that leads to a real assistant's files."""
    path = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name not in KEPT_VARIABLES:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(path))
    monkeypatch.setenv("USERPROFILE", str(path))
    monkeypatch.setenv("TZ", "Asia/Shanghai")
    if hasattr(time, "tzset"):
        time.tzset()
    return path


@pytest.fixture(autouse=True)
def hook_without_deadline(monkeypatch):
    """A busy machine must not make the hook give up."""
    monkeypatch.setattr("convkb.cli.hook._PATIENCE_SECONDS", None)


@pytest.fixture
def machine(throwaway_home):
    return Machine(throwaway_home)


@pytest.fixture
def programs(tmp_path_factory, monkeypatch):
    """The only folder on PATH, so that no real assistant or scheduler can be started."""
    monkeypatch.setenv("PATH", str(folder := tmp_path_factory.mktemp("bin")))
    return Programs(folder)


@pytest.fixture
def at_a_terminal(programs, monkeypatch):
    monkeypatch.setattr(click.testing._NamedTextIOWrapper, "isatty", lambda self: self.name != "<stdout>")
