"""A model for each input device, since timing belongs partly to the hardware."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

import numpy as np

from ..classifiers.arrays import Arrays, nest, unnest

UNNAMED = ""
MOST_DEVICES = 16


def migrated(names: Sequence[str]) -> list[str]:
    """Return stored names as collectors give them. On X11, version 0.1.0 took UTF-8 for Latin-1."""
    mended = {name: name for name in names}
    for name in mended:
        with suppress(UnicodeError):
            if (right := name.encode("latin-1").decode()) not in mended:
                mended[name] = right
    return [mended[name] for name in names]


class DeviceModel(Protocol):
    @property
    def progress(self) -> float:
        """How much has been learnt: 1 is mature, and it may go on rising."""

    def dump(self) -> Arrays: ...


Model = TypeVar("Model", bound=DeviceModel)


class Devices(Generic[Model]):
    """Finds the model that judges a device, and the one that it teaches.

    A model learnt without a device name judges every device, until one of them has taught it
    `adopt_after` events and takes it over. `build` makes a model, empty or from its `dump`.
    """

    def __init__(
        self, build: Callable[[Arrays | None], Model], adopt_after: int, stored: Arrays | None
    ) -> None:
        self._build = build
        self._adopt_after = adopt_after
        self._matched: Counter[str] = Counter()
        self.models: dict[str, Model] = {}
        if stored is not None:
            for number, name in enumerate(migrated(stored["devices"].tolist())):
                self.models[name] = build(unnest(str(number), stored))

    def dump(self) -> Arrays:
        arrays = {"devices": np.array(list(self.models), dtype=str)}
        for number, model in enumerate(self.models.values()):
            arrays |= nest(str(number), model.dump())
        return arrays

    @property
    def progress(self) -> float:
        best = self.best()
        return 0.0 if best is None else min(1.0, best.progress)

    def best(self) -> Model | None:
        """Return the model that has learnt most."""
        if len(self.models) < 2:
            return next(iter(self.models.values()), None)
        return max(self.models.values(), key=lambda model: model.progress)

    def judge_of(self, device: str) -> Model | None:
        """Return the device's model, or None if the device is new."""
        own = self.models.get(device)
        unnamed = self.models.get(UNNAMED)
        if unnamed is not None and (own is None or own.progress < min(1, unnamed.progress)):
            return unnamed
        # Events that name no device are not from a new one.
        return self.best() if device == UNNAMED and self.progress >= 1 else own

    def pupil_of(self, device: str, events: int) -> Model:
        """Return the model that is about to learn this many of the device's events."""
        model = self.judge_of(device)
        if model is None:
            if len(self.models) >= MOST_DEVICES:
                del self.models[min(self.models, key=lambda name: self.models[name].progress)]
            model = self.models[device] = self._build(None)
        elif device != UNNAMED and model is self.models.get(UNNAMED):
            if len(self._matched) > MOST_DEVICES:
                self._matched.clear()
            self._matched[device] += events
            if self._matched[device] >= self._adopt_after:
                self.models[device] = self.models.pop(UNNAMED)
                self._matched.clear()
        return model
