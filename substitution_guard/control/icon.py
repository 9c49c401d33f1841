"""All that an icon is told of the guard, and all that its menu can ask.

Whoever is at the desk sees it, so it holds no score, and no text from outside.
"""

from enum import StrEnum
from typing import NamedTuple


class Look(StrEnum):
    LEARNING = "learning"
    GUARDING = "guarding"
    UNVERIFIED = "unverified"
    OBSERVING = "observing"
    CHALLENGING = "challenging"
    LOCKED = "locked"
    PAUSE = "pause"
    GUEST = "guest"
    DRILL = "drill"
    BLIND = "blind"
    CANNOT_LOCK = "cannot lock"
    OFF = "off"


class IconState(NamedTuple):
    look: Look
    # When a time with no alarms ends, in Unix seconds.
    until: int | None = None
    # While it is learning, how far that has come, in per cent.
    progress: int = 0
    # Whether the owner has been told of an alarm or a visit, and has yet to say whose it was.
    has_question: bool = False


class Choice(StrEnum):
    LOCK = "lock"
    GUEST = "guest"
    PAUSE = "pause"
    RESUME = "resume"
    EXPLAIN = "explain"
    ME = "me"
    NOT_ME = "not me"


MINUTES = {Choice.GUEST: 30, Choice.PAUSE: 15}
