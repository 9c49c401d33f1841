"""Asking the running guard."""

import json
import os
import socket
import struct
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Any, TypeVar, cast

from ..errors import BadInput, GuardError, NeedsPin, NotRunning, OutOfDate
from ..storage.paths import APPLICATION, Home
from .address import instance_lock, peer_uid, short_address, spare_address
from .protocol import VERSION, ApproveStop, Json, Request

Result = TypeVar("Result")

PATIENCE = 30.0
# A guard holds its lock for a while before it listens, and after.
STARTS_WITHIN = 10.0
ERRORS = {"bad_input": BadInput, "needs_pin": NeedsPin, "out_of_date": OutOfDate}
_NO_ANSWER = "the guard is running, but does not answer"


class _NotListening(GuardError):
    """The guard is starting or stopping."""


def request(
    home: Home,
    message: Request[Result],
    body: Iterable[bytes] = (),
    patience: float | None = PATIENCE,
) -> Result:
    """Send the request and any bytes that follow it, and return the result."""
    with _connect_patiently(home) as connection, connection.makefile("rb") as replies:
        connection.settimeout(patience)
        try:
            with suppress(BrokenPipeError):  # It refused early, and its reply says why.
                connection.sendall(greeting(message))
                for part in body:
                    connection.sendall(part)
                connection.shutdown(socket.SHUT_WR)
            line = replies.readline()
        except ConnectionError:
            line = b""
        except TimeoutError:
            raise GuardError(_NO_ANSWER) from None
    if not line.endswith(b"\n"):
        raise NotRunning("the guard stopped before it answered")
    return cast(Result, result_of(json.loads(line), type(message) is ApproveStop))


def greeting(message: Request[Any]) -> bytes:
    return message.encode(version=VERSION)


def result_of(reply: Json, is_any_version: bool = False) -> object:
    if not is_any_version and reply.get("version") != VERSION:
        raise OutOfDate
    if "error" in reply:
        raise ERRORS.get(reply["kind"], GuardError)(reply["error"])
    return reply.get("result")


def connect(home: Home) -> socket.socket:
    """Raise `NotRunning` only if no guard runs, since a caller may then change the store."""
    with ExitStack() as on_failure:
        connection = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        # With Python's own timeout, connecting fails at once while the daemon's queue is full.
        timeval = struct.pack("ll", int(PATIENCE), 0)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, timeval)
        if not _reaches(connection, home):
            raise _NotListening(_NO_ANSWER) if _is_running(home) else _not_running(home)
        # Only root can put a socket where system mode's is.
        if not home.system_owner and peer_uid(connection) != os.geteuid():
            raise GuardError(f"{home.socket} is served by another user")
        connection.settimeout(PATIENCE)
        on_failure.pop_all()
        return connection


def _connect_patiently(home: Home) -> socket.socket:
    gives_up_at = time.monotonic() + STARTS_WITHIN
    while time.monotonic() < gives_up_at:
        with suppress(_NotListening):
            return connect(home)
        time.sleep(0.02)
    return connect(home)


def _reaches(connection: socket.socket, home: Home) -> bool:
    if _reaches_file(connection, home):
        return True
    if home.system_owner:
        return False
    # Any user can take the spare name, so it is tried first on another socket.
    with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK) as probe:
        if probe.connect_ex(spare_address(home)) or peer_uid(probe) != os.geteuid():
            return False
    # A guard that has only just started will have made its file by now.
    return _reaches_file(connection, home) or not connection.connect_ex(spare_address(home))


def _reaches_file(connection: socket.socket, home: Home) -> bool:
    for path in [home.socket] if home.system_owner else [home.socket, home.signpost]:
        try:
            with short_address(path) as address:
                connection.connect(address)
        except (FileNotFoundError, ConnectionRefusedError):
            continue
        except BlockingIOError:
            raise GuardError(_NO_ANSWER) from None
        return True
    return False


def _is_running(home: Home) -> bool:
    try:
        with instance_lock(home):
            return False
    except OSError as error:
        return isinstance(error, BlockingIOError)


def _not_running(home: Home) -> NotRunning:
    start = "`guardctl setup` starts it for good, and `guardctl run` in this terminal"
    if home.system_owner:
        start = f"`sudo systemctl start {APPLICATION}@{home.system_owner}` starts it"
    return NotRunning(f"the guard is not running; {start}")
