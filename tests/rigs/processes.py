"""Children that see none of the developer's desktop, and that end with the test."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


class Processes:
    def __init__(self, folder):
        self.folder = folder
        self.env = {
            "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/no-bus",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus",
            "SUBSTITUTION_GUARD_INPUT_DIR": f"{folder}/input",
            "SUBSTITUTION_GUARD_USB_ROOT": f"{folder}/usb",
        }
        self._started = []

    def start(self, *command, env=None, **options):
        process = subprocess.Popen(
            command, env=self.env | (env or {}), start_new_session=True, **options
        )
        self._started.append(process)
        return process

    def begin_every_python_with(self, code):
        """Return the folder that holds it."""
        (site := self.folder / "site").mkdir()
        (site / "sitecustomize.py").write_text(code)
        self.env["PYTHONPATH"] = str(site)
        return site

    def end_all(self):
        for process in reversed(self._started):
            if process.poll() is None:
                # Lockers and prompts have sessions of their own.
                for child in children(process.pid):
                    _signal_group(child, signal.SIGKILL)
                # A guard that is asked to stop would start a locker.
                is_guard = "run" in process.args and "guardctl" in str(process.args[0])
                _signal_group(process.pid, signal.SIGKILL if is_guard else signal.SIGTERM)
                try:
                    process.wait(5)
                except subprocess.TimeoutExpired:
                    _signal_group(process.pid, signal.SIGKILL)
                    process.wait()
        self._end_orphans()

    def find(self, word=""):
        """Return the ids of the rig's processes that have this in their command."""
        found, ours = [], os.fsencode(f"HOME={self.folder}")
        for process in Path("/proc").glob("[0-9]*") if self._started else ():
            with suppress(OSError):
                is_ours = ours in (process / "environ").read_bytes().split(b"\0")
                if is_ours and word.encode() in (process / "cmdline").read_bytes():
                    found.append(int(process.name))
        return found

    def _end_orphans(self):
        """A deputy or a locker outlives the guard that started it."""
        for pid in self.find():
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)


def children(pid):
    """Return the live children of a process, as {pid: name}."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            name, _, rest = stat.read_text().partition("(")[2].rpartition(")")
            state, parent = rest.split()[:2]
            if int(parent) == pid and state != "Z":
                found[int(stat.parent.name)] = name
    return found


def stall(*pids, seconds):
    """As a machine that swaps: they all stand still, and then go on one after another."""
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    time.sleep(seconds)
    for pid in pids:
        os.kill(pid, signal.SIGCONT)
        time.sleep(0.5)


def _signal_group(pid, number):
    with suppress(ProcessLookupError):
        os.killpg(pid, number)


def is_running(pid):
    with suppress(OSError):
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    return False
