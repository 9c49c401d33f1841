"""A bare pty with a program on it, so that its modes and every byte can be seen."""

import fcntl
import os
import termios
import time
from contextlib import suppress

from substitution_guard.platforms.android.shell.keys import PAUSE

from ..support import wait_for

BASH = ("bash", "--norc", "--noprofile")
PROMPT = "ready> "


class Terminal:
    def __init__(self, processes, *command, env=None):
        self.keyboard, self.device = os.openpty()
        os.set_blocking(self.keyboard, False)
        termios.tcsetwinsize(self.keyboard, (24, 80))
        self.first_modes = self.modes()
        self.screen, self._seen = "", 0
        self.process = processes.start(
            *command,
            env={"PS1": PROMPT, "TERM": "xterm", **(env or {})},
            stdin=self.device,
            stdout=self.device,
            stderr=self.device,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def modes(self):
        return termios.tcgetattr(self.device)

    def type(self, text):
        os.write(self.keyboard, text.encode())

    def press(self, key):
        """Type one key, and wait until the program on the pty has taken it."""
        self.type(key)
        time.sleep(0.02)
        wait_for(lambda: not any(fcntl.ioctl(self.device, termios.FIONREAD, bytes(4))), "a read")

    def give_pin(self, pin):
        time.sleep(PAUSE + 0.2)
        self.type(f"{pin}\r")

    def expect(self, text):
        """Wait for text that comes after whatever was last expected."""

        def has_come():
            with suppress(BlockingIOError):
                while True:
                    self.screen += os.read(self.keyboard, 1 << 16).decode(errors="replace")
            return text in self.screen[self._seen :]

        try:
            wait_for(has_come, repr(text))
        except AssertionError:
            print(self.screen[-2000:])
            raise
        self._seen = self.screen.index(text, self._seen) + len(text)

    def works(self):
        self.type("\x15echo $((6 * 7))=\r")
        self.expect("42=")


def guarded_shell(guard, *program):
    command = ("guardctl", "--home", guard.home, "shell", *(program or BASH))
    return Terminal(guard.processes, *command)
