"""Protocols with learning on: can an impostor teach the guard, and does it follow the owner?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..engine.causes import Kind
from ..engine.engine import Engine
from ..engine.policy import replay
from ..events import Event, Key
from .corpus import events_of
from .cuts import count_keys, key_windows, starting_at
from .folds import Case
from .replaying import keys_until, opening_keys
from .scoring import typing_windows
from .tallies import Tally

POISONERS = 12
ROUNDS = 10
OWNER_RETURNS_AFTER = 600.0
OWNER_KEYS_A_ROUND = 300


def poisoning(case: Case) -> Tally:
    """Each poisoner types the same keys every time, which is their best chance to be learnt."""
    own = [
        window
        for path in case.person.later
        for window in key_windows(events_of(path), OWNER_KEYS_A_ROUND)
    ]
    first, last = Tally(), Tally()
    for other in case.others[:POISONERS] if own else ():
        lasted = _poison(case, opening_keys(other.free_text[0]), own)
        if lasted:
            first.lasted.append(lasted[0])
            last.lasted.append(lasted[-1])
    last.before = first
    return last


def _poison(case: Case, attack: Sequence[Event], own: Sequence[Sequence[Event]]) -> list[float]:
    """Return how long the attack lasts each time, or nothing if the first goes unnoticed."""
    engine = Engine(case.owner(), case.profile, learns=True)
    t, lasted = attack[0].t, []
    for turn in range(ROUNDS):
        typed = starting_at(attack, t)
        steps = replay(engine, engine.settings, typed)
        lasted.append(keys_until(typed, (update.t for update, action in steps if action)))
        if lasted[0] == math.inf:
            return []
        if lasted[-1] < math.inf:
            engine.set_aside()
        engine.interrupt()
        t = typed[-1].t + OWNER_RETURNS_AFTER
        engine.unlocked(t)
        returning = starting_at(own[turn % len(own)], t + 1)
        for _ in replay(engine, engine.settings, returning):
            pass
        t = returning[-1].t
        t += 10
    return lasted


def drift(case: Case) -> Tally:
    """Score the last sitting, with and without having lived through those before it."""
    free_text = case.person.free_text
    if len(free_text) < 2:
        return Tally()
    last_sitting = free_text[-1].name.partition("-")[0]
    owner = case.owner()
    before = typing_windows(case, owner, first_trace=-1)
    engine = Engine(owner, case.profile, learns=True)
    for path in case.person.later:
        if path.name.partition("-")[0] < last_sitting:
            for _ in replay(engine, case.profile.policy, events_of(path)):
                pass
    owner.train(case.profile)
    after = typing_windows(case, owner, first_trace=-1)
    after.before = before
    return after


def keyboard_change(case: Case) -> Tally:
    """Count alarms beyond the one that each new keyboard earns, for the owner and for impostors."""
    owner, tally = case.owner(), Tally()

    def alarms(engine: Engine, events: Sequence[Event]) -> Iterator[float]:
        steps = replay(engine, case.profile.policy, events)
        return (
            update.t for update, action in steps if action and update.cause.kind != Kind.NEW_DEVICE
        )

    for other in case.others:
        attack = [
            replace(e, device="new") for e in opening_keys(other.free_text[0]) if type(e) is Key
        ]
        tally.lasted.append(keys_until(attack, alarms(Engine(owner, case.profile, False), attack)))
    engine = Engine(owner, case.profile, learns=True)
    for typing in map(events_of, case.person.later):
        tally.false_alarms += len(list(alarms(engine, typing)))
        tally.exposure += count_keys(typing)
    return tally
