"""Plain D-Bus calls. Generated proxies would need introspection, which services get wrong."""

import asyncio
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from dbus_fast import BusType, DBusError, Message, MessageType, NameFlag, RequestNameReply
from dbus_fast.aio import MessageBus
from dbus_fast.errors import AuthError, InvalidAddressError

from ...host.tasks import spawn

ANSWERS_WITHIN = 3.0
PROPERTIES = "org.freedesktop.DBus.Properties"
# A service that gets this far ahead of its reader is flooding, and the connection is dropped.
MOST_UNHEARD = 4096
_DAEMON = "org.freedesktop.DBus"
_CLOSED = "the connection to the bus was closed"

# An object's properties, by name.
Properties = dict[str, Any]


class BusError(Exception):
    """The bus or the service is missing, silent, or refused."""


class NoAnswer(BusError):
    """The service may yet be there, so this says nothing of what was asked."""


def _unwrapped(variants: dict[str, Any]) -> Properties:
    return {name: variant.value for name, variant in variants.items()}


def changes(signal: Message) -> Properties:
    """Return the new values that a signal announces, if it is a PropertiesChanged."""
    return _unwrapped(signal.body[1]) if signal.member == "PropertiesChanged" else {}


def is_owner_change(signal: Message) -> bool:
    """Whether a watched service has started, stopped or been replaced."""
    return signal.sender == _DAEMON


class Bus:
    """A connection that calls services, and hears the signals of those that it watches."""

    def __init__(self, connection: MessageBus, patience: float | None = None) -> None:
        self.connection, self._patience = connection, patience
        # The unique name of each watched service, or "" while it is not running.
        self._owners: dict[str, str] = {}
        self._signals: asyncio.Queue[Message | None] = asyncio.Queue()
        connection.add_message_handler(self._hear)

    async def watch(self, service: str, *rules: str, start: bool = False) -> None:
        """Hear the service come and go, and those of its signals that fit a match rule.

        With `start`, a service that runs on demand is started, if it can be.
        """
        self._owners[service] = ""
        arrivals = f"sender='{_DAEMON}',member='NameOwnerChanged',arg0='{service}'"
        for rule in (arrivals, *(f"sender='{service}',{rule}" for rule in rules)):
            await self._ask_daemon("AddMatch", "s", f"type='signal',{rule}")
        with suppress(BusError):
            (owner,) = await self._ask_daemon("GetNameOwner", "s", service)
            self._owners[service] = self._owners[service] or owner
        if start and not self.is_running(service):
            with suppress(BusError):
                await self._ask_daemon("StartServiceByName", "su", service, 0)

    def is_running(self, service: str) -> bool:
        return bool(self._owners[service])

    async def own(self, name: str, flags: NameFlag = NameFlag.NONE) -> bool:
        """Ask for a name, and return whether this connection has it now."""
        (reply,) = await self._ask_daemon("RequestName", "su", name, flags.value)
        return RequestNameReply(reply) is RequestNameReply.PRIMARY_OWNER

    async def call(
        self, service: str, path: str, method: str, signature: str = "", *body: object
    ) -> Sequence[Any]:
        """A watched service is called by its unique name, so that the call never starts it."""
        interface, _, member = method.rpartition(".")
        if not (owner := self._owners.get(service, service)):
            raise BusError(f"{service} is not running")
        if not self.connection.connected:
            # dbus-fast would stop the loop reading whatever now has the closed descriptor's number.
            raise NoAnswer(f"{member}: {_CLOSED}")
        message = Message(owner, path, interface, member, signature=signature, body=list(body))
        try:
            async with asyncio.timeout(self._patience or ANSWERS_WITHIN):
                reply = await self.connection.call(message)
        except (OSError, EOFError) as error:
            raise NoAnswer(f"{member}: {str(error) or 'no answer'}") from None
        if reply.message_type is MessageType.ERROR:
            raise BusError(f"{member}: {reply.body[0] if reply.body else reply.error_name}")
        return reply.body

    async def get(self, service: str, path: str, interface: str, name: str) -> Any:
        (variant,) = await self.call(service, path, f"{PROPERTIES}.Get", "ss", interface, name)
        return variant.value

    async def get_all(self, service: str, path: str, interface: str) -> Properties:
        (variants,) = await self.call(service, path, f"{PROPERTIES}.GetAll", "s", interface)
        return _unwrapped(variants)

    async def objects(self, service: str, root: str) -> dict[str, dict[str, Properties]]:
        """Return the properties of a service's objects, by interface and then by path."""
        (tree,) = await self.call(service, root, f"{_DAEMON}.ObjectManager.GetManagedObjects")
        found: dict[str, dict[str, Properties]] = {}
        for path, interfaces in tree.items():
            for interface, variants in interfaces.items():
                found.setdefault(interface, {})[path] = _unwrapped(variants)
        return found

    async def next_signal(self, within: float | None = None) -> Message | None:
        """Return the next signal, or None if the time runs out or `wake` is called."""
        signal = None
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                signal = await self._signals.get()
        if not self.connection.connected:
            raise BusError(_CLOSED)
        return signal

    def wake(self) -> None:
        self._signals.put_nowait(None)

    async def _ask_daemon(self, member: str, signature: str, *body: object) -> Sequence[Any]:
        path = "/org/freedesktop/DBus"
        return await self.call(_DAEMON, path, f"{_DAEMON}.{member}", signature, *body)

    def _hear(self, message: Message) -> None:
        if message.message_type is not MessageType.SIGNAL:
            return
        if message.sender == _DAEMON and message.member == "NameOwnerChanged":
            service, _, owner = message.body
            self._owners[service] = owner
        elif message.sender not in self._owners.values():
            return  # Anyone may address a signal to us, whatever the match rules say.
        if self._signals.qsize() < MOST_UNHEARD:
            self._signals.put_nowait(message)
        else:
            self.connection.disconnect()


class _QuietSocket:
    """Keeps errors from dbus-fast's writer.

    That hangs up on a socket that is merely full, and leaves any other error in a future that no
    caller can reach, which asyncio then logs.
    """

    def __init__(self, real: socket.socket) -> None:
        self._real = real

    def send(self, data: memoryview) -> int:
        try:
            return self._real.send(data)
        except BlockingIOError:
            return 0
        except OSError:  # The bus has gone, which dbus-fast's reader is about to find.
            return len(data)


@asynccontextmanager
async def connected(kind: BusType, patience: float | None = None) -> AsyncIterator[Bus]:
    """`patience` is the time limit of each call, for a service that is known to be slow."""
    try:
        async with asyncio.timeout(ANSWERS_WITHIN):
            connection = await MessageBus(bus_type=kind).connect()
    # With no address, dbus-fast looks for one in HOME, and raises KeyError if that is not set.
    except (OSError, EOFError, KeyError, AuthError, InvalidAddressError, DBusError) as error:
        why = getattr(error, "strerror", None) or str(error) or "it does not answer"
        raise BusError(f"no {kind.name.lower()} bus: {why}") from None
    # A private name, since dbus-fast has no public way to its socket. test_bus.py covers it.
    writer: Any = connection._writer
    writer.sock = _QuietSocket(writer.sock)
    bus = Bus(connection, patience)
    closing = spawn(_wake_when_closed(bus))
    try:
        yield bus
    finally:
        closing.cancel()
        connection.disconnect()


async def _wake_when_closed(bus: Bus) -> None:
    with suppress(Exception):  # Whatever closed it, `next_signal` raises `BusError`.
        await bus.connection.wait_for_disconnect()  # type: ignore[no-untyped-call]
    bus.wake()
