"""Desktop notifications, for what the owner must know without asking."""

import structlog
from dbus_fast import BusType
from dbus_fast.aio import MessageBus

from ..bus import BusError, call, connected

log = structlog.get_logger()

_SERVICE = "org.freedesktop.Notifications"
_PATH = "/org/freedesktop/Notifications"
# The html module would cost half a megabyte of memory.
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


async def notify(summary: str, body: str) -> None:
    try:
        async with connected(BusType.SESSION) as bus:
            if await _reads_markup(bus):  # The summary is always plain.
                body = body.translate(_ESCAPES)
            fields: tuple[object, ...] = ("Substitution Guard", 0, "", summary, body, [], {}, -1)
            await call(bus, _SERVICE, _PATH, f"{_SERVICE}.Notify", "susssasa{sv}i", *fields)
    except BusError as error:
        log.warning("no notification shown", summary=summary, why=str(error))


async def _reads_markup(bus: MessageBus) -> bool:
    try:
        (abilities,) = await call(bus, _SERVICE, _PATH, f"{_SERVICE}.GetCapabilities")
    except BusError:
        return True
    return "body-markup" in abilities
