"""What a challenge needs of whatever shows it. A dialog decides nothing, and words nothing."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from ....engine.alarm import Outcome


class Form(NamedTuple):
    """All that is shown. Every text is plain, and an empty one is left out."""

    title: str
    heading: str
    why: str
    # How to answer, or what became of the last entry.
    remark: str
    is_wrong: bool
    finger: str
    countdown: str
    # Of the time to answer, from 1 down to 0.
    share_left: float
    # Each one's label, by its key; and the key of the one that the PIN would take.
    choices: Mapping[str, str]
    choice: str | None
    cancel: str


class Said(StrEnum):
    """What a dialog tells, each with a text that may be empty."""

    # It has the keyboard, and its field is empty.
    READY = "ready"
    # A key or a button of the keypad was pressed. It never says which.
    KEY = "key"
    # It is asked for. The next form says whether it was taken.
    CHOICE = "choice"
    ENTRY = "entry"
    CANCEL = "cancel"


class NoPrompt(Exception):
    """This dialog is not installed, or has nowhere to show itself. Another may do."""


class NoKeys(Exception):
    """What is typed may be going elsewhere, so the challenge has failed."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.value)
        self.outcome = outcome


class Dialog(ABC):
    name: str
    # In seconds, whatever the profile's deadline.
    longest_open = math.inf

    @abstractmethod
    async def start(self) -> None:
        """Get ready, and show nothing yet. Raises `NoPrompt`."""

    @abstractmethod
    def show(self, form: Form) -> None:
        """Called whenever the form changes, and at least once a second."""

    @abstractmethod
    async def hear(self) -> tuple[Said, str]:
        """Raises `NoPrompt` or `NoKeys`."""

    async def let_go(self) -> bool:
        """Leave the keyboard to a locker. Return whether it goes on hiding the screen."""
        return False

    @abstractmethod
    async def close(self) -> None:
        """Return once it has gone. It need not have started."""
