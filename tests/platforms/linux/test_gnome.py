"""The real daemon under headless GNOME Shell, with the extension that set-up installs."""

import json
import time
from pathlib import Path

from substitution_guard.platforms.linux.setup.gnome_extension import UUID

from ...generated.typing import ANOTHER, STRANGER
from ...rigs.focus import await_collector, is_exempt, start_and_prompt
from ...rigs.gnome_panel import Panel
from ...rigs.guard import PIN
from ...rigs.input_nodes import KEYBOARD
from ...rigs.lockers import put_on_path
from ...rigs.processes import stall
from ...support import wait_for

EXTENSIONS = ("org.gnome.shell", "enabled-extensions")
FOLDER = f".local/share/gnome-shell/extensions/{UUID}"
SHELL_45 = """
import GLib from 'gi://GLib';
import Extension from './extension.js';
const display = {focus_window: {get_wm_class: () => 'game', connect: () => 1}, connect: () => 1};
globalThis.global = {display};
new Extension({path: 'given by the shell'}).enable();
new GLib.MainLoop(null, false).run();
"""


def test_focus_the_prompt_and_the_lock(gnome, nodes, trained):
    guard, keyboard = trained, nodes.plug(0, KEYBOARD)
    assert "next login" in gnome.set_up("add_extension")
    gnome.start()
    guard.set_pin()
    guard.set_profile(policy={"exempt_apps": ["game"]})
    guard.start()
    await_collector(guard, "gnome_focus")
    await_collector(guard, "screensaver")
    game = gnome.open_window("game")
    wait_for(lambda: is_exempt(guard), "the game's focus")
    gnome.open_window("editor")
    wait_for(lambda: not is_exempt(guard), "the editor's focus")
    game.kill()

    await_collector(guard, "evdev")
    guard.feed(STRANGER.events(100))
    keyboard.type_until(lambda: guard.prompts)
    gnome.type("the rest\n")
    gnome.answer(guard, 0, f"0000\n{PIN}\n")
    guard.await_state("guarding")
    assert guard.status()["last_alarm"]["ended"] == "passed"
    assert guard.status()["last_alarm"]["wrong_pins"] == 1

    before = guard.prompts
    guard.feed(ANOTHER.events(200))
    gnome.answer(guard, before, "\x1b")
    guard.await_state("locked")
    wait_for(lambda: gnome.bus.locked_hint, "LockedHint")
    before = guard.prompts
    time.sleep(2)
    gnome.unlock()  # With no key, as on an account that has no password.
    gnome.answer(guard, before, "\x1b")
    guard.await_state("locked")
    keyboard.type_a_password()
    gnome.unlock()
    guard.await_state("guarding")
    assert guard.status()["confidence"] > 0.95
    assert guard.status()["last_alarm"]["prompt"] == "cancelled"

    # The shell stops extensions while it is locked.
    await_collector(guard, "gnome_focus")
    gnome.logind.refused.add("Lock")
    before = guard.prompts
    guard.feed(STRANGER.events(200, sitting=2))
    gnome.answer(guard, before, "\x1b")
    guard.await_state("locked")
    assert gnome.logind.locks == ["1", "1"]
    assert guard.log.read_text().count("no lock") == 1


def test_the_keypad_answers_and_only_after_tab_does_an_arrow_choose(gnome, trained):
    gnome.set_up("add_extension")
    gnome.start("--unsafe-mode")
    trained.set_profile(response={"pin_deadline": 120})
    trained.set_pin()
    trained.start()
    await_collector(trained, "gnome_focus")
    trained.feed(STRANGER.events(100))
    gnome.answer(trained, 0, "↓↓↓")
    for name in ("9", "Erase", *PIN, "OK"):
        Panel(gnome).press(name)
    trained.await_state("guarding")

    trained.feed(ANOTHER.events(200))
    gnome.answer(trained, 1, f"\t↓{PIN}\n")
    trained.await_state("paused")
    assert trained.status()["last_alarm"]["wrong_pins"] == 0


def test_the_prompt_outlasts_a_stall_of_the_shell_but_not_a_hung_guard(gnome, trained):
    gnome.set_up("add_extension")
    gnome.start()
    start_and_prompt(trained, "gnome_focus")
    stall(gnome.server.pid, trained.daemon.pid, seconds=5)
    gnome.answer(trained, 0, f"{PIN}\n")
    trained.await_state("guarding")

    trained.feed(ANOTHER.events(200))
    wait_for(lambda: trained.prompts > 1, "the second prompt")
    stall(trained.daemon.pid, seconds=8)
    trained.await_state("locked")


def test_set_up_and_removal_leave_other_extensions_alone(gnome, processes):
    gnome.gsettings("set", *EXTENSIONS, "['other@example.org']")
    for _ in range(2):
        gnome.set_up("add_extension")
    assert gnome.gsettings("get", *EXTENSIONS) == f"['other@example.org', '{UUID}']"
    assert "Removed" in gnome.set_up("remove_extras")
    assert gnome.gsettings("get", *EXTENSIONS) == "['other@example.org']"
    assert gnome.set_up("remove_extras") == "None"
    processes.env["XDG_CURRENT_DESKTOP"] = "KDE"
    assert gnome.set_up("add_extension") == "None"
    assert not (processes.folder / FOLDER).exists()


def test_set_up_installs_it_on_x11_too_for_its_icon(gnome, processes):
    processes.env |= {"XDG_SESSION_TYPE": "x11", "DISPLAY": str(processes.folder / "no-display")}
    assert "next login" in gnome.set_up("add_extension")
    assert (processes.folder / FOLDER / "icons" / "guarding.svg").exists()


def test_the_module_for_gnome_45_runs_under_a_stand_in_for_the_shell(gnome, guard, processes):
    put_on_path(processes, "gnome-shell", "echo GNOME Shell 47.2")
    gnome.set_up("add_extension")
    folder = processes.folder / FOLDER
    versions = json.loads((folder / "metadata.json").read_text())["shell-version"]
    assert {"45", "47", "48"} <= set(versions) and "44" not in versions
    (folder / "shell.js").write_text(SHELL_45)
    guard.set_profile(policy={"exempt_apps": ["game"]})
    guard.start()
    assert "guardctl setup" in guard.status()["collectors"]["gnome_focus"]["detail"]
    # Its panel is empty of all that the icon needs, which must not cost the focus.
    for module in ("checkBox", "main", "modalDialog", "panelMenu", "popupMenu"):
        (folder / f"{module}.js").write_text("export {};")
    libraries = ":".join(map(str, ["/usr/lib/gnome-shell", *Path("/usr/lib").glob("*/mutter-*")]))
    env = dict.fromkeys(("GI_TYPELIB_PATH", "LD_LIBRARY_PATH"), libraries)
    env["G_RESOURCE_OVERLAYS"] = f"/org/gnome/shell/ui={folder}"
    shell = gnome.launch("gjs", "-m", folder / "shell.js", env=env)
    wait_for(lambda: is_exempt(guard), "the game's focus")
    shell.kill()
    await_collector(guard, "gnome_focus", available=False)
    assert not is_exempt(guard)
