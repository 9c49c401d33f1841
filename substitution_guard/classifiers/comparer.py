"""A small network that reads a bag of described observations as log density ratios.

Each observation is described by how it sits against one person's model and the population's, so
the network learns how people differ from each other and from day to day, but not who anybody is.
Fitted by logistic loss to equal weights of owners and strangers, its output estimates `log(p / q)`.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .arrays import Singles

# Bags are trained between these sizes. A ratio grows about as the root of the size.
SMALLEST_BAG, TYPICAL_BAG, LARGEST_BAG = 5, 50, 120
GAIN = 3.0


class Comparer(NamedTuple):
    """One layer for each observation, a mean over the bag, and two layers for each member."""

    each: Singles
    each_bias: Singles
    bag: Singles
    # Rows for the bias, the bag's size and whether the setting has `changed`.
    circumstances: Singles
    members: Singles

    def summarise(self, described: Singles) -> Singles:
        """Return the sum over a bag's observations. Summaries add up, and hold no order."""
        noticed = np.maximum(described.dot(self.each) + self.each_bias, 0)
        summary: Singles = np.add.reduce(np.concatenate((described, noticed), axis=1))
        return summary

    def log_ratios(self, summaries: Singles, sizes: tuple[int, ...], changed: bool) -> Singles:
        """Return a row for each bag, of each member's `log(p / q)`."""
        shares, inputs, gains = circumstances_of(sizes, changed)
        hidden = np.maximum((summaries * shares).dot(self.bag) + inputs.dot(self.circumstances), 0)
        ratios: Singles = hidden.dot(self.members) * gains
        return ratios


@lru_cache(maxsize=256)
def circumstances_of(sizes: tuple[int, ...], changed: bool) -> tuple[Singles, Singles, Singles]:
    """Return each bag's 1 / size, the inputs that tell of it as a whole, and its outputs' gain."""
    size = np.array(sizes, np.float32)[:, None]
    relative, ones = np.minimum(size, LARGEST_BAG) / TYPICAL_BAG, np.ones_like(size)
    log_size = np.log(np.maximum(relative, SMALLEST_BAG / TYPICAL_BAG))
    gains = (GAIN * np.sqrt(relative)).astype(np.float32)
    return ones / size, np.hstack((ones, log_size, ones * changed)), gains
