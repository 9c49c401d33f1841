"""The touch group's population prior: everybody's swipes, as a density for each direction."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ...classifiers.arrays import Arrays, Floats, checked, nest_each, unnest
from ...classifiers.student import StudentT
from ..prior import Prior
from .sampler import DIRECTIONS, FEATURES


@dataclass(frozen=True, eq=False)
class TouchPrior(Prior):
    FILE = Path(__file__).with_name("prior.npz")

    centre: Floats
    gain: Floats
    # A direction that too few swipes took is left out, and is then never judged.
    densities: Mapping[str, StudentT]

    def standardise(self, vectors: Floats) -> Floats:
        return ((vectors - self.centre) * self.gain).clip(-4, 4)

    def dump(self) -> Arrays:
        return {"centre": self.centre, "gain": self.gain, **nest_each(self.densities)}

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        width = len(FEATURES)
        densities = {d: StudentT.load(own, width) for d in DIRECTIONS if (own := unnest(d, arrays))}
        return cls(checked(arrays, "centre", width), checked(arrays, "gain", width), densities)
