"""The guest as somebody's laptop: the owner is logged in on its seat, at one of the desktops."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

from substitution_guard.control.protocol import VERSION

from ..generated.typing import CODES, OWNER, STRANGER
from ..rigs.guard import Guard
from ..support import wait_for, write_trace
from .desktops import SESSION
from .image import PROJECT
from .machine import Machine

PASSWORD, PIN = "sesame", "4711"
OWN_GUARDCTL = "/home/owner/venv/bin/guardctl"
JOB = "/home/owner/job"
TYPED = "/home/owner/typed"
SLOW = 600
ESCAPE, ENTER = 1, 28

# Jobs run from a terminal of the desktop, as the owner's own commands would.
_SESSION = f"""rm -f {JOB}s; mkfifo {JOB}s
exec foot --app-id=editor --title=canary sh -c '
while read -r _; do setsid bash {JOB} </dev/null >/dev/null 2>&1 & done <>{JOB}s &
stty -icanon -echo && exec cat >>{TYPED}'
"""
# Quicker by seconds than `guardctl status`, and the same whichever mode is installed.
_STATUS = f"""import glob, json, socket
(path,) = glob.glob("/run/substitution-guard/*/*.sock") + glob.glob("/run/user/*/subst*/*.sock")
with socket.socket(socket.AF_UNIX) as guard:
    guard.connect(path)
    guard.sendall(b'{{"command": "status", "version": {VERSION}}}\\n')
    reply = json.loads(guard.makefile().readline())
