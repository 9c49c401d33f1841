"""Protocols that use `replay`: false alarms on the owner, and how long each impostor lasts."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path

from ..engine.engine import Engine
from ..engine.models import Owner
from ..engine.policy import replay
from ..events import App, Event, Location, Wifi
from .chimeras import Setting
from .corpus import Person, events_of, sitting_of
from .cuts import Change, Events, count_keys, first_keys, starting_at
from .folds import Case
from .tallies import Tally

ATTACK_KEYS = 1000
YOUNG_KEYS = 3500
BANKED_PAUSE = 10.0
# How many others attack, where a protocol does not take them all.
ATTACKERS = 10
# Alarms that are closer together than this make one episode.
EPISODE_GAP = 1800.0

# How much some behaviour is: its keys, its strokes or its seconds.
Measure = Callable[[Events], float]


def alarms_of(engine: Engine, events: Iterable[Event]) -> Iterator[float]:
    return (update.t for update, action in replay(engine, events) if action)


def alarm_times(case: Case, owner: Owner, events: Iterable[Event]) -> Iterator[float]:
    return alarms_of(Engine(owner, case.profile, learns=False), events)


@lru_cache(maxsize=256)
def opening_keys(path: Path) -> Events:
    return first_keys(events_of(path), ATTACK_KEYS)


def attacks_by(people: Iterable[Person]) -> list[Events]:
    return [opening_keys(person.free_text[0]) for person in people]


def keys_until(attack: Events, alarms: Iterable[float], measure: Measure = count_keys) -> float:
    """Return how long the attack lasts, in keys unless another measure is given."""
    caught_at = next((t for t in alarms if t >= attack[0].t), None)
    return math.inf if caught_at is None else measure([e for e in attack if e.t <= caught_at])


def contest(
    case: Case,
    owner: Owner,
    own: Iterable[Events],
    attacks: Iterable[Events],
    *,
    exposure: Measure = count_keys,
    lasting: Measure = count_keys,
    before_attack: Events = (),
    learns: bool = False,
) -> Tally:
    """Count the alarms on the owner's traces, and how long each attack lasts.

    If it `learns`, the owner's traces are one life, and the impostors meet what it has left.
    """
    tally = Tally()
    life = Engine(owner, case.profile, learns=True) if learns else None
    for events in filter(None, own):
        alarms = list(alarms_of(life, events) if life else alarm_times(case, owner, events))
        tally.false_alarms += len(alarms)
        tally.episodes += count_episodes(alarms)
        tally.exposure += exposure(events)
    for attack in filter(None, attacks):
        times = alarm_times(case, owner, chain(before_attack, attack))
        tally.lasted.append(keys_until(attack, times, lasting))
    return tally


def count_episodes(alarms: Sequence[float]) -> int:
    return bool(alarms) + sum(t - before >= EPISODE_GAP for before, t in pairwise(alarms))


def takeover(case: Case, enrolled: Change = list, later: Change = list) -> Tally:
    """What changes the owner's `later` typing changes the impostors' too."""
    own, attacks = map(later, case.person.later_events), map(later, attacks_by(case.others))
    return contest(case, case.owner(enrolled), own, attacks)


def young(case: Case) -> Tally:
    owner = case.young_owner(YOUNG_KEYS)
    return contest(case, owner, case.person.later_events, attacks_by(case.others))


def banked(case: Case) -> Tally:
    """Each attack follows a long run of the owner's own typing."""
    first = opening_keys(case.person.free_text[0])
    attacks = (starting_at(one, first[-1].t + BANKED_PAUSE) for one in attacks_by(case.others))
    return contest(case, case.owner(), case.person.later_events, attacks, before_attack=first)


def backwards(case: Case) -> Tally:
    """The last sitting enrols, and the earlier ones test."""
    later = case.person.later
    last = [path for path in later if sitting_of(path) == sitting_of(later[-1])]
    earlier = (events_of(path) for path in case.person.traces if path not in last)
    return contest(case, case.owner_of(map(events_of, last)), earlier, attacks_by(case.others))


def daily(case: Case, learns: bool = False) -> Tally:
    attacks = attacks_by(case.others[:ATTACKERS])
    return contest(case, case.owner(), case.person.later_events, attacks, learns=learns)


def in_state(state: Change, case: Case, learns: bool = False) -> Tally:
    """The model has never seen the state. The impostors are in it too."""
    own = (state(events_of(path)) for path in case.person.free_text)
    attacks = map(state, attacks_by(case.others[:ATTACKERS]))
    return contest(case, case.owner(), own, attacks, learns=learns)


def desk(case: Case, owner_is_away: bool = False, is_theft: bool = False) -> Tally:
    """Commands and places run under all typing. A thief has another person's of both."""

    def setting(strange_commands: bool, strange_places: bool) -> Setting:
        commands = case.commands[(case.index + strange_commands) % len(case.commands)]
        places = case.places[(case.index + strange_places) % len(case.places)]
        return Setting(commands, places, events_of(case.person.later[0])[0].t)

    def within(setting: Setting, traces: Iterable[Events]) -> Iterator[Events]:
        """Each trace gets other commands."""
        return (list(setting.under(typing, 200 * n)) for n, typing in enumerate(traces))

    owner = case.owner_of([*map(events_of, case.person.enroll), *setting(False, False).enrolment()])
    usual = setting(False, owner_is_away)
    attacks = within(setting(True, True) if is_theft else usual, attacks_by(case.others))
    return contest(case, owner, within(usual, case.person.later_events), attacks)


def theft(case: Case) -> Tally:
    return replace(desk(case, is_theft=True), before=takeover(case))


def seconds_in(events: Events) -> float:
    return events[-1].t - events[0].t


def labelled(case: Case, exposure: Measure = seconds_in) -> Tally:
    """The set's own impostors attack."""
    own, attacks = case.person.later_events, map(events_of, case.person.impostor)
    return contest(case, case.owner(), own, attacks, exposure=exposure, lasting=seconds_in)


def whole_days(case: Case) -> Tally:
    """Each trace is a day. All of everybody else's later days attack."""
    days = [day for other in case.others for day in other.later_events]
    own = case.person.later_events
    return contest(case, case.owner(), own, days, exposure=lambda _: 1, lasting=len)


def mobility_alone(case: Case) -> Tally:
    own = _in_use(sorted(chain(*case.person.later_events), key=lambda event: event.t))
    attacks = [_in_use(events_of(other.later[0])) for other in case.others]
    seconds = len(case.person.later) * 86_400
    return contest(
        case, case.owner(), [own], attacks, exposure=lambda _: seconds, lasting=seconds_in
    )


def _in_use(events: Events) -> list[Event]:
    """Add an `app` event at each fix. It names no application, so it only marks use."""
    fix = Location if any(type(event) is Location for event in events) else Wifi
    return [e for event in events for e in (event, App(event.t, ""))[: 1 + (type(event) is fix)]]
