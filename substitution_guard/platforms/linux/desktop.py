"""A Linux desktop, from inside the owner's session: user mode, and system mode's agent."""

from dataclasses import replace
from typing import Any

from ...control.icon import IconState
from ...engine.causes import ANSWERS, Cause
from ...events import Button, Event, Move, Scroll, is_keystroke
from ...profile.models import Profile
from ..base import Platform
from ..collector import Collector, Context
from ..focus import UNKNOWN
from ..prompt import Choices
from ..screen import SHORTEST_LOCK
from ..wiring import Wiring
from . import session
from .connections.notify import notify
from .connections.x11_collector import x_server_resets
from .desktops.catalogue import current_desktop
from .input.x11_input import X11Input
from .lifecycle.stop_watcher import StopWatcher, tell_of_stop
from .lifecycle.systemd import session_is_over
from .locking.fingerprint import FingerMatches
from .locking.lock import Locker
from .locking.logind import Logind
from .locking.screensaver import ScreenSaver
from .locking.wayland_lockers import WaylandLockers, running_lockers_grace
from .locking.x11_cover import X11Cover
from .prompting.catalogue import dialogs
from .prompting.challenge import Challenge
from .prompting.handover import Handover
from .surroundings.catalogue import optional_collectors, wanted_in_session
from .tray.tray import Tray

LOCKS_WITHIN = 15.0
_POINTING = (Move, Button, Scroll)
BLINDED = (
    "Typing goes on under a window that covers the screen. It may be a locker, "
    "so nothing is read or judged until it closes."
)


class Desktop(Platform):
    name = "desktop"

    def __init__(self, wiring: Wiring, profile: Profile) -> None:
        super().__init__(wiring, profile)
        session.adopt_wayland_display()
        self._spec, self._context = current_desktop(), Context(wiring, self.wants)
        screen = wiring.screen
        self._logind = Logind(self._context)
        self._services: list[Logind | ScreenSaver] = [self._logind]
        if self._spec.screensaver:
            self._services.append(ScreenSaver(self._context, *self._spec.screensaver))
        self._focus = self._spec.focus(self._context)
        self._watch = self._spec.lock_watch(self._context) if self._spec.lock_watch else None
        screen.probation = SHORTEST_LOCK
        requests = {one.name: one.request_lock for one in self._services}
        self._locker = Locker(screen, requests, self._sees_every_lock)
        self._stop_watcher: StopWatcher | None = None
        self._is_unit = False
        self._handover = Handover(screen)
        self._tray = Tray(wiring.choose)
        screen.on_blinded = lambda: self.announce("The guard cannot see", BLINDED, is_urgent=True)

    def make_collectors(self) -> list[Collector]:
        optional = optional_collectors(self._context, self.profile)
        optional += wanted_in_session(self._context, self.profile)
        own_input, screen = self._input(), self.wiring.screen
        screen.sees_keys, screen.grace = lambda: own_input.available, self._grace
        return [own_input, *self.session_collectors(), FingerMatches(self._context), *optional]

    def session_collectors(self) -> list[Collector]:
        """Return those that follow the focus and the lock, and read no input."""
        watches = [self._watch] if self._watch else []
        return [self._focus, *watches, *self._lockers(), *self._services]

    def prompt(self, cause: Cause, choices: Choices) -> Challenge:
        settings = self.settings_for(cause)
        # With no display there is no application for a PIN to stray into.
        to_try = dialogs(settings.pinentry, self._focus if session.has_display() else None)
        app = "" if self._focus.app == UNKNOWN else self._focus.app
        return Challenge(
            cause, choices, self.wiring.check_pin, settings, to_try, self._handover, app
        )

    async def lock(self, again: bool = False) -> bool:
        lock = self._locker.lock_again if again else self._locker.lock
        return await lock(self.profile.response.lock_command)

    async def retry_lock(self) -> bool:
        return await self._locker.lock(self.profile.response.lock_command, is_retry=True)

    async def notify(self, summary: str, body: str, is_urgent: bool = False) -> None:
        await notify(summary, body, is_urgent)

    async def ask_whose(self, alarm_id: str, summary: str, body: str) -> str | None:
        return await notify(summary, body, is_urgent=True, buttons=ANSWERS)

    @property
    def may_be_locked_unseen(self) -> bool:
        return self._locker.may_have_locked_unseen

    def started(self, is_unit: bool) -> None:
        if session.has_display() or self.profile.response.lock_command:
            self._stop_watcher, self._is_unit = StopWatcher(self.wiring.home, is_unit), is_unit

    async def stopping(self, was_guarding: bool) -> None:
        """A unit's stop is looked into afterwards, since it may be part of a logout."""
        if self._stop_watcher is None or (self._is_unit and was_guarding):
            return
        screen = self.wiring.screen
        if was_guarding and not screen.is_locked and not session_is_over():
            has_locked = await screen.is_locked_through(self.lock(), LOCKS_WITHIN)
            if not has_locked and screen.was_spoilt:
                return  # The stop watcher goes on trying.
            await tell_of_stop(has_locked)
        self._stop_watcher.dismiss()

    async def display_resets(self) -> None:
        await x_server_resets()

    def show(self, icon_state: IconState) -> None:
        self._tray.show(icon_state)

    def describe(self) -> dict[str, Any]:
        display = "wayland" if session.is_wayland() else "x11" if session.is_x11() else None
        return super().describe() | {"display": display, "shell": self._spec.name}

    def _input(self) -> Collector:
        """Keys are read whatever the groups want: the prompt and the lock need their times."""
        context = Context(replace(self.wiring, emit=self._take_input), self.wants)
        if session.is_x11():
            return X11Input(context)
        from .input.evdev_input import EvdevInput  # X11 has no use for its library.

        return EvdevInput(context, self._logind)

    def _lockers(self) -> list[Collector]:
        if session.is_x11():
            return [X11Cover(self._context)]
        if session.is_wayland() and not self._spec.screensaver:
            return [WaylandLockers(self._context)]
        return []

    def _sees_every_lock(self) -> bool:
        is_watched = self._watch is not None and self._watch.available
        return is_watched or session.is_x11() or self._spec.screensaver is not None

    def _grace(self) -> float:
        """Settings may be stale or unknown, so they count only where the keys cannot tell."""
        if self.wiring.screen.sees_keys():
            return 0.0
        if (found := self._spec.leniency()) is None:
            return running_lockers_grace() if session.is_wayland() else 0.0
        if found.is_for_idleness and self.wiring.screen.expects_lock:
            return 0.0
        return found.seconds

    def _take_input(self, event: Event) -> None:
        if is_keystroke(event):
            self.wiring.screen.key_pressed()
        elif self.wiring.screen.is_locked and type(event) in _POINTING and self._sees_every_lock():
            self.wiring.screen.pointer_used()
        self.wiring.emit(event)
