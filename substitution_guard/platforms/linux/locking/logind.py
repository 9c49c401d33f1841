"""The owner's logind session: whether it has the seat, is locked or asleep; asking it to lock."""

import asyncio
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dbus_fast import Message

from ...collector import Context
from ...screen import ASLEEP
from ..connections.bus import (
    PROPERTIES,
    Bus,
    BusError,
    NoAnswer,
    Properties,
    changes,
    is_owner_change,
)
from ..connections.bus_collector import BusCollector
from ..connections.inotify import watching

SERVICE = "org.freedesktop.login1"
MANAGER_PATH = "/org/freedesktop/login1"
MANAGER, SEAT, SESSION = (f"{SERVICE}.{part}" for part in ("Manager", "Seat", "Session"))
# The seat that has the machine's input devices, unless an administrator moves them.
MAIN_SEAT = "seat0"
# logind sends no signal when a session starts to close, but it rewrites the session's file.
SESSION_FILES = Path("/run/systemd/sessions")
_RULES = (
    f"interface='{MANAGER}'",
    *(f"interface='{PROPERTIES}',arg0='{part}'" for part in (SEAT, SESSION)),
)


@dataclass
class Session:
    path: str
    is_active: bool
    is_locked: bool
    is_closing: bool
    is_graphical: bool
    # Not a greeter, a lock screen or a background job.
    is_login: bool
    seat: str

    @classmethod
    def of(cls, path: str, properties: Properties) -> Self:
        return cls(
            path,
            is_active=bool(properties.get("Active")),
            is_locked=bool(properties.get("LockedHint")),
            is_closing=properties.get("State") == "closing",
            is_graphical=properties.get("Type") in ("x11", "wayland", "mir"),
            # From systemd 256 on there are also user-early, user-light and user-early-light.
            is_login=properties.get("Class", "").startswith("user")
            and properties["Class"] != "user-incomplete",
            seat=properties.get("Seat", [""])[0],
        )

    @property
    def has_the_keyboard(self) -> bool:
        # A session that lingers after logout stays active, while its console asks who is next.
        return self.is_active and self.is_login and self.seat == MAIN_SEAT and not self.is_closing


