"""What a terminal's input amounts to: a keystroke to time, or a PIN. Pure."""

import math
import re

from ....storage.pin import LONGEST

# The same key again within this long is auto-repeat.
REPEATS_WITHIN = 0.09
PAUSE = 1.0

_PASTE_MARK = re.compile(rb"\x1b\[20([01])~")
# One character, perhaps with Alt; or a cursor, editing or function key. The terminal's own
# replies and mouse reports end in other letters.
_ONE_KEY = re.compile(r"\x1b?[^\ufffd]|\x1b\[[\d;]*[ABCDFHPQSZ~]|\x1bO[A-Z]")
_SEQUENCE = re.compile(rb"\x1b(\[[0-?]*[ -/]*[@-~]|O.)?")
_ERASE, _KILL = b"\x7f\b", b"\x03\x15"


class Keystrokes:
    """Tells a key from a paste, a swiped word, auto-repeat and what the terminal itself sends."""

    def __init__(self) -> None:
        self._is_pasting = False
        self._tail = b""
        self._at = -math.inf

    def is_key(self, read: bytes, now: float, is_secret: bool) -> bool:
        was_pasting, before, gap = self._is_pasting, self._tail, now - self._at
        # The mark that ends a paste may be split between two reads.
        marks = _PASTE_MARK.findall(before + read if was_pasting else read)
        if marks:
            self._is_pasting = marks[-1] == b"0"
        keeps = self._is_pasting or not (is_secret or marks)
        self._tail, self._at = read[-5:] if keeps else b"", now
        if is_secret or was_pasting or marks or (read[-5:] == before and gap < REPEATS_WITHIN):
            return False
        return _ONE_KEY.fullmatch(read.decode(errors="replace")) is not None


class PinEntry:
    """The prompt opens in mid-sentence, so whatever is typed before a pause is thrown away."""

    def __init__(self, last_key_at: float) -> None:
        self._last_key_at = last_key_at
        self._typed = bytearray()

    def push(self, read: bytes, now: float) -> str | None:
        """Return the entry, once Enter is pressed."""
        if now - self._last_key_at < PAUSE:
            self._last_key_at = now
            return None
        for byte in _SEQUENCE.sub(b"", read):
            if byte in b"\r\n":
                entry, self._typed = self._typed.decode(errors="replace"), bytearray()
                return entry
            if byte in _ERASE:
                self._typed = bytearray(self._typed.decode(errors="replace")[:-1].encode())
            elif byte in _KILL:
                self._typed.clear()
            elif byte >= 0x20 and len(self._typed) <= 4 * LONGEST:
                self._typed.append(byte)
        return None
