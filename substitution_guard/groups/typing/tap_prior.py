"""How people differ in the gaps between their keystrokes, on real keys and on glass."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ...classifiers.arrays import Arrays, nest_each, unnest
from ...classifiers.plda import Population
from ..prior import Prior

# Halfway between the two populations' mean gaps, in the samples' units. Glass is the slower.
SOFT_FROM = -1.12


@dataclass(frozen=True, eq=False)
class TapPrior(Prior):
    """Two populations, since one that is fitted to both serves neither well."""

    FILE = Path(__file__).with_name("tap_prior.npz")

    keys: Population
    soft: Population

    def dump(self) -> Arrays:
        return nest_each({"keys": self.keys, "soft": self.soft})

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        return cls(*(Population.load(unnest(kind, arrays), 2) for kind in ("keys", "soft")))
