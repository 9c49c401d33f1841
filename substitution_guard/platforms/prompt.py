"""What every platform's way of asking for the PIN has in common."""

import re
from abc import ABC, abstractmethod

from ..engine.alarm import Outcome
from ..engine.causes import Cause, Kind
from ..groups.catalogue import GROUPS

TITLE = "Substitution Guard"
TRIES = 3
FOR_A_GUEST = "Lending it? Don't just answer for them: run guardctl guest."
# In bytes: escaped, the whole text must fit in a line of pinentry's protocol, which has 1,000.
LONGEST_REASON, LONGEST_DEVICE = 120, 64

# All that could be markup to Pango, Qt or FLTK, steer a terminal, or start a line of its own.
_NOT_PLAIN = re.compile(r"[^\w .,:;'()/+#*=!?-]")


class Prompt(ABC):
    @abstractmethod
    async def run(self) -> Outcome:
        """Ask, under a deadline. If cancelled, leave no prompt on the screen."""

    def key_pressed(self) -> None:  # noqa: B027
        """A key went down while the prompt was open."""

    def focus_moved(self, app: str) -> None:  # noqa: B027
        """This application took the focus while the prompt was open."""


def why_asked(cause: Cause) -> str:
    reason = _plain(cause.reason, LONGEST_REASON)
    match cause.kind:
        case Kind.SCORES:
            subject = GROUPS[reason].subject if reason in GROUPS else "This"
            why = f"{subject} does not look like the owner's."
        case Kind.NEW_DEVICE:
            why = f"The guard has noticed {reason}."
        case Kind.TRIPWIRE | Kind.TAMPERING | Kind.UNVERIFIED:
            why = f"Proof of the owner is needed: {reason}."
        case Kind.QUESTION:
            why = reason
    if cause.device and cause.kind is Kind.NEW_DEVICE:
        why += f' Answering approves the device "{_plain(cause.device, LONGEST_DEVICE)}".'
    return why


def wrong_pin(tries_left: int) -> str:
    return f"Wrong PIN. Tries left: {tries_left}"


def _plain(outside_text: str, most_bytes: int) -> str:
    """A prompt's toolkit is unknown, so what cannot be escaped for all of them is replaced."""
    whole = _NOT_PLAIN.sub("?", outside_text)
    cut = whole.encode()[:most_bytes].decode(errors="ignore")
    return cut if cut == whole else f"{cut}..."
