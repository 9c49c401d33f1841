"""The private socket: who may connect, how many at once, and one reply to each request."""

import asyncio
import json
import os
import pwd
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from operator import countOf
from pathlib import Path
from typing import Any

from ...control import protocol
from ...control.address import peer_uid, short_address, spare_address
from ...control.client import ERRORS
from ...control.decoding import decode, read_line
from ...errors import GuardError
from ...platforms.host.logs import log
from ...storage.paths import Home, make_private
from ...storage.traces.reader import LONGEST_LINE
from ..app import Daemon
from .handlers import Connection

REQUEST_WITHIN = 10.0
REPLY_WITHIN = 30.0
MOST_SILENT = 128
# Sensors stay connected. The other three hold megabytes each.
MOST_AT_ONCE = {"feed": 128, "read_history": 4, "read_models": 4, "write_models": 4}
MOST_OF_OTHERS = 16


@asynccontextmanager
async def serving(app: Daemon) -> AsyncIterator[None]:
    """A disk that refuses the socket is no reason to stop guarding."""
    home, clients = app.home, _Clients(app)
    # System mode's clients trust only what root has put in place.
    binds: list[Callable[[socket.socket, Home], None]] = [_bind_file]
    binds += [] if home.system_owner else [lambda one, home: one.bind(spare_address(home))]
    faults = []
    with ExitStack() as held:
        for path in (home.socket, home.signpost):
            held.callback(_remove, path)
        for bind in binds:
            listener = held.enter_context(socket.socket(socket.AF_UNIX))
            try:
                bind(listener, home)
            except OSError as error:
                log.warning("cannot listen", path=str(home.socket), why=error.strerror)
                faults.append(f"{home.socket}: {error.strerror}")
            else:
                clients.has_file |= bind is _bind_file
                server = await asyncio.start_server(
                    clients.serve, sock=listener, limit=LONGEST_LINE
                )
                held.callback(server.close)
        if len(faults) == len(binds):
            app.platform.announce("guardctl cannot reach the guard", faults[0])
        yield


def _bind_file(listener: socket.socket, home: Home) -> None:
    # In system mode systemd makes the folder, for the owner to reach.
    if not home.system_owner:
        make_private(home.socket.parent)
    _remove(home.socket)  # Left by a crash; the caller holds the instance lock.
    with short_address(home.socket) as address:
        listener.bind(address)
    home.socket.chmod(0o666 if home.system_owner else 0o600)
    if home.signpost != home.socket and not home.system_owner:
        _remove(home.signpost)
        with suppress(OSError):  # A full disk. The owner's desktop needs no link.
            home.signpost.symlink_to(home.socket.absolute())


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


class _Clients:
    """No client can use up the room that another kind of request needs."""

    def __init__(self, app: Daemon) -> None:
        self._app, owner = app, app.home.system_owner
        self._allowed = {os.geteuid()} if owner is None else {0, pwd.getpwnam(owner).pw_uid}
        # Those that have yet to ask for anything, oldest first; and what the others asked for.
        self._silent: list[asyncio.StreamWriter] = []
        self._serving: dict[asyncio.StreamWriter, str] = {}
        self.has_file = False

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            # A client that is cut off by the daemon's exit is no fault either.
            with suppress(ConnectionError, EOFError, TimeoutError, asyncio.CancelledError):
                reply = await self._reply(reader, writer) | {"version": protocol.VERSION}
                writer.write(f"{json.dumps(reply)}\n".encode())
                writer.transport.set_write_buffer_limits(0)
                async with asyncio.timeout(REPLY_WITHIN):
                    await writer.drain()
        finally:
            self._serving.pop(writer, None)
            writer.transport.abort()

    async def _reply(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> dict[str, Any]:
        try:
            return {"result": await self._answer(reader, writer)}
        except (ConnectionError, EOFError, TimeoutError):
            raise
        except (GuardError, OSError) as error:
            kinds = (name for name, kind in ERRORS.items() if isinstance(error, kind))
            return {"error": str(error), "kind": next(kinds, "failed")}
        except Exception as error:
            # The type alone: a message might quote what was being read.
            why = type(error).__name__
            log.error("a request failed", request=self._serving.get(writer), error=why)
            return {"error": f"the guard failed with {why}", "kind": "failed"}

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> object:
        uid = peer_uid(writer.get_extra_info("socket"))
        if uid not in self._allowed:
            log.warning("refused another user's connection")
            raise GuardError("this guard belongs to another user")
        # A sandbox that hides the file may share the abstract namespace, whose names are bytes.
        if isinstance(writer.get_extra_info("sockname"), bytes) and self._file_is_in_place():
            raise GuardError(f"this guard answers only at {self._app.home.socket}")
        request = decode(await self._first_line(reader, writer), protocol.Request)
        most = MOST_AT_ONCE.get(command := request.command, MOST_OF_OTHERS)
        if countOf(self._serving.values(), command) >= most:
            raise GuardError(f"{most} `{command}` requests are open already; try again soon")
        self._serving[writer] = command
        is_root = self._app.home.system_owner is not None and uid == 0
        return await Connection(self._app, request, reader, writer, is_root).serve()

    def _file_is_in_place(self) -> bool:
        home = self._app.home
        with suppress(OSError):
            return self.has_file and home.socket.is_socket() and home.signpost.is_socket()
        return False

    async def _first_line(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> bytes:
        self._silent.append(writer)
        if len(self._silent) > MOST_SILENT:
            self._silent.pop(0).transport.abort()
        try:
            async with asyncio.timeout(REQUEST_WITHIN):
                return await read_line(reader)
        finally:
            with suppress(ValueError):
                self._silent.remove(writer)
