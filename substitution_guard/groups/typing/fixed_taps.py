"""Finds the keys that a machine holds for a set time, however long, in somebody's counts."""

import numpy as np
from numpy.typing import NDArray

from ...classifiers.arrays import Singles
from .timings import BINS, FEATURES, HOLD, RELEASE_GAP, Vocabulary

# No finger puts this share of so many holds into two neighbouring bins.
FEWEST_HOLDS, STEADIER_THAN_FINGERS = 20, 0.93


def spoilt_by_fixed_taps(vocabulary: Vocabulary, counts: Singles) -> NDArray[np.bool_]:
    """Mark, for each feature and cell, whether such a key's made-up press enters into it."""
    keys = np.arange(len(vocabulary.key_cells) + 1)
    holds = (keys[:, None] == vocabulary.second_keys).astype(np.float32) @ counts[HOLD, :, :BINS]
    seen, peak = holds.sum(axis=1), (holds[:, 1:] + holds[:, :-1]).max(axis=1)
    is_fixed = (seen >= FEWEST_HOLDS) & (peak >= STEADIER_THAN_FINGERS * seen)
    own, lead = is_fixed[vocabulary.second_keys], is_fixed[vocabulary.first_keys]
    spoilt = np.tile(own | lead, (len(FEATURES), 1))
    spoilt[HOLD], spoilt[RELEASE_GAP] = own, False
    return spoilt
