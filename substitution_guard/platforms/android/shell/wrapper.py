"""`guardctl shell`: a program on a pty of its own, with the guard told when keys are pressed."""

import fcntl
import math
import os
import select
import signal
import subprocess
import termios
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ....errors import GuardError
from ....storage.paths import Home
from ...host.programs import become, given_environment
from .keys import Keystrokes, PinEntry
from .link import RETRY_AFTER, Link

# Set for the program, so that a start-up file does not wrap it again.
INSIDE = "GUARDCTL_SHELL"

KEYBOARD, SCREEN = 0, 1
CHUNK = 1 << 16
_ENDING = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


def run_guarded(home: Home, program: Sequence[str]) -> int:
    """Return the program's exit status, as a shell would give it."""
    if os.environ.get(INSIDE):  # A second wrapper would count every key twice.
        become(program)
    modes = termios.tcgetattr(KEYBOARD)
    with _signals() as signals:
        # Android does not let an app flush a terminal while it sets its modes.
        tty.setraw(KEYBOARD, termios.TCSANOW)
        try:
            return _Relay(home, program, modes, signals).run()
        finally:
            with suppress(termios.error):  # The terminal has gone.
                termios.tcsetattr(KEYBOARD, termios.TCSANOW, modes)


@contextmanager
def _signals() -> Iterator[int]:
    """Yield a pipe from which the number of each signal can be read."""
    reads, writes = os.pipe()
    os.set_blocking(writes, False)
    signal.set_wakeup_fd(writes)
    for number in (signal.SIGCHLD, signal.SIGWINCH, *_ENDING):
        signal.signal(number, lambda *_: None)
    try:
        yield reads
    finally:
        signal.set_wakeup_fd(-1)


class _Relay:
    def __init__(self, home: Home, program: Sequence[str], modes: list[Any], signals: int) -> None:
        self._program, self._signals = program, signals
        # The program's end stays open here too, so the pty never reports an error.
        self._pty, self._its_end = os.openpty()
        termios.tcsetattr(self._its_end, termios.TCSANOW, modes)
        os.set_blocking(self._pty, False)
        self._resize()
        self._child: subprocess.Popen[bytes] | None = None
        self._unsent = b""
        self._keys, self._last_key_at = Keystrokes(), -math.inf
        # While there is one, nothing passes to or from the program.
        self._entry: PinEntry | None = None
        self._link = Link(home, self._show)

    def run(self) -> int:
        self._link.mend()
        if self._link.fault and self._entry is None:
            _print(f"guardctl: not guarded yet: {self._link.fault}\n")
        while True:
            if self._entry is None and (status := self._tend_child()) is not None:
                return status
            if (ending := self._turn()) is not None:
                return 128 + ending

    def _tend_child(self) -> int | None:
        self._child = self._child or self._start()
        if (status := self._child.poll()) is None:
            return None
        # Bounded, since a job left in the background may never stop printing.
        for _ in range(64):
            if not self._relay_output():
                break
        return status if status >= 0 else 128 - status

    def _start(self) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                self._program,
                stdin=self._its_end,
                stdout=self._its_end,
                stderr=self._its_end,
                env=given_environment() | {INSIDE: "1"},
                start_new_session=True,
                preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            )
        except OSError as error:
            raise GuardError(f"cannot run {self._program[0]}: {error.strerror}") from None

    def _turn(self) -> int | None:
        """Wait for something to happen and deal with it. Return a signal that ends the relay."""
        is_open = self._entry is None
        link = -1 if self._link.connection is None else self._link.connection.fileno()
        wanted = {self._signals: True, link: link >= 0, self._pty: is_open}
        wanted[KEYBOARD] = len(self._unsent) < CHUNK
        readable, writable, _ = select.select(
            [source for source, is_wanted in wanted.items() if is_wanted],
            [self._pty] if self._unsent else [],
            [],
            None if is_open or link >= 0 else RETRY_AFTER,
        )
        now = time.monotonic()
        if self._signals in readable and (ending := self._take_signals()):
            return ending
        if link in readable:
            self._link.hear()
        if KEYBOARD in readable or not is_open:
            self._link.mend()
        if KEYBOARD in readable and not self._take_input(now):
            return signal.SIGHUP
        if writable:
            with suppress(BlockingIOError):
                self._unsent = self._unsent[os.write(self._pty, self._unsent) :]
        if self._pty in readable and self._entry is None:
            self._relay_output()
        return None

    def _take_signals(self) -> int | None:
        numbers = os.read(self._signals, 256)
        if signal.SIGWINCH in numbers:
            self._resize()
        return next((number for number in numbers if number in _ENDING), None)

    def _take_input(self, now: float) -> bool:
        """Return whether the terminal is still there."""
        try:
            read = os.read(KEYBOARD, CHUNK)
        except OSError:
            return False
        if self._entry is None:
            self._last_key_at = now
            if self._keys.is_key(read, now, self._asks_for_password()):
                self._link.tap(now)
            self._unsent += read
        elif (entry := self._entry.push(read, now)) is not None:
            self._link.offer(entry)
        return bool(read)

    def _asks_for_password(self) -> bool:
        """A line editor turns off both echo and line mode; a password prompt, echo alone."""
        local_modes: int = termios.tcgetattr(self._pty)[tty.LFLAG]
        return local_modes & (termios.ECHO | termios.ICANON) == termios.ICANON

    def _relay_output(self) -> bool:
        try:
            output = os.read(self._pty, CHUNK)
        except OSError:
            return False
        _write(output)
        return bool(output)

    def _resize(self) -> None:
        with suppress(termios.error):
            termios.tcsetwinsize(self._pty, termios.tcgetwinsize(KEYBOARD))

    def _show(self, notice: str | None) -> None:
        if notice is not None:
            self._unsent = b""
            self._entry = self._entry or PinEntry(self._last_key_at)
            _print(f"\nguardctl: {notice}\nPIN: ")
        elif self._entry is not None:
            self._entry, self._keys = None, Keystrokes()
            _print("\nguardctl: carry on\n")


def _print(text: str) -> None:
    _write(text.replace("\n", "\r\n").encode())


def _write(output: bytes) -> None:
    with suppress(OSError):  # The terminal has gone, which the next read finds.
        while output:
            output = output[os.write(SCREEN, output) :]
