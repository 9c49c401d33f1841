"""Key events as small unordered bags of timings."""

import math
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from ...classifiers.arrays import Indices
from ...events import LOST_AFTER, Event, Key, Loss
from ..base import Sampler
from .games import GameDetector
from .keyboard import COUNTED_AS, LETTERS, SHIFTS, SHORTCUT_MODIFIERS, TEXT_KEYS
from .kinds import KindFinder, TypingKind
from .timings import LATE, LEAD_LATE, PAUSE, SHORTEST_HOLD, UNKNOWN, Vocabulary

KEYS_PER_SAMPLE = 10
# How many keys at a sample's end may be left for the next, if they are still down.
LATEST = 3
MODIFIER_LOST_AFTER = 10.0
# Writers let go of a key sooner than this; players do not.
LONG_HOLD = 0.45
# The mean gap below which ten keys came from a machine.
INHUMAN_GAP = 0.025
# After a pause a sample also ends at each of these presses, so that no stranger's first are missed.
FIRST_LOOKS = (10, 20)

_KEY_CELLS = len(TEXT_KEYS)


@dataclass(frozen=True, slots=True)
class Timings:
    """A row of the vocabulary's slots for each keystroke, sorted so that their order is lost."""

    device: str
    kind: TypingKind
    slots: Indices = field(repr=False)
    keys: int
    # How many of the rows are writing. Only a pooled sample holds several kinds.
    written: int
    # Every press since the last sample, arrows and shortcuts included.
    presses: int

    def joined(self, later: "Timings") -> "Timings":
        """Return both samples as one, in which no keystroke's times are still together."""
        return Timings(
            later.device,
            min(self.kind, later.kind),
            np.sort(np.concatenate((self.slots, later.slots)), axis=0),
            self.keys + later.keys,
            self.written + later.written,
            self.presses + later.presses,
        )


@dataclass(slots=True, repr=False)
class KeyPress:
    code: int
    # What it is counted as.
    key: int
    at: float
    cell: int
    last_seen: float
    hold: float = UNKNOWN[0]
    lead_hold: float = UNKNOWN[1]
    gap: float = UNKNOWN[2]
    repeats: bool = False
    # How many releases it still needs: its own, and that of the key before it.
    awaits: int = 1
    # The press that followed while this key was still down.
    overlapped_by: "KeyPress | None" = None


