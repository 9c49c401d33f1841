"""What every platform's way of asking for the PIN has in common."""

from abc import ABC, abstractmethod

from ..engine.alarm import Outcome

TRIES = 3


class Prompt(ABC):
    @abstractmethod
    async def run(self) -> Outcome:
        """Ask, under a deadline. If cancelled, leave nothing on the screen."""

    def key_pressed(self) -> None:  # noqa: B027
        """A key went down while the prompt was open."""

    def focus_moved(self, app: str) -> None:  # noqa: B027
        """This application took the focus while the prompt was open."""
