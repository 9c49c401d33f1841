"""Takeovers outside the laboratory: daily life, an owner's states, and remapped keyboards."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from ..engine.engine import Engine
from ..engine.models import Owner
from ..engine.policy import replay
from ..events import Event
from .corpus import Person, events_of
from .cuts import count_keys
from .folds import Case
from .replaying import alarm_times, keys_until, opening_keys
from .tallies import Tally

ATTACKERS = 10
# Alarms that are closer together than this make one episode.
EPISODE_GAP = 1800.0

Change = Callable[[Sequence[Event]], Sequence[Event]]


def daily(case: Case, learns: bool = False) -> Tally:
    own = map(events_of, case.person.later)
    return _live(case, case.owner(), own, _attacks(case.others[:ATTACKERS]), learns)


def in_state(state: Change, case: Case, learns: bool = False) -> Tally:
    """The model has never seen the state. The impostors are in it too."""
    own = (state(events_of(path)) for path in case.person.free_text)
    attacks = map(state, _attacks(case.others[:ATTACKERS]))
    return _live(case, case.owner(), own, attacks, learns)


def behind(remapper: Change, case: Case) -> Tally:
    """The owner and the impostors are behind it from the first day."""
    owner = case.owner([remapper(events_of(path)) for path in case.person.enroll])
    own = (remapper(events_of(path)) for path in case.person.later)
    return _live(case, owner, own, map(remapper, _attacks(case.others)))


def newly_behind(remapper: Change, case: Case) -> Tally:
    own = (remapper(events_of(path)) for path in case.person.later)
    return _live(case, case.owner(), own, map(remapper, _attacks(case.others)))


def no_longer_behind(remapper: Change, case: Case) -> Tally:
    owner = case.owner([remapper(events_of(path)) for path in case.person.enroll])
    return _live(case, owner, map(events_of, case.person.later), _attacks(case.others))


def backwards(case: Case) -> Tally:
    """The last sitting enrols, and the earlier ones test."""

    def is_last(path: Path) -> bool:
        return path.name.partition("-")[0] == case.person.later[-1].name.partition("-")[0]

    last = list(filter(is_last, case.person.later))
    earlier = (events_of(path) for path in case.person.traces if path not in last)
    return _live(case, case.owner(list(map(events_of, last))), earlier, _attacks(case.others))


def count_episodes(alarms: Sequence[float]) -> int:
    return bool(alarms) + sum(t - before >= EPISODE_GAP for before, t in pairwise(alarms))


def _attacks(people: Iterable[Person]) -> list[Sequence[Event]]:
    return [opening_keys(person.free_text[0]) for person in people]


def _live(
    case: Case,
    owner: Owner,
    own: Iterable[Sequence[Event]],
    attacks: Iterable[Sequence[Event]],
    learns: bool = False,
) -> Tally:
    """If it `learns`, the owner's traces are one life, and the impostors meet what it has left."""
    tally = Tally()
    life = Engine(owner, case.profile, learns=True) if learns else None
    for typing in own:
        steps = replay(life or Engine(owner, case.profile, False), case.profile.policy, typing)
        alarms = [update.t for update, action in steps if action]
        tally.false_alarms += len(alarms)
        tally.episodes += count_episodes(alarms)
        tally.exposure += count_keys(typing)
    for attack in filter(None, attacks):
        tally.lasted.append(keys_until(attack, alarm_times(case, owner, attack)))
    return tally
