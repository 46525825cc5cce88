"""What every way of scheduling offers."""

from abc import ABC, abstractmethod

from convkb.config.environment import Environment


class Scheduler(ABC):
    def __init__(self, env: Environment) -> None:
        self.env = env

    @abstractmethod
    def place(self) -> str:
        """Return where the definition goes, in the person's words."""

    @abstractmethod
    def definition(self) -> str:
        """Return exactly what would be installed."""


class SystemScheduler(Scheduler):
    """A scheduler that convkb can change by itself."""

    @abstractmethod
    def install(self) -> None:
        """Install the definition, in place of an earlier one."""

    @abstractmethod
    def remove(self) -> bool:
        """Remove the definition, and return whether there was one."""
