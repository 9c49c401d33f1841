"""A real D-Bus daemon, as both buses, with stand-ins for logind and a notification server."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from .logind import SESSION, Logind, path_of
from .services import Service

CONFIG = """<busconfig><listen>unix:path={}/bus</listen><policy context="default">
<allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
</policy></busconfig>"""


class Notifications(Service):
    name = "org.freedesktop.Notifications"

    def __init__(self, address):
        super().__init__(address)
        self.abilities, self.shown = ["body"], []
        # For each that was shown: its buttons by key, and whether it is critical.
        self.buttons, self.urgent = [], []
        # The numbers of those that were taken down, from 1.
        self.closed = []

    def on_GetCapabilities(self, call):
        return "as", self.abilities

    def on_GetServerInformation(self, call):
        return "ssss", "stand-in", "", "1", "1.2"

    def on_Notify(self, call):
        self.shown.append(tuple(call.body[3:5]))
        self.buttons.append(dict(zip(call.body[5][::2], call.body[5][1::2], strict=True)))
        self.urgent.append("urgency" in call.body[6] and call.body[6]["urgency"].value == 2)
        return "u", len(self.shown)

    def on_CloseNotification(self, call):
        self.closed.append(call.body[0])
        return ("",)

    def press(self, key):
        number = max(n for n, buttons in enumerate(self.buttons, 1) if key in buttons)
        self.signal("/org/freedesktop/Notifications", self.name, "ActionInvoked", "us", number, key)


class Bus:
    def __init__(self, processes, notifies=True):
        self._processes, self._services = processes, []
        self.folder = Path(tempfile.mkdtemp(prefix="bus-"))  # A socket's path must be short.
        self.address = f"unix:path={self.folder}/bus"
        (self.folder / "bus.conf").write_text(CONFIG.format(self.folder))
        self.start_daemon()
        for kind in ("SYSTEM", "SESSION"):
            processes.env[f"DBUS_{kind}_BUS_ADDRESS"] = self.address
        self.logind = self.serve(Logind).start()
        if notifies:
            self.notifier = self.serve(Notifications).start()

    def start_daemon(self):
        options = ("--nofork", "--print-address", "--config-file", self.folder / "bus.conf")
        self.daemon = self._processes.start(
            "dbus-daemon", *options, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        with self.daemon.stdout:
            assert self.daemon.stdout.readline()

    def serve(self, kind):
        """Return a stand-in, not yet started, that ends with the bus."""
        self._services.append(kind(self.address))
        return self._services[-1]

    def close(self):
        for service in self._services:
            service.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def notifications(self):
        return [summary for summary, _ in self.notifier.shown]

    @property
    def lock_requests(self):
        return len(self.logind.locks)

    @property
    def locked_hint(self):
        return self.logind.value(path_of("1"), SESSION, "LockedHint")

    def set_locked_hint(self, locked):
        self.logind.set_locked_hint(locked)
