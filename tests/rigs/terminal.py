"""A real terminal, tmux, on a socket of its own."""

import subprocess

from ..support import wait_for


class Terminal:
    def __init__(self, processes, *command, rows=30):
        self._processes = processes
        # A socket's path is short, so this one is relative to the test's folder.
        self._tmux = ("tmux", "-u", "-S", "tmux.sock", "-f", "/dev/null")
        processes.start(*self._tmux, "-D", cwd=processes.folder, stdin=subprocess.DEVNULL)
        wait_for((processes.folder / "tmux.sock").exists, "tmux")
        self._run("new-session", "-d", "-x", "80", "-y", str(rows), *command)

    def _run(self, *arguments):
        return subprocess.run(
            (*self._tmux, *arguments),
            cwd=self._processes.folder,
            env=self._processes.env,
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    def type(self, text):
        self._run("send-keys", "-l", text)

    def screen(self, colours=False):
        return self._run("capture-pane", "-p", *["-e"] * colours)

    def await_text(self, text):
        try:
            return wait_for(lambda: text in (shown := self.screen()) and shown, repr(text))
        except AssertionError:
            print(self.screen())
            raise
