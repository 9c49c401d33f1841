"""Kinds of typing. They share one model, but some say more of the typist than others."""

from collections.abc import Iterable
from enum import IntEnum

from .keyboard import DIGITS, SPACE
from .timings import PAUSE


class TypingKind(IntEnum):
    # Prose or code, in any language.
    WRITING = 0
    FIGURES = 1
    # Keys that make no words, as in vim or a game. The task sets their pace, so only holds count.
    COMMANDS = 2


FIGURES_FROM = 0.45

# What each of these adds to the case for words. Spaces identify writing on other layouts, and
# common pairs do in languages without spaces and for people who hunt for each key.
A_SPACE, A_COMMON_PAIR, A_RARE_PAIR, A_SLOW_KEY = 4.0, 0.6, -1.2, -0.6
SLOW_GAP = 0.4
# The bounds of that running total, and its start. One odd word, such as a password, must not end
# the writing: where it was cut in two would tell something of its order.
MOST_FOR, MOST_AGAINST, AT_FIRST = 13.0, -4.0, 2.0


class KindFinder:
    """Holds one running total, and no keys."""

    def __init__(self) -> None:
        self._wordiness = AT_FIRST

    def kind_of(self, keys: Iterable[tuple[int, bool, float]]) -> TypingKind:
        """Take the next few keys: each one's code, whether it ends a common pair, and its gap."""
        wordiness, count, digits = self._wordiness, 0, 0
        for code, is_common_pair, gap in keys:
            count += 1
            if code in DIGITS:
                digits += 1
                continue
            wordiness += A_SLOW_KEY * (gap > SLOW_GAP)
            if code == SPACE:
                wordiness += A_SPACE
            elif gap < PAUSE:
                wordiness += A_COMMON_PAIR if is_common_pair else A_RARE_PAIR
        if digits >= FIGURES_FROM * count:
            return TypingKind.FIGURES
        self._wordiness = max(MOST_AGAINST, min(MOST_FOR, wordiness))
        return TypingKind.WRITING if wordiness >= 0 else TypingKind.COMMANDS
