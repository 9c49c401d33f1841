"""The same result as `statistics.fmean`, without the megabyte that its module loads."""

import math
from collections.abc import Iterable


def fmean(values: Iterable[float]) -> float:
    listed = list(values)
    return math.fsum(listed) / len(listed)
