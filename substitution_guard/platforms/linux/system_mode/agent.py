"""System mode's agent: it does in the owner's session what the sandboxed service cannot."""

import asyncio
import sys
from collections.abc import Awaitable

from ....control import agent_messages, protocol
from ....control.client import connect, greeting
from ....control.decoding import messages
from ....control.icon import IconState, Look
from ....errors import GuardError, NotRunning, OutOfDate
from ....events import App, Event, Location
from ....profile.files import load_profile, profile_from_dump
from ....storage.paths import Home
from ....storage.traces.reader import LONGEST_LINE
from ...collector import Context
from ...focus import UNKNOWN
from ...host.logs import log
from ...host.process import prepare_process, stop_signal
from ...host.tasks import attempt, spawn
from ...screen import Screen
from ...supervisor import Supervisor
from ...wiring import Wiring
from ..connections.x11_collector import x_server_resets
from ..desktop import Desktop
from ..lifecycle.systemd import session_is_ending, supervised
from ..prompting.challenge import Challenge
from ..surroundings.catalogue import wanted_in_session

FIRST_RETRY, LONGEST_RETRY = 0.25, 10.0
MISSED_AFTER = 60.0
# systemd gives up on a unit that starts more often than every 30 seconds.
LIVES_AT_LEAST = 35.0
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
    async with supervised(stop, x_server_resets) as ending:
        agent.started(ending.is_unit)
        await stop.wait()
    if ending.is_with_display or session_is_ending():
        agent.send(agent_messages.Leaving())
    return ending.status


