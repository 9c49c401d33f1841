"""The words, the picture and the menu for each look. None of it needs escaping anywhere."""

import time
from typing import NamedTuple

from ....control.icon import MINUTES, Choice, IconState, Look

_DOCTOR = "For the fix: guardctl doctor"
_NOT_JUDGED = "Nothing is judged or learnt"
# The icon's name, the heading, and a line more.
_LOOKS = {
    Look.LEARNING: ("learning", "Learning", "It cannot yet tell you from someone else"),
    Look.GUARDING: ("guarding", "Guarding", "It asks for the PIN if it does not recognise you"),
    Look.UNVERIFIED: ("unverified", "Guarding, not verified", "It has yet to recognise you"),
    Look.OBSERVING: ("learning", "Observing", "This profile never prompts or locks"),
    Look.CHALLENGING: ("challenging", "Asking for the PIN", "Without it the screen locks"),
    Look.LOCKED: ("guarding", "Locked", "Nothing is read until the unlock"),
    Look.PAUSE: ("paused", "Paused", _NOT_JUDGED),
    Look.GUEST: ("guest", "Lent to a guest", _NOT_JUDGED),
    Look.DRILL: ("paused", "In a drill", "Nothing locks, and nothing is learnt"),
    Look.BLIND: ("trouble", "Blind: no keys or pointer reach it", _DOCTOR),
    Look.CANNOT_LOCK: ("trouble", "The last alarm could not lock the screen", _DOCTOR),
    Look.OFF: ("off", "The guard is not running", _DOCTOR),
}
_LABELS = {
    Choice.LOCK: "Lock now",
    Choice.GUEST: f"Lend to a guest for {MINUTES[Choice.GUEST]} minutes",
    Choice.PAUSE: f"Pause for {MINUTES[Choice.PAUSE]} minutes",
    Choice.RESUME: "Resume guarding",
    Choice.EXPLAIN: "Explain the last alarm",
    Choice.ME: "Someone was here: that was me",
    Choice.NOT_ME: "Someone was here: that was not me",
}


class View(NamedTuple):
    icon: str
    heading: str
    detail: str
    labels: dict[Choice, str]


def view_of(icon_state: IconState) -> View:
    icon, heading, detail = _LOOKS[icon_state.look]
    if icon_state.look is Look.LEARNING and (progress := icon_state.progress):
        icon, heading = f"learning-{min(progress // 25, 3)}", f"{heading}, {progress}% done"
    if icon_state.until is not None:
        heading += time.strftime(" until %H:%M", time.localtime(icon_state.until))
    return View(icon, heading, detail, {choice: _LABELS[choice] for choice in _choices(icon_state)})


def _choices(icon_state: IconState) -> list[Choice]:
    if icon_state.look in (Look.OFF, Look.LOCKED):
        return []
    if icon_state.look is Look.CHALLENGING:
        return [Choice.LOCK]
    middle = [Choice.GUEST, Choice.PAUSE] if icon_state.until is None else [Choice.RESUME]
    answers = [Choice.ME, Choice.NOT_ME] if icon_state.has_question else []
    return [Choice.LOCK, *middle, Choice.EXPLAIN, *answers]