class TypingSampler(Sampler[Timings]):
    """Measures text and figures. It passes over shortcuts, navigation, games and injected keys."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._device = ""
        self._now = -math.inf
        self._down: dict[int, KeyPress] = {}
        self._modifiers: dict[int, float] = {}
        self._previous: KeyPress | None = None
        self._same_key_run = 0
        self._presses = 0
        self._presses_since_pause = 0
        self._games = GameDetector()
        self._kinds = KindFinder()
        self._was_late = False
        self._unsampled: list[KeyPress] = []
        self._start_sample()

    def push(self, event: Event) -> Timings | None:
        if type(event) is not Key:
            if type(event) is Loss and event.device == self._device:
                self._forget_held()
            return None
        sample, t = None, event.t
        if event.device != self._device:
            sample = self.flush()
            self._forget_held()
            self._device = event.device
        self._now = t
        if not event.down:
            self._release(event.code, t)
            return sample
        before = self._presses
        self._press(event.code, t)
        self._presses_since_pause += (is_new := self._presses > before)
        is_look = is_new and self._presses_since_pause in FIRST_LOOKS
        if self._keys < (LATEST + 1 if is_look else KEYS_PER_SAMPLE):
            return sample
        # The latest keys may still be down. They go into the next sample.
        presses = self._unsampled
        cut = next((n for n in range(-LATEST, 0) if presses[n].awaits), len(presses))
        self._unsampled = presses[cut:]
        return self._sample(presses[:cut])

    def flush(self) -> Timings | None:
        presses, self._unsampled, self._presses_since_pause = self._unsampled, [], 0
        return self._sample(presses)

    def _forget_held(self) -> None:
        """No hold or gap is measured across this moment."""
        self._down.clear()
        self._modifiers.clear()
        self._previous = None

    def _sample(self, presses: list[KeyPress]) -> Timings | None:
        sample = None
        for press in presses:
            press.overlapped_by = None  # Else unreleased keys would stay linked, in typed order.
        if self._keys and (kind := self._kind_of(presses)) is not None:
            if kind is TypingKind.COMMANDS:
                presses = list(map(self._unlinked, presses))
            slots, written = self._measure(presses), len(presses) * (kind is TypingKind.WRITING)
            sample = Timings(self._device, kind, slots, self._keys, written, self._presses)
            self._presses = 0
        self._start_sample()
        return sample

    def _unlinked(self, press: KeyPress) -> KeyPress:
        cell = self._vocabulary.key_cells[press.key]
        return KeyPress(press.code, press.key, press.at, cell, press.at, press.hold)

    def _measure(self, presses: list[KeyPress]) -> Indices:
        rows = []
        for press in presses:
            # A remapper sends a press late, with its release. A key just behind it is late too.
            is_late = press.hold < SHORTEST_HOLD or (self._was_late and press.gap < SHORTEST_HOLD)
            flaws = LATE * is_late + LEAD_LATE * self._was_late
            self._was_late = is_late
            rows.append((press.cell, flaws, press.hold, press.lead_hold, press.gap))
        table = np.fromiter(chain(*sorted(rows)), float).reshape(len(rows), -1)
        cells, all_flaws = table[:, 0].astype(np.intp), table[:, 1].astype(np.intp)
        return self._vocabulary.slots(cells, table[:, 2:], all_flaws)

    def _start_sample(self) -> None:
        self._codes: dict[int, int] = {}
        self._keys = self._common_pairs = self._long_holds = 0
        self._started_at = math.inf

    def _kind_of(self, presses: list[KeyPress]) -> TypingKind | None:
        if self._now - self._started_at < INHUMAN_GAP * (self._keys - 1):
            return None
        kind = self._kinds.kind_of([(p.key, p.cell >= _KEY_CELLS, p.gap) for p in presses])
        is_writing = self._games.is_writing(self._codes, self._common_pairs, self._long_holds)
        # Figures use as few keys as a game does, but a game has letters among its digits.
        is_figures = kind is TypingKind.FIGURES and LETTERS.isdisjoint(self._codes)
        return kind if is_writing or (is_figures and not self._long_holds) else None

    def _press(self, code: int, t: float) -> None:
        if code in SHORTCUT_MODIFIERS:
            self._presses += code not in self._modifiers
            self._modifiers[code] = t
            self._previous = None
            return
        held = self._down.get(code)
        if held is not None and self._is_repeat(held, t):
            held.last_seen = t
            held.repeats = True
            return
        self._presses += 1
        previous = self._previous
        self._same_key_run = self._same_key_run + 1 if previous and previous.code == code else 1
        key = COUNTED_AS.get(code)
        if key is None or (self._modifiers and self._in_shortcut(t)):
            self._down.pop(code, None)
            self._previous = None
            return
        press = self._down[code] = self._previous = KeyPress(
            code, key, t, self._vocabulary.key_cells[key], t
        )
        if self._same_key_run > 2:  # No word does this: it is deleting, or moving a cursor.
            del self._down[code]
            return
        if previous is not None and t - previous.at < PAUSE and not previous.repeats:
            self._link(previous, press)
        self._unsampled.append(press)
        if not self._keys:
            self._started_at = t
        self._keys += 1
        self._codes[code] = self._codes.get(code, 0) + 1
        # However slowly it was typed.
        self._common_pairs += bool(previous and (previous.key, key) in self._vocabulary.pair_cells)

    def _is_repeat(self, held: KeyPress, t: float) -> bool:
        # Only the latest key repeats, so a second press of an earlier one means a lost release.
        return held is self._previous and t - held.last_seen < LOST_AFTER

    def _in_shortcut(self, t: float) -> bool:
        return t - max(self._modifiers.values()) < MODIFIER_LOST_AFTER

    def _link(self, previous: KeyPress, press: KeyPress) -> None:
        press.gap = press.at - previous.at
        cell = self._vocabulary.pair_cells.get((previous.key, press.key))
        if cell is None:  # A rare pair: keeping the earlier key's hold could identify it.
            return
        press.cell = cell
        if previous.hold < LOST_AFTER:
            press.lead_hold = previous.hold
        elif self._down.get(previous.code) is previous:
            previous.overlapped_by = press
            press.awaits += 1

    def _release(self, code: int, t: float) -> None:
        self._modifiers.pop(code, None)
        press = self._down.pop(code, None)
        if press is None:
            return
        hold = t - press.at
        follower, press.overlapped_by = press.overlapped_by, None
        press.awaits -= 1
        if follower is not None:
            follower.awaits -= 1
        if hold > LONG_HOLD and code not in SHIFTS:
            self._long_holds += 1
        elif hold < LOST_AFTER:
            press.hold = hold
            if follower is not None:
                follower.lead_hold = hold
