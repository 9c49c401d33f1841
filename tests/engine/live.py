"""The engine and the alarm's machine, with the test playing the daemon."""

import copy

from substitution_guard.engine.alarm import Outcome, Proof
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import Policy

from ..support import profile_from


class Live(Policy):
    def __init__(self, profile, owner):
        super().__init__(Engine(copy.deepcopy(owner), profile_from(profile), learns=True))

    def see(self, event, now):
        """Return the alarm that the event raises, if any."""
        if effects := self.observe(event, now):
            self.heed(effects, event.t, now)
            return self.alarms.alarm
        return None

    def answer(self, outcome, now=0):
        self.heed(self.alarms.answered(self.alarms.alarm, outcome, now), self.engine.now, now)

    def challenge_passed(self, now):
        self.answer(Outcome.PASSED, now)

    def lock_failed(self, now):
        self.answer(Outcome.CANCELLED, now)
        self.heed(self.alarms.lock_ended(self.alarms.alarm, False, now), self.engine.now, now)

    def claim(self, now=0):
        self.engine.accept_aside(is_claimed=True)
        self.heed(self.alarms.claimed(now), self.engine.now, now)

    def locked(self):
        self.heed(self.alarms.locked(), self.engine.now, 0)

    def unlocked(self, t, now, proof=Proof.PASSWORD):
        self.heed(self.alarms.unlocked(proof), t, now)
