"""KDE Plasma, which tells the focus through a KWin script that is loaded at run time."""

# dbus-fast takes D-Bus signatures as annotations.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined, no-untyped-def"

import math
import os
import re
from contextlib import suppress

from dbus_fast import BusType, NameFlag
from dbus_fast.service import ServiceInterface, method

from ....errors import Unavailable
from ....shipped import shipped
from ....storage.paths import APPLICATION, config_paths
from ...focus import Focus
from ...host.programs import parent_of
from ..connections.bus import Bus, BusError
from ..connections.bus_collector import BusCollector
from .leniency import Leniency, read_settings
from .spec import DesktopSpec

_SCRIPT_CALLS = "org.substitution_guard.KWinFocus"
_KWIN = "org.kde.KWin"
_SCRIPT_RUNS_WITHIN = 2.0
_USUAL_GRACE = "5"
_LOCK_SETTINGS = "System Settings, Screen Locking, Delay before password required"

NO_SCRIPT = "KWin is not running the guard's script"


class _ScriptCalls(ServiceInterface):
    """A KWin script cannot send signals, so it calls this."""

    def __init__(self, focus: Focus) -> None:
        super().__init__("org.substitution_guard.Focus")
        self._focus = focus

    @method()
    def Focused(self, app: "s"):
        self._focus.heard(app)

    @method()
    def IsPrompt(self, pid: "s") -> "b":
        """An overlay has no class of its own there, so a prompt is known as the guard's child."""
        with suppress(OSError, ValueError):
            return parent_of(int(pid)) == os.getpid()
        return False


class KWinFocus(BusCollector, Focus):
    name = "kwin_focus"
    bus_type = BusType.SESSION

    async def follow(self, bus: Bus) -> None:
        await bus.watch(_KWIN)
        bus.connection.export("/org/substitution_guard/Focus", _ScriptCalls(self))
        if not await bus.own(_SCRIPT_CALLS, NameFlag.DO_NOT_QUEUE):
            raise Unavailable("another guard is listening to KWin")
        script = str(shipped("sensors") / "kwin" / "focus.js")
        try:
            while True:
                if bus.is_running(_KWIN):
                    await _scripting(bus, "unloadScript", APPLICATION)  # A crash leaves it there.
                    if await _scripting(bus, "loadScript", script, APPLICATION) == [-1]:
                        raise Unavailable("KWin did not load the guard's script")
                    # A script's own `run` has a path that differs by version, and may be taken.
                    await _scripting(bus, "start")
                else:
                    self.report(False, "KWin is not running")
                if await bus.next_signal(_SCRIPT_RUNS_WITHIN) is None:
                    if bus.is_running(_KWIN) and not self.available:
                        self.report(False, NO_SCRIPT)
                    await bus.next_signal()
                self.forget()
                self.report(False, NO_SCRIPT)
        finally:
            with suppress(BusError):
                await _scripting(bus, "unloadScript", APPLICATION)


async def _scripting(bus: Bus, name: str, *texts: str) -> list[object]:
    member = f"org.kde.kwin.Scripting.{name}"
    return list(await bus.call(_KWIN, "/Scripting", member, "s" * len(texts), *texts))


def _leniency() -> Leniency | None:
    folders = reversed(config_paths())
    text = "\n".join(read_settings(folder / "kscreenlockerrc") for folder in folders)
    settings = dict(re.findall(r"^\s*(\w+)(?:\[\$\w+\])?\s*=\s*(\S+)", text, re.MULTILINE))
    fix = f'In {_LOCK_SETTINGS}, choose "Require password immediately".'
    grace = settings.get("LockGrace", _USUAL_GRACE)
    switches = {settings.get(name, "").lower() for name in ("RequirePassword", "Lock")}
    if switches & {"false", "0", "no", "off"} or grace.startswith("-"):
        return Leniency(math.inf, 'Plasma\'s "Never require password"', fix)
    if grace.isdecimal() and float(grace):
        return Leniency(float(grace), "Plasma's delay", fix, is_for_idleness=True)
    return None


KDE = DesktopSpec(
    "KDE",
    focus=KWinFocus,
    screensaver=("org.freedesktop.ScreenSaver", "/ScreenSaver"),
    leniency=_leniency,
)
