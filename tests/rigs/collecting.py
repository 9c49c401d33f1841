"""Supervised collectors in the test's own process, on a loop that runs only when told to."""

import asyncio
import selectors
import threading
import time
from types import SimpleNamespace

from substitution_guard.platforms.android.collectors.accelerometer import Accelerometer
from substitution_guard.platforms.android.collectors.context import PhoneContext
from substitution_guard.platforms.collector import Context
from substitution_guard.platforms.screen import Screen


def context(emit=None, screen=None, wants=True):
    wiring = SimpleNamespace(emit=emit, screen=screen)
    return Context(wiring, lambda _: wants)


def phone_kit(emit, phone, shells, api=None, routes=None, mature=()):
    plain = context(emit, phone.screen)
    plain.wiring.is_mature = lambda group: group in mature
    return PhoneContext(plain.wiring, plain.wants, phone, api, routes, shells, Accelerometer(api))


class _Selector(selectors.DefaultSelector):
    def __init__(self):
        super().__init__()
        self.timeouts = []

    def select(self, timeout=None):
        self.timeouts.append(timeout)
        return super().select(timeout)


class Collecting:
    def __init__(self):
        self.events, self.unlocks = [], []
        self.screen = Screen()
        self.screen.on_unlock = self.unlocks.append
        self.context, self.announced = context(self.events.append, self.screen), []
        self.context.wiring.announce = lambda summary, _: self.announced.append(summary)
        self.calls_for_proof = []
        self.context.wiring.lost_sight = lambda: self.calls_for_proof.append(True)
        self._selector = _Selector()
        self._runner = asyncio.Runner(loop_factory=self._make_loop)
        self._errors, self._tasks = [], []

    def _make_loop(self):
        loop = asyncio.SelectorEventLoop(self._selector)
        loop.set_exception_handler(lambda _, context: self._errors.append(context))
        return loop

    def close(self):
        self._runner.close()
        assert not self._errors

    def run(self, work):
        return self._runner.run(work)

    def start(self, collector):
        self._tasks.append(self._runner.get_loop().create_task(collector.supervise()))
        self.until(collector.has_tried.is_set, "its first report")
        return collector

    def until(self, condition, what, seconds=30):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            self.run(asyncio.sleep(0.005))
        return result

    def wakings(self, seconds):
        """Count the turns of the loop in this time."""
        self._selector.timeouts.clear()
        self.run(asyncio.sleep(seconds))
        return len(self._selector.timeouts)

    def until_idle(self):
        """Wait until the loop sleeps with no timer set. One that polls or spins never does."""

        async def doze():
            woken, loop = asyncio.Event(), asyncio.get_running_loop()
            threading.Timer(0.1, loop.call_soon_threadsafe, [woken.set]).start()
            self._selector.timeouts.clear()
            await woken.wait()
            timeouts = self._selector.timeouts
            return None in timeouts and not any(timeouts) and len(timeouts) < 5

        self.until(lambda: self.run(doze()), "the loop to be idle", 10)
