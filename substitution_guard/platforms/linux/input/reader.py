"""Reading an input source on the daemon's loop, with few wake-ups however fast it reports."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

_READ_SIZE = 24 << 10
# Waking for each report of a 1,000 Hz mouse would cost more than all the rest, so reports, which
# their source has stamped, are left to gather. The kernel has room for 3,072 bytes of a mouse's.
LONGEST_REST = 0.016
SHORTEST_REST = 0.001
BYTES_PER_READ = 1152


class Reader:
    """Owns a non-blocking descriptor, and passes on its bytes until either end closes."""

    def __init__(
        self, fd: int, rests: bool, on_data: Callable[[bytes], None], on_gone: Callable[[], None]
    ) -> None:
        self._fd, self._rests, self._on_data, self._on_gone = fd, rests, on_data, on_gone
        self._loop = asyncio.get_running_loop()
        self._resting: asyncio.TimerHandle | None = None
        self._rest = SHORTEST_REST
        self._loop.add_reader(fd, self._read)

    def close(self) -> None:
        if self._resting is not None:
            self._resting.cancel()
        self._loop.remove_reader(self._fd)
        os.close(self._fd)

    def discard_queued(self) -> None:
        with suppress(OSError):
            while os.read(self._fd, _READ_SIZE):
                pass

    def _read(self) -> None:
        try:
            data = os.read(self._fd, _READ_SIZE)
        except BlockingIOError:
            self._resting = None
            self._loop.add_reader(self._fd, self._read)
            return
        except OSError:  # ENODEV, which can come long before the node is removed.
            data = b""
        if not data:
            self._on_gone()
            return
        if self._rests:
            if self._resting is None:
                self._loop.remove_reader(self._fd)
            else:
                fitting = self._rest * BYTES_PER_READ / len(data)
                self._rest = max(SHORTEST_REST, min(fitting, 2 * self._rest, LONGEST_REST))
            self._resting = self._loop.call_later(self._rest, self._read)
        self._on_data(data)
