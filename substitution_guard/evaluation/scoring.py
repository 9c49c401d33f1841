"""Protocols that use `score`: each piece of a trace is judged alone."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from pathlib import Path

from ..engine.models import Owner, Sampled
from ..events import Event, as_taps
from ..fusion.rules import NO_ARGUMENT
from .corpus import events_of
from .cuts import blurred, first_keys, key_windows, time_slices
from .folds import Case, Fold
from .tallies import Tally

WINDOW_KEYS = 100
IMPOSTOR_WINDOWS = 5
TICK = 1 / 64
OTHER_STUDY_KEYS = 2000
POINTER_SLICE = 15.0
HOUR = 3600.0
# Of other people's hours, every seventh is scored: that goes round the clock and the week.
IMPOSTOR_HOUR_STEP = 7

Pieces = list[Sampled]
# What a protocol does to a trace before it is enrolled or cut.
Change = Callable[[Sequence[Event]], Iterable[Event]]


def scores(case: Case, owner: Owner, pieces: Iterable[Sampled]) -> list[float]:
    """A piece on which the guard has no opinion scores 0.5, rather than being left out."""
    verdicts = (owner.score(piece, case.profile).score for piece in pieces)
    return [NO_ARGUMENT if score is None else score for score in verdicts]


def typing_windows(case: Case, owner: Owner | None = None, first_trace: int = 0) -> Tally:
    owner = owner or case.owner()
    own, theirs = _test_windows(case, first_trace)
    return Tally(scores(case, owner, own), scores(case, owner, theirs))


def blurred_tick(case: Case) -> Tally:
    return _changed(case, _without_tick)


def other_study(case: Case) -> Tally:
    enrolled = [event for path in case.person.enroll for event in events_of(path)]
    return typing_windows(case, case.owner([first_keys(enrolled, OTHER_STUDY_KEYS)]))


def gaps_only(case: Case) -> Tally:
    return _changed(case, as_taps)


def _without_tick(events: Sequence[Event]) -> Sequence[Event]:
    return blurred(events, TICK)


def _changed(case: Case, change: Change) -> Tally:
    owner = case.owner([change(events_of(path)) for path in case.person.enroll])
    own, theirs = _test_windows(case, 0, change)
    return Tally(scores(case, owner, own), scores(case, owner, theirs))


def _test_windows(case: Case, first_trace: int, change: Change = iter) -> tuple[Pieces, Pieces]:
    cut = partial(_windows, case.fold, change)
    own = [window for path in case.person.free_text[first_trace:] for window in cut(path)]
    theirs = [cut(other.free_text[0])[:IMPOSTOR_WINDOWS] for other in case.others]
    return own, [window for windows in theirs for window in windows]


def labelled_traces(case: Case) -> Tally:
    owner, person = case.owner(), case.person
    own, theirs = case.sampled(person.later), case.sampled(person.impostor)
    return Tally(scores(case, owner, own), scores(case, owner, theirs))


def pointer_slices(case: Case) -> Tally:
    return _sliced(case, POINTER_SLICE, 1)


def mobility_hours(case: Case) -> Tally:
    return _sliced(case, HOUR, IMPOSTOR_HOUR_STEP)


def _sliced(case: Case, seconds: float, step: int) -> Tally:
    owner = case.owner()
    cut = partial(_slices, case.fold, seconds)
    theirs = [piece for other in case.others for piece in cut(other.later, step)]
    own = cut(case.person.later, 1)
    return Tally(scores(case, owner, own), scores(case, owner, theirs))


@lru_cache(maxsize=256)
def _windows(fold: Fold, change: Change, path: Path) -> Pieces:
    windows = key_windows(list(change(events_of(path))), WINDOW_KEYS)
    return list(map(fold.new_owner().sample, windows))


@lru_cache(maxsize=128)
def _slices(fold: Fold, seconds: float, paths: tuple[Path, ...], step: int) -> Pieces:
    pieces = [piece for path in paths for piece in time_slices(events_of(path), seconds)]
    # The stub at the end of a recording is not a slice.
    whole = [piece for piece in pieces if len(piece) > 1 or seconds >= HOUR]
    return list(map(fold.new_owner().sample, whole[::step]))