class Agent:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._screen = screen = Screen()
        screen.on_lock = screen.on_unlock = self._tell_lock
        screen.listeners.append(lambda: self.send(agent_messages.Covered(screen.is_covered)))
        wiring = Wiring(
            home,
            screen,
            self._take,
            check_pin=self._check_pin,
            choose=lambda choice: self.send(agent_messages.Chosen(choice)),
        )
        # The service sends the approved profile before it asks for anything.
        self._desktop = Desktop(wiring, load_profile())
        self._supervisor = Supervisor(self._tell_health)
        self._optional = Supervisor(self._tell_health)
        self._writer: asyncio.StreamWriter | None = None
        self._prompt: Challenge | None = None
        self._verdicts: asyncio.Queue[bool | None] = asyncio.Queue()
        self._challenge: asyncio.Task[None] | None = None
        self._whose: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await self._supervisor.replace(self._desktop.session_collectors())
        spawn(self._stay_connected())

    def started(self, is_unit: bool) -> None:
        if is_unit:  # Else whoever started it is to start it again.
            self._desktop.started(is_unit)

    def send(self, report: agent_messages.Report) -> None:
        if self._writer is not None and not self._writer.is_closing():
            self._writer.write(report.encode())

    async def _stay_connected(self) -> None:
        loop = asyncio.get_running_loop()
        wait, waited, started_at = FIRST_RETRY, 0.0, loop.time()
        while True:
            try:
                await self._serve()
                wait, waited = FIRST_RETRY, 0.0
            except (NotRunning, OSError):
                pass
            except GuardError as why:
                log.error("the service is not understood, or refuses", why=str(why))
                if type(why) is OutOfDate and loop.time() - started_at > LIVES_AT_LEAST:
                    raise  # To be started anew, from the code that is now installed.
            self._desktop.show(IconState(Look.OFF))
            await asyncio.sleep(wait)
            if waited < MISSED_AFTER <= (waited := waited + wait):
                self._desktop.announce("The guard is not running", NO_SERVICE, is_urgent=True)
            wait = min(2 * wait, LONGEST_RETRY)

    async def _serve(self) -> None:
        reader, self._writer = await asyncio.open_connection(
            sock=connect(self._home), limit=LONGEST_LINE
        )
        try:
            self._writer.write(greeting(protocol.AttachAgent()))
            self._tell_health()
            self._tell_lock(is_clean=False)  # Any lock that the service knew of ended unseen.
            async for order in messages(reader, agent_messages.Order):
                self._obey(order)
        finally:
            self._writer.close()
            for awaited in filter(None, (self._challenge, self._whose)):  # By nobody, now.
                awaited.cancel()

    def _obey(self, order: agent_messages.Order) -> None:
        desktop = self._desktop
        match order:
            case agent_messages.UseSettings(settings):
                desktop.use(profile_from_dump(settings))
                spawn(self._renew_optional())
            case agent_messages.AskPin(number, cause, choices):
                self._prompt = desktop.prompt(cause, choices)
                self._prompt.on_choice = lambda key: self.send(agent_messages.Picked(key))
                self._challenge = self._answer(number, self._ask(self._prompt))
            case agent_messages.LockScreen(number, again, is_retry):
                self._answer(number, self._lock(again, is_retry))
            case agent_messages.Notify(summary, body, is_urgent):
                desktop.announce(summary, body, is_urgent)
            case agent_messages.AskWhose() | agent_messages.Withdraw():
                self._replace_question(order)
            case agent_messages.Show(state):
                desktop.show(state)
            case agent_messages.TellOutcome(variables):
                spawn(desktop.tell_outcome(variables), is_vital=False)
            case agent_messages.SoundAlarm(action, reason):
                spawn(desktop.sound_alarm(action, reason), is_vital=False)
            case _:
                self._follow_challenge(order)

    def _replace_question(self, order: agent_messages.AskWhose | agent_messages.Withdraw) -> None:
        if self._whose is not None:
            self._whose.cancel()
        if isinstance(order, agent_messages.AskWhose):
            asking = self._desktop.ask_whose("", order.summary, order.body)
            self._whose = self._answer(order.number, asking)

    def _follow_challenge(self, order: agent_messages.Order) -> None:
        match order:
            case agent_messages.KeyPressed():
                (self._prompt or self._screen).key_pressed()
            case agent_messages.PinChecked(is_right):
                self._verdicts.put_nowait(is_right)
            case agent_messages.OfferFinger(is_offered) if self._prompt is not None:
                self._prompt.offer_finger(is_offered)
            case agent_messages.ClosePrompt(is_passed) if self._prompt and self._challenge:
                self._prompt.is_passed = is_passed
                self._challenge.cancel()

    async def _renew_optional(self) -> None:
        context = Context(self._desktop.wiring, self._desktop.wants)
        await self._optional.replace(wanted_in_session(context, self._desktop.profile))
        self._tell_health()

    def _answer(self, number: int, work: Awaitable[bool | str | None]) -> asyncio.Task[None]:
        writer = self._writer

        async def answer() -> None:
            result: bool | str | None = False
            try:
                result = await attempt(work, False)
            finally:
                if writer is self._writer:  # A restarted service numbers its calls afresh.
                    self.send(agent_messages.Done(number, result))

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
            if not self._challenge.cancelling():  # A second time would uncover the desktop.
                self._challenge.cancel()
            await asyncio.wait([self._challenge])
        return await (self._desktop.retry_lock() if is_retry else self._desktop.lock(again))

    async def _check_pin(self, entry: str, follows_text: bool) -> bool | None:
        self.send(agent_messages.Entered(entry, follows_text))
        return await self._verdicts.get()

    def _take(self, event: Event) -> None:
        if type(event) is App:
            self.send(agent_messages.Focused(event.id or UNKNOWN))
        elif type(event) is Location:
            self.send(agent_messages.Located(event.lat, event.lon, event.accuracy))

    def _tell_lock(self, is_clean: bool = True) -> None:
        self.send(agent_messages.Locked(self._screen.is_locked, is_clean, self._screen.is_doubted))

    def _tell_health(self) -> None:
        self.send(agent_messages.Health(self._supervisor.health() | self._optional.health()))
