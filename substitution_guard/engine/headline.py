"""A stored alarm in a few words. It loads no group, so that `status` starts quickly."""

from typing import TYPE_CHECKING

from ..durations import spoken

if TYPE_CHECKING:
    from .causes import AlarmRecord


def cause_of(alarm: "AlarmRecord") -> str:
    device = alarm.get("device")
    return f'{alarm["reason"]}, from "{device}"' if device else str(alarm["reason"])


def ending(alarm: "AlarmRecord") -> str:
    ended, cleared_after = alarm["ended"], alarm["cleared_after"]
    if ended is None:
        return "no outcome yet"
    told = str(ended)
    if ended != "passed" and alarm["prompt"]:
        told += f" ({alarm['prompt']})"
    if cleared_after is not None:
        told += f"{'' if ended == 'passed' else ', unlocked'} after {spoken(cleared_after)}"
    if wrong := alarm.get("wrong_pins"):
        told += f"; {wrong:,} wrong PIN{'' if wrong == 1 else 's'}"
    return f"{told}; that was {alarm['answer']}" if "answer" in alarm else told
