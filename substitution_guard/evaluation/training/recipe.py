"""How a model's population prior is built from many people's traces."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...events import Event
from ...groups.prior import Prior

# One person's, in steady time: none starts before the last has ended.
Traces = Iterable[Iterable[Event]]

# Pooled from fewer people than this, a prior would not hide each of them.
FEWEST_PEOPLE = 3


class TooFewPeople(ValueError):
    """Too few people showed enough to build a prior from."""


class Recipe(NamedTuple):
    # The first kind of event that the model takes.
    kind: type[Event]
    # The data sets that the shipped prior was built from.
    built_from: tuple[str, ...]
    # Measures one person. Its results, a list for each set, are what `build` takes.
    measure: Callable[[Traces], Any]
    build: Callable[[Sequence[Sequence[Any]]], Prior]
    # What the file's numbers are rounded to, if not left as the prior dumps them.
    precision: type | None = None
    # Whether `build` takes minutes, so that an evaluation should share its refits between sets.
    is_slow: bool = False

    def save(self, prior: Prior, path: Path) -> None:
        arrays = {name: np.asarray(array, self.precision) for name, array in prior.dump().items()}
        np.savez_compressed(path, allow_pickle=False, **arrays)
