"""Values as people read them, in a terminal or on a page."""

import time

from ...engine.causes import AlarmRecord


def printable(text: str) -> str:
    """Spell out control characters, so that a name from outside cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def local_time(t: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(t))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def acted(alarm: AlarmRecord) -> str:
    """The word serves as a noun and as a verb."""
    return "prompt" if alarm["action"] == "challenge" else "lock"


def maturity(progress: float) -> str:
    return "learnt" if progress >= 1 else f"learning, {int(100 * progress)}% done"
