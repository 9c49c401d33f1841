"""System mode's agent: it does in the owner's session what the sandboxed service cannot."""

import asyncio
import json
import sys
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any

import structlog

from ....control.client import as_line, connect
from ....engine.causes import Cause, Kind
from ....errors import GuardError, NotRunning
from ....events import App, Event, Location
from ....profile.resident import read_profile
from ....storage.paths import Home
from ....storage.traces.reader import LONGEST_LINE
from ...collector import Context
from ...focus import UNKNOWN
from ...host.process import prepare_process, stop_signal
from ...host.tasks import spawn
from ...icon import Choice, IconState, Look
from ...screen import Screen
from ...supervisor import Supervisor
from ...wiring import Wiring
from ..desktop import Desktop
from ..lifecycle.systemd import session_is_ending, supervised
from ..locking.challenge import Challenge
from ..surroundings.catalogue import wanted_in_session

log = structlog.get_logger()

FIRST_RETRY, LONGEST_RETRY = 0.25, 10.0
MISSED_AFTER = 60.0
NO_SERVICE = "Its service has stopped, so nothing is guarded. Run: guardctl doctor"


def run_agent(home: Home, verbose: bool) -> None:
    if home.system_owner is None:
        raise GuardError("the agent serves system mode, which is not installed for this user")
    prepare_process(verbose)
    sys.exit(asyncio.run(_run(home)))


async def _run(home: Home) -> int:
    stop = stop_signal()
    agent = Agent(home)
    await agent.start()
    async with supervised(stop) as ending:
        agent.started(ending.is_unit)
        await stop.wait()
    if ending.is_with_display or session_is_ending():
        agent.send(leaving=True)
    return ending.status


class Agent:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._screen = Screen()
        self._screen.on_lock = self._screen.on_unlock = self._tell_lock
        self._screen.listeners.append(lambda: self.send(covered=self._screen.is_covered))
        wiring = Wiring(
            home, self._screen, self._take, check_pin=self._check_pin, choose=self._choose
        )
        # The service sends the approved profile before it asks for anything.
        self._desktop = Desktop(wiring, read_profile()[0])
        self._supervisor = Supervisor(self._tell_health)
        self._optional = Supervisor(self._tell_health)
        self._writer: asyncio.StreamWriter | None = None
        self._prompt: Challenge | None = None
        self._verdicts: asyncio.Queue[bool] = asyncio.Queue()
        self._challenge: asyncio.Task[None] | None = None
        self._whose: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await self._supervisor.replace(self._desktop.session_collectors())
        spawn(self._stay_connected())

    def started(self, is_unit: bool) -> None:
        if is_unit:  # Else whoever started it is to start it again.
            self._desktop.started(is_unit)

    def send(self, **message: object) -> None:
        if self._writer is not None and not self._writer.is_closing():
            self._writer.write(as_line(message))

    async def _stay_connected(self) -> None:
        wait, waited = FIRST_RETRY, 0.0
        while True:
            with suppress(NotRunning, OSError, KeyError):  # An older service's orders lack keys.
                if await self._serve():
                    wait, waited = FIRST_RETRY, 0.0
            self._desktop.show(IconState(Look.OFF))
            await asyncio.sleep(wait)
            if waited < MISSED_AFTER <= (waited := waited + wait):
                spawn(self._desktop.notify("The guard is not running", NO_SERVICE, is_urgent=True))
            wait = min(2 * wait, LONGEST_RETRY)

    async def _serve(self) -> bool:
        """Return whether the service took this agent on."""
        reader, self._writer = await asyncio.open_connection(
            sock=connect(self._home), limit=LONGEST_LINE
        )
        try:
            self.send(command="agent")
            self._tell_health()
            self._tell_lock(clean=False)  # Any lock that the service knew of ended unseen.
            while line := await reader.readline():
                if "error" in (order := json.loads(line)):
                    log.error("the service refuses", why=order["error"])
                    return False
                self._obey(order)
            return True
        finally:
            self._writer.close()
            if self._challenge is not None:
                self._challenge.cancel()

    def _obey(self, order: dict[str, Any]) -> None:
        match order.get("do"):
            case "settings" | "profile":  # The second is from 0.1.0's service.
                settings = order["settings"]
                settings["response"]["fingerprint"] = False  # The service holds the reader.
                self._desktop.use(self._desktop.profile.with_valid(settings))
                spawn(self._renew_optional())
            case "challenge":
                cause = Cause(Kind(order["kind"]), order["reason"], order["device"])
                self._prompt = self._desktop.prompt(cause)
                self._challenge = self._answer(order, self._ask(self._prompt))
            case "lock":
                self._answer(order, self._lock(order["again"], order.get("is_retry", False)))
            case "notify":
                spawn(self._desktop.notify(order["summary"], order["body"], order["is_urgent"]))
            case "whose":
                if self._whose is not None:
                    self._whose.cancel()
                asking = self._desktop.ask_whose("", order["summary"], order["body"])
                self._whose = self._answer(order, asking)
            case "show":
                self._desktop.show(IconState(Look(order["look"]), order["until"]))
            case "outcome":
                spawn(self._desktop.tell_outcome(order["variables"]))
            case "alarm":
                spawn(self._desktop.sound_alarm(order["action"], order["reason"]))
            case _:
                self._follow_challenge(order)

    async def _renew_optional(self) -> None:
        context = Context(self._desktop.wiring, self._desktop.wants)
        await self._optional.replace(wanted_in_session(context, self._desktop.profile))
        self._tell_health()

    def _follow_challenge(self, order: dict[str, Any]) -> None:
        match order.get("do"):
            case "key":
                (self._prompt or self._screen).key_pressed()
            case "verdict":
                self._verdicts.put_nowait(order["right"])
            case "finger" if self._prompt is not None:
                self._prompt.offer_finger(order["is_offered"])
            case "cancel" if self._challenge is not None and order["order"] == "challenge":
                self._challenge.cancel()
            case "passed":
                self._desktop.curtain.lift()

    def _answer(self, order: dict[str, Any], work: Awaitable[object]) -> asyncio.Task[None]:
        number, writer = order.get("number", -1), self._writer

        async def answer() -> None:
            result: object = False
            try:
                result = await work
            finally:
                if writer is self._writer:  # A restarted service numbers its calls afresh.
                    self.send(done=number, result=result)

        return spawn(answer())

    async def _ask(self, prompt: Challenge) -> str:
        self._verdicts = asyncio.Queue()
        try:
            return await prompt.run()
        finally:
            if self._prompt is prompt:
                self._prompt = None

    async def _lock(self, again: bool, is_retry: bool) -> bool:
        if self._challenge is not None:  # Its grab would keep a locker from starting.
            self._challenge.cancel()
            await asyncio.wait([self._challenge])
        return await (self._desktop.retry_lock() if is_retry else self._desktop.lock(again))

    async def _check_pin(self, entry: str) -> bool:
        self.send(pin=entry)
        return await self._verdicts.get()

    def _take(self, event: Event) -> None:
        if type(event) is App:
            if self._prompt is not None:
                self._prompt.focus_moved(event.id)
            self.send(app=event.id or UNKNOWN)
        elif type(event) is Location:
            self.send(location=[event.lat, event.lon, event.accuracy])

    def _choose(self, choice: Choice) -> None:
        self.send(chosen=choice)

    def _tell_lock(self, clean: bool = True) -> None:
        self.send(locked=self._screen.is_locked, clean=clean)

    def _tell_health(self) -> None:
        self.send(collectors=self._supervisor.health() | self._optional.health())
