"""Protocols in which the owner leaves, and then they or somebody else sit down.

All but the visitor's turn the return rule on, whatever the profile says.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from ..engine.causes import Kind
from ..engine.engine import Engine
from ..engine.models import Owner
from ..engine.policy import replay
from ..engine.presence import LONGEST_LOOK
from ..events import Button, Key, Scroll
from .corpus import events_of
from .cuts import Events, first_keys, key_windows, starting_at, time_slices
from .folds import Case
from .replaying import alarm_times, keys_until, opening_keys
from .tallies import Figures, Tally, alarm_figures

AWAY_FOR = 600.0
KEYS_BEFORE, KEYS_AFTER = 300, 100
# The longer, unless it raises an alarm.
VISITORS_KEYS = (30, 20)
STOPPED_BY_KEYS, STOPPED_WITHIN = 20, 60.0
POINTS_FOR, FEWEST_CLICKS = 120.0, 5
SLOWER = 5
DAY = 86_400
_CONTROL, _TAB = 29, 15


def return_figures(tallies: Sequence[Tally]) -> Figures:
    """A stranger who is stopped too late counts as never caught."""
    figures = alarm_figures(tallies, per=100)
    if figures:
        figures |= {"stopped": figures["caught"], "owner_asked": figures["false_alarm_rate"] / 100}
    return figures


def _binding(case: Case) -> Case:
    return replace(case, profile=case.profile.with_policy(prove_on_return=True))


def _after(case: Case, owner: Owner, before: Events, comes: Events) -> tuple[Events, float]:
    """Return what comes, moved to after an absence, and the time of its first alarm."""
    comes = starting_at(comes, before[-1].t + AWAY_FOR)
    alarms = alarm_times(case, owner, chain(before, comes))
    return comes, next((t for t in alarms if t >= comes[0].t), math.inf)


def _own_typing(case: Case) -> tuple[Events, list[Events]]:
    """Return what the owner types before they leave, and what they may type when they return."""
    before = first_keys(events_of(case.person.free_text[0]), KEYS_BEFORE)
    windows = [w for p in case.person.free_text for w in key_windows(events_of(p), KEYS_AFTER)]
    return before, windows[KEYS_BEFORE // KEYS_AFTER :]


def _count_owner(tally: Tally, alarms: Iterable[float]) -> None:
    for alarm in alarms:
        tally.false_alarms += alarm < math.inf
        tally.exposure += 1


def _typists_stopped(case: Case, owner: Owner, before: Events) -> Iterator[float]:
    for other in case.others:
        attack = first_keys(opening_keys(other.free_text[0]), KEYS_AFTER)
        attack, alarm = _after(case, owner, before, attack)
        keys = keys_until(attack, [alarm]) if alarm < math.inf else math.inf
        yield keys if keys <= STOPPED_BY_KEYS else math.inf


def typing_return(case: Case) -> Tally:
    case = _binding(case)
    owner, tally = case.owner(), Tally()
    before, returns = _own_typing(case)
    _count_owner(tally, (_after(case, owner, before, comes)[1] for comes in returns))
    tally.lasted = list(_typists_stopped(case, owner, before))
    return tally


def pointer_return(case: Case) -> Tally:
    def openings(traces: Iterable[Events]) -> Iterator[Events]:
        for events in filter(None, traces):
            first = time_slices(events, STOPPED_WITHIN)[0]
            if sum(type(e) is Button and e.down for e in first) >= FEWEST_CLICKS:
                yield time_slices(events, POINTS_FOR)[0]

    case = _binding(case)
    owner, tally = case.owner(), Tally()
    if own := list(openings(map(events_of, case.person.later))):
        _count_owner(tally, (_after(case, owner, own[0], comes)[1] for comes in own))
        attacks = openings(map(events_of, case.person.impostor))
        tally.lasted = [_seconds_until(*_after(case, owner, own[0], one)) for one in attacks]
    return tally


def quiet_return(case: Case) -> Tally:
    """Strangers type five times slower; and two generated ones only scroll, or use shortcuts."""
    case = _binding(case)
    owner, tally = case.owner(), Tally()
    before, returns = _own_typing(case)
    _count_owner(tally, (_after(case, owner, before, comes)[1] for comes in returns[:1]))
    chord = ((0, _CONTROL, True), (0.1, _TAB, True), (0.2, _TAB, False), (0.3, _CONTROL, False))
    attacks: list[Events] = [
        [Scroll(5.0 * turn + step / 20, -1) for turn in range(24) for step in range(3)],
        [Key(6.0 * turn + at, code, down) for turn in range(20) for at, code, down in chord],
        *(_slowed(first_keys(opening_keys(o.free_text[0]), KEYS_AFTER)) for o in case.others),
    ]
    tally.lasted = [_use_until(*_after(case, owner, before, one)) for one in attacks]
    return tally


def daily_returns(case: Case) -> Tally:
    """The owner's own absences, on the days that they were there. Others attack as ever."""
    case = _binding(case)
    owner, tally = case.owner(), Tally()
    tally.lasted = list(_typists_stopped(case, owner, _own_typing(case)[0]))
    for events in map(events_of, case.person.later):
        steps = replay(Engine(owner, case.profile, learns=False), case.profile.policy, events)
        asked = (update for update, action in steps if action)
        tally.false_alarms += sum(update.cause.kind is Kind.UNVERIFIED for update in asked)
        tally.exposure += len({event.t // DAY for event in events})
    return tally


def after_a_visitor(case: Case) -> Tally:
    """A visitor types too little for an alarm. Is the owner, who comes next, asked instead?"""
    owner, tally = case.owner(), Tally()
    _, returns = _own_typing(case)
    for other, comes in zip(case.others, returns, strict=False):
        attack = opening_keys(other.free_text[0])
        visits = (first_keys(attack, keys) for keys in VISITORS_KEYS)
        if visit := next((v for v in visits if not any(alarm_times(case, owner, v))), None):
            _count_owner(tally, [_after(case, owner, visit, comes)[1]])
            # If it is the visitor who comes back, they must have gained nothing by leaving.
            again, alarm = _after(case, owner, visit, first_keys(attack[len(visit) :], KEYS_AFTER))
            tally.lasted.append(keys_until(again, [alarm]) if alarm < math.inf else math.inf)
    return tally


def _seconds_until(attack: Events, alarm: float) -> float:
    return alarm - attack[0].t if alarm - attack[0].t <= STOPPED_WITHIN else math.inf


def _use_until(attack: Events, alarm: float) -> float:
    """Slowed down, a pause for thought lasts minutes. It is use only as far as a budget says."""
    used = sum(min(b.t - a.t, LONGEST_LOOK) for a, b in pairwise(attack) if b.t <= alarm)
    return used if alarm < math.inf and used <= STOPPED_WITHIN else math.inf


def _slowed(typing: Events) -> Events:
    """Stretch the time from press to press, and keep how long each key is held."""
    moved, late = [], {}
    for key in typing:
        if type(key) is Key:
            if key.down:
                late[key.code] = (SLOWER - 1) * (key.t - typing[0].t)
            moved.append(replace(key, t=key.t + late.get(key.code, 0)))
    return sorted(moved, key=lambda key: key.t)
