"""What is here now that the owner could choose as a companion or a tether."""

import asyncio
from collections.abc import Callable

from ....errors import Unavailable
from ....events import Companion, Event
from ....storage.paths import Home
from ...collector import Context
from ...host.tasks import first_of
from ...screen import Screen
from ...wiring import Emit, Wiring
from ..connections.bus import BusError, connected
from .bluez import Bluetooth
from .companions import BusCompanionCollector
from .nearby import Thing
from .upower import CORD, Cord
from .usb import Usb, plugged_in

# What was found, and why the rest could not be looked at.
Survey = tuple[list[Thing], list[str]]


def possible_companions(home: Home) -> Survey:
    return _survey(lambda: asyncio.run(_ask(Bluetooth(_context(home), []))))


def possible_tethers(home: Home) -> Survey:
    return _survey(lambda: asyncio.run(_ask(Cord(_context(home), []))), plugged_in)


async def is_pulled(home: Home, tether: str, ask: Callable[[], None], within: float) -> bool:
    """Watch it as the guard would, `ask` for it to be pulled, and return whether that was seen."""
    news: asyncio.Queue[Event] = asyncio.Queue()
    collector = (Cord if tether == CORD else Usb)(_context(home, news.put_nowait), [tether])

    async def pull() -> bool:
        await news.get()  # It is here.
        ask()
        event = await news.get()
        return isinstance(event, Companion) and not event.near

    return bool(await first_of(pull(), collector.supervise(), asyncio.sleep(within)))


def _context(home: Home, emit: Emit = lambda _: None) -> Context:
    return Context(Wiring(home, Screen(), emit), lambda _: True)


def _survey(*sources: Callable[[], list[Thing]]) -> Survey:
    things, faults = set(), []
    for source in sources:
        try:
            things.update(source())
        except (Unavailable, BusError) as why:
            faults.append(str(why))
    return sorted(things), faults


async def _ask(collector: BusCompanionCollector) -> list[Thing]:
    async with connected(collector.bus_type) as bus:
        await bus.watch(collector.service, start=collector.starts_on_demand)
        return await collector.things(bus)
