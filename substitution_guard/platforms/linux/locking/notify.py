"""Desktop notifications, for what the owner must know without asking."""

from collections.abc import Mapping

import structlog
from dbus_fast import BusType, Variant

from ..connections.bus import BusError, Link, linked

log = structlog.get_logger()

_SERVICE = "org.freedesktop.Notifications"
_PATH = "/org/freedesktop/Notifications"
_CRITICAL = 2
_ENDINGS = ("ActionInvoked", "NotificationClosed")
# The html module would cost half a megabyte of memory.
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


async def notify(
    summary: str, body: str, is_urgent: bool = False, buttons: Mapping[str, str] = {}
) -> str | None:
    """Given `buttons`, wait until it is closed, and return the key of the one that was pressed."""
    try:
        async with linked(BusType.SESSION) as link:
            await link.watch(_SERVICE, f"interface='{_SERVICE}'")
            await link.start(_SERVICE)
            if await _reads_markup(link):  # The summary is always plain.
                body = body.translate(_ESCAPES)
            actions = [text for button in buttons.items() for text in button]
            hints = {"urgency": Variant("y", _CRITICAL)} if is_urgent else {}
            fields = (
                "Substitution Guard",
                0,
                "",
                summary,
                body,
                actions,
                hints,
                0 if buttons else -1,
            )
            (shown,) = await link.call(
                _SERVICE, _PATH, f"{_SERVICE}.Notify", "susssasa{sv}i", *fields
            )
            # GNOME tells of a button only the connection that asked.
            while buttons and (signal := await link.next_signal()) and link.is_running(_SERVICE):
                if signal.member in _ENDINGS and signal.body[0] == shown:
                    return signal.body[1] if signal.body[1] in buttons else None
    except BusError as error:
        log.warning("no notification shown", summary=summary, why=str(error))
    return None


async def _reads_markup(link: Link) -> bool:
    try:
        (abilities,) = await link.call(_SERVICE, _PATH, f"{_SERVICE}.GetCapabilities")
    except BusError:
        return True
    return "body-markup" in abilities
