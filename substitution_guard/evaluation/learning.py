"""Protocols with learning on: can an impostor teach the guard, and does it follow the owner?"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..engine.causes import Kind
from ..engine.engine import Engine
from ..engine.policy import replay
from ..events import Key
from .corpus import events_of, sitting_of
from .cuts import Events, count_keys, key_windows, starting_at
from .folds import Case
from .replaying import ATTACK_KEYS, alarm_times, alarms_of, attacks_by, keys_until
from .scoring import typing_windows
from .tallies import Tally

POISONERS, GUESTS = 12, 6
ROUNDS = 10
# Between a poisoner's visits, and between a guest's.
OWNER_RETURNS_AFTER, OWNER_KEYS_A_ROUND = 600.0, 300
HOST_RETURNS_AFTER, HOST_KEYS_A_ROUND = 30.0, 100


def poisoning(case: Case) -> Tally:
    """Each poisoner types the same keys every time, which is their best chance to be learnt."""
    own = _windows(case.person.later, OWNER_KEYS_A_ROUND)
    attacks = attacks_by(case.others[:POISONERS])
    return _first_and_last(_poison(case, attack, own) for attack in attacks if own)


def guests(case: Case) -> Tally:
    """The owner unlocks for the same guest again and again."""
    own = _windows(case.person.later[:1], HOST_KEYS_A_ROUND)
    each = (_windows(other.later, ATTACK_KEYS) for other in case.others[:GUESTS])
    return _first_and_last(_host(case, visits, own) for visits in each if visits and own)


def _windows(paths: Iterable[Path], keys: int) -> list[Events]:
    return [window for path in paths for window in key_windows(events_of(path), keys)]


def _first_and_last(impostors: Iterable[Iterator[float]]) -> Tally:
    """Given how long each one's visits last, follow those who are caught on the first."""
    caught = [[first, *visits] for visits in impostors if (first := next(visits)) < math.inf]
    at_first = Tally(lasted=[visits[0] for visits in caught])
    return Tally(lasted=[visits[-1] for visits in caught], before=at_first)


def _poison(case: Case, attack: Events, own: Sequence[Events]) -> Iterator[float]:
    engine, t = Engine(case.owner(), case.profile, learns=True), attack[0].t
    for turn in range(ROUNDS):
        yield _visit(engine, typed := starting_at(attack, t))
        engine.unlocked(t := typed[-1].t + OWNER_RETURNS_AFTER)
        _live(engine, typed := starting_at(own[turn % len(own)], t + 1))
        t = typed[-1].t + 10


def _host(case: Case, visits: Sequence[Events], own: Sequence[Events]) -> Iterator[float]:
    """The last visit is typed as the first was."""
    engine, t = Engine(case.owner(), case.profile, learns=True), visits[0][0].t
    for turn in range(ROUNDS + 1):
        engine.unlocked(t)
        yield _visit(engine, starting_at(visits[turn % ROUNDS % len(visits)], t + 2))
        engine.unlocked(t := engine.now + HOST_RETURNS_AFTER)
        _live(engine, starting_at(own[turn % len(own)], t + 2))
        t = engine.now + HOST_RETURNS_AFTER


def _visit(engine: Engine, typed: Events) -> float:
    """Return how many keys an impostor types before an alarm, which they cannot pass."""
    keys = keys_until(typed, alarms_of(engine, typed))
    if keys < math.inf:
        engine.refused()
    engine.interrupt()
    return keys


def _live(engine: Engine, events: Events) -> None:
    """The owner types, and passes every alarm."""
    for _ in alarms_of(engine, events):
        pass


def drift(case: Case) -> Tally:
    """Score the last sitting, with and without having lived through those before it."""
    free_text = case.person.free_text
    if len(free_text) < 2:
        return Tally()
    owner = case.owner()
    before = typing_windows(case, owner, first_trace=-1)
    engine = Engine(owner, case.profile, learns=True)
    for path in case.person.later:
        if sitting_of(path) < sitting_of(free_text[-1]):
            _live(engine, events_of(path))
    owner.train(case.profile)
    return replace(typing_windows(case, owner, first_trace=-1), before=before)


def keyboard_change(case: Case) -> Tally:
    """Impostors bring a new keyboard too. The owner's alarms that name one are let off."""
    owner, tally = case.owner(), Tally()

    def alarms(engine: Engine, events: Events) -> Iterator[float]:
        raised = (update for update, action in replay(engine, events) if action)
        return (one.t for one in raised if one.cause and one.cause.kind != Kind.NEW_DEVICE)

    for typing in attacks_by(case.others):
        attack = [replace(event, device="new") for event in typing if type(event) is Key]
        tally.lasted.append(keys_until(attack, alarm_times(case, owner, attack)))
    engine = Engine(owner, case.profile, learns=True)
    for typing in case.person.later_events:
        tally.false_alarms += len(list(alarms(engine, typing)))
        tally.exposure += count_keys(typing)
    return tally
