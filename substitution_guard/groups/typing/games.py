"""Tells writing from playing and navigating, which say nothing of who is at the keyboard."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from .keyboard import GAME_KEYS

# The share of the recent past that each sample keeps.
MEMORY = 0.7
# Code and other layouts have few common pairs, as games do. So unless this share of the keys is
# near WASD, the limit on `effective_keys` is lowered by this many.
NEAR_WASD, FEWER_ELSEWHERE = 0.65, 3


class _Signs(NamedTuple):
    """A game keeps near WASD, or else it uses few keys and few of the common pairs."""

    game_keys: float
    effective_keys: float
    common_pairs: float


# It takes more to start a game than to stay in one.
_STARTS_PLAYING = _Signs(game_keys=1.0, effective_keys=10, common_pairs=0.6)
_STILL_PLAYING = _Signs(game_keys=0.8, effective_keys=12, common_pairs=0.8)


class GameDetector:
    """Holds fading totals only, never an order."""

    def __init__(self) -> None:
        self._uses: dict[int, float] = {}
        self._common_pairs = 0.0
        self._playing = False

    def is_writing(self, codes: Mapping[int, int], common_pairs: int, long_holds: int) -> bool:
        """Take the next few keys, and say whether they are prose or code."""
        keys = sum(codes.values())
        uses = self._uses = {code: n * MEMORY for code, n in self._uses.items() if n > 0.2}
        for code, count in codes.items():
            uses[code] = uses.get(code, 0.0) + count
        self._common_pairs = self._common_pairs * MEMORY + common_pairs
        total = sum(uses.values())
        # How many keys, used equally, would repeat as often as these.
        effective_keys = (total / math.hypot(*uses.values())) ** 2

        signs = _STILL_PLAYING if self._playing else _STARTS_PLAYING
        is_narrow = effective_keys < signs.effective_keys - FEWER_ELSEWHERE or (
            effective_keys < signs.effective_keys and _near_wasd(uses) >= NEAR_WASD * total
        )
        is_a_word = not self._playing and common_pairs >= signs.common_pairs * keys
        self._playing = (
            _near_wasd(codes) >= signs.game_keys * keys
            or long_holds >= 0.3 * keys
            or (len(codes) <= 0.4 * keys and not is_a_word)
            or (is_narrow and self._common_pairs < signs.common_pairs * total)
        )
        return not self._playing


def _near_wasd(uses: Mapping[int, float]) -> float:
    return sum([n for code, n in uses.items() if code in GAME_KEYS])
