"""A guarded shell's connection to the daemon. The shell never waits for it, and outlives it."""

import math
import select
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from ....control.client import connect, greeting
from ....control.decoding import decode
from ....control.protocol import AttachShell
from ....control.shell_messages import Notice, Offered, Tapped
from ....errors import GuardError
from ....storage.paths import Home
from .block import Block

RETRY_AFTER = 2.0
GREETS_WITHIN = 1.0

BLOCKED_ALONE = "This shell is blocked, and the guard is not running. Give the PIN."


class Link:
    """`show` is given a notice when the shell must stop, and None when it may go on."""

    def __init__(self, home: Home, show: Callable[[str | None], None]) -> None:
        self._home, self._block, self._show = home, Block(home), show
        self.connection: socket.socket | None = None
        self.fault: str | None = None
        self._unread = b""
        self._tried_at = -math.inf
        # Whether the block is known only from the disk.
        self._is_blocked_alone = False
        self._is_stopped = False

    def mend(self) -> None:
        """Connect, unless that has been done or was tried a moment ago."""
        if self.connection is not None or time.monotonic() - self._tried_at < RETRY_AFTER:
            return
        self._tried_at = time.monotonic()
        try:
            self.connection, self.fault = connect(self._home), None
        except (GuardError, OSError) as error:
            self.fault = str(error)
        else:
            self.connection.setblocking(False)
            self._send(greeting(AttachShell()))
            if select.select([self.connection], [], [], GREETS_WITHIN)[0] and self.hear():
                return
        self._follow_disk()

    def hear(self) -> bool:
        """Read what has arrived, and return whether the daemon is still there."""
        if self.connection is None:
            return False
        arrived = b""
        with suppress(OSError):
            arrived = self.connection.recv(1 << 16)
        *lines, self._unread = (self._unread + arrived).split(b"\n")
        try:
            for line in lines:
                notice = decode(line, Notice)
                self._is_blocked_alone = False
                self._tell(notice.text)
        except GuardError as why:
            self.fault, arrived = f"the guard refused this shell: {why}", b""
        if not arrived:
            self._hang_up()
        return bool(arrived)

    def tap(self, at: float) -> None:
        self._send(Tapped(at).encode())

    def offer(self, entry: str) -> None:
        """Have the PIN checked: by the daemon, or here if there is none."""
        self._tried_at = -math.inf
        self.mend()
        if self.connection is not None:
            self._send(Offered(entry).encode())
        elif not (gate := self._block.gate()).is_set or (entry and gate.check(entry, "shell")):
            self._block.keep(False)
            self._is_blocked_alone = False
            self._tell(None)
        else:
            self._tell(self._block.refusal() if entry else BLOCKED_ALONE)

    def _hang_up(self) -> None:
        if self.connection is not None:
            self.connection.close()
        self.connection, self._unread = None, b""
        # Stopping the daemon is no way out of a challenge.
        if self._is_stopped and self._block.has_pin:
            self._block.keep(True)
        self._follow_disk()

    def _follow_disk(self) -> None:
        was_blocked, self._is_blocked_alone = self._is_blocked_alone, self._block.is_set
        if self._is_blocked_alone and not was_blocked:
            self._tell(BLOCKED_ALONE)
        elif self._is_stopped and not self._is_blocked_alone:
            self._tell(None)

    def _tell(self, notice: str | None) -> None:
        self._is_stopped = notice is not None
        self._show(notice)

    def _send(self, line: bytes) -> None:
        if self.connection is not None:
            with suppress(OSError):  # A daemon that is stuck or gone loses the message.
                self.connection.send(line)