print(json.dumps(reply.get("result", reply)))  # Some tests start from an earlier release.
"""


def patiently(condition, what):
    return wait_for(lambda: condition() or time.sleep(2), what, SLOW)


def wheel(source, folder):
    build = (sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder)
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def package(folder, *options, source=PROJECT):
    build = (sys.executable, source / "scripts/build_deb.py", "--into", folder, *options)
    env = os.environ | {"PYTHONPATH": str(source)}
    return Path(subprocess.check_output(build, env=env, text=True).strip())


def enrolled_store(processes):
    """Return a store with the PIN and the generated owner, made here since that is quicker."""
    guard = Guard(processes, processes.folder / "enrolled")
    guard.enroll(OWNER.events(6000))
    guard.set_pin()
    return guard.paths.store


class Laptop(Machine):
    def __init__(self, processes, desktop, files=()):
        """The guest's /srv gets `files`, and a trace of the generated owner."""
        write_trace(trace := processes.folder / "owner.jsonl", OWNER.events(6000))
        super().__init__(processes, desktop.layer, desktop.hardware, [*files, trace])
        self.desktop = desktop(self)
        self.write(SESSION, _SESSION, "owner")
        self.desktop.spare_the_processor()
        self.desktop.configure()
        self.desktop.log_in()
        self.await_desktop()

    def install_wheel(self, folder="/srv"):
        install = "/home/owner/venv/bin/pip install --no-index --no-deps --force-reinstall"
        self.root(f"runuser -u owner -- {install} {folder}/*.whl")

    def adopt_store(self, folder="/srv"):
        self.owner(
            f"install -D -m 600 {folder}/guard.db ~/.local/state/substitution-guard/guard.db"
        )

    def await_log(self, event):
        patiently(lambda: self.log(f"GUARD_EVENT={shlex.quote(event)}"), event)

    def await_agent(self):
        self.await_status(lambda now: now["collectors"]["agent"]["available"], "the agent")

    def follow_advice(self, said):
        """Add to the desktop's configuration the line that set-up printed, if it did."""
        self.desktop.configure(*re.findall(r"^  ((?:exec|hl.on).*)", said, re.MULTILINE))

    def type_as_a_stranger(self, typist=STRANGER):
        for sitting in range(50):
            self.play(typist.events(15, sitting))
            if self.status()["state"] != "guarding":
                return
        raise AssertionError("the stranger was never noticed")

    def unlock_the_guard(self):
        self.await_state("locked")
        self.unlock()
        return self.await_state("guarding")

    def assert_undisturbed(self):
        self.await_state("guarding")
        assert self.log("GUARD_EVENT=alarm GUARD_EVENT=locked") == ""
        assert not self.is_locked()

    def await_desktop(self):
        patiently(lambda: self.succeeds("pgrep -xu owner cat"), "the editor")
        self.desktop.show_editor()

    def log_out_and_in(self):
        editor = self.root("pgrep -xu owner cat")
        self.start(self.desktop.logout)
        patiently(lambda: not self.succeeds(f"kill -0 {editor}"), "the logout")
        self.desktop.log_in_again()
        self.await_desktop()

    def start(self, script):
        """Start a script in the owner's session."""
        self.root(f"rm -f {JOB} {JOB}.*")
        self.write(JOB, f"{script}\n", "owner")
        self.root(f"echo >{JOB}s && sleep 0.5")

    def owner(self, script, status=0):
        self.start(f"({script}) >{JOB}.out 2>&1\necho $? >{JOB}.status")
        output, _, found = self.root(
            f"until [ -s {JOB}.status ]; do sleep 0.5; done; cat {JOB}.out; echo; cat {JOB}.status"
        ).rpartition("\n")
        print(f"$ {script}\n{output}")
        assert status is None or int(found) == status, output
        return output.strip()

    def sudo(self, command, *lines, status=0):
        stdin = shlex.join([PASSWORD, *lines])
        return self.owner(f"printf '%s\\n' {stdin} | sudo -k -S -p '' {command}", status)

    def status(self):
        """Return what the owner's `guardctl status --json` would, or None if no guard answers."""
        command = f"setpriv --reuid=owner python3 -IS -c {shlex.quote(_STATUS)}"
        failed, output = self.attempt(command)
        return None if failed else json.loads(output)

    def await_status(self, condition, what):
        return patiently(lambda: (now := self.status()) and condition(now) and now, what)

    def await_state(self, state):
        return self.await_status(lambda now: now["state"] == state, f"the state {state}")

    def begin_log(self):
        self._log_began = self.root("date +%s.%6N")

    def log(self, match=""):
        """Return what the guard has logged since `begin_log`."""
        own = f"--since=@{self._log_began} SYSLOG_IDENTIFIER=substitution-guard"
        return self.root(f"journalctl --sync && journalctl -q -o cat {own} {match}")

    def main_pid(self, unit):
        return self.root(f"systemctl show --value --property=MainPID {unit}")

    def guard_pids(self):
        """Return those of the service and the agent."""
        pids = self.root("pgrep -f 'guardctl (run --system owner|agent)$'").split()
        assert len(pids) == 2, pids
        return pids

    def processor_share(self, seconds=10):
        """Return how much of one processor the service and the agent take between them."""
        files = " ".join(f"/proc/{pid}/stat" for pid in self.guard_pids())
        ticks = f"awk '{{sum += $14 + $15}} END {{print sum}}' {files}"
        before, after = map(int, self.root(f"{ticks}; sleep {seconds}; {ticks}").split())
        return (after - before) / 100 / seconds

    def type(self, text):
        for letter in text:
            for down in (True, False):
                self.key(CODES[letter], down)
                time.sleep(0.1)

    def typed(self):
        """Return all that has reached the editor."""
        return self.root(f"cat {TYPED}")

    def press(self, *codes):
        for down, order in ((True, codes), (False, codes[::-1])):
            for code in order:
                self.key(code, down)
                time.sleep(0.1)

    def is_locked(self):
        return self.desktop.is_locked()

    def unlock(self):
        """Wait for the lock, and give the real password to the real PAM."""
        patiently(self.is_locked, "the lock screen")
        for _ in range(5):  # A lock screen that is still loading drops keys.
            time.sleep(3)
            self.press(ENTER)  # It wakes, or is rid of what was typed at it.
            time.sleep(6)
            self.type(f"{PASSWORD}\n")
            for _ in range(20):
                time.sleep(1)
                if not self.is_locked():
                    return
        raise AssertionError(f"the password does not unlock: {self.screenshot('locked')}")
