"""What every platform's way of asking for the PIN has in common."""

from abc import ABC, abstractmethod
from enum import StrEnum

TRIES = 3

# Counts the try, and says whether it is the PIN. After too many wrong ones, nothing is.


class Outcome(StrEnum):
    PASSED = "passed"
    WRONG = "three wrong PINs"
    CANCELLED = "cancelled"
    SILENCE = "no answer in time"
    LEFT = "the focus left the prompt"
    NO_PROMPT = "no prompt could be shown"
    NO_PIN = "no PIN is set"
    NO_TRIES = "too many wrong PINs lately"


class Prompt(ABC):
    @abstractmethod
    async def run(self) -> Outcome:
        """Ask, under a deadline. If cancelled, leave nothing on the screen."""

    def key_pressed(self) -> None:  # noqa: B027
        """A key went down while the prompt was open."""

    def focus_moved(self, app: str) -> None:  # noqa: B027
        """This application took the focus while the prompt was open."""
