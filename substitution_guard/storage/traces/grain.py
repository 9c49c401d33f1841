"""Refusing keystrokes whose times are too coarse to say anything of who typed them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from ...errors import BadInput
from ...events import Event, Key, Tap

# A key is held for about this many milliseconds, so such a clock cannot time it.
TOO_COARSE = 100
FEWEST_TIMES, MOST_TIMES = 40, 400
# Evenly spaced keys are on a grid too, but only a coarse clock gives them equal times.
FEWEST_TIES, FEWEST_ON_GRID = 0.05, 0.9


def finely_timed(events: Iterable[Event], source: str) -> Iterator[Event]:
    """Yield the events, but raise `BadInput` if the first keystrokes show a coarse clock."""
    rest = iter(events)
    return chain(_first_checked(rest, source), rest)


def _first_checked(events: Iterator[Event], source: str) -> Iterator[Event]:
    times = []
    for event in events:
        yield event
        if type(event) is Key or type(event) is Tap:
            times.append(event.t)
            if len(times) == MOST_TIMES:
                break
    if grain := _coarse_grain(times):
        steps = "whole seconds" if grain == 1000 else f"in steps of {grain / 1000:g} seconds"
        raise BadInput(
            f"{source}: its key times are {steps}, which is too coarse to be typing; "
            "record `t` to the millisecond"
        )


def _coarse_grain(times: Sequence[float]) -> int | None:
    intervals = [round(1000 * min(abs(later - earlier), 1e9)) for earlier, later in pairwise(times)]
    steps = [interval for interval in intervals if interval]
    if len(times) < FEWEST_TIMES or not 0 < len(steps) <= (1 - FEWEST_TIES) * len(intervals):
        return None
    grain = min(step for step, _ in Counter(steps).most_common(3))
    on_grid = sum((step + 1) % grain <= 2 for step in steps)
    return grain if grain >= TOO_COARSE and on_grid >= FEWEST_ON_GRID * len(steps) else None
