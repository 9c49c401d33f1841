"""The real daemon in a fork of the test: it starts at once, and has what the test has patched."""

import multiprocessing
import os
import sys

import substitution_guard.platforms.linux.desktop  # noqa: F401 (so that no fork has to)
from substitution_guard.daemon.main import run_daemon

from ..support import wait_for
from .guard import Guard


class _Fork(multiprocessing.get_context("fork").Process):
    """With the methods of `Popen` that the rig uses."""

    def poll(self):
        return self.exitcode

    def wait(self, timeout=None):
        self.join(timeout)
        return self.exitcode


class ForkedGuard(Guard):
    daemon = None

    def start(self):
        self.daemon = _Fork(target=self._run)
        self.daemon.start()
        wait_for(self._answers, "the daemon")

    def _run(self):
        os.environ.clear()
        os.environ.update(self.processes.env)
        sys.stderr = self.log.open("a")
        os.dup2(sys.stderr.fileno(), 2)
        run_daemon(self.paths, None, verbose=True)
