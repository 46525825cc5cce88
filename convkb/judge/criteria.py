"""What mining depends on besides the conversation. It is plain data, so it can be sent to a worker."""

from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.config.settings import read_own
from convkb.errors import BadInput
from convkb.judge.cues import Cues
from convkb.kinds import KINDS, kind_label, kind_named
from convkb.language import tr


class Criteria(NamedTuple):
    language: str = "zh"
    disabled_kinds: tuple[str, ...] = ()
    own_cues: str = ""
    user_dictionary: str = ""

    @classmethod
    def of(cls, env: Environment) -> "Criteria":
        disabled = tuple(env.settings["mining.disabled_kinds"])
        return cls(env.settings["language"], disabled, read_own(env.own_cues), read_own(env.user_dictionary))

    @property
    def cues(self) -> Cues:
        return _cues(self.own_cues)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The built-in kinds and the person's, less those switched off."""
        return _kinds(self.own_cues, self.disabled_kinds)


@lru_cache(maxsize=2)
def _cues(own: str) -> Cues:
    return Cues(own)


@lru_cache(maxsize=2)
def _kinds(own: str, disabled: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(kind for kind in dict.fromkeys((*KINDS, *_cues(own).own_kinds)) if kind not in disabled)


def known_kind(name: object, own_cues: str) -> str:
    """Return the kind with this name or Chinese label, whether or not it is switched off."""
    kinds = _kinds(own_cues, ())
    kind = kind_named(str(name)) or str(name)
    if kind not in kinds:
        near = "".join(get_close_matches(kind, kinds, n=1))
        labelled = "、".join(f"{kind_label(kind)} {kind}" for kind in kinds)
        raise BadInput(
            tr(
                f"没有 {name} 这种类型{near and f'，最接近的是 {near}'}。可选：{labelled}",
                f"No kind {name}{near and f'; the nearest is {near}'}. Choose from: {', '.join(kinds)}",
            )
        )
    return kind
