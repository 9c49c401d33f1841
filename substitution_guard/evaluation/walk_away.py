"""Protocols in which the owner leaves, and then they or somebody else sit down. A PIN is set."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from ..engine.belief import SHORTEST_PAUSE
from ..engine.engine import Engine
from ..engine.models import Owner
from ..engine.visits import Visit
from ..events import Button, Event, Key, Scroll, Touch, as_taps
from .corpus import events_of
from .cuts import Change, Events, count_keys, first_keys, key_windows, starting_at, time_slices
from .folds import Case
from .replaying import ATTACKERS, alarms_of, attacks_by, keys_until, seconds_in
from .shell import ShellTypist
from .states import TASKS
from .tallies import Figures, Tally, alarm_figures, pooled
from .tuning import at_point

AWAY_FOR = 600.0
KEYS_BEFORE, KEYS_AFTER, STOPPED_BY_KEYS = 300, 100, 20
OWNERS_COMMANDS, VISITORS_KEYS = 10, 12
SIP_KEYS, SIP_EVERY, SIPS = 9, 190.0, 5
# A spell of pointing or swiping, and how many times it must click or land in its first minute.
SPELL, MINUTE, FEWEST_CLICKS = 120.0, 60.0, 5
MOST_SPELLS = 40
SLOWER = 5
# The pauses after which the curve's strangers come.
PAUSES = (30.0, 60.0, 120.0, 240.0, 480.0, 900.0, 1800.0)
DAY, WORKING_DAY = 86_400, 8 * 3600
_CONTROL, _TAB = 29, 15


def visit_figures(tallies: Sequence[Tally]) -> Figures:
    """A stranger who is stopped too late counts as never caught."""
    figures = alarm_figures(tallies, per=100)
    if "caught" not in figures:
        return {}
    return figures | {
        "stopped": figures["caught"],
        "owner_asked": figures["false_alarm_rate"] / 100,
    }


class Desk:
    """The owner has done what comes `before`, and has been gone for `pause`."""

    def __init__(self, case: Case, owner: Owner, before: Events, pause: float = AWAY_FOR) -> None:
        self._case, self._owner, self._before, self.pause = case, owner, before, pause

    def alarms(self, events: Iterable[Event]) -> Iterator[float]:
        return alarms_of(self.engine(), events)

    def engine(self) -> Engine:
        """Return one that has seen the owner leave."""
        engine = Engine(self._owner, self._case.profile, learns=False)
        engine.set_has_pin(True)
        for _ in alarms_of(engine, self._before):
            pass
        return engine

    def lasts(self, visit: Events, measure: Callable[[Events], float] = count_keys) -> float:
        visit = starting_at(visit, self._before[-1].t + self.pause)
        return keys_until(visit, self.alarms(visit), measure)

    def tally(
        self,
        returns: Iterable[Events],
        visits: Iterable[Events],
        by: float = STOPPED_BY_KEYS,
        measure: Callable[[Events], float] = count_keys,
    ) -> Tally:
        asked = [self.lasts(comes) < math.inf for comes in returns]
        lasted = (self.lasts(visit, measure) for visit in visits)
        stopped = [one if one <= by else math.inf for one in lasted]
        return Tally(false_alarms=sum(asked), exposure=len(asked), lasted=stopped)


def typing_of(case: Case) -> tuple[Events, list[Events], list[Events]]:
    """Return what the owner types before they leave and when they return, and what others do."""
    before = first_keys(events_of(case.person.free_text[0]), KEYS_BEFORE)
    windows = [w for p in case.person.free_text for w in key_windows(events_of(p), KEYS_AFTER)]
    visits = [first_keys(attack, KEYS_AFTER) for attack in attacks_by(case.others)]
    return before, windows[KEYS_BEFORE // KEYS_AFTER :], visits


def prose(case: Case, pause: float = AWAY_FOR, learnt: int | None = None) -> Tally:
    before, returns, visits = typing_of(case)
    owner = case.owner() if learnt is None else case.young_owner(learnt)
    return Desk(case, owner, before, pause).tally(returns, visits)


def shell(case: Case) -> Tally:
    own, *others = (ShellTypist(events_of(p.free_text[0])) for p in (case.person, *case.others))
    returns = map(own.three_commands, range(OWNERS_COMMANDS))
    visits = (other.three_commands(seed) for seed, other in enumerate(others))
    return Desk(case, case.owner(), typing_of(case)[0]).tally(returns, visits)


def sips(case: Case) -> Tally:
    """Whoever comes types a few keys, and waits, again and again."""

    def sipped(typing: Events) -> Events:
        events: list[Event] = []
        for sip in key_windows(typing, SIP_KEYS)[:SIPS]:
            events += starting_at(sip, events[-1].t + SIP_EVERY if events else 0.0)
        return events

    before, returns, visits = typing_of(case)
    desk = Desk(case, case.owner(), before, SIP_EVERY)
    return desk.tally(map(sipped, returns), map(sipped, visits), by=math.inf)


def quiet(case: Case) -> Tally:
    """Strangers peck, or type figures. Two generated ones only scroll, or use shortcuts."""
    before, returns, visits = typing_of(case)
    chord = ((0, _CONTROL, True), (0.1, _TAB, True), (0.2, _TAB, False), (0.3, _CONTROL, False))
    quietly: list[Events] = [
        [Scroll(5.0 * turn + step / 20, -1) for turn in range(24) for step in range(3)],
        [Key(6.0 * turn + at, code, down) for turn in range(20) for at, code, down in chord],
        *map(_slowed, visits),
        *map(TASKS["figures"], visits),
    ]
    return Desk(case, case.owner(), before).tally(returns[:1], quietly, MINUTE, _seconds_of_use)


def _seconds_of_use(events: Events) -> float:
    """Slowed down, a pause for thought lasts minutes."""
    return sum(min(b.t - a.t, SHORTEST_PAUSE) for a, b in pairwise(events))


def _slowed(typing: Events) -> Events:
    """Stretch the time from press to press, and keep how long each key is held."""
    moved, late = [], {}
    for key in typing:
        if type(key) is Key:
            if key.down:
                late[key.code] = (SLOWER - 1) * (key.t - typing[0].t)
            moved.append(replace(key, t=key.t + late.get(key.code, 0)))
    return sorted(moved, key=lambda key: key.t)


def after_a_visitor(case: Case) -> Tally:
    """A visitor has typed too little for an alarm. Then the owner comes, or the visitor again."""
    owner, (_, returns, visits) = case.owner(), typing_of(case)
    tallies = []
    for visit, comes in zip(visits, returns, strict=False):
        first = first_keys(visit, VISITORS_KEYS)
        if not any(Desk(case, owner, ()).alarms(first)):
            tallies.append(Desk(case, owner, first).tally([comes], [visit[len(first) :]]))
    return pooled(tallies)


def _spells(traces: Iterable[Events], each: int) -> list[Events]:
    def is_busy(spell: Events) -> bool:
        first = time_slices(spell, MINUTE)[0]
        clicks = sum(type(e) is Button and e.down for e in first)
        return clicks + sum(type(e) is Touch and e.phase == "down" for e in first) >= FEWEST_CLICKS

    return [s for events in traces for s in time_slices(events, SPELL)[:each] if is_busy(s)]


def spells_of(case: Case) -> tuple[list[Events], list[Events]]:
    """Return the owner's spells of pointing or swiping, and strangers'."""
    if case.person.impostor:
        own = _spells(case.person.later_events, 1)
        visits = _spells(map(events_of, case.person.impostor), 1)
    else:
        own = _spells(case.person.later_events, MOST_SPELLS)[: MOST_SPELLS + 1]
        each = (_spells(other.later_events, 3)[:3] for other in case.others[:ATTACKERS])
        visits = list(chain(*each))
    return own, visits


def pointing(case: Case, pause: float = AWAY_FOR, learnt: int | None = None) -> Tally:
    """Or swiping. After a short pause a stranger may be stopped at any time in their spell."""
    own, visits = spells_of(case)
    if not own:
        return Tally()
    owner = case.owner() if learnt is None else case.owner_of_samples(learnt)
    by = MINUTE if pause >= AWAY_FOR else SPELL
    return Desk(case, owner, own[0], pause).tally(own[1:], visits, by, seconds_in)


def typing_prompts(case: Case, point: tuple[float, int] | None = None, taps: bool = False) -> Tally:
    """The owner's own days, with their own pauses. Strangers come after each of `PAUSES`."""
    if point is not None:
        case = replace(case, profile=at_point(case.profile, *point))
    change: Change = as_taps if taps else list
    owner, (before, _, visits) = case.owner(change), typing_of(case)
    before = change(first_keys(before, KEYS_AFTER))
    visits = [change(first_keys(visit, STOPPED_BY_KEYS + 1)) for visit in visits[:ATTACKERS]]
    tally = pooled([Desk(case, owner, before, pause).tally((), visits) for pause in PAUSES])
    for events in map(change, case.person.later_events):
        tally.false_alarms += len([*Desk(case, owner, ()).alarms(events)])
        tally.exposure += _days(events)
    return tally


