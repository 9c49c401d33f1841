"""The access points that NetworkManager already knows of."""

from ...host.clock import steady_time
from ..connections.bus import Bus, Properties

_SERVICE = "org.freedesktop.NetworkManager"
_WIRELESS, _ACCESS_POINT = f"{_SERVICE}.Device.Wireless", f"{_SERVICE}.AccessPoint"
_HOTSPOT_MODE = 3
# Longer than NetworkManager waits between scans while it is not connected.
STALE_AFTER = 180.0


class NetworkManager:
    name = "NetworkManager"
    service = _SERVICE
    refusal = "NetworkManager does not answer"
    # Not changes of properties: signal strength and bit rate change every few seconds.
    rules = (
        f"interface='{_WIRELESS}',member='AccessPointAdded'",
        f"interface='{_WIRELESS}',member='AccessPointRemoved'",
        f"interface='{_SERVICE}.Device',member='StateChanged'",
    )

    async def in_view(self, bus: Bus) -> tuple[str, ...] | None:
        """Return BSSIDs, strongest first, or None if there is no Wi-Fi device."""
        objects = await bus.objects(_SERVICE, "/org/freedesktop")
        if _WIRELESS not in objects:
            return None
        known, now = objects.get(_ACCESS_POINT, {}), steady_time()
        points = [
            known[path]
            for radio in objects[_WIRELESS].values()
            for path in radio["AccessPoints"]
            if path in known and _is_in_view(radio, path, known[path], now)
        ]
        points.sort(key=lambda point: -point["Strength"])
        return tuple(dict.fromkeys(point["HwAddress"].lower() for point in points))


def _is_in_view(radio: Properties, path: str, point: Properties, now: float) -> bool:
    if radio["Mode"] == _HOTSPOT_MODE:
        return False  # The machine's own hotspot goes wherever it goes.
    if path == radio["ActiveAccessPoint"]:
        return True
    # While it stays connected, the machine is still where it last scanned.
    if radio["ActiveAccessPoint"] != "/" and radio["LastScan"] >= 0:
        now = radio["LastScan"] / 1000
    return bool(point["LastSeen"] >= max(0, now - STALE_AFTER))
