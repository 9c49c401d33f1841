"""Ends the guard's children when Android kills the guard, which gets no say in that."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# Each line lists every live group, and the input ends only when this process does.
_SCRIPT = 'while read -r line; do live=$line; done; [ -z "$live" ] || kill -s KILL -- $live'


class Reaper:
    """One sleeping shell for all the children, since Android counts an app's processes."""

    def __init__(self) -> None:
        self._groups: set[int] = set()
        self._shell: subprocess.Popen[bytes] | None = None

    @contextmanager
    def covering(self, group: int) -> Iterator[None]:
        self._groups.add(group)
        self._tell()
        try:
            yield
        finally:
            self._groups.discard(group)
            self._tell()

    def _tell(self) -> None:
        with suppress(OSError):  # The guard is of use without it.
            if self._shell is None or self._shell.poll() is not None:
                self._shell = subprocess.Popen(
                    ["sh", "-c", _SCRIPT],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
            assert self._shell.stdin is not None
            self._shell.stdin.write(" ".join(f"-{one}" for one in self._groups).encode() + b"\n")
