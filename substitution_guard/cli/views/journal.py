"""An entry of the journal in plain words."""

from ...durations import spoken
from ...storage.journal import Note
from .wording import local_time

_SPELLS = {
    "pause": "paused",
    "drill": "a drill",
    "guest": "lent to a guest",
    "back-off": "after three false alarms, that typing was accepted",
    "blind": "no input was working",
}
_MODELS = {"enroll": "enrolled", "relearn": "began again", "import": "imported", "forget": "forgot"}
_OTHERS = {
    "unproven_claim": "an alarm was claimed, with no PIN given",
    "trust": "somebody was added to the trusted people",
    "recognised": "{} was recognised",
    "trusted": "{} has earned the PIN on three days, and is now trusted",
}


def told(noted: Note) -> str:
    event: str = noted["event"]
    if event in _SPELLS:
        return _spell(noted)
    if event in _MODELS:
        return f"{_MODELS[event]}: {', '.join(noted['groups']) or 'nothing'}"
    match event:
        case "start":
            return f"started, with the profile {noted['profile']}"
        case "stop" | "lock_after_stop":
            return _stop(noted)
        case "wrong_pin":
            what = "a try while PINs were barred" if noted.get("was_barred") else "a wrong PIN"
            return f"{what} ({noted['where'].replace('_', ' ')})"
        case "pin":
            return f"PIN {noted['how']}"
        case "profile":
            return "; ".join([f"profile changed: {noted['source']}", *noted.get("changed", ())])
        case "undo":
            return f"learning undone, back to {local_time(noted['to'])}"
        case "answer":
            return f"alarm {noted['alarm']}: that was {noted['answer']}"
    return _OTHERS[event].format(noted.get("name")) if event in _OTHERS else event


def _stop(noted: Note) -> str:
    if noted["event"] == "stop":
        return "stopped, while guarding" if noted["was_guarding"] else "stopped"
    did = "was locked" if noted["has_locked"] else "could not be locked"
    return f"the guard had ended while guarding, and the screen {did}"


def _spell(noted: Note) -> str:
    length = noted.get("lasted", noted.get("seconds"))
    bound = "" if "lasted" in noted else "up to "
    text = _SPELLS[noted["event"]] + ("" if length is None else f" for {bound}{spoken(length)}")
    lowest = noted.get("lowest")
    return text if lowest is None else f"{text}; lowest confidence {lowest:.2f}"
