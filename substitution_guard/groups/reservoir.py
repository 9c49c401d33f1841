"""The owner's training vectors: a bounded sample, in no order, that favours the recent."""

from collections import Counter
from random import Random

import numpy as np

from ..classifiers.arrays import Arrays, Floats
from .devices import UNNAMED, migrated

CAPACITY = 600


class Reservoir:
    def __init__(self, stored: Arrays | None) -> None:
        self._rows: list[tuple[str, Floats]] = []
        self.seen = 0
        if stored:
            devices = migrated(stored["devices"].tolist())
            self._rows = list(zip(devices, stored["vectors"], strict=True))
            self.seen = int(stored["seen"])

    def dump(self) -> Arrays:
        return {
            "devices": np.array([device for device, _ in self._rows], dtype=str),
            "vectors": np.array([vector for _, vector in self._rows]),
            "seen": np.array(self.seen),
        }

    def add(self, device: str, vector: Floats) -> None:
        self.seen += 1
        # Seeded by the vector, so that results repeat and no stored seed gives the order away.
        random = Random(vector.tobytes())
        if len(self._rows) == CAPACITY:
            del self._rows[random.randrange(CAPACITY)]
        self._rows.insert(random.randrange(len(self._rows) + 1), (device, vector))

    def forget(self, device: str) -> None:
        self._rows = [row for row in self._rows if row[0] != device]

    def of_main_device(self) -> tuple[str, list[Floats]]:
        """Return the most used device, and its vectors along with those that name none."""
        named = Counter(device for device, _ in self._rows if device != UNNAMED)
        main = max(sorted(named), key=named.__getitem__, default=UNNAMED)
        return main, [vector for device, vector in self._rows if device in (main, UNNAMED)]
