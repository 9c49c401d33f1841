"""What each model has been measured to know, by how much it has learnt.

A model says only what it has read. This makes of that an opinion on the one scale that all share:
`u` is 0.5 where owner and stranger are equally likely, and evidence adds up to a log ratio.
`evaluation.calibrate` fits the table.
"""

import json
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..fusion.mp import confidence, modified_mp

FILE = Path(__file__).with_name("calibration.json")


class Reading(NamedTuple):
    # Its rows in the table. A model has several if it knows some input better than other.
    source: str
    # How much has been learnt, and how much of what was read is new, in the model's own units.
    learnt: float
    amount: float
    # Each member's `log(p / q)`, and its weight among them if they are not alike.
    log_ratios: Mapping[str, float]
    weights: Mapping[str, float] | None = None

    def weight_of(self, member: str) -> float:
        return self.weights.get(member, 1.0) if self.weights else 1.0


class Row(NamedTuple):
    learnt: float
    # They turn a member's log ratio into a true one.
    slope: float
    offset: float
    # The evidence in each unit of a reading's amount.
    weight: float


@dataclass(frozen=True, slots=True)
class Opinion:
    """What a group makes of some behaviour. It adds about `evidence * (1 - 2 * u)` to the doubt."""

    u: float
    members: Mapping[str, float]
    evidence: float
    reading: Reading
    # Whether it may clear other doubt than its own group has raised, and count toward a secret.
    verifies: bool = True
    assures: bool = True

    @property
    def support(self) -> float:
        """The log ratio of owner to stranger that it stands for."""
        return self.evidence * (2 * self.u - 1)

    @property
    def is_in_range(self) -> bool:
        return 0 <= self.u <= 1 and 0 <= self.evidence < float("inf")


def opinion_of(reading: Reading) -> Opinion:
    """Combine the members' `u` by modified MP."""
    _, slope, offset, weight = row_for(reading.source, reading.learnt)
    members = {name: confidence(slope * x + offset) for name, x in reading.log_ratios.items()}
    weights = reading.weights and [reading.weights[name] for name in members]
    u = modified_mp(list(members.values()), weights or None)
    return Opinion(u, members, weight * reading.amount, reading)


def row_for(source: str, learnt: float) -> Row:
    rows = _table()[source]
    after = bisect_right(rows, (learnt,))
    if not 0 < after < len(rows):
        return rows[min(after, len(rows) - 1)]
    low, high = rows[after - 1], rows[after]
    part = (learnt - low.learnt) / (high.learnt - low.learnt)
    return Row._make(a + part * (b - a) for a, b in zip(low, high, strict=True))


@cache
def _table() -> dict[str, list[Row]]:
    return {
        name: [Row(**row) for row in rows] for name, rows in json.loads(FILE.read_text()).items()
    }
