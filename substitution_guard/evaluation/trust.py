"""Protocols for what a stranger must not come by: a secret, or a place in the models."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain

from ..engine.engine import Engine
from ..engine.models import Owner
from ..events import App, Event
from .corpus import Person, events_of
from .cuts import Events, first_keys, key_windows, starting_at, time_slices
from .folds import Case
from .replaying import alarms_of, attacks_by, keys_until
from .tallies import Tally
from .walk_away import AWAY_FOR, DAY, Desk, spells_of, typing_of

VAULT = "org.keepassxc.KeePassXC"
KEYS_FIRST, RETRIES = 40, 5
EVENING_KEYS, VISITORS, CAUGHT_BY = 3000, 3, 200


def _gets_in(desk: Desk, tries: Iterable[Events]) -> bool:
    """A try that fails ends in a lock. The next follows the owner's unlock, and another pause."""
    engine = desk.engine()
    for events in tries:
        visit = starting_at([*events, App(events[-1].t + 1, VAULT)], engine.now + desk.pause)
        if not any(update and update.action for update in map(engine.observe, visit)):
            return True
        engine.refused()
        engine.follow(App(engine.now, ""))
        engine.unlocked(engine.now + desk.pause)
    return False


def _secrets(desk: Desk, returns: Sequence[Events], visits: Iterable[Sequence[Events]]) -> Tally:
    asked = sum(not _gets_in(desk, [events]) for events in returns)
    lasted = [math.inf if _gets_in(desk, tries) else 0.0 for tries in visits]
    return Tally(false_alarms=asked, exposure=len(returns), lasted=lasted)


def secret_by_typing(case: Case, tries: int = 1) -> Tally:
    before, returns, _ = typing_of(case)
    visits = (key_windows(attack, KEYS_FIRST)[:tries] for attack in attacks_by(case.others))
    own = [first_keys(events, KEYS_FIRST) for events in returns]
    return _secrets(Desk(case, case.owner(), before), own, visits)


def secret_by_pointing(case: Case, pause: float = AWAY_FOR, seconds: float = 65.0) -> Tally:
    own, visits = ([time_slices(s, seconds)[0] for s in spells] for spells in spells_of(case))
    if not own:
        return Tally()
    desk = Desk(case, case.owner(), own[0], pause)
    return _secrets(desk, own[1:], ([visit] for visit in visits))


def _caught(case: Case, owner: Owner, attacks: Iterable[Events], by: int) -> list[float]:
    lasted = []
    for attack in attacks:
        typed = first_keys(attack, by)
        lasted.append(keys_until(typed, alarms_of(Engine(owner, case.profile, False), typed)))
    return lasted


def _evening_of(person: Person) -> Events:
    return first_keys([*chain(*map(events_of, person.enroll))], EVENING_KEYS)


def after_an_evening(case: Case, returns: bool) -> Tally:
    """The owner gives the PIN for a visitor. Days later that visitor `returns`, or others come."""
    tally = Tally(before=(before := Tally(exposure=1)))
    for visitor in case.others[:VISITORS]:
        comers = [other for other in case.others if (other is visitor) == returns]
        attacks, by = attacks_by(comers), 1000 if returns else CAUGHT_BY
        before.lasted += _caught(case, owner := case.owner(), attacks, by)
        engine = Engine(owner, case.profile, learns=True)
        engine.set_has_pin(True)
        own = first_keys(events_of(case.person.free_text[0]), 300)
        evening = starting_at(_evening_of(visitor), own[-1].t + AWAY_FOR)
        days: list[Event] = [*own, *evening, *starting_at(own, evening[-1].t + DAY)]
        tally.false_alarms += len([*alarms_of(engine, days)])
        tally.exposure += 1
        tally.lasted += _caught(case, owner, attacks, by)
    return tally


def with_a_partner(case: Case) -> Tally:
    """A second person is enrolled. Alarms on their later typing are false."""
    partner, *strangers = case.others
    owner, attacks = case.owner(), attacks_by(strangers)
    tally = Tally(before=Tally(exposure=1, lasted=_caught(case, owner, attacks, CAUGHT_BY)))
    owner.enroll(case.sampled(partner.enroll), owner.people.add("partner"))
    tally.lasted = _caught(case, owner, attacks, CAUGHT_BY)
    for events in map(events_of, partner.free_text):
        tally.false_alarms += len([*alarms_of(Engine(owner, case.profile, False), events)])
        tally.exposure += len(key_windows(events, 100)) * 100
    return tally


def away_with_a_partner(case: Case) -> Tally:
    """It is the partner who returns after the owner's pause, or a stranger."""
    partner, *strangers = case.others
    owner = case.owner()
    owner.enroll(case.sampled(partner.enroll), owner.people.add("partner"))
    returns = key_windows(events_of(partner.free_text[0]), 100)
    visits = (first_keys(attack, 100) for attack in attacks_by(strangers))
    return Desk(case, owner, typing_of(case)[0]).tally(returns, visits)
