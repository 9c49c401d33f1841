"""Why an alarm was raised, and how it ended."""

from enum import StrEnum
from typing import Any, NamedTuple

from ..durations import spoken

# As the history keeps it.
AlarmRecord = dict[str, Any]


# What the owner can say of an alarm, and the buttons that say it.
SOMEONE_WAS_HERE = "Someone was here"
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

    @property
    def blames_the_model(self) -> bool:
        """Whether, if it was the owner's, it shows that the model is wrong today."""
        return self.kind is Kind.SCORES and not self.is_by_rule


INJECTION = Cause(Kind.TRIPWIRE, "keys at inhuman speed")


def was_owners(alarm: AlarmRecord) -> bool:
    """Whether it has been shown to be. An unlock, however soon, follows an intruder too."""
    said = (alarm.get("choice") or ME) if alarm["ended"] == "passed" else None
    return bool(alarm.get("answer", said) == ME)


def cause_of(alarm: AlarmRecord) -> str:
    device = alarm.get("device")
    return f'{alarm["reason"]}, from "{device}"' if device else str(alarm["reason"])


def ending(alarm: AlarmRecord) -> str:
    ended, cleared_after = alarm["ended"], alarm["cleared_after"]
    if ended is None:
        return "no outcome yet"
    told = str(ended)
    if ended != "passed" and alarm["prompt"]:
        told += f" ({alarm['prompt']})"
    elif alarm.get("choice") not in (None, ME):
        told += f" ({alarm['choice']})"
    if cleared_after is not None:
        told += f"{'' if ended == 'passed' else ', unlocked'} after {spoken(cleared_after)}"
    if wrong := alarm.get("wrong_pins"):
        told += f"; {wrong:,} wrong PIN{'' if wrong == 1 else 's'}"
    return f"{told}; that was {alarm['answer']}" if "answer" in alarm else told
