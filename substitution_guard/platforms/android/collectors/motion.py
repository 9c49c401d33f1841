"""How the phone moves, read only while it is unlocked and in use, and within a daily allowance."""

import math
from contextlib import suppress

from ....errors import Unavailable
from ....events import Motion
from ...collector import Collector
from ...host.clock import steady_time
from .. import advice
from .accelerometer import Listener
from .budget import BatteryBudget
from .context import PhoneContext

SECONDS_A_DAY = 4 * 3600.0
# The longest that the app may go on reading for a guard that has been killed.
BURST = 300.0
# Where the screen's state cannot be read, a key in a guarded shell is the only sign of use.
IN_USE_AFTER_KEY = 120.0
ASK_BATTERY_EVERY = 600.0

WORKS = "the accelerometer, while the phone is in use"


class AndroidMotion(Collector):
    name = "android_motion"
    emits = (Motion,)
    remedy = advice.MOTION

    def __init__(self, context: PhoneContext) -> None:
        super().__init__(context)
        self._phone, self._shells, self._api = context.phone, context.shells, context.api
        self._sensor = context.accelerometer
        self._budget = BatteryBudget(SECONDS_A_DAY, steady_time())
        self._battery_is_low, self._battery_asked_at = False, -math.inf

    def is_in_use(self) -> bool:
        phone = self._phone
        if phone.screen.is_locked:
            return False
        if phone.sees_screen:
            return phone.is_awake
        return steady_time() - self._shells.typed_at < IN_USE_AFTER_KEY

    async def collect(self) -> None:
        if not self.has_tried.is_set():  # Later, a fault stands until a reading disproves it.
            await self._sensor.find()
            self.report(True, WORKS)
        while True:
            await self._phone.until(self.is_in_use)
            if why := await self._why_to_rest():
                self.report(False, f"resting, since {why}")
                await self._phone.until(lambda: not self.is_in_use(), BURST)
                continue
            began = steady_time()
            try:
                await self._sensor.read(BURST, Listener(self._take, self._stalled, self.is_in_use))
            finally:
                # The phone may have slept meanwhile, for hours.
                self._budget.spend(min(steady_time() - began, 2 * BURST), steady_time())

    async def _why_to_rest(self) -> str | None:
        if self._budget.left(steady_time()) < BURST:
            return "its hours for the day are used"
        if steady_time() - self._battery_asked_at >= ASK_BATTERY_EVERY:
            self._battery_asked_at = steady_time()
            with suppress(Unavailable):
                self._battery_is_low = await self._api.battery_is_low()
        return "the battery is low" if self._battery_is_low else None

    def _stalled(self, why: str) -> None:
        self.report(False, why)

    def _take(self, motions: list[Motion]) -> None:
        self.report(True, WORKS)
        for motion in motions:
            self.emit(motion)
