"""The typing prior: pooled densities, and a comparer that knows how far people's typing strays."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ...classifiers.arrays import Arrays
from ...classifiers.comparer import Comparer
from ..prior import Prior
from .population import TypingPopulation
from .timings import FEATURES, Vocabulary

# The comparer's classifiers, and the features that each is shown.
MEMBERS = {
    "hold": ("hold", "lead_hold", "hold_change"),
    "flight": ("flight", "gap", "release_gap"),
    "pattern": FEATURES,
}


@dataclass(frozen=True)
class TypingPrior(Prior):
    FILE = Path(__file__).with_name("prior.npz")

    population: TypingPopulation
    comparer: Comparer

    @property
    def vocabulary(self) -> Vocabulary:
        return self.population.vocabulary

    def dump(self) -> Arrays:
        return {
            "pairs": np.array(self.vocabulary.pairs, dtype=np.uint8),
            "log_density": np.log(self.population.density).astype(np.float16),
            "usage": self.population.usage,
            **{name: part.astype(np.float16) for name, part in self.comparer._asdict().items()},
        }

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        vocabulary = Vocabulary([(first, second) for first, second in arrays["pairs"].tolist()])
        density = np.exp(arrays["log_density"], dtype=np.float32)
        return cls(
            TypingPopulation(vocabulary, density, arrays["usage"]),
            Comparer._make(arrays[name].astype(np.float32) for name in Comparer._fields),
        )
