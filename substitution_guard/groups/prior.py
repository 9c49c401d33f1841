"""What a group knows of people at large."""

from abc import ABC, abstractmethod
from functools import cache
from pathlib import Path
from typing import ClassVar, Self, cast

import numpy as np

from ..classifiers.arrays import Arrays, unnest


class Prior(ABC):
    """Pooled statistics, in which nobody's own model shows. `evaluation/training/` builds them."""

    # The one that is shipped.
    FILE: ClassVar[Path]

    @abstractmethod
    def dump(self) -> Arrays: ...

    @classmethod
    @abstractmethod
    def load(cls, arrays: Arrays) -> Self:
        """Raises `ValueError` or `KeyError` unless the arrays are `dump`'s."""

    @classmethod
    def shipped(cls) -> Self:
        return cast(Self, _read(cls))

    @classmethod
    def for_model(cls, stored: Arrays | None, given: Self | None) -> Self:
        """A stored model keeps the prior that it was learnt under: it means nothing in another."""
        return cls.load(unnest("prior", stored)) if stored else given or cls.shipped()


@cache
def _read(kind: type[Prior]) -> Prior:
    with np.load(kind.FILE) as arrays:
        return kind.load(arrays)
