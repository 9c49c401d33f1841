"""Headless GNOME Shell and KWin on a private bus, with stand-ins for logind and GDM."""

import os
import shutil
import subprocess
import sys
import time

from substitution_guard.platforms.linux.connections.bus import Bus as Client
from substitution_guard.platforms.linux.connections.bus import BusError
from substitution_guard.platforms.linux.setup import user
from substitution_guard.platforms.screen import SHORTEST_LOCK

from ..support import wait_for
from .bus import Bus
from .logind import SESSION, path_of
from .services import Service, variants

WINDOW = """
imports.gi.versions.Gtk = '3.0';
imports.gi.GLib.set_prgname(ARGV[0]);
const {Gtk} = imports.gi;
Gtk.init(null);
new Gtk.Window({title: ARGV[1]}).present();
Gtk.main();
"""
KEYSYMS = {"\n": 0xFF0D, "\x1b": 0xFF1B, "\t": 0xFF09, "↓": 0xFF54}
# Pressed first, since a new keyboard's first key may be lost.
SHIFT = 0xFFE1


class Caller(Service):
    def start(self):
        super().start()
        self._client = Client(self._bus)
        return self

    def ask(self, *arguments):
        """Return the reply, or None if there is none."""
        replies = []

        async def ask():
            replies.append(await self._client.call(*arguments))

        try:
            self._run(ask())
        except BusError:
            return None
        return replies[0]


class DisplayManager(Service):
    name = "org.gnome.DisplayManager"


class Compositor:
    desktop = ""

    def __init__(self, processes):
        self.processes = processes
        self.log = processes.folder / "compositor.log"
        self.bus = Bus(processes, notifies=False)
        processes.env |= {
            "XDG_RUNTIME_DIR": str(self.bus.folder),
            "XDG_CURRENT_DESKTOP": self.desktop,
            "XDG_SESSION_ID": "1",
            "WAYLAND_DISPLAY": "wayland-0",
            "GSETTINGS_BACKEND": "keyfile",
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "NO_AT_BRIDGE": "1",
        }
        self.logind, self.caller = self.bus.logind, self.bus.serve(Caller).start()

    def close(self):
        self.processes.end_all()
        self.bus.close()
        print(self.log.read_text()[-1200:] if self.log.exists() else "")

    def launch(self, *command, **options):
        with self.log.open("a") as log:
            return self.processes.start(*command, stdout=log, stderr=log, **options)

    def open_window(self, app, title="untitled"):
        return self.launch("gjs", "-c", WINDOW, app, title)

    def unlock(self):
        """As GDM does once it has checked the password."""
        time.sleep(SHORTEST_LOCK)  # Nobody gives one sooner.
        self.logind.signal(path_of("1"), SESSION, "Unlock")


class Gnome(Compositor):
    desktop = "GNOME"
    _hands = None

    def set_up(self, function):
        """Call a function of set-up in this session, and return what it says."""
        code = f"from {user.__name__} import *; print(*{function}() or [None])"
        command = (sys.executable, "-c", code)
        return subprocess.check_output(command, env=self.processes.env, text=True).strip()

    def gsettings(self, *words):
        command = ("gsettings", *words)
        return subprocess.check_output(command, env=self.processes.env, text=True).strip()

    def start(self, *options):
        self.gsettings("set", "org.gnome.shell", "welcome-dialog-last-shown-version", "'9999'")
        self.gsettings("set", "org.gnome.desktop.interface", "enable-animations", "false")
        self.gsettings("set", "org.gnome.desktop.background", "picture-options", "none")
        # The shell has a lock screen only under GDM and systemd.
        manager = self.bus.serve(DisplayManager)
        properties = {"org.gnome.DisplayManager.Manager": variants(Version=("s", "43.0"))}
        manager.objects["/org/gnome/DisplayManager/Manager"] = properties
        manager.start()
        own_run = 'mount -t tmpfs run /run && mkdir -p /run/systemd/seats && exec "$@"'
        as_user = ("--map-current-user", "--keep-caps") if os.geteuid() else ()
        self.server = self.launch(
            *("unshare", "--mount", *as_user, "sh", "-c", own_run, "sh"),
            *("gnome-shell", "--headless", "--wayland", "--no-x11", *options),
            *("--virtual-monitor", "800x600", "--wayland-display", "wayland-0"),
        )
        wait_for(lambda: "GNOME Shell started" in self.log.read_text(), "the shell", 90)
        self.launch("gjs", "/usr/share/gnome-shell/org.gnome.ScreenSaver")
        overview = ("org.gnome.Shell", "OverviewActive", variants(no=("b", False))["no"])
        setter = "org.freedesktop.DBus.Properties.Set"
        self.caller.ask("org.gnome.Shell", "/org/gnome/Shell", setter, "ssv", *overview)

    def answer(self, guard, after, text):
        """Type at the guard's prompt that comes after so many, once the sentence is over."""
        wait_for(lambda: guard.prompts > after, "the PIN prompt")
        time.sleep(1.4)
        self.type(text)

    def type(self, text):
        """Type through the shell's remote desktop interface."""
        for keysym in (SHIFT, *(KEYSYMS.get(letter, ord(letter)) for letter in text)):
            for down in (True, False):
                self.send_input("KeyboardKeysym", "ub", keysym, down)

    def send_input(self, kind, *arguments):
        service = "org.gnome.Mutter.RemoteDesktop"
        if self._hands is None:
            root = "/org/gnome/Mutter/RemoteDesktop"
            (self._hands,) = self.caller.ask(service, root, f"{service}.CreateSession")
            self.caller.ask(service, self._hands, f"{service}.Session.Start")
        method = f"{service}.Session.Notify{kind}"
        assert self.caller.ask(service, self._hands, method, *arguments) == []


class KWin(Compositor):
    desktop = "KDE"

    def start(self):
        # A copy asks for none of the file capabilities that a container may refuse.
        program = shutil.copy("/usr/bin/kwin_wayland", self.processes.folder)
        options = ("--virtual", "--width", "800", "--height", "600", "--socket", "wayland-0")
        self.server = self.launch(program, *options, env={"KWIN_COMPOSE": "Q"})
        wait_for(lambda: self.has_script() is not None, "KWin", 90)

    def has_script(self):
        method = "org.kde.kwin.Scripting.isScriptLoaded"
        reply = self.caller.ask("org.kde.KWin", "/Scripting", method, "s", "substitution-guard")
        return reply and reply[0]
