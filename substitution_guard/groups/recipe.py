"""How a model's population prior is built from many people's traces."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..events import Event

Traces = Iterable[Iterable[Event]]


class TooFewPeople(ValueError):
    """Too few people showed enough to build a prior from."""


class Recipe(NamedTuple):
    # The first kind of event that the model takes.
    kind: type[Event]
    # The data sets that the shipped prior was built from.
    built_from: tuple[str, ...]
    # The slow step, on one person. Its results, a list for each set, make a prior.
    measure: Callable[[Traces], Any]
    build: Callable[[Sequence[Sequence[Any]]], Any]
    # The shipped file, and what writes one like it from each set's people.
    shipped: Path
    ship: Callable[[Sequence[Sequence[Traces]], Path], None]
    # Whether `build` takes minutes, so that an evaluation should share its refits between sets.
    is_slow: bool = False
