"""A stand-in for `systemctl` and `loginctl`, since a user manager needs a booted systemd.

It runs the user unit's own commands, from the files that set-up wrote. Run as a script, it is
`systemctl`. The real one is in tests/system.
"""

import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

UNIT = "substitution-guard.service"


class UserManager:
    def __init__(self, processes):
        from .lockers import put_on_path

        self._folder = processes.folder / "manager"
        self._folder.mkdir()
        self.units = processes.folder / ".config/systemd/user"
        put_on_path(processes, "systemctl", f'exec {sys.executable} -IS {__file__} "$@"')
        put_on_path(processes, "loginctl", f'cat "{self._folder}/${{4#*=}}"')
        put_on_path(processes, "journalctl", f"cat {self._folder}/log")
        self.say(Display="1", State="active", SystemState="running", ActiveState="active")

    def say(self, **properties):
        """Set what any unit, user or session has for these."""
        for name, value in properties.items():
            (self._folder / name).write_text(value)

    @property
    def pid(self):
        return _pid(self._folder)

    @property
    def log(self):
        return (self._folder / "log").read_text()

    def close(self):
        if self.pid:
            os.killpg(self.pid, signal.SIGKILL)


def _pid(folder):
    with suppress(OSError):
        pid = int((folder / "pid").read_text())
        if ") Z " not in Path(f"/proc/{pid}/stat").read_text():
            return pid
    return 0


def _commands(key):
    drop_in = Path.home() / f".config/systemd/user/{UNIT}.d/paths.conf"
    lines = drop_in.read_text().splitlines() if drop_in.exists() else []
    values = [line.partition("=")[2] for line in lines if line.startswith(f"{key}=")]
    return [shlex.split(one.replace("%%", "%").replace("$$", "$")) for one in values if one]


def _stop(folder, log):
    if pid := _pid(folder):
        os.kill(pid, signal.SIGTERM)
        while _pid(folder):
            time.sleep(0.02)
        env = os.environ | {"SERVICE_RESULT": "success"}
        for program, *arguments in _commands("ExecStopPost"):
            command = [program.removeprefix("-"), *arguments]
            subprocess.run(command, env=env, stdout=log, stderr=log, check=True)


def _start(folder, log):
    if (folder / "refuses").exists():
        log.write("it went wrong\n")
        sys.exit(1)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
        notices.bind(f"\0manager-{os.getpid()}")
        notices.settimeout(60)
        env = os.environ | {"NOTIFY_SOCKET": f"@manager-{os.getpid()}"}
        (command,) = _commands("ExecStart")
        main = subprocess.Popen(command, env=env, stdout=log, stderr=log, start_new_session=True)
        (folder / "pid").write_text(str(main.pid))
        assert notices.recv(64) == b"READY=1"


if __name__ == "__main__":
    folder = Path.home() / "manager"
    verb = next(word for word in sys.argv[1:] if not word.startswith("-"))
    if (folder / "absent").exists() and "--user" in sys.argv:
        sys.exit("Failed to connect to bus")
    with (folder / "log").open("a") as log:
        if verb == "show":
            name = next(word for word in sys.argv if "--property" in word).partition("=")[2]
            print(_pid(folder) if name == "MainPID" else (folder / name).read_text())
        if verb in ("stop", "restart"):
            _stop(folder, log)
        if verb == "restart":
            _start(folder, log)
