"""A collector with its own X connection, on its own thread, since python-xlib blocks."""

import asyncio
import os
import socket
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from Xlib import error
from Xlib.display import Display

from ....errors import Absent, Unavailable
from ...collector import Collector
from ...host.threads import in_background
from .. import session
from .x11_display import open_local_display

CLOSED = "the X server closed the connection"
_WAYLAND = "this is a Wayland session, where X11 sees only some windows"


class X11Collector(Collector):
    remedy = session.IN_THE_DESKTOP

    @abstractmethod
    def subscribe(self, display: Display) -> str:
        """Select the events to receive, and say what they give. Runs on the thread."""

    @abstractmethod
    def handle(self, event: Any) -> None:
        """Take one X event. Runs on the thread."""

    def post(self, callback: Callable[..., object], *arguments: object) -> None:
        """Call back on the daemon's loop, in the order posted."""
        self._loop.call_soon_threadsafe(callback, *arguments)

    async def collect(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._connection: socket.socket | None = None
        try:
            await in_background(self._listen)
        finally:
            if self._connection is not None:  # If cancelled, this is what ends the thread.
                with self._connection, suppress(OSError):
                    self._connection.shutdown(socket.SHUT_RDWR)

    def _listen(self) -> None:
        with opened_display() as display:
            self._connection = socket.socket(socket.AF_UNIX, fileno=os.dup(display.fileno()))
            detail = self.subscribe(display)
            display.sync()
            self.post(self.report, True, detail)
            while True:
                event = display.next_event()
                with suppress(error.XError):
                    self.handle(event)


async def x_server_resets() -> None:
    """Return once the X server drops its clients, as xdm has it do at a logout. With none, never.

    This client makes no window or other resource, so no other client can have it dropped.
    """
    loop = asyncio.get_running_loop()
    try:
        connection = await in_background(_bare_connection)
    except Unavailable:
        await loop.create_future()
    with connection, suppress(OSError):
        while await loop.sock_recv(connection, 4096):  # All are told of a new keymap.
            pass


def _bare_connection() -> socket.socket:
    with opened_display() as display:
        connection = socket.socket(socket.AF_UNIX, fileno=os.dup(display.fileno()))
    connection.setblocking(False)
    return connection


@contextmanager
def opened_display() -> Iterator[Display]:
    """Connect to the session's X server. It blocks."""
    if session.is_wayland():
        raise Absent(_WAYLAND)
    if not os.environ.get("DISPLAY"):
        raise Absent("no X display: DISPLAY is not set")
    display = _connect(os.environ["DISPLAY"])
    try:
        if "XWAYLAND" in display.list_extensions():
            raise Absent(f"{_WAYLAND}; the guard needs WAYLAND_DISPLAY in its environment")
        # A window can vanish between any two requests.
        display.set_error_handler(lambda *_: None)
        yield display
    except error.ConnectionClosedError:
        raise Unavailable(CLOSED) from None
    finally:
        with suppress(error.ConnectionClosedError):
            display.close()


def _connect(name: str) -> Display:
    host, _, number = name.rpartition(":")
    if host not in ("", "unix"):
        raise Absent(f"DISPLAY {name} is on the network, which the guard never uses")
    try:
        return open_local_display(number)
    except error.ConnectionClosedError:
        raise Unavailable(CLOSED) from None
    except error.DisplayError as why:
        said = getattr(why, "msg", why)  # Bytes, if it is the server's own reason.
        reason = said.decode(errors="replace").strip() if isinstance(said, bytes) else said
        raise Unavailable(f"cannot open X display {name}: {reason}") from None
