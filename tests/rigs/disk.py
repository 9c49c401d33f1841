"""Ways for a file to be damaged, and a small real disk that can fill up or turn read-only."""

import os
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from substitution_guard.storage.paths import Home
from substitution_guard.storage.store import Store

from ..support import wait_for
from .guard import Guard

AS_ROOT = ("--map-root-user",) if os.geteuid() else ()
AS_THAT_ROOT = ("--user", "--preserve-credentials") if os.geteuid() else ()


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def set_aside(folder):
    return sorted(folder.glob("*.damaged-*"))


def run_sql(path, statement, *values):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement, values).fetchall()


def flip(path, offset, bit=0):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1 << bit
    path.write_bytes(content)


def overwrite(path):
    path.write_bytes(b"not a database " * 500)


DAMAGE = {
    "overwritten": overwrite,
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:5000]),
    "a page zeroed": lambda path: path.write_bytes(
        (content := path.read_bytes())[:4096] + bytes(4096) + content[8192:]
    ),
}


class Disk:
    """A tmpfs in a mount namespace that ends with the test, and a guard whose home is on it."""

    def __init__(self, processes):
        self._point = processes.folder / "disk"
        self._point.mkdir()
        script = 'mount -t tmpfs -o size=4m none "$0" && echo ready && exec sleep 600'
        command = ("unshare", *AS_ROOT, "--mount", "sh", "-c", script, self._point)
        holder = processes.start(*command, stdout=subprocess.PIPE)
        with holder.stdout:
            assert holder.stdout.readline() == b"ready\n"
        self._enter = ("nsenter", "--target", str(holder.pid), "--mount", *AS_THAT_ROOT)
        self.folder = Path(f"/proc/{holder.pid}/root{self._point}")

        wrapper = processes.folder / "inside" / "guardctl"
        wrapper.parent.mkdir()
        real = shutil.which("guardctl", path=processes.env["PATH"])
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([*self._enter, real])} "$@"\n')
        wrapper.chmod(0o755)
        processes.env["PATH"] = f"{wrapper.parent}:{processes.env['PATH']}"
        self.guard = Guard(processes, self._point / "home")
        self.guard.paths = Home.at(self.folder / "home")

    def put(self, state):
        shutil.copytree(state, self.guard.paths.state)

    def stored(self):
        """SQLite resolves links, so it cannot reach into the namespace. This reads a copy."""
        state = Path(tempfile.mkdtemp(dir=self._point.parent))
        return Store(Path(shutil.copy(self.guard.paths.store, state))).read()

    def fill(self):
        with suppress(OSError), (self.folder / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))

    def make_read_only(self):
        self._remount("ro")

    def mend(self):
        self._remount("rw")
        (self.folder / "filler").unlink(missing_ok=True)

    def _remount(self, mode):
        command = [*self._enter, "mount", "-o", f"remount,bind,{mode}", self._point]
        # It is refused for as long as a file is open for writing.
        wait_for(lambda: subprocess.run(command).returncode == 0, "the remount")
