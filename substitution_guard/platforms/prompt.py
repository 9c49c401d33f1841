"""What every platform's way of asking for the PIN has in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping

from ..engine.alarm import Outcome
from ..engine.causes import Cause, Kind
from ..engine.rules import NEEDS_PROOF, TOO_LOW
from ..groups.catalogue import GROUPS

TITLE = "Substitution Guard"
TRIES = 3
# In bytes: escaped, the whole text must fit in a line of pinentry's protocol, which has 1,000.
LONGEST_REASON, LONGEST_NAME = 120, 64

# All that could be markup to Pango, Qt or FLTK, steer a terminal, or start a line of its own.
_NOT_PLAIN = re.compile(r"[^\w .,:;'()/+#*=!?-]")

# What the owner can say with the PIN: each one's label, by its key. The first is the usual one.
Choices = Mapping[str, str]


class Prompt(ABC):
    # The key of the one that was taken, if this prompt shows any.
    choice: str | None = None

    @abstractmethod
    async def run(self) -> Outcome:
        """Ask, under a deadline. If cancelled, leave no prompt on the screen."""

    def key_pressed(self) -> None:  # noqa: B027
        """A key went down while the prompt was open."""


def why_asked(cause: Cause, app: str = "") -> str:
    """`app` is the application in front, if that is known."""
    if app and cause in (NEEDS_PROOF, TOO_LOW):
        return f'"{_plain(app, LONGEST_NAME)}" is protected.'
    reason = _plain(cause.reason, LONGEST_REASON)
    match cause.kind:
        case Kind.SCORES:
            subject = GROUPS[reason].subject if reason in GROUPS else "This"
            why = f"{subject} does not look like the owner's."
        case Kind.NEW_DEVICE | Kind.TRIPWIRE if cause.device:
            why = f'The guard has noticed {reason}: "{_plain(cause.device, LONGEST_NAME)}".'
        case Kind.NEW_DEVICE | Kind.TRIPWIRE | Kind.TAMPERING | Kind.UNVERIFIED:
            why = f"{reason[:1].upper()}{reason[1:]}."
        case Kind.QUESTION:
            why = reason
    if cause.device and cause.kind is Kind.NEW_DEVICE:
        why += " Answering approves it."
    return why


def wrong_pin(tries_left: int) -> str:
    return f"Wrong PIN. Tries left: {tries_left}"


def _plain(outside_text: str, most_bytes: int) -> str:
    """A prompt's toolkit is unknown, so what cannot be escaped for all of them is replaced."""
    whole = _NOT_PLAIN.sub("?", outside_text)
    cut = whole.encode()[:most_bytes].decode(errors="ignore")
    return cut if cut == whole else f"{cut}..."
