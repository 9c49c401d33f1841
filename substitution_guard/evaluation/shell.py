"""Generated shell commands, typed with a real person's median times for each pair of keys."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..events import Event, Key
from ..groups.typing.generated import CODES
from ..groups.typing.keyboard import ENTER
from ..groups.typing.timings import PAUSE
from .keystrokes import Keystroke, as_events, keystrokes

COMMANDS = (
    *("ls -la", "cd documents", "git status", "cat notes.txt", "history", "grep -r token ."),
    *("less .bashrc", "find . -name key", "cd downloads", "git log", "df -h", "ps aux"),
    *("tail server.log", "ssh backup", "cp report.pdf /tmp", "whoami", "vim todo.md"),
)
FEWEST_KEYS, MOST_KEYS = 36, 44
BETWEEN_COMMANDS = 4.0
_CODES = {**CODES, "-": 12, ".": 52, "/": 53, "\n": ENTER}


class ShellTypist:
    def __init__(self, typing: Sequence[Event]) -> None:
        # The gap and the hold of each keystroke: by its pair of keys, by its key, and all.
        seen: dict[tuple[int, ...], list[tuple[float, float]]] = defaultdict(list)
        strokes = keystrokes(typing)
        for before, stroke in pairwise(strokes):
            if (gap := stroke.t - before.t) < PAUSE:
                for keys in ((before.code, stroke.code), (stroke.code,), ()):
                    seen[keys].append((gap, stroke.hold))
        self._usual = {keys: np.median(times, axis=0).tolist() for keys, times in seen.items()}
        self._device = strokes[0].device if strokes else ""

    def three_commands(self, seed: int) -> list[Key]:
        chance, text, usual = random.Random(seed), "", self._usual
        while not FEWEST_KEYS <= len(text) <= MOST_KEYS:
            text = "".join(f"{command}\n" for command in chance.sample(COMMANDS, 3))
        t, made = 0.0, []
        for before, code in pairwise([ENTER, *map(_CODES.__getitem__, text)] if usual else ()):
            gap, hold = usual.get((before, code)) or usual.get((code,)) or usual[()]
            t += BETWEEN_COMMANDS if before == ENTER else gap
            made.append(Keystroke(t, code, hold, self._device))
        return as_events(made)
