"""The networks that iwd found in its last scan."""

import math

from dbus_fast import Message

from ....groups.context import hashed
from ...host.clock import steady_time
from ..connections.bus import PROPERTIES, Bus, Properties, changes

_SERVICE = "net.connman.iwd"
_STATION, _NETWORK = f"{_SERVICE}.Station", f"{_SERVICE}.Network"
# Longer than iwd waits between scans while it is not connected.
STALE_AFTER = 360.0


class Iwd:
    name = "iwd"
    service = _SERVICE
    refusal = "iwd does not answer this account; it may admit only the group netdev or network"
    rules = (f"interface='{PROPERTIES}',arg0='{_STATION}'",)

    def __init__(self) -> None:
        # iwd does not say how old its results are.
        self._scanned_at = -math.inf

    def hear(self, signal: Message) -> None:
        if changes(signal).get("Scanning") is False:
            self._scanned_at = steady_time()

    async def in_view(self, bus: Bus) -> tuple[str, ...] | None:
        """Return ids, strongest first, or None if there is no Wi-Fi device."""
        objects = await bus.objects(_SERVICE, "/")
        if _STATION not in objects:
            return None
        is_fresh = steady_time() - self._scanned_at < STALE_AFTER
        networks: list[tuple[str, int]] = []
        for path, station in objects[_STATION].items():
            if is_fresh or station["State"] in ("connected", "roaming"):
                (found,) = await bus.call(_SERVICE, path, f"{_STATION}.GetOrderedNetworks")
                networks += found
        # iwd's own order puts the networks that it could join first.
        networks.sort(key=lambda network: -network[1])
        return tuple(dict.fromkeys(one for path, _ in networks for one in _ids(path, objects)))


def _ids(network: str, objects: dict[str, dict[str, Properties]]) -> list[str]:
    """Return a network's BSSIDs or, since an older iwd gives none, a digest of its name."""
    points = objects.get(f"{_SERVICE}.BasicServiceSet", {})
    members = objects.get(_NETWORK, {}).get(network, {}).get("ExtendedServiceSet", ())
    addresses = [points[path]["Address"].lower() for path in members if path in points]
    # The path ends in the name and the kind of security. Its start changes with the adapter.
    return addresses or [f"{hashed(network.rpartition('/')[2]):016x}"]
