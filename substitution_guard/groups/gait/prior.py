"""The gait group's population prior: how one person's strides vary, and how everybody's do."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from ...classifiers.arrays import Arrays, Floats, checked
from ..prior import Prior
from .sampler import WIDTH


@dataclass(frozen=True, eq=False)
class GaitPrior(Prior):
    FILE = Path(__file__).with_name("prior.npz")

    centre: Floats
    # To a space in which one person varies equally in every direction.
    whitening: Floats
    # The inverse of everybody's covariance there. It turns an owner's mean into a discriminant.
    precision: Floats

    def embed(self, vectors: Floats) -> Floats:
        """Return unit vectors: how far a window is from the usual says less than which way."""
        points = (vectors - self.centre) @ self.whitening
        return np.asarray(points / (np.linalg.norm(points, axis=-1, keepdims=True) + 1e-9))

    def dump(self) -> Arrays:
        return {name: array.astype(np.float32) for name, array in asdict(self).items()}

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        squares = (checked(arrays, name, WIDTH, WIDTH) for name in ("whitening", "precision"))
        return cls(checked(arrays, "centre", WIDTH), *squares)
