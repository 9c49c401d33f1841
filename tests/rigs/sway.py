"""Headless sway, with real windows, a virtual keyboard and a swaylock that has a password."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from matplotlib.image import imread

from ..support import wait_for
from .lockers import PASSWORD, give_a_password

NOBODY = 65534


class Sway:
    def __init__(self, processes):
        self.processes = processes
        # Not the test's folder, which is closed to the user that sway runs as: it refuses root.
        self.runtime = Path(tempfile.mkdtemp(prefix="sway-"))
        config = self.runtime / "config"
        config.write_text("xwayland disable\nswaybg_command -\nfocus_follows_mouse no\n")
        account = {}
        if os.geteuid() == 0:
            account = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (self.runtime, config):
                os.chown(path, NOBODY, NOBODY)
        processes.env["XDG_RUNTIME_DIR"] = str(self.runtime)
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "HOME": str(self.runtime)}
        self.server = processes.start(
            *("/usr/bin/sway", "--config", config),
            env=headless | {"WLR_LIBINPUT_NO_DEVICES": "1"},
            cwd=self.runtime,
            stderr=subprocess.DEVNULL,
            **account,
        )
        # Like a user service, the guard is not given SWAYSOCK.
        self.socket = wait_for(lambda: next(self.runtime.glob("sway-ipc.*"), None), "sway")
        processes.env["WAYLAND_DISPLAY"] = next(self.runtime.glob("wayland-?")).name
        processes.start("wtype", "-s", "3600000", "x")  # So that the seat always has a keyboard.
        wait_for(lambda: json.loads(self.tell("--type", "get_inputs")), "the keyboard")
        give_a_password(processes, "swaylock")

    def close(self):
        self.processes.end_all()
        shutil.rmtree(self.runtime)

    def tell(self, *words):
        return subprocess.check_output(["swaymsg", "--socket", self.socket, *words])

    def focused(self):
        return self._focused_node().get("app_id") or ""

    def _focused_node(self):
        nodes = [json.loads(self.tell("--type", "get_tree"))]
        while not (node := nodes.pop()).get("focused"):
            nodes += node["nodes"] + node["floating_nodes"]
            if not nodes:
                return {}
        return node

    def open_window(self, app, title="untitled", colour=0x111111):
        """Return the file that gets each line typed at the window."""
        typed = self.processes.folder / f"{app}.typed"
        typed.touch()
        command = ("foot", "--app-id", app, "--title", title)
        command += ("--override", f"colors.background={colour:06x}", "tee", typed)
        self.processes.start(*command, stderr=subprocess.DEVNULL)
        wait_for(lambda: self.focused() == app, f"the window {app}")
        return typed

    def enter(self, text):
        command = ("wtype", "-s", "200", text, "-k", "Return")
        subprocess.run(command, env=self.processes.env, check=True, timeout=30)

    def await_prompt(self):
        """An overlay is in none of sway's lists, so it is known by its process and its keys."""
        wait_for(lambda: self.processes.find("gtk_overlay") and not self.focused(), "the prompt")
        time.sleep(1.4)

    def await_pinentry(self):
        wait_for(lambda: "pinentry" in self.focused(), "the pinentry")

    def screenshot(self):
        path = self.processes.folder / "sway.png"
        subprocess.run(("grim", "-l", "0", path), env=self.processes.env, check=True, timeout=30)
        return np.uint8(np.round(255 * imread(path)[..., :3]))

    def await_locker(self):
        """Wait until a locker holds the keyboard, which leaves no window focused."""
        wait_for(lambda: not self.focused(), "the locker")

    def unlock(self, guard):
        def is_unlocked():
            time.sleep(1)  # Nobody gives a password sooner.
            if guard.state() != "locked":
                return True
            self.enter(PASSWORD)
            time.sleep(0.3)
            return guard.state() != "locked"

        wait_for(is_unlocked, "the unlock")
