"""Why an alarm was raised."""

from enum import StrEnum
from typing import Any, NamedTuple

from ..groups.catalogue import GROUPS

# As the history keeps it.
AlarmRecord = dict[str, Any]


# What the owner can say of an alarm, and the buttons that say it.
ME, NOT_ME = "me", "not me"
ANSWERS = {ME: "That was me", NOT_ME: "That was not me"}


class Kind(StrEnum):
    SCORES = "scores"
    # The rest are raised whatever the confidence.
    NEW_DEVICE = "new device"
    TRIPWIRE = "tripwire"
    TAMPERING = "tampering"
    # Nobody has been recognised, and proof is due.
    UNVERIFIED = "unverified"
    # No alarm at all: the prompt only asks something of the owner, and nothing locks.
    QUESTION = "question"


class Cause(NamedTuple):
    kind: Kind
    # For scores, the group that spoke.
    reason: str
    # The device that raised it. If it is new, a passed challenge approves it.
    device: str = ""
    # Whether it locks without asking.
    locks: bool = False
    # Whether it took a rule's stricter threshold to raise it.
    is_by_rule: bool = False


def was_owners(alarm: AlarmRecord) -> bool:
    """Whether it has been shown to be. An unlock, however soon, follows an intruder too."""
    return bool(alarm.get("answer", ME if alarm["ended"] == "passed" else None) == ME)


def is_from_scores(alarm: AlarmRecord) -> bool:
    if "cause" in alarm:
        return bool(alarm["cause"] == Kind.SCORES)
    return alarm["reason"] in GROUPS  # All that format 1 says of it.