def timeout(seconds: float, case: Case) -> Tally:
    """A screen lock in place of the guard, on the same days and against the same strangers."""
    tally = Tally(lasted=[0.0 if pause >= seconds else math.inf for pause in PAUSES])
    for events in case.person.later_events:
        tally.false_alarms += sum(b.t - a.t >= seconds for a, b in pairwise(events))
        tally.exposure += _days(events)
    return tally


def pointing_prompts(case: Case) -> Tally:
    """Each trace is a sitting."""
    desk, tally = Desk(case, case.owner(), ()), Tally()
    for events in filter(None, case.person.later_events):
        tally.false_alarms += len([*desk.alarms(events)])
        tally.exposure += seconds_in(events)
    return tally


def first_days(case: Case) -> Tally:
    """Nothing has been learnt, and the owner lives through what would have enrolled them."""
    engine, tally = Engine(case.fold.new_owner(), case.profile, learns=True), Tally()
    engine.set_has_pin(True)
    for events in filter(None, map(events_of, case.person.enroll)):
        engine.unlocked(max(engine.now, events[0].t))
        tally.false_alarms += len([*alarms_of(engine, events)])
        is_typing = type(events[0]) is Key
        tally.exposure += _days(events) if is_typing else seconds_in(events) / WORKING_DAY
    return tally


def _days(events: Events) -> int:
    return len({event.t // DAY for event in events})


def own_visits(case: Case, per: float | None = None) -> Tally:
    """How often the owner's own use is reported as a visit: by days of use, or `per` seconds."""
    desk, tally, told = Desk(case, case.owner(), ()), Tally(), list[Visit]()
    for events in filter(None, case.person.later_events):
        engine = desk.engine()
        engine.visits.on_visit = told.append
        for _ in alarms_of(engine, events):
            pass
        tally.exposure += _days(events) if per is None else seconds_in(events) / per
    tally.false_alarms = len(told)
    return tally
