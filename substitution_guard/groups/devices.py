"""A model for each input device, since timing belongs partly to the hardware."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..classifiers.arrays import Arrays, nest_each, unnest
from .base import Model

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


class FromDevice(Protocol):
    @property
    def device(self) -> str: ...


class DeviceHabits(Protocol):
    """What has been learnt from one device."""

    @property
    def progress(self) -> float:
        """1 is mature, and it may go on rising."""

    def learn(self, sample: Any) -> None: ...

    def dump(self) -> Arrays: ...


DeviceSample = TypeVar("DeviceSample", bound=FromDevice)
Habits = TypeVar("Habits", bound=DeviceHabits)


class PerDeviceModel(Model[DeviceSample], Generic[DeviceSample, Habits]):
    """Keeps each device's habits apart. `build` makes them, empty or from their `dump`."""

    # Habits that were learnt without a device's name judge every device, until one device has
    # taught them this much and takes them over.
    adopt_after: int

    def __init__(self, build: Callable[[Arrays | None], Habits], stored: Arrays | None) -> None:
        self._build = build
        self._taught_unnamed: Counter[str] = Counter()
        self.by_device: dict[str, Habits] = {}
        if stored is not None:
            for number, name in enumerate(migrated(stored["devices"].tolist())):
                self.by_device[name] = build(unnest(str(number), stored))

    def dump(self) -> Arrays:
        numbered = {str(number): habits for number, habits in enumerate(self.by_device.values())}
        return {"devices": np.array(list(self.by_device), dtype=str), **nest_each(numbered)}

    @property
    def progress(self) -> float:
        most = 0.0
        for habits in self.by_device.values():
            if (most := max(most, habits.progress)) >= 1:  # It is asked for at every sample.
                return 1.0
        return most

    def devices(self) -> set[str]:
        return set(self.by_device)

    def is_new(self, device: str) -> bool:
        return self.progress >= 1 and self.habits_for(device) is None

    def forget_device(self, device: str) -> None:
        self.by_device.pop(device, None)

    def best(self) -> Habits | None:
        """Return the habits that have learnt most."""
        return max(self.by_device.values(), key=lambda habits: habits.progress, default=None)

    def habits_for(self, device: str) -> Habits | None:
        """Return those that judge the device, or None if it is new."""
        own, unnamed = self.by_device.get(device), self.by_device.get(UNNAMED)
        if unnamed is not None and (own is None or own.progress < min(1, unnamed.progress)):
            return unnamed
        # Events that name no device are not from a new one.
        return self.best() if device == UNNAMED and self.progress >= 1 else own

    def size_of(self, sample: DeviceSample) -> int:
        """Return how much the sample counts toward `adopt_after`."""
        return 1

    def learn(self, sample: DeviceSample) -> None:
        device, known = sample.device, self.by_device
        habits = self.habits_for(device)
        if habits is None:
            if len(known) >= MOST_DEVICES:
                del known[min(known, key=lambda name: known[name].progress)]
            habits = known[device] = self._build(None)
        elif device != UNNAMED and habits is known.get(UNNAMED):
            if len(self._taught_unnamed) > MOST_DEVICES:
                self._taught_unnamed.clear()
            self._taught_unnamed[device] += self.size_of(sample)
            if self._taught_unnamed[device] >= self.adopt_after:
                known[device] = known.pop(UNNAMED)
                self._taught_unnamed.clear()
        habits.learn(sample)
