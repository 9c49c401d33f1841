"""The typing prior: pooled densities, and a comparer that knows how far people's typing strays."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ...classifiers.comparer import Comparer
from .population import TypingPopulation
from .timings import FEATURES, Vocabulary

SHIPPED = Path(__file__).with_name("prior.npz")

# These show other keyboards, many people, other days on one keyboard, and daily life.
BUILT_FROM = ("typing-new-keyboard", "typing-bbmas", "typing-buffalo", "typing-tappy")

# The comparer's classifiers, and the features that each is shown.
MEMBERS = {
    "hold": ("hold", "lead_hold", "hold_change"),
    "flight": ("flight", "gap", "release_gap"),
    "pattern": FEATURES,
}


@dataclass(frozen=True)
class TypingPrior:
    population: TypingPopulation
    comparer: Comparer

    @property
    def vocabulary(self) -> Vocabulary:
        return self.population.vocabulary

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            allow_pickle=False,
            pairs=np.array(self.vocabulary.pairs, dtype=np.uint8),
            log_density=np.log(self.population.density).astype(np.float16),
            usage=self.population.usage,
            **{name: part.astype(np.float16) for name, part in self.comparer._asdict().items()},
        )


def load_prior(path: Path) -> TypingPrior:
    with np.load(path) as arrays:
        vocabulary = Vocabulary([(first, second) for first, second in arrays["pairs"].tolist()])
        density = np.exp(arrays["log_density"], dtype=np.float32)
        return TypingPrior(
            TypingPopulation(vocabulary, density, arrays["usage"]),
            Comparer._make(arrays[name].astype(np.float32) for name in Comparer._fields),
        )


@cache
def shipped_prior() -> TypingPrior:
    return load_prior(SHIPPED)
