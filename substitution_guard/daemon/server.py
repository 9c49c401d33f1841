"""The private socket: one JSON request and one JSON reply a connection."""

import asyncio
import json
import os
import pwd
import socket
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from operator import countOf
from pathlib import Path
from typing import cast

import structlog

from ..control.client import ERRORS, as_line, peer_uid, short_address, spare_address
from ..errors import BadInput, GuardError
from ..storage.paths import Home, make_private
from ..storage.traces.reader import LONGEST_LINE
from .guard import Guard
from .requests import HANDLERS, Reply, Request, read_line

log = structlog.get_logger()

REQUEST_WITHIN = 10.0
REPLY_WITHIN = 30.0
MOST_SILENT = 128
# Sensors stay connected. The other three hold megabytes each.
MOST_AT_ONCE = {"feed": 128, "history": 4, "read_models": 4, "write_models": 4}
MOST_OF_OTHERS = 16


@asynccontextmanager
async def serving(home: Home, guard: Guard) -> AsyncIterator[None]:
    """A disk that refuses the socket is no reason to stop guarding."""
    with ExitStack() as held:
        listener = held.enter_context(socket.socket(socket.AF_UNIX))
        try:
            _bind(listener, home)
        except OSError as error:
            log.error("no control socket", path=str(home.socket), why=error.strerror)
            guard.notify("guardctl cannot reach the guard", f"{home.socket}: {error.strerror}")
        else:
            held.callback(_remove, home.socket)
            held.callback(_remove, home.signpost)
            serve = _Clients(home, guard).serve
            server = await asyncio.start_server(serve, sock=listener, limit=LONGEST_LINE)
            held.callback(server.close)
        yield


def _bind(listener: socket.socket, home: Home) -> None:
    try:
        _bind_file(listener, home)
    except OSError as error:
        if home.system_owner:  # Its clients trust only what root has put in place.
            raise
        log.warning("the socket has no file", path=str(home.socket), why=error.strerror)
        listener.bind(spare_address(home))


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

    def __init__(self, home: Home, guard: Guard) -> None:
        self._guard = guard
        self._is_system = home.system_owner is not None
        owner = home.system_owner
        self._allowed = {os.geteuid()} if owner is None else {0, pwd.getpwnam(owner).pw_uid}
        # Those that have yet to ask for anything, oldest first; and what the others asked for.
        self._silent: list[asyncio.StreamWriter] = []
        self._serving: dict[asyncio.StreamWriter, str] = {}

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            # A client that is cut off by the daemon's exit is no fault either.
            with suppress(ConnectionError, EOFError, TimeoutError, asyncio.CancelledError):
                writer.write(await self._reply(reader, writer))
                writer.transport.set_write_buffer_limits(0)
                async with asyncio.timeout(REPLY_WITHIN):
                    await writer.drain()
        finally:
            self._serving.pop(writer, None)
            writer.transport.abort()

    async def _reply(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bytes:
        try:
            return as_line(await self._answer(reader, writer))
        except (ConnectionError, EOFError, TimeoutError):
            raise
        except (GuardError, OSError) as error:
            kinds = (name for name, kind in ERRORS.items() if isinstance(error, kind))
            return as_line({"error": str(error), "kind": next(kinds, "failed")})
        except Exception as error:
            # The type alone: a message might quote what was being read.
            why = type(error).__name__
            log.error("a request failed", request=self._serving.get(writer), error=why)
            return as_line({"error": f"the guard failed with {why}", "kind": "failed"})

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Reply:
        uid = peer_uid(writer.get_extra_info("socket"))
        if uid not in self._allowed:
            log.warning("refused another user's connection")
            raise GuardError("this guard belongs to another user")
        line = await self._first_line(reader, writer)
        own = self._guard.platform.commands()
        try:
            fields = json.loads(line)
            command = fields["command"]
            is_known = command in HANDLERS or command in own
        except (ValueError, TypeError, KeyError, RecursionError):
            raise BadInput('expected a line such as {"command": "status"}') from None
        if not is_known:
            raise BadInput("unknown command; expected one such as status or feed")
        most = MOST_AT_ONCE.get(command, MOST_OF_OTHERS)
        if countOf(self._serving.values(), command) >= most:
            raise GuardError(f"{most} `{command}` requests are open already; try again soon")
        self._serving[writer] = command
        if command in own:
            return await own[command](fields, reader, writer)
        transport, from_root = (
            cast(asyncio.Transport, writer.transport),
            self._is_system and uid == 0,
        )
        return await HANDLERS[command](Request(self._guard, fields, reader, transport, from_root))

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
