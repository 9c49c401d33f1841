"""The one prompt that may be open, for an alarm or for a question."""

import asyncio
from typing import NamedTuple

from ..engine.alarm import Outcome, Phase
from ..engine.causes import Cause
from ..engine.policy import Policy
from ..platforms.base import Platform
from ..platforms.host.tasks import attempt, spawn
from ..platforms.prompt import TRIES, Choices, Prompt
from ..storage.pin import pin_matches
from ..storage.pin_gate import PinGate


class Answer(NamedTuple):
    outcome: Outcome
    # The key of the choice that was taken with the PIN, if the prompt showed any.
    choice: str | None = None


class Prompter:
    def __init__(self, policy: Policy, platform: Platform, gate: PinGate) -> None:
        self._policy, self._platform, self._gate = policy, platform, gate
        self.prompt: Prompt | None = None
        self._asking: asyncio.Task[Outcome] | None = None
        self._one_at_a_time = asyncio.Lock()
        # The hash that the open question is answered against, if it is not the PIN's.
        self._expected: str | None = None
        # Questions that were not passed, since the last proof.
        self._unanswered = 0

    async def challenge(self, cause: Cause, choices: Choices) -> Answer:
        gate = self._gate
        if (gate.fault or not gate.is_set) and not self._platform.asks_without_pin:
            return Answer(Outcome.NO_PROMPT if gate.fault else Outcome.NO_PIN)
        if gate.barred_for:
            return Answer(Outcome.NO_TRIES)
        if self._platform.wiring.screen.is_locked:
            return Answer(Outcome.CUT_SHORT)
        self.close()  # A question gives way.
        return await self._show(cause, choices)

    async def question(self, cause: Cause, expected: str | None = None) -> Outcome:
        """Ask for the PIN, or for what has the hash `expected`. Nothing locks, whatever is said."""
        alarms = self._policy.alarms
        if self._one_at_a_time.locked() or alarms.phase is not Phase.IDLE:
            return Outcome.CUT_SHORT
        # No key is read meanwhile, so nobody may keep one open.
        if expected is None and (self._gate.barred_for or self._unanswered >= TRIES):
            return Outcome.NO_TRIES
        outcome, _ = await self._show(cause, {}, expected)
        self._unanswered += outcome is not Outcome.PASSED
        if not alarms.is_open:
            self._platform.question_ended()
        self._policy.interrupt()
        return outcome

    def proved(self, forgives: bool) -> None:
        self._unanswered = 0
        if forgives:
            spawn(asyncio.to_thread(self._gate.forgive), is_vital=False)

    def close(self) -> None:
        if self._asking is not None:
            self._asking.cancel()

    async def check_pin(self, entry: str, follows_text: bool) -> bool | None:
        if (expected := self._expected) is not None:
            return None if follows_text else await asyncio.to_thread(pin_matches, entry, expected)
        guess = self._gate.guess_in(entry) if follows_text else entry
        return None if guess is None else await asyncio.to_thread(self._gate.check, guess)

    async def _show(self, cause: Cause, choices: Choices, expected: str | None = None) -> Answer:
        async with self._one_at_a_time:
            self.prompt = prompt = self._platform.prompt(cause, choices)
            self._expected = expected
            self._gate.promised = 0 if expected else TRIES
            # Whatever goes wrong with the prompt, it has not been passed.
            self._asking = asking = spawn(attempt(prompt.run(), Outcome.NO_PROMPT))
            try:
                await asyncio.wait([asking])
            finally:
                self.prompt = self._asking = self._expected = None
                self._gate.promised = 0
            outcome = Outcome.CUT_SHORT if asking.cancelled() else asking.result()
            return Answer(outcome, prompt.choice if outcome is Outcome.PASSED else None)
