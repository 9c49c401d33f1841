"""Failures that the user can act on, each with the exit status that it gives `guardctl`."""

from collections.abc import Collection
from difflib import get_close_matches


class GuardError(Exception):
    """The work could not be done. The message is written for the user."""

    exit_status = 1


class BadInput(GuardError):
    """A trace, a profile or an argument is wrong, and nothing was changed."""

    exit_status = 2


class NeedsPin(GuardError):
    """The request weakens the guard, and came without the PIN."""


class NotRunning(GuardError):
    """The command needs the daemon."""

    exit_status = 3


class OutOfDate(GuardError):
    """The running guard and this program speak different versions of the protocol."""

    def __str__(self) -> str:
        return (
            "the running guard is of another version: run `guardctl restart`, "
            "or in system mode `guardctl setup --system`"
        )


class Unavailable(Exception):
    """The source cannot be had, for the reason given. It may come later."""


class Absent(Unavailable):
    """The source cannot come while this daemon runs."""


def safe_to_tell(error: BaseException) -> str:
    """Of an unexpected error, the type alone: its message might quote what was being read."""
    return str(error) if isinstance(error, GuardError | OSError) else type(error).__name__


def suggest(name: str, choices: Collection[str]) -> str:
    close = get_close_matches(name, choices, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"
