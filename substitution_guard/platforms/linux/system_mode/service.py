"""System mode: the service reads the input, and an agent in the session shows and locks."""

import asyncio
import math
import pwd
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from ....control import agent_messages, protocol
from ....control.icon import IconState
from ....engine.causes import ANSWERS, Cause
from ....errors import GuardError
from ....events import Event, is_keystroke
from ....profile.models import Profile
from ...base import Platform
from ...collector import Collector, Context
from ...host.logs import log
from ...host.tasks import spawn
from ...prompt import Choices
from ...screen import SHORTEST_LOCK
from ...wiring import Wiring
from ..connections.bus import BusError
from ..input.evdev_input import EvdevInput
from ..locking.fingerprint import FingerMatches, describe_reader
from ..locking.logind import Logind
from ..surroundings.catalogue import optional_collectors
from .agent_link import AGENT, AGENT_COVER, AgentLink, AgentPrompt

# Time for the agent to try each of its ways, and for systemd to start it again.
AGENT_LOCKS_WITHIN = 15.0
AGENT_RETURNS_WITHIN = 15.0
LOGIND_LOCKS_WITHIN = 3.0
# The agent's own deadline comes first, so that it can say how the prompt ended.
DEADLINE_MARGIN = 2.0
# Losses of the agent that are closer together than this are one run of failures.
RUN_OF_FAILURES = 600.0
LOGOUT_TAKES, LOOK_FOR_LOGOUT_EVERY = 10.0, 0.25
# A slow one is waited for, but only while nobody uses the machine.
SLOW_LOGOUT_TAKES = 90.0
# Too seldom to show a password's rhythm.
TELL_KEYS_EVERY = 1.0

AGENT_LOST = "the session's agent was stopped"
AGENT_FAILS = "The session's agent keeps stopping. Run: guardctl doctor"
NO_AGENT = "No agent runs in the session, so an alarm cannot ask for the PIN. Run: guardctl doctor"


