"""Asking logind which sessions are the owner's."""

import os
from dataclasses import dataclass
from typing import Self

from ..bus import BusError, Link, NoAnswer, Properties

SERVICE = "org.freedesktop.login1"
MANAGER_PATH = "/org/freedesktop/login1"
MANAGER, SEAT, SESSION = (f"{SERVICE}.{part}" for part in ("Manager", "Seat", "Session"))
# The seat that has the machine's input devices, unless an administrator moves them.
MAIN_SEAT = "seat0"


@dataclass(frozen=True)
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


async def sessions_of(link: Link, uid: int) -> list[Session]:
    """Return a user's logins on the main seat."""
    (listed,) = await link.call(SERVICE, MANAGER_PATH, f"{MANAGER}.ListSessions")
    sessions = []
    for _, user, _, seat, path in listed:
        if (user, seat) == (uid, MAIN_SEAT):
            try:
                sessions.append(await _read(link, path))
            except BusError:
                (now_listed,) = await link.call(SERVICE, MANAGER_PATH, f"{MANAGER}.ListSessions")
                if any(path in row for row in now_listed):  # Otherwise it has just ended.
                    raise
    return [session for session in sessions if session.is_login]


async def own_session(link: Link) -> list[Session]:
    """Return the session that this process serves, if there is one."""
    # A user service belongs to no session, or has inherited the id of one that is over.
    # "auto" then finds the user's display session.
    for name in filter(None, (os.environ.get("XDG_SESSION_ID"), "auto")):
        try:
            (path,) = await link.call(SERVICE, MANAGER_PATH, f"{MANAGER}.GetSession", "s", name)
            if not (session := await _read(link, path)).is_closing:
                return [session]
        except NoAnswer:
            raise
        except BusError:
            continue
    return []


async def _read(link: Link, path: str) -> Session:
    return Session.of(path, await link.get_all(SERVICE, path, SESSION))
