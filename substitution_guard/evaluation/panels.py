"""Who is scored against whom, under a prior that holds none of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..engine.models import Owner, Sampled
from ..engine.profile import Profile
from ..events import Event
from ..groups.recipe import Recipe
from ..storage.traces.reader import read_trace
from .corpus import DataSet, Person

SECRET = bytes(32)
OTHER_STUDY = "typing-bbmas"

# `map`, on all cores.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Panel:
    """People who are each other's impostors."""

    people: tuple[Person, ...]
    # The sets that the prior was refitted from. They stand for it when panels are compared.
    refitted_from: tuple[str, ...] = ()
    priors: Mapping[type, object] = field(default_factory=dict, compare=False)

    def new_owner(self) -> Owner:
        return Owner(SECRET, {}, self.priors)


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
        self._measured: dict[tuple[Recipe, Person], Any] = {}
        self._refitted: dict[tuple[Person, ...], Panel] = {}

    def of(self, data: DataSet) -> list[Panel]:
        recipes = [r for r in data.group.load(data.group.recipes) if data.name in r.built_from]
        if not (self._refits and recipes):
            return [Panel(data.people)]
        # Labelled impostors have no names, so any of the set's people may be among them.
        halves = [data.people] if data.is_labelled else [data.people[::2], data.people[1::2]]
        for half in halves:
            if half not in self._refitted:
                priors = {r.kind: self._refit(r, r.built_from, half) for r in recipes}
                self._refitted[half] = Panel(half, recipes[0].built_from, priors)
        return [self._refitted[half] for half in halves]

    def from_another_study(self, data: DataSet) -> list[Panel]:
        """Use a prior that knows nothing of the study that these people took part in."""
        recipe = data.group.load(data.group.recipes)[0]
        prior = self._refit(recipe, [OTHER_STUDY], data.people)
        return [Panel(data.people, (OTHER_STUDY,), {recipe.kind: prior})]

    def _refit(self, recipe: Recipe, names: Sequence[str], scored: Sequence[Person]) -> object:
        studies = []
        for data in (data for name in names for data in self.sets if data.name == name):
            people = [person for person in data.people if person not in scored]
            new = [(recipe, person) for person in people if (recipe, person) not in self._measured]
            self._measured.update(zip(new, self.map(_measure, new), strict=True))
            studies.append([self._measured[recipe, person] for person in people])
        (prior,) = self.map(recipe.build, [studies])
        return prior


def _measure(task: tuple[Recipe, Person]) -> object:
    recipe, person = task
    return recipe.measure(map(read_trace, person.traces))
