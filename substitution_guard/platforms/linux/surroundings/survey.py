"""What is here now that the owner could choose as a companion or a tether."""

import asyncio
from collections.abc import Callable

from ....errors import Unavailable
from ..connections.bus import BusError, connected
from .bluez import Bluetooth
from .companions import BusCompanionCollector
from .nearby import Thing
from .upower import Cord
from .usb import plugged_in

# What was found, and why the rest could not be looked at.
Survey = tuple[list[Thing], list[str]]


def possible_companions() -> Survey:
    return _survey(lambda: asyncio.run(_ask(Bluetooth)))


def possible_tethers() -> Survey:
    return _survey(lambda: asyncio.run(_ask(Cord)), plugged_in)


def _survey(*sources: Callable[[], list[Thing]]) -> Survey:
    things, faults = set(), []
    for source in sources:
        try:
            things.update(source())
        except (Unavailable, BusError) as why:
            faults.append(str(why))
    return sorted(things), faults


async def _ask(kind: type[BusCompanionCollector]) -> list[Thing]:
    async with connected(kind.bus_type) as bus:
        await bus.watch(kind.service, start=kind.starts_on_demand)
        return await kind.things(bus)
