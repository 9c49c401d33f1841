"""Life under systemd: readiness, the watchdog, and telling a logout from being stopped."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ....control.address import peer_pid
from ...host.programs import ask
from ...host.tasks import first_of, spawn
from ..session import is_wayland

# The exit status with which the user units end for good: EX_UNAVAILABLE.
DISPLAY_GONE = 69
# Set by the script that runs the guard where there is no systemd.
ENDS_WITH_DISPLAY = "GUARD_ENDS_WITH_DISPLAY"


@dataclass
class Ending:
    is_unit: bool
    status: int = 0

    @property
    def is_with_display(self) -> bool:
        return self.status == DISPLAY_GONE


@asynccontextmanager
async def supervised(
    stop: asyncio.Event, display_resets: Callable[[], Awaitable[None]]
) -> AsyncIterator[Ending]:
    """Tell systemd, if it started this process, that it is ready, alive, and then stopping.

    `stop` is set when the display goes: on some desktops nothing else would end a user unit, and
    it would greet the next login with the last one's environment.
    """
    # Taken out, so that no child speaks for this process.
    address = os.environ.pop("NOTIFY_SOCKET", "")
    watchdog = int(os.environ.pop("WATCHDOG_USEC", "0")) / 1e6
    ending = Ending(is_unit=bool(address))
    is_of_a_desktop = bool(os.environ.pop(ENDS_WITH_DISPLAY, ""))
    _notify(address, "READY=1")
    # From the loop, so that a loop that hangs is noticed.
    tasks = [spawn(_keep_alive(address, watchdog / 3))] if watchdog else []

    def end() -> None:
        ending.status = DISPLAY_GONE
        stop.set()

    async def end_with(display: socket.socket) -> None:
        await first_of(_server_ends(display), display_resets())
        end()

    if (is_of_a_desktop or ending.is_unit) and (display := _reach_display()) is not None:
        tasks.append(spawn(end_with(display)))
    elif is_of_a_desktop and _display_addresses():
        end()  # It went while this guard was starting. A unit's may be yet to come.
    try:
        yield ending
    finally:
        _notify(address, "STOPPING=1")
        for task in tasks:
            task.cancel()


def session_is_ending() -> bool:
    return session_is_over() or desktop_is_stopping()


def session_is_over() -> bool:
    """Whether there is nothing left to lock. When in doubt, there is."""
    if display_is_gone():
        return True
    if ask("systemctl", "show", "--value", "--property=SystemState") == "stopping":
        return True
    if (session := display_session()) is None:
        return False
    return not session or _logind("session", session, "State") == "closing"


def desktop_is_stopping() -> bool:
    """Whether a logout has begun, or else somebody has only stopped the desktop's target."""
    jobs = ask("systemctl", "--user", "list-jobs", "--no-legend", "graphical-session.target")
    return "stop" in (jobs or "").split()


def display_session() -> str | None:
    """Return the id of the user's main session: empty if there is none, None if nobody knows."""
    return _logind("user", str(os.getuid()), "Display")


def display_is_gone() -> bool:
    if not _display_addresses():
        return False
    if (connection := _reach_display()) is not None:
        connection.close()
    return connection is None


def _logind(kind: str, which: str, name: str) -> str | None:
    return ask("loginctl", f"show-{kind}", which, "--value", f"--property={name}")


def _display_addresses() -> list[str]:
    if is_wayland():
        return [str(Path(os.environ.get("XDG_RUNTIME_DIR", "/"), os.environ["WAYLAND_DISPLAY"]))]
    host, _, screen = os.environ.get("DISPLAY", "").rpartition(":")
    if not screen or host not in ("", "unix"):
        return []
    path = f"/tmp/.X11-unix/X{screen.partition('.')[0]}"
    return [path, f"\0{path}"]


def _reach_display() -> socket.socket | None:
    for address in _display_addresses():
        connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        try:
            with suppress(BlockingIOError):  # A display that is only busy is still there.
                connection.connect(address)
        except OSError:
            connection.close()
        else:
            return connection
    return None


async def _server_ends(first: socket.socket) -> None:
    server = peer_pid(first)
    connection: socket.socket | None = first
    while connection is not None:
        with connection, suppress(OSError):
            if _is_successor(peer_pid(connection), server):
                break
            # Neither protocol speaks first. X11 drops a silent client after a minute.
            await asyncio.get_running_loop().sock_recv(connection, 1)
        await asyncio.sleep(0.5)
        connection = _reach_display()


def _is_successor(peer: int, server: int) -> bool:
    """The next login's display may take the name at once. A busy one has no id: 0."""
    if server and peer not in (0, server):
        try:
            os.kill(server, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
    return False  # While the old one lives, another's socket must be no way to end the guard.


async def _keep_alive(address: str, every: float) -> None:
    while True:
        await asyncio.sleep(every)
        _notify(address, "WATCHDOG=1")


def _notify(address: str, state: str) -> None:
    if not address:
        return
    kind = socket.SOCK_DGRAM | socket.SOCK_NONBLOCK
    with socket.socket(socket.AF_UNIX, kind) as manager, suppress(OSError):
        manager.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)
