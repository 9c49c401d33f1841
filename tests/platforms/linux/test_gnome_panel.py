"""The extension in real GNOME Shell, beside the real AppIndicator extension."""

import re
import subprocess
import sys

from substitution_guard.platforms.linux.setup.gnome_extension import UUID

from ...rigs.gnome_panel import Panel
from ...rigs.guard import PIN
from ...rigs.input_nodes import KEYBOARD
from ...support import wait_for

APPINDICATOR = "ubuntu-appindicators@ubuntu.com"
# GTK 3 lets only C give a window that is already shown another id.
RENAMED_WINDOW = """
import ctypes, select, sys
gtk, pointer = ctypes.CDLL("libgtk-3.so.0"), ctypes.c_void_p
gtk.gtk_window_new.restype = gtk.gtk_widget_get_window.restype = pointer
gtk.g_set_prgname(b"launcher")
gtk.gtk_init(None, None)
gtk.gtk_widget_show(window := pointer(gtk.gtk_window_new(0)))
while True:
    while gtk.g_main_context_iteration(None, False):
        pass
    if select.select([0], [], [], 0.02)[0]:
        shown = pointer(gtk.gtk_widget_get_window(window))
        gtk.gdk_wayland_window_set_application_id(shown, input().encode())
"""


def test_one_icon_its_menu_and_the_focus(gnome, nodes, trained):
    guard, panel = trained, Panel(gnome)
    keyboard = nodes.plug(0, KEYBOARD)
    gnome.gsettings("set", "org.gnome.shell", "enabled-extensions", f"['{APPINDICATOR}']")
    gnome.gsettings("set", "org.gnome.shell.extensions.appindicator", "icon-opacity", "255")
    gnome.set_up("add_extension")
    gnome.start("--unsafe-mode")
    panel.await_icon("off")
    assert panel.labels()[:2] == ["Substitution Guard", "The guard is not running"]
    follow_a_window(gnome)

    guard.set_pin()
    guard.start()
    panel.await_icon("unverified")
    panel.choose("Pause")
    gnome.answer(guard, 0, PIN + "\n")
    panel.await_icon("paused")
    assert guard.state() == "paused" and panel.icons() == ["substitution"]

    for verb, drawn_by in (("disable", "appindicator"), ("enable", "substitution")):
        panel.evaluate(f"Main.extensionManager.{verb}Extension('{UUID}')")
        wait_for(lambda one=drawn_by: panel.icons() == [one], f"one icon, by {drawn_by}")
        panel.await_icon("paused")

    panel.choose("Resume")
    panel.await_icon("unverified")
    panel.choose("Lock")
    guard.await_state("locked")
    wait_for(lambda: gnome.bus.locked_hint, "LockedHint")
    keyboard.type_a_password()
    gnome.unlock()
    panel.await_icon("guarding")
    wait_for(lambda: panel.icons() == ["substitution"], "one icon after the lock")
    guard.kill()
    panel.await_icon("off")
    assert UUID not in gnome.log.read_text()  # As it would be in a stack trace.


def follow_a_window(gnome):
    heard = gnome.processes.folder / "focus.log"
    with heard.open("w") as log:
        gnome.processes.start("dbus-monitor", "--session", "member='Focused'", stdout=log)
    wait_for(lambda: "NameLost" in heard.read_text(), "the monitor")

    def await_id(app):
        pattern = r'member=Focused\s+string "(.*)"'
        wait_for(lambda: re.findall(pattern, heard.read_text())[-1:] == [app], f"the id {app!r}")

    window = gnome.launch(sys.executable, "-c", RENAMED_WINDOW, stdin=subprocess.PIPE, bufsize=0)
    with window.stdin:
        await_id("launcher")
        window.stdin.write(b"game\n")
        await_id("game")
        window.kill()
    await_id("")
