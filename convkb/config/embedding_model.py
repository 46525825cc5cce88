"""Where the embedding model lies, and whether it can be used. Cheap enough to ask before every command."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from convkb.config.environment import Environment

MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def hub_name(env: Environment) -> str | None:
    """Return the model's name on the hub, or None when the setting is a local folder."""
    name = env.settings["semantic.model"]
    return name if re.fullmatch(r"[A-Za-z0-9][\w.-]*/[\w.-]+", name) and not env.path(name).is_dir() else None


def model_folder(env: Environment) -> Path:
    name = hub_name(env)
    return env.home / "models" / name.replace("/", "--") if name else env.path(env.settings["semantic.model"])


def has_extra() -> bool:
    return find_spec("tokenizers") is not None


def usable_model(env: Environment) -> Path | None:
    if not env.settings["semantic.enabled"] or not has_extra():
        return None
    folder = model_folder(env)
    return folder if all(os.path.isfile(folder / name) for name in MODEL_FILES) else None
