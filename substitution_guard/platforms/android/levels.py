"""How much the owner has granted, and what that protects, in plain words."""

from enum import IntEnum


class Level(IntEnum):
    API = 1
    GRANTED = 2
    SHELL = 3


_NAMES = {
    Level.API: "Termux:API alone",
    Level.GRANTED: "permissions granted over adb",
    Level.SHELL: "adb, Shizuku or root",
}


def spoken(level: Level) -> str:
    return f"{level.value} of {len(Level)}: {_NAMES[level]}"


def protects(level: Level, has_pin: bool, sees_places: bool) -> str:
    places = "where the phone is, and " if sees_places else ""
    said = [f"It judges {places}the typing rhythm and commands in guarded shells."]
    if level >= Level.GRANTED:
        said.append("It judges which apps are used, and follows the screen's lock.")
    if level is Level.SHELL:
        said.append("It judges touch strokes, and the typing rhythm in any app.")
        said.append("A failed challenge locks the phone.")
    elif has_pin:
        said.append("A failed challenge blocks the guarded shells until the PIN is given.")
    return " ".join(said)


def does_not_protect(level: Level, has_pin: bool, sees_places: bool) -> str:
    said = [] if sees_places else ["At present it does not know where the phone is."]
    if level is not Level.SHELL:
        said.append("It cannot lock the phone: other apps and unguarded shells stay open.")
        if not has_pin:
            said.append("Until `guardctl pin set`, a failed challenge blocks nothing.")
    if level is Level.API:
        said.append("It sees no use outside Termux, so a thief who stays out meets no challenge.")
    elif level is Level.GRANTED:
        said.append("It sees no touches or typing outside Termux.")
    said.append("Whoever holds the unlocked phone can stop Termux, and the guard with it.")
    return " ".join(said)
