import re
import tomllib
from pathlib import Path

import pytest

from convkb import failures

DECLARED = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.mark.parametrize("extra", ["web", "xlsx", "semantic"])
def test_the_advice_names_every_package_of_the_extra(extra):
    names = [re.match(r"[\w-]+", written)[0] for written in DECLARED["optional-dependencies"][extra]]
    assert all(name in failures.how_to_add(extra).partition(" install ")[2] for name in names)


def test_an_environment_without_pip_is_told_to_use_uv(monkeypatch):
    monkeypatch.setattr(failures, "find_spec", lambda name: None)
    assert "uv pip install --python" in failures.how_to_add("web")
