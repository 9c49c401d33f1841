"""How much the owner has granted, and what that protects, in plain words."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Capabilities:
    """What the guard has to work with."""

    level: Level
    has_pin: bool
    has_lock_command: bool
    sees_places: bool
    feels_motion: bool
    heeds_snatch: bool = True

    @property
    def can_lock(self) -> bool:
        """Whether it can both lock and confirm it."""
        return self.level is Level.SHELL or (self.level is Level.GRANTED and self.has_lock_command)

    def protects(self) -> str:
        places = "where the phone is, and " if self.sees_places else ""
        said = [f"It judges {places}the typing rhythm and commands in guarded shells."]
        if self.feels_motion:
            said.append("It reads the phone's motion while it is in use.")
        if self.level >= Level.GRANTED:
            said.append("It judges which apps are used, and follows the screen's lock.")
        if self.level is Level.SHELL:
            said.append("It judges touch strokes, and the typing rhythm in any app.")
        if self.can_lock:
            said.append("An alarm that is not passed locks the phone.")
        elif self.has_pin:
            said.append(
                "An alarm that is not passed blocks the guarded shells until the PIN is given."
            )
        return " ".join(said)

    def does_not_protect(self) -> str:
        said = [] if self.sees_places else ["At present it does not know where the phone is."]
        if not (self.feels_motion and self.heeds_snatch):
            said.append("At present it would not notice a snatch.")
        if not self.can_lock:
            said.append(
                "It can request a lock, but cannot confirm one."
                if self.has_lock_command
                else "It cannot lock the phone: other apps and unguarded shells stay open."
            )
            if not self.has_pin:
                said.append("Until `guardctl pin set`, an alarm blocks nothing.")
        if self.level is Level.API:
            said.append("It sees no touches, typing or apps outside Termux.")
        elif self.level is Level.GRANTED:
            said.append("It sees no touches or typing outside Termux.")
        said.append("Whoever holds the unlocked phone can stop Termux, and the guard with it.")
        return " ".join(said)
