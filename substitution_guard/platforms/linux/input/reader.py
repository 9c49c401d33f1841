"""Reading an input source on the daemon's loop."""

import asyncio
import os
from collections.abc import Callable

_READ_SIZE = 1 << 16


class Reader:
    """Owns a non-blocking descriptor, and passes on its bytes until either end closes.

    After each read it leaves the source alone for `rest()` seconds, so that a mouse does not wake
    the guard for every report. Once a rest has brought nothing, it waits with no timer.
    """

    def __init__(
        self,
        fd: int,
        on_data: Callable[[bytes], None],
        on_gone: Callable[[], None],
        rest: Callable[[], float],
    ) -> None:
        self._fd, self._on_data, self._on_gone, self._rest = fd, on_data, on_gone, rest
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._loop.add_reader(fd, self._read)

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._loop.remove_reader(self._fd)
        os.close(self._fd)

    def _read(self) -> None:
        try:
            data = os.read(self._fd, _READ_SIZE)
        except BlockingIOError:
            self._read_again(after=0)
            return
        except OSError:  # ENODEV, which can come long before the node is removed.
            data = b""
        if not data:
            self._on_gone()
            return
        # First, so that the time that `on_data` takes is part of the rest.
        self._read_again(after=self._rest() if len(data) < _READ_SIZE else 0)
        self._on_data(data)

    def _read_again(self, after: float) -> None:
        """With no time to wait, that is as soon as there is something to read."""
        if after and self._timer is None:
            self._loop.remove_reader(self._fd)
        elif not after and self._timer is not None:
            self._loop.add_reader(self._fd, self._read)
        self._timer = self._loop.call_later(after, self._read) if after else None
