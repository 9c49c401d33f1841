"""The real `guardctl`, in a home of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from substitution_guard.control import protocol
from substitution_guard.control.client import connect, greeting, request
from substitution_guard.errors import NotRunning
from substitution_guard.events import Move
from substitution_guard.storage.checkpoint import Checkpoint
from substitution_guard.storage.moments import Moment
from substitution_guard.storage.paths import Home
from substitution_guard.storage.store import Store

from ..generated.typing import STRANGER
from ..support import as_lines, wait_for, write_trace
from .processes import children

PIN = "4711"
FEED = greeting(protocol.Feed())


def message(command, **fields):
    return getattr(protocol, command.title().replace("_", ""))(**fields)


def held_until(path):
    """A lock command for a machine with no screen: it runs until the file exists.

    Like a locker it outlives the guard, so it also ends with the test run.
    """
    goes_on = f"os.path.exists('/proc/{os.getpid()}') and not os.path.exists({str(path)!r})"
    script = f"import os, time\nwhile {goes_on}: time.sleep(0.05)"
    return [sys.executable, "-c", script]


class Guard:
    def __init__(self, processes, home):
        self.processes, self.home = processes, home
        self.paths = Home.at(home)
        self.socket = self.paths.socket
        self.log = processes.folder / "guard.log"

    def ctl(self, *arguments, stdin="", status=0):
        done = subprocess.run(
            ["guardctl", "--home", self.home, *arguments],
            input=stdin,
            env=self.processes.env,
            capture_output=True,
            text=True,
            timeout=300,  # `evaluate` takes over a minute on a busy machine.
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json_lines(self, *arguments):
        return [json.loads(line) for line in self.ctl(*arguments, "--json").stdout.splitlines()]

    def enroll(self, events):
        self.ctl("enroll", write_trace(self.processes.folder / "enroll.jsonl", events))

    def set_pin(self):
        self.ctl("pin", "set", stdin=PIN)

    def set_profile(self, **sections):
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / "profile.yaml").write_text(json.dumps(sections))

    def start(self, *options):
        with self.log.open("a") as log:
            command = ("guardctl", "--home", self.home, "run", "--verbose", *options)
            self.daemon = self.processes.start(*command, stdin=subprocess.DEVNULL, stderr=log)
        wait_for(self._answers, "the daemon")

    def _answers(self):
        assert self.daemon.poll() is None, self.log.read_text()
        try:
            return self.status()
        except NotRunning:
            return None

    def stop(self):
        self.daemon.terminate()
        assert self.daemon.wait(20) == 0

    def kill(self):
        """With its stop watcher, as when the machine loses power."""
        if watcher := self.stop_watcher():
            os.kill(watcher, signal.SIGKILL)
        self.daemon.kill()
        self.daemon.wait()

    def stop_watcher(self):
        for pid in children(self.daemon.pid):
            with suppress(OSError):
                if b"deputy" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    return pid
        return None

    def feed(self, events):
        return self.ask("feed", [as_lines(events).encode()])

    @contextmanager
    def sensor(self):
        """Stay connected as a source of input, so that a guard with no display is not blind."""
        with connect(self.paths) as connection:
            connection.sendall(FEED + as_lines([Move(time.time(), 0, 0)]).encode())
            wait_for(lambda: not self.status()["blind"], "the sensor")
            yield

    def sow_doubt(self):
        """Let a stranger type until the confidence has fallen, short of an alarm, and return it."""
        for event in STRANGER.events(100):
            self.feed([event])
            if (status := self.status())["confidence"] < 0.9:
                break
        assert status["confidence"] < 0.9 and status["state"] == "guarding"
        return status["confidence"]

    def ask(self, command, body=(), patience=120, **fields):
        return request(self.paths, message(command, **fields), body, patience)

    def status(self):
        return self.ask("status")

    @property
    def prompts(self):
        """How many of its own have had the keyboard."""
        return self.log.read_text().count("the prompt has the keyboard")

    def checkpoint(self):
        return Checkpoint.read(Store(self.paths.store), Moment.now())

    def state(self):
        return self.status()["state"]

    def await_state(self, state):
        wait_for(lambda: self.state() == state, f"the state {state}")

    def child(self, name):
        found = children(self.daemon.pid).items()
        return next((pid for pid, program in found if program.startswith(name)), None)
