"""Protocols that use `score`: each piece of a trace is judged alone."""

from collections.abc import Iterable
from functools import partial

from ..engine.models import Owner, Sampled
from ..events import Event
from ..fusion.rules import NO_ARGUMENT
from ..groups.catalogue import GROUPS
from .cuts import Change, Cut, Events, blurred, key_windows, time_slices
from .folds import Case
from .tallies import Tally

WINDOW_KEYS = 100
IMPOSTOR_WINDOWS, FUSION_IMPOSTORS = 5, 15
# Of the clock that recorded the Buffalo study, in seconds.
TICK = 1 / 64
OTHER_STUDY_KEYS = 2000
WINDOW_SWITCHES = 20
POINTER_SLICE, EVERYDAY_SLICE = 15.0, 30.0
HOUR = 3600.0
# Of other people's hours, every seventh is scored: that goes round the clock and the week.
IMPOSTOR_HOUR_STEP = 7


def _scored(case: Case, owner: Owner, own: Iterable[Sampled], theirs: Iterable[Sampled]) -> Tally:
    def score(piece: Sampled) -> float:
        """A piece on which the guard has no opinion scores 0.5, rather than being left out."""
        verdict = owner.score(piece, case.profile)
        return NO_ARGUMENT if verdict.score is None else verdict.score

    return Tally(list(map(score, own)), list(map(score, theirs)))


def typing_windows(
    case: Case, owner: Owner | None = None, first_trace: int = 0, change: Change = list
) -> Tally:
    windows = partial(case.sampled, cut=_key_windows, change=change)
    theirs = [w for other in case.others for w in windows(other.free_text[:1])[:IMPOSTOR_WINDOWS]]
    own = windows(case.person.free_text[first_trace:])
    return _scored(case, owner or case.owner(change), own, theirs)


def other_study(case: Case) -> Tally:
    return typing_windows(case, case.young_owner(OTHER_STUDY_KEYS))


def labelled_traces(case: Case) -> Tally:
    own, theirs = case.sampled(case.person.later), case.sampled(case.person.impostor)
    return _scored(case, case.owner(), own, theirs)


def against_others(cut: Cut, case: Case, impostor_step: int = 1) -> Tally:
    """Everybody's later traces are cut in the same way."""
    theirs = [
        one for other in case.others for one in case.sampled(other.later, cut)[::impostor_step]
    ]
    return _scored(case, case.owner(), case.sampled(case.person.later, cut), theirs)


def pointer_slices(case: Case) -> Tally:
    is_labelled = any(person.impostor for person in case.fold.people)
    return labelled_traces(case) if is_labelled else against_others(_pointer_slices, case)


def focus_windows(case: Case) -> Tally:
    return against_others(_switches, case)


def everyday_pointer(case: Case) -> Tally:
    return against_others(_everyday_slices, case)


def mobility_hours(case: Case) -> Tally:
    return against_others(_hours, case, IMPOSTOR_HOUR_STEP)


def without_tick(events: Events) -> Events:
    return blurred(events, TICK)


def _key_windows(events: Events) -> list[Events]:
    return key_windows(events, WINDOW_KEYS)


def _pointer_slices(events: Events, seconds: float = POINTER_SLICE) -> list[Events]:
    """The stub at the end of a recording is not a slice."""
    return [piece for piece in time_slices(events, seconds) if len(piece) > 1]


_everyday_slices = partial(_pointer_slices, seconds=EVERYDAY_SLICE)


def _switches(events: Events) -> list[Events]:
    ends = range(WINDOW_SWITCHES, len(events) + 1, WINDOW_SWITCHES)
    return [events[end - WINDOW_SWITCHES : end] for end in ends]


def _hours(events: Events) -> list[Events]:
    return time_slices(events, HOUR)


def fusion(case: Case, alone: str | None = None) -> Tally:
    """People who both type and point. With one group `alone`, the rest is taken out."""
    change = _ONLY[alone] if alone else list
    thirds = partial(case.sampled, cut=_thirds, change=change)
    theirs = [one for other in case.others[:FUSION_IMPOSTORS] for one in thirds(other.later)]
    return _scored(case, case.owner(change), thirds(case.person.later), theirs)


def _only(kinds: tuple[type[Event], ...], events: Events) -> Events:
    return [event for event in events if type(event) in kinds]


_ONLY = {name: partial(_only, spec.kinds) for name, spec in GROUPS.items()}


def _thirds(events: Events) -> list[Events]:
    return time_slices(events, (events[-1].t - events[0].t) / 2.999) if events[1:] else []
