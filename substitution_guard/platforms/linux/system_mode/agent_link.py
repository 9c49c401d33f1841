"""The service's end of its connection to the agent. Nothing that comes over it is trusted."""

import asyncio
import itertools
import time
from collections.abc import Callable
from typing import Any

from ....control import agent_messages
from ....control.decoding import messages
from ....engine.alarm import Outcome
from ....engine.causes import Cause
from ....storage.traces.records import to_event
from ...prompt import TRIES, Choices, Prompt
from ...wiring import CheckPin, Wiring
from ..locking.fingerprint import finger_or

AGENT, AGENT_COVER = "agent", "agent's cover"
MOST_UNSENT_BYTES = 1 << 20
MOST_COLLECTORS = 16
LONGEST_DETAIL = 300
# The prompt needs to know when the interrupted sentence ends, and nothing of the PIN's rhythm.
SENTENCE_ENDS_AFTER = 1.0


class AgentLink:
    def __init__(self, wiring: Wiring, writer: asyncio.StreamWriter) -> None:
        self._wiring, self._writer = wiring, writer
        self._numbers = itertools.count()
        self._calls: dict[int, asyncio.Future[object]] = {}
        self.collectors: dict[str, dict[str, Any]] = {}
        self.prompt: AgentPrompt | None = None
        self.said_goodbye = False

    def tell(self, order: agent_messages.Order) -> None:
        transport = self._writer.transport
        if transport.get_write_buffer_size() > MOST_UNSENT_BYTES:
            transport.abort()  # An agent that has stopped listening is lost.
        elif not transport.is_closing():
            self._writer.write(order.encode())

    async def call(self, order: Callable[..., agent_messages.Order], *fields: object) -> object:
        """Give an order that has a number. Return the result, or None if the agent is lost."""
        if self._writer.is_closing():
            return None
        number = next(self._numbers)
        result = self._calls[number] = asyncio.get_running_loop().create_future()
        self.tell(order(number, *fields))
        try:
            return await result
        finally:
            del self._calls[number]

    async def listen(self, reader: asyncio.StreamReader) -> None:
        try:
            async for report in messages(reader, agent_messages.Report):
                await self._hear(report)
        finally:
            self._writer.close()
            for number in self._calls:
                self._end_call(number, None)

    async def _hear(self, report: agent_messages.Report) -> None:  # noqa: C901 (one case for each)
        match report:
            case agent_messages.Focused(app):
                self._take(kind="app", id=app)
            case agent_messages.Located(lat, lon, accuracy):
                self._take(kind="location", lat=lat, lon=lon, accuracy=accuracy)
            case agent_messages.Locked(is_locked, is_clean, is_doubted):
                self._wiring.screen.is_doubted |= is_doubted
                self._hear_of_lock(is_locked, is_clean)
            case agent_messages.Covered(is_covered):
                self._wiring.screen.cover(AGENT_COVER, is_covered)
            case agent_messages.Health(collectors):
                self.collectors = _collectors(collectors)
            case agent_messages.Entered(entry, follows_text):
                verdict = await self.prompt.check(entry, follows_text) if self.prompt else False
                self.tell(agent_messages.PinChecked(verdict))
            case agent_messages.Picked(choice) if self.prompt is not None:
                self.prompt.pick(choice)
            case agent_messages.Done(number, result):
                self._end_call(number, result)
            case agent_messages.Chosen(choice):
                self._wiring.choose(choice)
            case agent_messages.Leaving():
                self.said_goodbye = True

    def _take(self, **fields: object) -> None:
        if event := to_event({"t": time.time(), **fields}):
            self._wiring.emit(event)

    def _hear_of_lock(self, locked: bool, clean: bool) -> None:
        if clean and not locked:  # It may have seen the lock begin sooner.
            self._wiring.screen.expect_unlock()
        self._wiring.screen.report(AGENT, locked, clean)

    def _end_call(self, number: int, result: object) -> None:
        if (call := self._calls.get(number)) is not None and not call.done():
            call.set_result(result)


def _collectors(health: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        f"{AGENT}.{name[:40]}": {
            "available": one.get("available") is True,
            "detail": str(one.get("detail"))[:LONGEST_DETAIL],
            # One line: `doctor` would show any more as commands to copy.
            "fix": str(one.get("fix") or "").partition("\n")[0][:LONGEST_DETAIL] or None,
        }
        for name, one in itertools.islice(health.items(), MOST_COLLECTORS)
    }


class AgentPrompt(Prompt):
    """The agent shows it. The service keeps the deadline, and alone judges a PIN or a finger."""

    def __init__(
        self,
        link: AgentLink | None,
        cause: Cause,
        choices: Choices,
        check_pin: CheckPin,
        deadline: float,
        finger_of: str | None,
    ) -> None:
        self._link, self._cause, self._check_pin = link, cause, check_pin
        self._deadline, self._finger_of = deadline, finger_of
        self._choices, self.choice = dict(choices), next(iter(choices), None)
        self._last_key_at = time.monotonic()
        self._tries, self._passed = TRIES, False

    def key_pressed(self) -> None:
        now = time.monotonic()
        if self._link is not None and now - self._last_key_at < SENTENCE_ENDS_AFTER:
            self._last_key_at = now
            self._link.tell(agent_messages.KeyPressed())

    def pick(self, choice: str) -> None:
        if choice in self._choices and not self._passed:
            self.choice = choice

    async def check(self, entry: str, follows_text: bool) -> bool | None:
        verdict = self._tries > 0 and await self._check_pin(entry, follows_text)
        self._tries -= verdict is not None
        self._passed |= verdict is True
        return verdict

    async def run(self) -> Outcome:
        if (link := self._link) is None:
            return Outcome.NO_PROMPT
        asking = self._ask_for_pin(link)
        if self._finger_of is not None:
            asking = finger_or(
                asking,
                self._finger_of,
                lambda is_offered: link.tell(agent_messages.OfferFinger(is_offered)),
            )
        outcome = None
        try:
            outcome = await asking
            return outcome
        finally:
            link.tell(agent_messages.ClosePrompt(is_passed=outcome is Outcome.PASSED))

    async def _ask_for_pin(self, link: AgentLink) -> Outcome:
        link.prompt = self
        try:
            async with asyncio.timeout(self._deadline):
                said = await link.call(agent_messages.AskPin, self._cause, self._choices)
        except TimeoutError:
            said = Outcome.SILENCE
        finally:
            link.prompt = None
        if self._passed:
            return Outcome.PASSED
        failures = (outcome for outcome in Outcome if outcome is not Outcome.PASSED)
        return next((outcome for outcome in failures if outcome == said), Outcome.NO_PROMPT)
