"""Who is scored against whom, under a prior that holds none of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from ..classifiers.arrays import Floats
from ..engine.models import Owner, Sampled
from ..engine.profile import Profile
from ..events import Event
from ..groups.apps.model import AppsGroup
from ..groups.mobility.model import MobilityGroup
from ..groups.pointer import prior as pointer
from ..groups.pointer.model import PointerGroup
from ..groups.typing import prior as typing
from ..groups.typing import prior_building as typing_building
from ..groups.typing.keys import TypingGroup
from ..groups.typing.lessons import Sitting
from ..groups.typing.prior_building import TooFewPeople
from ..groups.typing.taps import TapGroup
from ..groups.typing.timings import Vocabulary
from ..storage.traces.reader import read_trace
from .corpus import DataSet, Person

SECRET = bytes(32)
OTHER_STUDY = typing.BUILT_FROM[1]

Measured = TypeVar("Measured")

# `map`, on all cores.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Panel:
    """People who are each other's impostors. A prior of None is the shipped one."""

    people: tuple[Person, ...]
    # The sets that the prior was refitted from. They stand for it when panels are compared.
    refitted_from: tuple[str, ...] = ()
    typing_prior: typing.TypingPrior | None = field(default=None, compare=False)
    pointer_prior: pointer.PointerPrior | None = field(default=None, compare=False)

    def new_owner(self) -> Owner:
        return Owner(
            [
                TypingGroup(SECRET, prior=self.typing_prior),
                TapGroup(SECRET),
                PointerGroup(SECRET, prior=self.pointer_prior),
                AppsGroup(SECRET),
                MobilityGroup(SECRET),
            ]
        )


@lru_cache(maxsize=2048)
def samples_of(panel: Panel, path: Path) -> Sampled:
    """Samples depend on the prior but not on the owner, so one cutting serves a whole panel."""
    return panel.new_owner().sample(read_trace(path))


@dataclass(frozen=True)
class Case:
    """One person's turn as the owner."""

    panel: Panel
    index: int
    profile: Profile
    # Whose commands and places a chimeric owner borrows.
    commands: tuple[Person, ...] = ()
    places: tuple[Person, ...] = ()

    @property
    def person(self) -> Person:
        return self.panel.people[self.index]

    @property
    def others(self) -> tuple[Person, ...]:
        return self.panel.people[self.index + 1 :] + self.panel.people[: self.index]

    def owner(self, traces: Iterable[Iterable[Event]] | None = None) -> Owner:
        """Enrol a new owner on these traces, or else on the person's own."""
        owner = self.panel.new_owner()
        owner.enroll(map(owner.sample, traces) if traces else self.sampled(self.person.enroll))
        owner.train(self.profile)
        return owner

    def sampled(self, paths: Iterable[Path]) -> list[Sampled]:
        return [samples_of(self.panel, path) for path in paths]


class Panels:
    """Splits a set in two if the shipped prior was built from it, and refits for each half."""

    def __init__(self, sets: Sequence[DataSet], mapper: Mapper, refits: bool = True) -> None:
        self.sets, self.map, self._refits = sets, mapper, refits
        self._statistics: dict[Person, Any] = {}
        self._refitted: dict[tuple[Person, ...], Panel] = {}

    def of(self, data: DataSet) -> list[Panel]:
        if not self._refits or data.name not in (*typing.BUILT_FROM, *pointer.BUILT_FROM):
            return [Panel(data.people)]
        # Labelled impostors have no names, so any of the set's people may be among them.
        halves = [data.people] if data.is_labelled else [data.people[::2], data.people[1::2]]
        refit = self._typing_panel if data.group == "typing" else self._pointer_panel
        self._refitted |= {half: refit(half) for half in halves if half not in self._refitted}
        return [self._refitted[half] for half in halves]

    def from_another_study(self, data: DataSet) -> list[Panel]:
        """Use a typing prior that knows nothing of the study that these people took part in."""
        return [self._typing_panel(data.people, [OTHER_STUDY])]

    def _typing_panel(
        self, scored: tuple[Person, ...], names: Sequence[str] = typing.BUILT_FROM
    ) -> Panel:
        # The shipped list of common pairs is kept: it says nothing of anybody's timing.
        vocabulary = typing.shipped_prior().vocabulary
        studies = list(self._unscored(names, scored, partial(_sittings, vocabulary)))
        (prior,) = self.map(partial(typing_building.build_prior, vocabulary), [studies])
        return Panel(scored, tuple(names), typing_prior=prior)

    def _pointer_panel(self, scored: tuple[Person, ...]) -> Panel:
        prior = pointer.build_prior(list(self._unscored(pointer.BUILT_FROM, scored, _strokes)))
        if not prior:
            raise TooFewPeople
        return Panel(scored, pointer.BUILT_FROM, pointer_prior=prior)

    def _unscored(
        self, names: Sequence[str], scored: Sequence[Person], measure: Callable[[Person], Measured]
    ) -> Iterator[list[Measured]]:
        """Yield, for each named set, the statistics of its people who are not being scored."""
        for data in (data for name in names for data in self.sets if data.name == name):
            people = [person for person in data.people if person not in scored]
            new = [person for person in people if person not in self._statistics]
            self._statistics.update(zip(new, self.map(measure, new), strict=True))
            yield [self._statistics[person] for person in people]


def _sittings(vocabulary: Vocabulary, person: Person) -> list[Sitting]:
    return typing_building.sittings_of(vocabulary, map(read_trace, person.enroll + person.later))


def _strokes(person: Person) -> Floats:
    return pointer.stroke_table(map(read_trace, person.enroll + person.later))
