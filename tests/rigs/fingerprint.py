"""Real fprintd with libfprint's virtual reader, on the rig's bus. polkit is a stand-in."""

import getpass
import socket
import subprocess

from ..support import wait_for
from .services import Service

VERIFY, ENROL, FOR_OTHERS = (
    f"net.reactivated.fprint.device.{action}" for action in ("verify", "enroll", "setusername")
)


class Polkit(Service):
    name = "org.freedesktop.PolicyKit1"
    allowed = frozenset({VERIFY})

    def on_GetAll(self, call):
        return "a{sv}", {}

    def on_CheckAuthorization(self, call):
        return "(bba{ss})", [call.body[1] in self.allowed, False, {}]


class FingerprintReader:
    def __init__(self, processes, bus):
        self._processes, self._socket = processes, bus.folder / "reader"
        self.polkit = bus.serve(Polkit).start()
        self._log = processes.folder / "fprintd.log"
        (prints := processes.folder / "prints").mkdir()
        env = {"FP_VIRTUAL_DEVICE": str(self._socket), "STATE_DIRECTORY": str(prints)}
        # No driver for a real reader that this machine may have, under either name of the list.
        env |= {f"FP_DRIVERS_{name}": "virtual_device" for name in ("WHITELIST", "ALLOWLIST")}
        with self._log.open("w") as log:
            self.daemon = processes.start(
                *("stdbuf", "-oL", "/usr/libexec/fprintd", "--no-timeout"),
                env=env | {"G_MESSAGES_DEBUG": "all"},
                stdout=log,
                stderr=log,
            )
        wait_for(lambda: self._count("D-Bus service launched"), "fprintd")

    def _count(self, words):
        return self._log.read_text().count(words)

    @property
    def scans(self):
        """How many times it has been asked to judge a finger."""
        return self._count("start verification")

    @property
    def is_claimed(self):
        """The virtual reader listens only while it is open."""
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self._socket)) == 0

    def _wants_a_finger(self):
        _, _, latest = self._log.read_text().rpartition("finger status change: ")
        return latest.startswith("FP_FINGER_STATUS_NEEDED\n")

    def send(self, command):
        # Sent while a scan is ending, it would be spent on that scan, and hang the virtual reader.
        wait_for(self._wants_a_finger, "the reader to ask for a finger")
        with socket.socket(socket.AF_UNIX) as reader:
            reader.connect(str(self._socket))
            reader.sendall(command.encode())
            reader.recv(1)  # It hangs up once it has read the command.

    def touch(self, finger):
        self.send(f"SCAN {finger}")

    def tool(self, name, user=None):
        command = (f"fprintd-{name}", user or getpass.getuser())
        return self._processes.start(*command, stdout=subprocess.DEVNULL)

    def enrol(self, finger, user=None):
        self.polkit.allowed = {VERIFY, ENROL, FOR_OTHERS}
        enrolling = self.tool("enroll", user)
        for _ in range(5):
            self.touch(finger)
        assert enrolling.wait(30) == 0
        self.polkit.allowed = {VERIFY}
