"""Reading an input source on the daemon's loop, with few wake-ups however fast it reports."""

import asyncio
import math
import os
from collections.abc import Callable
from contextlib import suppress

_READ_SIZE = 24 << 10


class Reader:
    """Owns a non-blocking descriptor, and passes on its bytes until either end closes.

    `on_data` returns for how many seconds to let the next bytes gather, or 0. If the source cannot
    hold so many, they gather here, and `holds_for` says after each read how soon to read again.
    """

    def __init__(
        self,
        fd: int,
        on_data: Callable[[bytes], float],
        on_gone: Callable[[], None],
        holds_for: Callable[[bytes, float], float] | None = None,
    ) -> None:
        self._fd, self._on_data, self._on_gone, self._holds_for = fd, on_data, on_gone, holds_for
        self._loop = asyncio.get_running_loop()
        self._resting: asyncio.TimerHandle | None = None
        self._gathered, self._due_at = b"", 0.0
        self._is_closed = False
        self._loop.add_reader(fd, self._read)

    def close(self) -> None:
        self._is_closed = True
        if self._resting is not None:
            self._resting.cancel()
        self._loop.remove_reader(self._fd)
        os.close(self._fd)

    def catch_up(self) -> None:
        """Pass on at once what has gathered."""
        if self._resting is not None and not self._is_closed:
            self._resting.cancel()
            self._due_at = 0.0
            self._read()

    def discard_queued(self) -> None:
        self._gathered = b""
        with suppress(OSError):
            while os.read(self._fd, _READ_SIZE):
                pass

    def _read(self) -> None:
        is_gone = False
        try:
            is_gone = not (data := os.read(self._fd, _READ_SIZE))
        except BlockingIOError:
            data = b""
        except OSError:  # ENODEV, which can come long before the node is removed.
            data, is_gone = b"", True
        self._gathered += data
        now = self._loop.time()
        longest = self._holds_for(data, now) if data and self._holds_for else math.inf
        if now + longest < self._due_at:
            self._rest(longest)
            return
        seconds, gathered, self._gathered = 0.0, self._gathered, b""
        try:
            if gathered:
                seconds = self._on_data(gathered)
        finally:
            self._due_at = now + seconds
            if is_gone and not self._is_closed:
                self._on_gone()
            elif not self._is_closed:
                self._rest(min(seconds, longest) if 0 < len(data) < _READ_SIZE else 0)

    def _rest(self, seconds: float) -> None:
        if seconds:
            if self._resting is None:
                self._loop.remove_reader(self._fd)
            self._resting = self._loop.call_later(seconds, self._read)
        elif self._resting is not None:
            self._resting = None
            self._loop.add_reader(self._fd, self._read)
