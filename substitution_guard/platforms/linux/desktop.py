"""A Linux desktop, from inside the owner's session: user mode, and system mode's agent."""

from dataclasses import replace
from typing import Any

from ...engine.profile import Profile
from ...events import Event, is_keystroke
from ..base import Platform
from ..collector import Collector
from ..focus import NoFocus
from ..host.tasks import spawn
from ..screen import SHORTEST_LOCK
from ..wiring import Wiring
from . import session
from .locking.challenge import Challenge, WindowedChallenge
from .locking.lock import Locker
from .locking.logind import Logind
from .locking.notify import notify
from .locking.screensaver import SERVICES, ScreenSaver
from .session import Shell
from .surroundings.catalogue import surroundings

BLINDED = (
    "Typing goes on under a window that covers the screen. It may be a locker, "
    "so nothing is read or judged until it closes."
)


class Desktop(Platform):
    """Imports each display's collectors only on that display, to keep the daemon small."""

    name = "desktop"

    def __init__(self, wiring: Wiring, profile: Profile) -> None:
        super().__init__(wiring, profile)
        session.adopt_wayland_display()
        self._shell, screen = session.shell(), wiring.screen
        self._logind = Logind(screen)
        self._services: list[Logind | ScreenSaver] = [self._logind]
        if self._shell in SERVICES:
            self._services.append(ScreenSaver(screen, self._shell))
        elif session.is_x11():
            screen.probation = SHORTEST_LOCK  # xss-lock sets the hint for a locker that fails.
        self._locker = Locker(screen, {one.name: one.request_lock for one in self._services})
        screen.on_blinded = self._tell_blinded

    def make_collectors(self) -> list[Collector]:
        wants_pointer = "pointer" in self.profile.weights()
        own_input: Collector
        if session.is_x11():
            from .input.x11_input import X11Input

            own_input = X11Input(self._take_input, wants_pointer)
        else:
            from .input.evdev_input import EvdevInput

            wiring = replace(self.wiring, emit=self._take_input)
            own_input = EvdevInput(wiring, wants_pointer, self._logind)
        places = surroundings(self.wiring.emit, self.profile)
        return [own_input, *self.session_collectors(), *places]

    def session_collectors(self) -> list[Collector]:
        """Return those that follow the focus and the lock, and read no input."""
        return [self._focus(), *self._lockers(), *self._services]

    def prompt(self) -> Challenge:
        kind = WindowedChallenge if session.is_wayland() else Challenge
        return kind(self.wiring.check_pin, self.profile.response)

    async def lock(self, again: bool = False) -> bool:
        lock = self._locker.lock_again if again else self._locker.lock
        return await lock(self.profile.response.lock_command)

    async def notify(self, summary: str, body: str) -> None:
        await notify(summary, body)

    def describe(self) -> dict[str, Any]:
        display = "wayland" if session.is_wayland() else "x11" if session.is_x11() else None
        return super().describe() | {"display": display, "shell": self._shell}

    def _focus(self) -> Collector:
        """The prompt and the profile's rules need the focus, even with the apps group off."""
        emit = self.wiring.emit
        if session.is_x11():
            from .desktops.x11_focus import X11Focus

            return X11Focus(emit)
        from .desktops.compositor_focus import HyprlandFocus, SwayFocus
        from .desktops.shell_focus import GnomeFocus, KWinFocus

        match self._shell:
            case Shell.SWAY:
                return SwayFocus(emit)
            case Shell.HYPRLAND:
                return HyprlandFocus(emit)
            case Shell.GNOME:
                return GnomeFocus(emit)
            case Shell.KDE:
                return KWinFocus(emit)
        return NoFocus()

    def _lockers(self) -> list[Collector]:
        if session.is_x11():
            from .locking.x11_cover import X11Cover

            return [X11Cover(self.wiring.screen)]
        if session.is_wayland() and self._shell not in SERVICES:
            from .locking.wayland_lockers import WaylandLockers

            return [WaylandLockers(self.wiring.screen)]
        return []

    def _take_input(self, event: Event) -> None:
        if is_keystroke(event):
            self.wiring.screen.key_pressed()
        self.wiring.emit(event)

    def _tell_blinded(self) -> None:
        spawn(self.notify("The guard cannot see", BLINDED))
