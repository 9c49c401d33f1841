"""The alarm's promises, under anything that can happen in any order. The typists are generated."""

import random
from collections import Counter

import pytest

from substitution_guard.engine.alarm import Action, Do, Outcome, Phase, Proof
from substitution_guard.engine.causes import Cause, Kind
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import Policy

from ..generated.typing import STRANGER, injected
from ..support import profile_from
from .test_policy import START, TRAINED

PROFILES = [profile_from(text) for text in ("", "extends: strict", "policy: {lock_below: 0.3}")]
TAMPERING = Cause(Kind.TAMPERING, "stopped")
ENDS = (Do.END_PASSED, Do.END_LOCKED, Do.END_UNLOCKED)


class World:
    """Plays the daemon, the screen and an intruder. It keeps its own account of what is so."""

    def __init__(self, seed):
        self.random, self.now, self.seen = random.Random(seed), 0.0, Counter()
        self.is_locked = self.is_open = self.is_uncleared = False
        self.start()

    def start(self):
        self.policy = Policy(Engine(TRAINED, PROFILES[0], learns=False))
        self.alarms, self.engine = self.policy.alarms, self.policy.engine
        # The alarms whose prompt, and whose attempt to lock, have yet to report.
        self.prompts, self.attempts = [], []

    def perform(self, effects, proves=False):
        self.policy.heed(effects, START + self.now, self.now)
        self.seen.update(effects)
        for effect in effects:
            if effect is Do.RAISE:
                assert not (self.is_open or self.is_locked)
                self.is_open = self.is_uncleared = True
            elif effect in ENDS:
                self.is_open = False
            elif effect in (Do.ASK, Do.LOCK):
                (self.prompts if effect is Do.ASK else self.attempts).append(self.alarms.alarm)
            elif isinstance(effect, Proof):
                assert proves
                self.is_uncleared = False

    def type_keys(self):
        start = START + self.now
        for key in self.random.choice([STRANGER.events(60, start=start), injected(20, start)]):
            is_deaf = self.is_locked or self.is_open or self.now < self.alarms.paused_until
            read_until = self.engine.now
            if effects := self.policy.observe(key, self.now):
                self.perform(effects)
            assert self.engine.now == (read_until if is_deaf else key.t)

    def answer(self):
        if self.prompts:
            alarm = self.prompts.pop(self.random.randrange(len(self.prompts)))
            outcome = self.random.choice([*Outcome, *[Outcome.PASSED] * 4])
            in_time = self.is_open and alarm is self.alarms.alarm
            proves = in_time and outcome is Outcome.PASSED
            self.perform(self.alarms.answered(alarm, outcome, self.now), proves)

    def end_attempt(self):
        if self.attempts:
            alarm = self.attempts.pop(self.random.randrange(len(self.attempts)))
            self.perform(self.alarms.lock_ended(alarm, self.random.random() < 0.5, self.now))

    def lock(self):
        self.is_locked = True
        self.perform(self.alarms.locked())

    def unlock(self):
        proof = self.random.choice([Proof.PASSWORD, Proof.HEARSAY, Proof.NOTHING])
        proves, self.is_locked = self.is_locked and proof is not Proof.NOTHING, False
        self.perform(self.alarms.unlocked(proof), proves)

    def claim(self):
        effects = self.alarms.claimed(self.now)
        self.perform(effects, proves=not (self.is_open or self.is_locked))

    def restart(self):
        doubts, was_open = dict(self.engine.belief.shares), self.alarms.is_open
        self.start()
        self.engine.inherit(doubts)
        self.is_open = self.is_uncleared = False
        if self.is_locked:
            self.lock()
        if was_open:
            self.tamper()
        assert self.is_open == was_open

    def reload(self):
        self.engine.take_up(TRAINED, self.random.choice(PROFILES))

    def tamper(self):
        self.perform(self.alarms.demand(Action.LOCK, TAMPERING, self.now))

    def offer_a_way(self):
        self.perform(self.alarms.pay_lock(self.now))

    def vouch(self):
        proves = self.alarms.owes_lock and not self.is_open
        self.perform(self.alarms.vouched(), proves)

    def pause(self):
        self.policy.pause(self.now + 20)

    def resume(self):
        self.alarms.resume()

    def step(self):
        usual = [self.type_keys, self.answer, self.end_attempt, self.unlock]
        rare = [self.lock, self.restart, self.reload, self.tamper, self.offer_a_way, self.vouch]
        act = self.random.choice([*usual * 3, *rare, self.pause, self.resume, self.claim])
        doubt, proofs = self.engine.belief.total, sum(self.seen[proof] for proof in Proof)
        act()
        self.now += self.random.choice([1, 5, 20])
        if act != self.type_keys and proofs == sum(self.seen[proof] for proof in Proof):
            assert self.engine.belief.total == pytest.approx(doubt)
        assert (self.alarms.alarm is not None) == self.is_uncleared
        assert self.alarms.is_open == self.is_open
        assert (self.alarms.phase is Phase.LOCKED) == self.is_locked
        # Something is under way that will end it.
        assert not self.is_open or self.alarms.alarm in self.prompts + self.attempts


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.slow
def test_an_alarm_ends_nothing_is_read_meanwhile_and_only_a_proof_clears_it(seed):
    world = World(seed)
    for _ in range(1500):
        world.step()
    while world.prompts or world.attempts:
        world.answer()
        world.end_attempt()
    assert not world.alarms.is_open
    assert set(world.seen) >= {*ENDS, Proof.PIN, Proof.PASSWORD, Proof.HEARSAY}
