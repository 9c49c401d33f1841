"""Who is scored against whom, under a prior that holds none of them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..engine.models import Owner, Sampled
from ..profile.models import Profile
from .corpus import THIRDS, DataSet, Person, events_of, recorded
from .cuts import Change, Cut, Events, first_keys
from .training.catalogue import RECIPES
from .training.recipe import FEWEST_PEOPLE, Recipe

SECRET = bytes(32)
OTHER_STUDY = "typing-bbmas"

# `map`, on all cores.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Fold:
    """People who are each other's impostors, and priors that were fitted without them."""

    people: tuple[Person, ...]
    # The sets that the priors were refitted from. Priors cannot be hashed, so caches go by this.
    refitted_from: tuple[str, ...] = ()
    priors: Mapping[type, object] = field(default_factory=dict, compare=False)

    def new_owner(self) -> Owner:
        return Owner(SECRET, {}, self.priors)


def _whole(trace: Events) -> list[Events]:
    return [trace]


@lru_cache(maxsize=2048)
def _pieces(fold: Fold, path: Path, cut: Cut, change: Change) -> list[Sampled]:
    """Samples depend on the prior but not on the owner, so one cutting serves a whole fold."""
    return list(map(fold.new_owner().sample, cut(change(events_of(path)))))


@dataclass(frozen=True)
class Case:
    """One person's turn as the owner."""

    fold: Fold
    index: int
    profile: Profile
    # Whose commands and places a chimeric owner borrows.
    commands: tuple[Person, ...] = ()
    places: tuple[Person, ...] = ()

    @property
    def person(self) -> Person:
        return self.fold.people[self.index]

    @property
    def others(self) -> tuple[Person, ...]:
        return self.fold.people[self.index + 1 :] + self.fold.people[: self.index]

    def owner(self, change: Change = list) -> Owner:
        """Enrol a new owner on the person's own traces."""
        return self.owner_of(change(events_of(path)) for path in self.person.enroll)

    def owner_of(self, traces: Iterable[Events]) -> Owner:
        owner = self.fold.new_owner()
        owner.enroll(map(owner.sample, traces))
        owner.train(self.profile)
        return owner

    def young_owner(self, keys: int) -> Owner:
        enrolment = [event for path in self.person.enroll for event in events_of(path)]
        return self.owner_of([first_keys(enrolment, keys)])

    def owner_of_samples(self, count: int, change: Change = list) -> Owner:
        """Enrol each model on its first samples only: strokes, swipes, or tens of keys."""
        owner = self.fold.new_owner()
        traces = self.sampled(self.person.enroll, change=change)
        for name, group in owner.groups.items():
            for place, model in enumerate(group.models):
                for sample in islice(chain(*(one.samples[name][place] for one in traces)), count):
                    model.learn(sample)
        return owner

    def sampled(
        self, paths: Iterable[Path], cut: Cut = _whole, change: Change = list
    ) -> list[Sampled]:
        return [piece for path in paths for piece in _pieces(self.fold, path, cut, change)]


class FoldMaker:
    """Splits a set that the shipped prior was built from, and refits without each part.

    Only the `people` named, one of `THIRDS`, are scored.
    """

    def __init__(
        self, sets: Sequence[DataSet], mapper: Mapper, refits: bool = True, people: str = "all"
    ) -> None:
        self.sets, self.map, self._refits = sets, mapper, refits
        self._thirds = THIRDS[people]
        self._measured: dict[tuple[Recipe, Person], Any] = {}
        self._refitted: dict[tuple[Recipe, tuple[tuple[Person, ...], ...]], object] = {}

    def of(self, data: DataSet) -> list[Fold]:
        recipes = [r for own in RECIPES.values() for r in own if data.name in r.built_from]
        people = data.in_thirds(self._thirds)
        if not (self._refits and recipes):
            return [Fold(people)]
        # A slow refit leaves out a third of every set, and serves them all.
        if any(recipe.is_slow for recipe in recipes):
            parts = [data.in_thirds([third]) for third in self._thirds]
            left_out = [self._everyone_in([third]) for third in self._thirds]
        # Labelled impostors have no names, so any of its people may be one. Half of a small set
        # would be too few for a prior.
        elif data.is_labelled or len(data.people) < 2 * FEWEST_PEOPLE:
            parts, left_out = [people], [set(data.people)]
        else:
            parts = [people[::2], people[1::2]]
            left_out = list(map(set, parts))
        priors = {r.kind: self._refit(r, r.built_from, left_out) for r in recipes}
        return [
            Fold(part, recipes[0].built_from, {kind: each[n] for kind, each in priors.items()})
            for n, part in enumerate(parts)
        ]

    def from_another_study(self, data: DataSet) -> list[Fold]:
        """Use a prior that knows nothing of the study that these people took part in."""
        recipe = RECIPES[data.group.name][0]
        (prior,) = self._refit(recipe, [OTHER_STUDY], [set(data.people)])
        return [Fold(data.in_thirds(self._thirds), (OTHER_STUDY,), {recipe.kind: prior})]

    def _everyone_in(self, thirds: Collection[int]) -> set[Person]:
        return {person for data in self.sets for person in data.in_thirds(thirds)}

    def _refit(
        self, recipe: Recipe, names: Sequence[str], left_out: Sequence[set[Person]]
    ) -> list[object]:
        """Return a prior without each of the groups of people that are `left_out`."""
        # While settings are being chosen, the held-out people are in no prior either.
        allowed = self._everyone_in({*self._thirds, *THIRDS["tuning"]})
        sets = [data for name in names for data in self.sets if data.name == name]
        wanted = [
            tuple(tuple(filter((allowed - out).__contains__, data.people)) for data in sets)
            for out in left_out
        ]
        missing = [studies for studies in wanted if (recipe, studies) not in self._refitted]
        needed = {(recipe, p): None for studies in missing for study in studies for p in study}
        new = [task for task in needed if task not in self._measured]
        self._measured.update(zip(new, self.map(_measure, new), strict=True))
        measured = [
            [[self._measured[recipe, person] for person in study] for study in studies]
            for studies in missing
        ]
        for studies, prior in zip(missing, self.map(recipe.build, measured), strict=True):
            self._refitted[recipe, studies] = prior
        return [self._refitted[recipe, studies] for studies in wanted]


def _measure(task: tuple[Recipe, Person]) -> object:
    recipe, person = task
    return recipe.measure(recorded(person))
