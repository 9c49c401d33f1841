"""The owner's fingerprint, through fprintd, as a second way to answer a prompt or a lock."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from dbus_fast import BusType

from ....engine.alarm import Outcome
from ...host.logs import log
from ...host.tasks import first_of, spawn
from ...prompt import TRIES
from ..connections.bus import Bus, BusError, connected, is_owner_change
from ..connections.bus_collector import BusCollector

# fprintd's name for whoever is calling.
CALLER = ""
# How long a lock waits for the reader, which its lock screen may want at once.
RELEASES_WITHIN = 0.5
# fprintd starts on demand, and a reader may have to load its firmware. No PIN waits for that.
READY_WITHIN = 20.0

_FPRINTD = "net.reactivated.Fprint"
_DEVICE = f"{_FPRINTD}.Device"

# Told whether a finger can answer now.
Offer = Callable[[bool], None]


class NoReader(BusError):
    """As on most machines."""


class FingerMatches(BusCollector):
    """Overhears the verdicts that fprintd gives a lock screen. It claims no reader."""

    name = "fingers"
    emits = ()

    async def follow(self, bus: Bus) -> None:
        await bus.watch(_FPRINTD, f"interface='{_DEVICE}',member='VerifyStatus'")
        self.report(True, "a fingerprint that unlocks the screen, from fprintd")
        while signal := await bus.next_signal():
            if signal.member == "VerifyStatus" and signal.body[0] == "verify-match":
                self.screen.finger_matched()


class FingerprintReader:
    """A reader on which this user has enrolled a finger."""

    def __init__(self, bus: Bus, path: str, user: str) -> None:
        self._bus, self._path, self._user = bus, path, user

    async def name(self) -> str:
        return str(await self._bus.get(_FPRINTD, self._path, _DEVICE, "name"))

    async def fingers(self) -> list[str]:
        (fingers,) = await self._call("ListEnrolledFingers", self._user)
        return list(fingers)

    @asynccontextmanager
    async def claimed(self) -> AsyncIterator[None]:
        """fprintd also takes the reader back when the connection closes, as at a crash."""
        await self._call("Claim", self._user)
        try:
            # Not before the claim: fprintd broadcasts the verdicts on other people's fingers too.
            await self._bus.watch(_FPRINTD, f"path='{self._path}',member='VerifyStatus'")
            yield
        finally:
            with suppress(BusError):
                await self.stop()
            with suppress(BusError):
                await self._call("Release")

    async def scan(self) -> bool:
        """Wait for a finger that can be judged, and return whether it matched."""
        await self._call("VerifyStart", "any")
        while signal := await self._bus.next_signal():
            if is_owner_change(signal):
                _, previous_owner, _ = signal.body
                if previous_owner:
                    break
            elif signal.member == "VerifyStatus":
                result, is_final = signal.body
                if result in ("verify-match", "verify-no-match"):
                    return bool(result == "verify-match")
                if is_final:
                    raise BusError(f"the reader failed with {result}")
        raise BusError("fprintd has stopped")

    async def stop(self) -> None:
        await self._call("VerifyStop")

    async def _call(self, member: str, *texts: str) -> Sequence[Any]:
        method, signature = f"{_DEVICE}.{member}", "s" * len(texts)
        return await self._bus.call(_FPRINTD, self._path, method, signature, *texts)


@asynccontextmanager
async def reader_of(user: str) -> AsyncIterator[FingerprintReader]:
    """Raises `BusError`, which says why, if no reader knows a finger of theirs."""
    async with connected(BusType.SYSTEM, READY_WITHIN) as bus:
        await bus.watch(_FPRINTD, start=True)
        if not bus.is_running(_FPRINTD):
            raise NoReader("fprintd is not running")
        manager = "/net/reactivated/Fprint/Manager"
        (paths,) = await bus.call(_FPRINTD, manager, f"{_FPRINTD}.Manager.GetDevices")
        fault: BusError = NoReader("there is no fingerprint reader")
        for reader in (FingerprintReader(bus, path, user) for path in paths):
            try:
                await reader.fingers()  # To have none is an error.
                break
            except BusError as error:
                fault = error
        else:
            raise fault
        yield reader


async def describe_reader(user: str) -> str | None:
    with suppress(NoReader):
        async with reader_of(user) as reader:
            return f"{', '.join(await reader.fingers())} on {await reader.name()}"
    return None


async def finger_or(asking: Awaitable[Outcome], user: str, offer: Offer) -> Outcome:
    """End as the asking does, unless the user's finger passes first. No reader can fail it."""
    matched: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
    reading = spawn(_read(user, offer, matched), is_vital=False)
    outcome = None
    try:
        outcome = await first_of(asyncio.shield(matched), asking)
        return outcome
    finally:
        reading.cancel()
        if outcome is not Outcome.PASSED:
            await asyncio.wait([reading], timeout=RELEASES_WITHIN)


async def _read(user: str, offer: Offer, matched: asyncio.Future[Outcome]) -> None:
    try:
        async with reader_of(user) as reader, reader.claimed():
            offer(True)
            for _ in range(TRIES):
                if await reader.scan():
                    log.info("a finger matched")
                    matched.set_result(Outcome.PASSED)
                    return
                log.warning("a finger did not match")
                await reader.stop()
    except BusError as why:
        log.info("no finger can answer", why=str(why))
    offer(False)
