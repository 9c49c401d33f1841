"""The whole daemon in the test's own process, on a clock that skips every wait.

Its store and its socket are real. The machine is a stand-in, with a prompt and a lock screen.
"""

import asyncio
import json
import selectors
import time
from contextlib import AsyncExitStack
from dataclasses import replace

from substitution_guard.control.address import short_address
from substitution_guard.control.client import greeting, result_of
from substitution_guard.daemon.app import assemble
from substitution_guard.daemon.control.server import serving
from substitution_guard.daemon.main import running
from substitution_guard.engine.alarm import Outcome
from substitution_guard.platforms.base import Platform
from substitution_guard.platforms.prompt import Prompt
from substitution_guard.storage.moments import Moment
from substitution_guard.storage.paths import Home, make_private

from ..support import as_lines
from .guard import message


class _Skipping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        if not (ready := super().select(0)):
            assert timeout is not None, "it would wait for ever"
            self.now += timeout
        return ready


class SkippingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._skipping = _Skipping()
        super().__init__(self._skipping)

    def time(self):
        return self._skipping.now

    def run_in_executor(self, executor, work, *arguments):
        """At once, since time would be skipped while a thread worked."""
        done = self.create_future()
        try:
            done.set_result(work(*arguments))
        except Exception as error:
            done.set_exception(error)
        return done


class Clock:
    def __init__(self, loop):
        self._loop, self.boot = loop, "first"
        self._steady, self._wall = 1000.0, time.time()

    def steady(self):
        return self._steady + self._loop.time()

    def wall(self):
        return self._wall + self._loop.time()

    def moment(self):
        return Moment(self.wall(), self.boot, self.steady())

    def is_synchronised(self):
        return False

    def set(self, by):
        self._wall += by

    def suspend(self, seconds):
        self._steady, self._wall = self._steady + seconds, self._wall + seconds

    def reboot(self):
        self._steady, self.boot = 30.0 - self._loop.time(), f"after {self.boot}"


class _Asking(Prompt):
    def __init__(self, machine):
        self._machine = machine
        self.choice = machine.choice or next(iter(machine.offered), None)

    async def run(self):
        machine = self._machine
        while machine.entries:
            if await machine.wiring.check_pin(machine.entries.pop(0), False):
                return Outcome.PASSED
        await asyncio.sleep(machine.profile.response.pin_deadline)
        return Outcome.SILENCE


class Machine(Platform):
    name = "stand-in"

    def __init__(self, wiring, profile):
        super().__init__(wiring, profile)
        self.entries, self.prompts, self.notifications, self.urgent = [], [], [], []
        # The last prompt's choices, and the one to take if not the first.
        self.offered, self.choice = {}, None
        self.can_lock, self.lock_tries = True, 0
        self.questions, self.withdrawn = [], 0

    def make_collectors(self):
        return []

    def prompt(self, cause, choices):
        self.prompts.append(cause)
        self.offered = choices
        return _Asking(self)

    async def lock(self, again=False):
        self.lock_tries += 1
        if self.can_lock:
            self.wiring.screen.report(self.name, True)
        return self.can_lock

    async def notify(self, summary, body, is_urgent=False):
        self.notifications.append(summary)
        self.urgent += [summary] * is_urgent

    async def ask_whose(self, alarm_id, summary, body):
        self.questions.append((summary, body))
        await self.notify(summary, body, is_urgent=True)

    def withdraw_question(self):
        self.withdrawn += 1

    def show(self, icon_state):
        self.icon = icon_state


class Simulation:
    def __init__(self, folder):
        self.paths = Home.at(folder)
        make_private(self.paths.state)
        self._runner = asyncio.Runner(loop_factory=SkippingLoop)
        self.clock, self.run = Clock(self._runner.get_loop()), self._runner.run
        self._held = None

    def set_profile(self, **sections):
        self.paths.profile.write_text(json.dumps(sections))

    def start(self):
        async def start():
            self._held = AsyncExitStack()
            self.app = assemble(self.paths, None, self.clock, Machine)
            self.machine = self.app.platform
            await self._held.enter_async_context(running(self.app))
            await self._held.enter_async_context(serving(self.app))

        self.run(start())

    def stop(self):
        async def stop():
            await self._held.aclose()
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                task.cancel()

        self.run(stop())
        self._held = None

    def close(self):
        if self._held is not None:
            self.stop()
        self._runner.close()

    def wait(self, seconds):
        self.run(asyncio.sleep(seconds))

    def connect(self, sent=b""):
        async def connect():
            with short_address(self.paths.socket) as address:
                reader, writer = await asyncio.open_unix_connection(address, limit=1 << 26)
            self._held.callback(writer.close)
            writer.write(sent)
            return reader, writer

        return self.run(connect())

    def ask(self, command, body=b"", **fields):
        reader, writer = self.connect(greeting(message(command, **fields)) + body)
        writer.write_eof()
        return result_of(json.loads(self.run(reader.readline())))

    def feed(self, events):
        return self.ask("feed", as_lines(events).encode())

    def status(self):
        return self.ask("status")

    def choose(self, choice):
        async def choose():
            self.machine.wiring.choose(choice)
            await asyncio.sleep(5)

        self.run(choose())

    def state(self):
        return self.status()["state"]

    def play(self, events):
        """As a collector would: each at its time, and stamped by the clock as it then is."""

        async def play():
            for before, event in zip(events[:1] + events, events, strict=False):
                await asyncio.sleep(event.t - before.t)
                self.machine.wiring.emit(replace(event, t=self.clock.wall()))

        self.run(play())

    def unlock(self):
        async def unlock():
            await asyncio.sleep(3)
            self.machine.wiring.screen.report(self.machine.name, False)

        self.run(unlock())
