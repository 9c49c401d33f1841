"""Desktop notifications, for what the owner must know without asking."""

import html
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from dbus_fast import BusType, Variant

from ...host.logs import log
from ...prompt import TITLE
from .bus import Bus, BusError, connected

_SERVICE = "org.freedesktop.Notifications"
_PATH = "/org/freedesktop/Notifications"
_CRITICAL = 2
# How long a notification stays: until it is closed, or as long as the server likes.
_FOR_EVER, _AS_USUAL = 0, -1


async def notify(
    summary: str, body: str, is_urgent: bool = False, buttons: Mapping[str, str] = {}
) -> str | None:
    """Given `buttons`, wait until it is closed, and return the key of the one that was pressed."""
    try:
        async with connected(BusType.SESSION) as bus:
            await bus.watch(_SERVICE, f"interface='{_SERVICE}'", start=True)
            if await _reads_markup(bus):  # The summary is always plain.
                body = html.escape(body, quote=False)
            actions = [text for button in buttons.items() for text in button]
            hints = {"urgency": Variant("y", _CRITICAL)} if is_urgent else {}
            stays = _FOR_EVER if buttons else _AS_USUAL
            fields = (TITLE, 0, "", summary, body, actions, hints, stays)
            (shown,) = await _call(bus, "Notify", "susssasa{sv}i", *fields)
            if buttons:
                try:
                    return await _pressed(bus, shown, buttons)
                finally:  # Else it would stay, with buttons that nobody listens to.
                    with suppress(BusError):
                        await _call(bus, "CloseNotification", "u", shown)
    # A ValueError is text that D-Bus cannot carry, or a reply of the wrong shape.
    except (BusError, ValueError) as error:
        log.warning("no notification shown", summary=summary, why=str(error))
    return None


async def _pressed(bus: Bus, shown: int, buttons: Mapping[str, str]) -> str | None:
    """GNOME tells of a button only the connection that asked."""
    while (signal := await bus.next_signal()) and bus.is_running(_SERVICE):
        match signal.member, signal.body:
            case "ActionInvoked", [number, str(key)] if number == shown:
                return key if key in buttons else None
            case "NotificationClosed", [number, *_] if number == shown:
                return None
    return None


async def server_name() -> str:
    async with connected(BusType.SESSION) as bus:
        name, *_ = await _call(bus, "GetServerInformation")
        return str(name)


async def _reads_markup(bus: Bus) -> bool:
    """When in doubt it does, since escaping is the safer mistake."""
    with suppress(BusError):
        match await _call(bus, "GetCapabilities"):
            case [list(abilities)]:
                return "body-markup" in abilities
    return True


async def _call(bus: Bus, member: str, signature: str = "", *body: object) -> Sequence[Any]:
    return await bus.call(_SERVICE, _PATH, f"{_SERVICE}.{member}", signature, *body)
