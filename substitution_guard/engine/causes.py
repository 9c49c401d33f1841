"""Why an alarm was raised."""

from enum import StrEnum
from typing import Any, NamedTuple

from ..groups.catalogue import GROUPS

# As the history keeps it.
AlarmRecord = dict[str, Any]


class Kind(StrEnum):
    SCORES = "scores"
    # The rest are raised whatever the confidence.
    NEW_DEVICE = "new device"
    TRIPWIRE = "tripwire"
    TAMPERING = "tampering"
    # Nobody has been recognised, and proof is due.
    UNVERIFIED = "unverified"


class Cause(NamedTuple):
    kind: Kind
    # For scores, the group that spoke.
    reason: str
    # The new device that a passed challenge would approve.
    device: str = ""
    # Whether it locks without asking.
    locks: bool = False


def is_from_scores(alarm: AlarmRecord) -> bool:
    if "cause" in alarm:
        return bool(alarm["cause"] == Kind.SCORES)
    return alarm["reason"] in GROUPS  # All that format 1 says of it.
