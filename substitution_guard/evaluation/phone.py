"""Protocols for what a phone senses: swipes, a soft keyboard's taps, a walk and a snatch."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ..engine.engine import Engine
from ..engine.learning import TRUSTED_DOUBT
from ..engine.models import Owner
from ..engine.tripwires.snatch import GRAVITY
from ..events import Event, Motion, Tap, Touch
from .corpus import DataSet, events_of
from .cuts import Events, key_windows, starting_at, time_slices
from .folds import Case
from .replaying import ATTACKERS, alarm_times, contest
from .scoring import against_others
from .tallies import Figures, Tally, alarm_figures, pooled
from .training.gait import polled_slower
from .walk_away import MINUTE

WINDOW_STROKES, ATTACK_STROKES = 10, 100
WINDOW_TAPS = 200
WALK_SECONDS, SLOWER = 30.0, 1.1

# Recordings are told apart by their names.
RUNNING = "jog"
# Of a generated pull: its peak in m/s², and how many readings it lasts.
PULL_PEAKS, PULL_READINGS = (20.0, 40.0), (3, 6)
POLL = 0.06
SNATCHES_PER_RUN = 5
ALARM_WITHIN = 4.0


def suits(kind: type[Event], needs_enrolment: bool, data: DataSet) -> bool:
    """A set of taps is the typing group's but has no keys, and a set of falls enrols nobody."""
    person = data.people[0]
    if needs_enrolment and not person.enroll:
        return False
    if Tap not in data.group.kinds:
        return True
    return (kind is Tap) == all(type(event) is Tap for event in events_of(person.enroll[0]))


def stroke_windows(events: Events, strokes: int = WINDOW_STROKES) -> list[Events]:
    landings = [at for at, e in enumerate(events) if type(e) is Touch and e.phase == "down"]
    return [events[start:end] for start, end in pairwise([*landings, len(events)][::strokes])]


def _count_strokes(events: Iterable[Event]) -> int:
    return sum(type(event) is Touch and event.phase == "down" for event in events)


def tap_windows(events: Events) -> list[Events]:
    return key_windows(events, WINDOW_TAPS)


def _walk_slices(events: Events) -> list[Events]:
    return time_slices(polled_slower(events, SLOWER), WALK_SECONDS)[:-1]


def gait_slices(case: Case) -> Tally:
    return against_others(_walk_slices, _walks_only(case))


def _walks_only(case: Case) -> Case:
    """Leave out sitting and stairs, if the traces' names tell which are the walks."""

    def walks(paths: tuple[Path, ...]) -> tuple[Path, ...]:
        return tuple(path for path in paths if "walk" in path.name) or paths

    people = (replace(p, enroll=walks(p.enroll), later=walks(p.later)) for p in case.fold.people)
    return replace(case, fold=replace(case.fold, people=tuple(people)))


def _attacks(case: Case) -> Iterator[Events]:
    return filter(None, (events_of(other.later[0]) for other in case.others[:ATTACKERS]))


def touch_alone(case: Case) -> Tally:
    attacks = (next(iter(stroke_windows(one, ATTACK_STROKES)), one) for one in _attacks(case))
    own, strokes = case.person.later_events, _count_strokes
    return contest(case, case.owner(), own, attacks, exposure=strokes, lasting=strokes)


def gait_alone(case: Case) -> Tally:
    """Gait raises no alarm, so this counts the walks in which it ends being verified."""
    case = _walks_only(case)
    owner = case.owner()

    def lasts(walk: Events) -> float:
        engine = Engine(owner, case.profile, learns=False)
        for event in polled_slower(walk, SLOWER):
            if engine.observe(event) and engine.belief.total >= TRUSTED_DOUBT:
                return event.t - walk[0].t
        return math.inf

    own = [lasts(events_of(path)) < math.inf for path in case.person.later]
    theirs = [lasts(time_slices(walk, MINUTE)[0]) for walk in _attacks(case)]
    return Tally(false_alarms=sum(own), exposure=len(own), lasted=theirs)


def snatch_figures(tallies: Sequence[Tally]) -> Figures:
    """A set with no runs has no snatches either, but still shows false alarms."""
    figures, recordings = alarm_figures(tallies, 100), int(pooled(tallies).exposure)
    return figures and {"recordings": recordings, "never_caught": None} | figures


def snatch(case: Case, is_jogging: bool = False) -> Tally:
    """Snatches are generated, and end in a real run.

    False alarms are counted on the runs as recorded if the owner `is_jogging`, else on the rest.
    """
    innocent = [path for path in case.person.traces if (RUNNING in path.name) == is_jogging]
    nobody, chance = Owner(b"", {}), random.Random(case.person.name)
    alarmed = sum(any(alarm_times(case, nobody, events_of(path))) for path in innocent)
    tally = Tally(false_alarms=alarmed, exposure=len(innocent))
    for path in [path for path in case.person.traces if RUNNING in path.name] * SNATCHES_PER_RUN:
        run = events_of(path)
        run = run[chance.randrange(len(run) // 3, len(run) // 2 + 1) :]
        lasted = next(alarm_times(case, nobody, _generated_snatch(run, chance)), math.inf)
        tally.lasted.append(lasted if lasted <= ALARM_WITHIN else math.inf)
    return tally


def _generated_snatch(run: Events, chance: random.Random) -> list[Event]:
    """A phone held to be read, then at time 0 a pull in any direction, then the run."""
    held = (0.0, 0.6 * GRAVITY, 0.8 * GRAVITY)
    events: list[Event] = [
        Motion(POLL * n, *(chance.gauss(axis, 0.3) for axis in held)) for n in range(-80, 0)
    ]
    way, readings = [chance.gauss(0, 1) for _ in held], chance.randint(*PULL_READINGS)
    peak = chance.uniform(*PULL_PEAKS) / math.hypot(*way)
    for n in range(readings):
        pull = peak * math.sin(math.pi * (n + 0.5) / readings)
        events.append(Motion(POLL * n, *(g + pull * w for g, w in zip(held, way, strict=True))))
    return (
        events + starting_at(time_slices(run, ALARM_WITHIN)[0], POLL * readings) if run else events
    )
