"""The pointer's population prior: for each part of a stroke, how people differ in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ...classifiers.arrays import Arrays, Floats, nest_each, unnest
from ...classifiers.plda import Population
from ..prior import Prior
from .sampler import COLUMNS, Stroke

# A model that was stored without these takes them from the shipped prior, and starts to learn them.
LATER_PARTS = ("texture", "hold")


@dataclass(frozen=True, eq=False)
class PointerPrior(Prior):
    FILE = Path(__file__).with_name("prior.npz")

    parts: Mapping[str, Population]

    def embed(self, stroke: Stroke) -> Iterator[tuple[str, Floats]]:
        """Yield each part that the stroke has, as a point in that part's space."""
        missing = np.isnan(stroke.vector).tolist()
        for part, population in self.parts.items():
            columns = COLUMNS[part]
            if not missing[columns[0]]:
                yield part, population.embed(stroke.vector[columns])

    @classmethod
    def for_model(cls, stored: Arrays | None, given: Self | None) -> Self:
        prior = super().for_model(stored, given)
        if not stored:
            return prior
        lacking = [part for part in LATER_PARTS if part not in prior.parts]
        return cls({**prior.parts, **{part: cls.shipped().parts[part] for part in lacking}})

    def dump(self) -> Arrays:
        return nest_each(self.parts)

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        stored = {part: own for part in COLUMNS if (own := unnest(part, arrays))}
        return cls({part: Population.load(own, len(COLUMNS[part])) for part, own in stored.items()})
