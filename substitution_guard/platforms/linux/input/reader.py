"""Reading an input source on the daemon's loop, with few wake-ups however fast it reports."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

_READ_SIZE = 24 << 10


class Reader:
    """Owns a non-blocking descriptor, and passes on its bytes until either end closes.

    `on_data` returns for how many seconds to let the next bytes gather, or 0.
    """

    def __init__(
        self, fd: int, on_data: Callable[[bytes], float], on_gone: Callable[[], None]
    ) -> None:
        self._fd, self._on_data, self._on_gone = fd, on_data, on_gone
        self._loop = asyncio.get_running_loop()
        self._resting: asyncio.TimerHandle | None = None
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
            self._read()

    def discard_queued(self) -> None:
        with suppress(OSError):
            while os.read(self._fd, _READ_SIZE):
                pass

    def _read(self) -> None:
        try:
            data = os.read(self._fd, _READ_SIZE)
        except BlockingIOError:
            self._rest(0)
            return
        except OSError:  # ENODEV, which can come long before the node is removed.
            data = b""
        if not data:
            self._on_gone()
            return
        seconds = 0.0
        try:
            seconds = self._on_data(data)
        finally:
            if not self._is_closed:
                self._rest(seconds if len(data) < _READ_SIZE else 0)

    def _rest(self, seconds: float) -> None:
        if seconds:
            if self._resting is None:
                self._loop.remove_reader(self._fd)
            self._resting = self._loop.call_later(seconds, self._read)
        elif self._resting is not None:
            self._resting = None
            self._loop.add_reader(self._fd, self._read)
