"""The control socket's plumbing, and its client. It imports nothing heavy, to start quickly."""

import _socket  # `socket` would add a tenth to the time that `status` takes.
import json
import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import BadInput, GuardError, NeedsPin, NotRunning
from ..storage.paths import APPLICATION, Home

if TYPE_CHECKING:
    from socket import socket

PATIENCE = 30.0
ERRORS = {"bad_input": BadInput, "needs_pin": NeedsPin}
_NO_ANSWER = "the guard does not answer"


@contextmanager
def short_address(path: Path) -> Iterator[str]:
    """Yield another name for `path`, since a socket's address holds only 107 bytes."""
    folder = os.open(path.parent, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def spare_address(home: Home) -> str:
    """Where the guard listens if the disk refuses its socket: a name that needs no file."""
    folder = home.state.stat()
    return f"\0{APPLICATION}/{os.geteuid()}/{folder.st_dev}/{folder.st_ino}"


def peer_uid(connection: _socket.socket) -> int:
    return _peer(connection)[1]


def peer_pid(connection: _socket.socket) -> int:
    return _peer(connection)[0]


def _peer(connection: _socket.socket) -> tuple[int, ...]:
    credentials = struct.Struct("iII")
    raw = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, credentials.size)
    return credentials.unpack(raw)


def as_line(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"


def connect(home: Home) -> "socket":
    from socket import AF_UNIX, socket

    connection = socket(AF_UNIX, fileno=_connect(home).detach())
    connection.settimeout(PATIENCE)
    return connection


def _connect(home: Home) -> _socket.socket:
    with ExitStack() as on_failure:
        connection = on_failure.enter_context(closing(_socket.socket(_socket.AF_UNIX)))
        # With Python's own timeout, connecting fails at once while the daemon's queue is full.
        timeval = struct.pack("ll", int(PATIENCE), 0)
        connection.setsockopt(_socket.SOL_SOCKET, _socket.SO_SNDTIMEO, timeval)
        try:
            with short_address(home.socket) as address:
                connection.connect(address)
        except (FileNotFoundError, ConnectionRefusedError):
            if home.system_owner or not _reaches_otherwise(connection, home):
                raise _not_running(home) from None
        except BlockingIOError:
            raise GuardError(_NO_ANSWER) from None
        connection.settimeout(PATIENCE)
        # Only root can put a socket where system mode's is.
        if not home.system_owner and peer_uid(connection) != os.geteuid():
            raise GuardError(f"{home.socket} is served by another user")
        on_failure.pop_all()
        return connection


def _reaches_otherwise(connection: _socket.socket, home: Home) -> bool:
    with suppress(OSError), short_address(home.signpost) as address:
        connection.connect(address)
        return True
    with suppress(OSError):
        connection.connect(spare_address(home))
        return peer_uid(connection) == os.geteuid()  # Any user can take such a name.
    return False


def _not_running(home: Home) -> NotRunning:
    start = "guardctl run"
    if home.system_owner:
        start = f"sudo systemctl start {APPLICATION}@{home.system_owner}"
    return NotRunning(f"the guard is not running; `{start}` starts it")


def _read_line(connection: _socket.socket) -> bytes:
    parts = []
    while part := connection.recv(1 << 16):
        parts.append(part)
        if b"\n" in part:
            break
    return b"".join(parts).partition(b"\n")[0]


def request(
    home: Home,
    command: str,
    body: Iterable[bytes] = (),
    patience: float | None = PATIENCE,
    **arguments: object,
) -> dict[str, Any]:
    """Send a command and any bytes that follow it, and return the daemon's reply."""
    with closing(_connect(home)) as connection:
        connection.settimeout(patience)
        try:
            with suppress(BrokenPipeError):  # It refused early, and its reply says why.
                connection.sendall(as_line({"command": command, **arguments}))
                for part in body:
                    connection.sendall(part)
                connection.shutdown(_socket.SHUT_WR)
            line = _read_line(connection)
        except ConnectionError:
            line = b""
        except TimeoutError:
            raise GuardError(_NO_ANSWER) from None
    if not line:
        raise NotRunning("the guard stopped before it answered")
    reply: dict[str, Any] = json.loads(line)
    if "error" in reply:
        raise ERRORS.get(reply.get("kind", ""), GuardError)(reply["error"])
    return reply