class System(Platform):
    name = "system"
    trusts_session = False

    def __init__(self, wiring: Wiring, profile: Profile) -> None:
        super().__init__(wiring, profile)
        self._owner_name = wiring.home.system_owner or ""
        try:
            self._owner = pwd.getpwnam(self._owner_name).pw_uid
        except KeyError:
            raise GuardError(f"no user is called {wiring.home.system_owner}") from None
        self._link: AgentLink | None = None
        self._is_linked = asyncio.Event()
        self._icon_state: IconState | None = None
        self._lost_at = self._key_told_at = self._input_at = -math.inf
        # A cover is only the agent's word, so it hides a password's worth of keys and no more.
        wiring.screen.on_blinded = lambda: wiring.screen.lose(AGENT_COVER)
        wiring.screen.probation = SHORTEST_LOCK
        self._untold: deque[tuple[str, str, bool]] = deque(maxlen=3)
        # To logind, a desktop from `startx` is a text console, and its end is no logout.
        self._is_console_desktop = False

    @cached_property
    def _logind(self) -> Logind:
        """Not made at once: it speaks to the screen, which the guard is not yet ready to hear."""
        logind = Logind(Context(self.wiring, self.wants), self._owner)
        logind.listeners.append(self._notice_logout)
        return logind

    def use(self, profile: Profile) -> None:
        super().use(profile)
        settings = profile.model_dump()
        settings["response"]["fingerprint"] = False  # The service holds the reader.
        self._tell(agent_messages.UseSettings(settings))

    def make_collectors(self) -> list[Collector]:
        own_input = EvdevInput(Context(replace(self.wiring, emit=self._take), self.wants))
        self.wiring.screen.sees_keys = lambda: own_input.available
        context = Context(self.wiring, self.wants)
        optional = optional_collectors(context, self.profile)
        return [self._logind, own_input, FingerMatches(context), *optional]

    async def serve(
        self,
        request: protocol.Request[Any],
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> object:
        if type(request) is protocol.AttachAgent:
            await self._serve_agent(reader, writer)
            return None
        if type(request) is not protocol.DescribeReader:
            return await super().serve(request, reader, writer)
        try:  # For `doctor`, to which polkit may say something else than to the service.
            return await describe_reader(self._owner_name)
        except BusError as why:
            raise GuardError(str(why)) from None

    def prompt(self, cause: Cause, choices: Choices) -> AgentPrompt:
        settings = self.settings_for(cause)
        deadline = settings.pin_deadline + DEADLINE_MARGIN
        finger_of = self._owner_name if settings.fingerprint else None
        return AgentPrompt(self._link, cause, choices, self.wiring.check_pin, deadline, finger_of)

    async def lock(self, again: bool = False) -> bool:
        if again:
            if self._link is None:  # Nobody is left to say when its lock ends.
                self.wiring.screen.report(AGENT, False, clean=False)
            else:
                self._tell(agent_messages.LockScreen(-1, again=True))
            return await self._through_logind()
        had_agent = self._link is not None
        if await self._through_agent() or await self._through_logind():
            return True
        if had_agent and self._link is not None:
            return False
        with suppress(TimeoutError):
            async with asyncio.timeout(AGENT_RETURNS_WITHIN):
                await self._is_linked.wait()
        return self.wiring.screen.is_locked or await self._through_agent()

    async def retry_lock(self) -> bool:
        return await (self._through_agent(is_retry=True) if self._link else self._through_logind())

    async def notify(self, summary: str, body: str, is_urgent: bool = False) -> None:
        if self._link is None:
            self._untold.append((summary, body, is_urgent))
        else:
            self._tell(agent_messages.Notify(summary, body, is_urgent))

    async def ask_whose(self, alarm_id: str, summary: str, body: str) -> str | None:
        if self._link is None:
            await self.notify(summary, body, is_urgent=True)
            return None
        said = await self._link.call(agent_messages.AskWhose, summary, body)
        return next((answer for answer in ANSWERS if answer == said), None)

    def withdraw_question(self) -> None:
        self._tell(agent_messages.Withdraw())

    async def tell_outcome(self, variables: Mapping[str, str]) -> None:
        if self.profile.response.outcome_command:
            self._tell(agent_messages.TellOutcome(dict(variables)))

    async def sound_alarm(self, action: str, reason: str) -> None:
        self._tell(agent_messages.SoundAlarm(action, reason))

    def show(self, icon_state: IconState) -> None:
        self._icon_state = icon_state
        self._tell(agent_messages.Show(icon_state))

    def describe(self) -> dict[str, Any]:
        display = "the owner's" if self._link or self._logind.has_graphical_session else None
        return super().describe() | {"display": display}

    @property
    def has_session(self) -> bool:
        return self._logind.has_login

    @property
    def may_be_locked_unseen(self) -> bool:
        return True

    def notices(self) -> list[str]:
        return [NO_AGENT] if self._link is None and self._logind.has_graphical_session else []

    def other_collectors(self) -> dict[str, dict[str, Any]]:
        if self._link is None:
            return {AGENT: {"available": False, "detail": "not connected"}}
        return {AGENT: {"available": True, "detail": "prompts and locks"}} | self._link.collectors

    def _take(self, event: Event) -> None:
        screen = self.wiring.screen
        self._input_at = event.t
        if is_keystroke(event):
            screen.key_pressed()
            # The agent tells an unlock from a locker that gave up by whether anyone typed.
            if screen.is_locked and time.monotonic() - self._key_told_at > TELL_KEYS_EVERY:
                self._key_told_at = time.monotonic()
                self._tell(agent_messages.KeyPressed())
        self.wiring.emit(event)

    def _notice_logout(self) -> None:
        if self._desktop_is_ending():
            self.wiring.session_ended()

    def _desktop_is_ending(self, says_the_agent: bool = False) -> bool:
        if self._is_console_desktop and not says_the_agent:
            return not self._logind.has_login
        return self._logind.is_ending

    def _tell(self, order: agent_messages.Order) -> None:
        if self._link is not None:
            self._link.tell(order)

    async def _through_agent(self, is_retry: bool = False) -> bool:
        if (link := self._link) is None:
            return False
        screen, before = self.wiring.screen, self.wiring.screen.locks_seen

        async def ask() -> bool:
            # An agent that is lost meanwhile leaves its locker running. Its yes alone is no lock.
            has_failed = await link.call(agent_messages.LockScreen, False, is_retry) is False
            return not has_failed and (screen.is_locked or screen.locks_seen > before)

        return await screen.is_locked_through(ask(), AGENT_LOCKS_WITHIN)

    async def _through_logind(self) -> bool:
        try:
            await self._logind.request_lock()
        except BusError as error:
            log.warning("no lock", way="logind", why=str(error))
            return False
        return await self.wiring.screen.locks_within(LOGIND_LOCKS_WITHIN)

    async def _serve_agent(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        if self._link is not None:
            raise GuardError("an agent is already connected")
        link = self._link = AgentLink(self.wiring, writer)
        self._is_console_desktop = self._logind.has_login and self._logind.is_ending
        self.use(self.profile)
        if self._icon_state is not None:
            self.show(self._icon_state)
        self._is_linked.set()
        log.info("the agent connected")
        self.wiring.lock_if_owed()  # On some desktops nothing else can lock, however late it is.
        while self._untold:
            await self.notify(*self._untold.popleft())
        is_stopping = False
        try:
            await link.listen(reader)
        except asyncio.CancelledError:
            is_stopping = True
            raise
        finally:
            self._link = None
            self._is_linked.clear()
            self.wiring.screen.lose(AGENT_COVER)
            if not is_stopping:
                spawn(self._agent_lost(link.said_goodbye))

    async def _await_logout(self) -> None:
        # The key or the click that asked for it may yet be let go.
        began, still_from = time.monotonic(), time.time() + 1
        while not self._logind.is_ending:
            is_in_use = self._input_at > still_from
            if time.monotonic() - began > (LOGOUT_TAKES if is_in_use else SLOW_LOGOUT_TAKES):
                return
            await asyncio.sleep(LOOK_FOR_LOGOUT_EVERY)

    async def _agent_lost(self, said_goodbye: bool) -> None:
        """An agent may say that this is a logout, but where logind can tell, it is believed."""
        await self._logind.refresh()
        if said_goodbye:
            await self._await_logout()
        is_expected = self._desktop_is_ending(said_goodbye)
        log.info("the agent has gone", with_the_session=is_expected, said_goodbye=said_goodbye)
        if is_expected:
            return
        before, self._lost_at = self._lost_at, time.monotonic()
        if self._lost_at - before > RUN_OF_FAILURES:
            if not self.wiring.lock_if_guarding(AGENT_LOST):
                self._lost_at = before
        elif all(body != AGENT_FAILS for _, body, _ in self._untold):
            await self.notify("The guard is failing", AGENT_FAILS, is_urgent=True)
