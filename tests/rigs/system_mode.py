"""System mode without root's changes to this machine: its folders lie in a temporary one.

Run as a module, it is `guardctl` with those folders, and with the stand-in for /dev/input.
"""

import getpass
import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from substitution_guard.control.client import connect, greeting
from substitution_guard.control.protocol import VERSION
from substitution_guard.platforms.linux.input import evdev_node
from substitution_guard.storage.paths import Home

from ..support import wait_for
from . import input_nodes
from .guard import Guard, message
from .lockers import put_on_path

# The service trusts root, so root is no owner.
OWNER = pwd.getpwnam("nobody" if os.geteuid() == 0 else getpass.getuser())
_AS_OWNER = """import os, socket, sys
os.setuid(int(sys.argv[1]))
with socket.socket(socket.AF_UNIX) as guard:
    guard.connect(sys.argv[2])
    guard.sendall(sys.argv[3].encode())
    print(guard.makefile().readline())
"""


def system_home(folder, runtime):
    return Home(folder / "profile.yaml", folder / "state", runtime, OWNER.pw_name)


class SystemGuard(Guard):
    """Takes over the home of a guard that is not running."""

    def __init__(self, guard, bus, nodes):
        super().__init__(guard.processes, guard.home)
        self._runtime = Path(tempfile.mkdtemp(prefix="system-"))
        self._runtime.chmod(0o755)
        self.paths = system_home(self.home, self._runtime)
        self.keyboard = nodes.plug(0, input_nodes.KEYBOARD)
        bus.logind.log_in("1", OWNER.pw_uid)
        command = f"{sys.executable} -m {__name__} {self.home} {self._runtime}"
        root = Path(__file__).parents[2]
        put_on_path(self.processes, "guardctl", f'PYTHONPATH={root} exec {command} "$@"')

    def close(self):
        shutil.rmtree(self._runtime)

    def start(self):
        super().start("--system", OWNER.pw_name)
        wait_for(lambda: self.status()["collectors"]["evdev"]["devices"], "the keyboard")

    def start_agent(self):
        with self.log.open("a") as log:
            agent = self.processes.start("guardctl", "agent", stdin=subprocess.DEVNULL, stderr=log)
        self.await_agent()
        return agent

    def await_agent(self, is_there=True):
        wait_for(lambda: self.status()["collectors"]["agent"]["available"] == is_there, "the agent")

    def ask_as_owner(self, command, **arguments):
        line = json.dumps({"command": command, "version": VERSION, **arguments}) + "\n"
        client = (sys.executable, "-c", _AS_OWNER, str(OWNER.pw_uid), self.paths.socket, line)
        return json.loads(subprocess.check_output(client, timeout=60))


class ScriptedAgent:
    """Says what a test tells it to, and keeps all that the service says."""

    def __init__(self, guard):
        self._guard, self._connection, self.heard = guard, connect(guard.paths), []
        self._connection.settimeout(None)
        threading.Thread(target=self._listen, daemon=True).start()
        self._connection.sendall(greeting(message("attach_agent")))
        self.await_order("use_settings")

    def _listen(self):
        with suppress(OSError), self._connection, self._connection.makefile() as lines:
            for line in lines:
                self.heard.append(json.loads(line))

    def say(self, command, **fields):
        self._connection.sendall(json.dumps({"command": command, **fields}).encode() + b"\n")

    def orders(self, name):
        return [order for order in self.heard if order.get("command") == name]

    def await_order(self, name, count=1):
        return wait_for(lambda: self.orders(name)[count - 1 :], f"the order to {name}")[0]

    def leave(self):
        self._connection.shutdown(2)
        self._guard.await_agent(is_there=False)


if __name__ == "__main__":
    from substitution_guard.cli import main

    home = system_home(*map(Path, sys.argv[1:3]))
    Home.at = Home.of_system = lambda _: home
    evdev_node.ioctl = input_nodes.ioctl
    main(sys.argv[3:])
