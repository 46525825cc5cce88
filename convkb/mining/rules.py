"""What mining depends on besides the conversation. It is plain data, so it can be sent to a worker."""

from functools import lru_cache
from typing import NamedTuple

from convkb.config.environment import Environment
from convkb.config.settings import read_own
from convkb.mining.cues import Cues
from convkb.mining.kinds import KINDS


class Rules(NamedTuple):
    language: str = "zh"
    disabled_kinds: tuple[str, ...] = ()
    own_cues: str = ""
    user_dictionary: str = ""

    @classmethod
    def of(cls, env: Environment) -> "Rules":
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
