"""Plain D-Bus calls. Generated proxies would need introspection, which services get wrong."""

import asyncio
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from dbus_fast import BusType, DBusError, Message, MessageType
from dbus_fast.aio import MessageBus
from dbus_fast.errors import AuthError, InvalidAddressError

PATIENCE = 3.0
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


class _PatientSocket:
    """dbus-fast hangs up on a socket that is full, but waits for one that takes nothing."""

    def __init__(self, real: socket.socket) -> None:
        self._real = real

    def send(self, data: memoryview) -> int:
        try:
            return self._real.send(data)
        except BlockingIOError:
            return 0


def _report_unless_lost_bus(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """dbus-fast leaves copies of a connection's error in futures that no caller can reach."""
    is_bare_future = type(context.get("future")) is asyncio.Future
    if not (is_bare_future and isinstance(context.get("exception"), ConnectionError | EOFError)):
        loop.default_exception_handler(context)


@asynccontextmanager
async def connected(kind: BusType) -> AsyncIterator[MessageBus]:
    asyncio.get_running_loop().set_exception_handler(_report_unless_lost_bus)
    try:
        async with asyncio.timeout(PATIENCE):
            bus = await MessageBus(bus_type=kind).connect()
    except (OSError, EOFError, AuthError, InvalidAddressError, DBusError) as error:
        why = getattr(error, "strerror", None) or str(error) or "it does not answer"
        raise BusError(f"no {kind.name.lower()} bus: {why}") from None
    writer: Any = bus._writer
    writer.sock = _PatientSocket(writer.sock)
    try:
        yield bus
    finally:
        bus.disconnect()


async def call(
    bus: MessageBus, service: str, path: str, method: str, signature: str = "", *body: object
) -> Sequence[Any]:
    interface, _, member = method.rpartition(".")
    if not bus.connected:
        # dbus-fast would stop the loop reading whatever now has the closed descriptor's number.
        raise NoAnswer(f"{member}: {_CLOSED}")
    message = Message(service, path, interface, member, signature=signature, body=list(body))
    try:
        async with asyncio.timeout(PATIENCE):
            reply = await bus.call(message)
    except (OSError, EOFError) as error:
        raise NoAnswer(f"{member}: {str(error) or 'no answer'}") from None
    if reply.message_type is MessageType.ERROR:
        raise BusError(f"{member}: {reply.body[0] if reply.body else reply.error_name}")
    return reply.body


def unwrapped(variants: dict[str, Any]) -> Properties:
    return {name: variant.value for name, variant in variants.items()}


def changes(signal: Message) -> Properties:
    """Return the new values that a signal announces, if it is a PropertiesChanged."""
    return unwrapped(signal.body[1]) if signal.member == "PropertiesChanged" else {}


def is_owner_change(signal: Message) -> bool:
    """Whether a watched service has started, stopped or been replaced."""
    return signal.sender == _DAEMON


class Link:
    """A connection that hears the signals of chosen services, and their coming and going."""

    def __init__(self, bus: MessageBus) -> None:
        self._bus = bus
        self._owners: dict[str, str] = {}
        self._signals: asyncio.Queue[Message | None] = asyncio.Queue()
        bus.add_message_handler(self._hear)

    async def watch(self, service: str, *rules: str) -> None:
        """Hear of the service's owner, and those of its signals that fit a match rule."""
        self._owners[service] = ""
        arrivals = f"sender='{_DAEMON}',member='NameOwnerChanged',arg0='{service}'"
        for rule in (arrivals, *(f"sender='{service}',{rule}" for rule in rules)):
            await self._ask_daemon("AddMatch", "s", f"type='signal',{rule}")
        with suppress(BusError):
            (owner,) = await self._ask_daemon("GetNameOwner", "s", service)
            self._owners[service] = self._owners[service] or owner

    async def start(self, service: str) -> None:
        """Have the bus start a service that runs on demand, if it can."""
        if not self.is_running(service):
            with suppress(BusError):
                await self._ask_daemon("StartServiceByName", "su", service, 0)

    def is_running(self, service: str) -> bool:
        return bool(self._owners[service])

    async def call(
        self, service: str, path: str, method: str, signature: str = "", *body: object
    ) -> Sequence[Any]:
        if not self.is_running(service):
            raise BusError(f"{service} is not running")
        # Addressed to the present owner, so that asking never starts a service.
        return await call(self._bus, self._owners[service], path, method, signature, *body)

    async def get(self, service: str, path: str, interface: str, name: str) -> Any:
        (variant,) = await self.call(service, path, f"{PROPERTIES}.Get", "ss", interface, name)
        return variant.value

    async def get_all(self, service: str, path: str, interface: str) -> Properties:
        (variants,) = await self.call(service, path, f"{PROPERTIES}.GetAll", "s", interface)
        return unwrapped(variants)

    async def objects(self, service: str, root: str) -> dict[str, dict[str, Properties]]:
        """Return the properties of a service's objects, by interface and then by path."""
        (tree,) = await self.call(service, root, f"{_DAEMON}.ObjectManager.GetManagedObjects")
        found: dict[str, dict[str, Properties]] = {}
        for path, interfaces in tree.items():
            for interface, variants in interfaces.items():
                found.setdefault(interface, {})[path] = unwrapped(variants)
        return found

    async def next_signal(self, within: float | None = None) -> Message | None:
        """Return the next signal, or None if the time runs out or `wake` is called."""
        signal = None
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                signal = await self._signals.get()
        if not self._bus.connected:
            raise BusError(_CLOSED)
        return signal

    def wake(self) -> None:
        self._signals.put_nowait(None)

    async def _ask_daemon(self, member: str, signature: str, *body: object) -> Sequence[Any]:
        path = "/org/freedesktop/DBus"
        return await call(self._bus, _DAEMON, path, f"{_DAEMON}.{member}", signature, *body)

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
            self._bus.disconnect()


@asynccontextmanager
async def linked(kind: BusType) -> AsyncIterator[Link]:
    async def wake_when_closed() -> None:
        with suppress(Exception):
            await bus.wait_for_disconnect()  # type: ignore[no-untyped-call]
        link.wake()

    async with connected(kind) as bus:
        link = Link(bus)
        closing = asyncio.create_task(wake_when_closed())
        try:
            yield link
        finally:
            closing.cancel()
