"""Protocols that use `replay`: false alarms on the owner, and how long each impostor lasts."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, count
from pathlib import Path

from ..engine.engine import Engine
from ..engine.models import Owner
from ..engine.policy import replay
from ..events import App, Event, Location, Wifi, as_taps
from .chimeras import Setting
from .corpus import Person, events_of
from .cuts import count_keys, first_keys, starting_at
from .folds import Case
from .tallies import Tally

ATTACK_KEYS = 1000
YOUNG_KEYS = 3500
BANKED_PAUSE = 10.0

# Gives the events that the guard sees while these keys are typed.
Scene = Callable[[Sequence[Event]], Iterable[Event]]


def alarm_times(case: Case, owner: Owner, events: Iterable[Event]) -> Iterator[float]:
    engine = Engine(owner, case.profile, learns=False)
    return (update.t for update, action in replay(engine, case.profile.policy, events) if action)


@lru_cache(maxsize=256)
def opening_keys(path: Path) -> Sequence[Event]:
    return first_keys(events_of(path), ATTACK_KEYS)


def keys_until(attack: Sequence[Event], alarms: Iterable[float]) -> float:
    caught_at = next((t for t in alarms if t >= attack[0].t), None)
    return math.inf if caught_at is None else count_keys(e for e in attack if e.t <= caught_at)


def takeover(case: Case) -> Tally:
    return _takeover(case, case.owner(), iter, iter)


def young(case: Case) -> Tally:
    enrolled = [event for path in case.person.enroll for event in events_of(path)]
    return _takeover(case, case.owner([first_keys(enrolled, YOUNG_KEYS)]), iter, iter)


def gaps_takeover(case: Case) -> Tally:
    owner = case.owner([as_taps(events_of(path)) for path in case.person.enroll])
    return _takeover(case, owner, as_taps, as_taps)


def banked(case: Case) -> Tally:
    own = opening_keys(case.person.free_text[0])

    def after_the_owner(attack: Sequence[Event]) -> Iterable[Event]:
        return chain(own, attack)

    return _takeover(case, case.owner(), iter, after_the_owner, own[-1].t + BANKED_PAUSE)


def desk(case: Case) -> Tally:
    return _chimeric(case, owner_is_away=False, is_theft=False)


def travel(case: Case) -> Tally:
    return _chimeric(case, owner_is_away=True, is_theft=False)


def theft(case: Case) -> Tally:
    tally = _chimeric(case, owner_is_away=False, is_theft=True)
    tally.before = takeover(case)
    return tally


def _chimeric(case: Case, owner_is_away: bool, is_theft: bool) -> Tally:
    def borrow(people: Sequence[Person], strange: bool) -> Person:
        return people[(case.index + strange) % len(people)]

    def setting(strange_commands: bool, strange_places: bool) -> Setting:
        start = events_of(case.person.later[0])[0].t
        commands = borrow(case.commands, strange_commands)
        return Setting(commands, borrow(case.places, strange_places), start)

    def scene(setting: Setting) -> Scene:
        offsets = count(0, 200)  # Each trace gets other commands.
        return lambda typing: setting.under(typing, next(offsets))

    owner = case.owner([*map(events_of, case.person.enroll), *setting(False, False).enrolment()])
    usual = setting(False, owner_is_away)
    return _takeover(case, owner, scene(usual), scene(setting(True, True) if is_theft else usual))


def _takeover(
    case: Case, owner: Owner, own_scene: Scene, attack_scene: Scene, start: float | None = None
) -> Tally:
    tally = Tally()
    for typing in map(events_of, case.person.later):
        tally.false_alarms += len(list(alarm_times(case, owner, own_scene(typing))))
        tally.exposure += count_keys(typing)
    for other in case.others:
        attack = opening_keys(other.free_text[0])
        if start is not None:
            attack = starting_at(attack, start)
        tally.lasted.append(keys_until(attack, alarm_times(case, owner, attack_scene(attack))))
    return tally


def pointer_alone(case: Case) -> Tally:
    return _labelled(case, lambda events: events[-1].t - events[0].t)


def apps_alone(case: Case) -> Tally:
    return _labelled(case, len)


def mobility_alone(case: Case) -> Tally:
    days = [events_of(path) for path in case.person.later]
    own = _in_use(sorted(chain(*days), key=lambda event: event.t))
    attacks = [_in_use(events_of(other.later[0])) for other in case.others]
    return _alone(case, [own], attacks, lambda _: len(days) * 86_400)


def _in_use(events: Sequence[Event]) -> list[Event]:
    """Add an `app` event at each fix. It names no application, so it only marks use."""
    fix = Location if any(type(event) is Location for event in events) else Wifi
    return [e for event in events for e in (event, App(event.t, ""))[: 1 + (type(event) is fix)]]


def _labelled(case: Case, exposure: Callable[[Sequence[Event]], float]) -> Tally:
    own, attacks = map(events_of, case.person.later), map(events_of, case.person.impostor)
    return _alone(case, own, attacks, exposure)


def _alone(
    case: Case,
    own: Iterable[Sequence[Event]],
    attacks: Iterable[Sequence[Event]],
    exposure: Callable[[Sequence[Event]], float],
) -> Tally:
    """Impostors last for seconds here."""
    owner, tally = case.owner(), Tally()
    for events in filter(None, own):
        tally.false_alarms += len(list(alarm_times(case, owner, events)))
        tally.exposure += exposure(events)
    for events in filter(None, attacks):
        tally.lasted.append(next(alarm_times(case, owner, events), math.inf) - events[0].t)
    return tally
