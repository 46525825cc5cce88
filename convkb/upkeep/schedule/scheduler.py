"""What every way of scheduling offers."""

from abc import ABC, abstractmethod

from convkb.config.environment import Environment


class Scheduler(ABC):
    def __init__(self, env: Environment) -> None:
        self.env = env

    @abstractmethod
    def place(self) -> str:
        """Where the definition goes, in the person's words."""

    @abstractmethod
    def definition(self) -> str:
        """Exactly what would be installed."""


class SystemScheduler(Scheduler):
    """A scheduler that convkb can change by itself."""

    @abstractmethod
    def install(self) -> None:
        """Replaces an earlier installation."""

    @abstractmethod
    def remove(self) -> bool:
        """Returns whether there was anything to remove."""