class Logind(BusCollector):
    """Follows this process's session or, given an `owner`, that user's sessions on the seat.

    Not knowing who has the seat counts as away only with an `owner`, since a guard inside a
    session can do without logind.
    """

    name = "logind"
    emits = ()
    remedy = "Log in through a display manager or a text console, on a system with logind."

    def __init__(self, context: Context, owner: int | None = None) -> None:
        super().__init__(context)
        self._owner = owner
        # System mode reads nothing until logind says whose turn it is.
        self.is_needed = owner is not None
        self._bus: Bus | None = None
        self._reading = asyncio.Lock()
        self._sessions: list[Session] = []
        # The session whose lock the screen shows: the last one to have had the seat.
        self._followed = ""
        self._is_shutting_down = False
        # Whether the machine's keyboards are known to be typing into the owner's session.
        self.is_active = False
        # Called after every change of `is_active`.
        self.listeners: list[Callable[[], None]] = []
        if owner is not None:
            self.screen.away("inactive", True)

    @property
    def has_graphical_session(self) -> bool:
        return any(one.is_graphical and not one.is_closing for one in self._sessions)

    @property
    def has_login(self) -> bool:
        """Whether the owner is logged in on the seat, and the machine is not shutting down."""
        return not self._is_shutting_down and any(not one.is_closing for one in self._sessions)

    @property
    def is_ending(self) -> bool:
        """Whether the machine is shutting down, or the owner's desktop is closing or gone."""
        return self._is_shutting_down or not self.has_graphical_session

    async def refresh(self) -> None:
        """Ask logind now, for a caller who cannot wait for its signals."""
        if self._bus is not None:
            with suppress(BusError):
                await self._read(self._bus)

    async def request_lock(self) -> None:
        """Ask the owner's sessions to lock. This succeeds even when nothing is listening."""
        if (bus := self._bus) is None or not self.available:
            raise BusError(self.detail)
        calls = [bus.call(SERVICE, one.path, f"{SESSION}.Lock") for one in self._sessions]
        replies = await asyncio.gather(*calls, return_exceptions=True)
        if all(isinstance(reply, BaseException) for reply in replies):
            raise BusError(str(replies[0]) if replies else "the owner is not logged in")

    async def follow(self, bus: Bus) -> None:
        await bus.watch(SERVICE, *_RULES, start=True)
        with ExitStack() as stack:
            stack.callback(self._forget)
            with suppress(OSError):
                stack.enter_context(watching(SESSION_FILES, bus.wake))
            while True:
                try:
                    await self._read(bus)
                except BusError:
                    if bus.is_running(SERVICE):
                        raise
                    self._forget()
                    self.report(False, "logind is not running")
                while (signal := await bus.next_signal()) and not self._hear(signal):
                    pass

    def _hear(self, signal: Message) -> bool:
        """Act on what cannot wait for a round trip, and return whether to read again."""
        if is_owner_change(signal):
            self._forget()
        elif signal.member == "PrepareForSleep":
            self.screen.away(ASLEEP, bool(signal.body[0]))
        elif signal.interface == PROPERTIES:
            changed = changes(signal)
            if "LockedHint" in changed:  # A short lock may be over before it could be read.
                for one in self._sessions:
                    if one.path == signal.path:
                        one.is_locked = bool(changed["LockedHint"])
                self._take(self._sessions)
            return not all(name.startswith("Idle") for name in [*changed, *signal.body[2]])
        return True

    async def _read(self, bus: Bus) -> None:
        async with self._reading:
            if self._owner is None:
                sessions = await _own_session(bus)
            else:
                sessions = await _sessions_of(bus, self._owner)
                self._is_shutting_down = await bus.get(
                    SERVICE, MANAGER_PATH, MANAGER, "PreparingForShutdown"
                )
            if not bus.is_running(SERVICE):
                raise BusError("logind is not running")
            self._bus = bus
            self._take(sessions)
            if sessions or self._owner is not None:
                self.report(True, "locks, sleep and who has the seat")
            else:
                self.report(False, "logind knows of no session of this user")

    def _take(self, sessions: list[Session]) -> None:
        self._sessions = sessions
        is_active = any(one.has_the_keyboard for one in sessions)
        if self._owner is None:
            is_away = any(not one.is_active for one in sessions)
        else:
            is_away = not is_active
        # Reading stops before a lock is lifted, and resumes only after one is in place.
        self._set_active(self.is_active and is_active)
        if is_away:
            self.screen.away("inactive", True)
        self._show_lock()
        self.screen.away("inactive", is_away)
        self._set_active(is_active)

    def _show_lock(self) -> None:
        session = max(
            self._sessions,
            key=lambda one: (one.is_active, one.path == self._followed, one.is_graphical),
            default=None,
        )
        path = session.path if session else ""
        # Only the session that locked can unlock. Leaving it for another proves nothing.
        is_same = session is not None and path == self._followed and not session.is_closing
        self._followed = path
        self.screen.report(self.name, session is not None and session.is_locked, clean=is_same)

    def _set_active(self, is_active: bool) -> None:
        if is_active != self.is_active:
            self.is_active = is_active
            for listener in list(self.listeners):
                listener()

    def _forget(self) -> None:
        self._bus = None
        self._take([])
        self.screen.away(ASLEEP, False)


async def _sessions_of(bus: Bus, uid: int) -> list[Session]:
    """Return a user's logins on the main seat."""
    (listed,) = await bus.call(SERVICE, MANAGER_PATH, f"{MANAGER}.ListSessions")
    sessions = []
    for _, user, _, seat, path in listed:
        if (user, seat) == (uid, MAIN_SEAT):
            try:
                sessions.append(await _session_at(bus, path))
            except BusError:
                (now_listed,) = await bus.call(SERVICE, MANAGER_PATH, f"{MANAGER}.ListSessions")
                if any(path in row for row in now_listed):  # Otherwise it has just ended.
                    raise
    return [session for session in sessions if session.is_login]


async def _own_session(bus: Bus) -> list[Session]:
    """Return the session that this process serves, if there is one."""
    # A user service belongs to no session, or has inherited the id of one that is over.
    # "auto" then finds the user's display session.
    for name in filter(None, (os.environ.get("XDG_SESSION_ID"), "auto")):
        try:
            (path,) = await bus.call(SERVICE, MANAGER_PATH, f"{MANAGER}.GetSession", "s", name)
            if not (session := await _session_at(bus, path)).is_closing:
                return [session]
        except NoAnswer:
            raise
        except BusError:
            continue
    return []


async def _session_at(bus: Bus, path: str) -> Session:
    return Session.of(path, await bus.get_all(SERVICE, path, SESSION))
