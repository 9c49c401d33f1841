"""`status` and `drill`, against the real daemon, in a real terminal and through pipes."""

import json
import re
import subprocess
from xml.etree import ElementTree

import pytest

from substitution_guard.cli.views.status import screen

from ..generated.typing import OWNER, STRANGER
from ..rigs.guard import PIN
from ..rigs.terminal import Terminal
from ..support import wait_for


@pytest.fixture
def terminal(guard, processes):
    processes.env["GUARDCTL_HOME"] = str(guard.home)
    return Terminal(processes, "bash", "--norc")


def test_status_has_the_verdict_and_a_row_for_each_group(trained):
    trained.start()
    trained.feed(OWNER.events(100, sitting=1))
    shown = trained.ctl("status").stdout
    u = trained.status()["groups"]["typing"]["u"]
    assert re.search(r"Confidence : 0\.9\d .* asks below 0.3, locks below 0.02", shown)
    assert re.search(rf"typing +{u:.2f} +\d\.\d\d +\d+s +\w+ \d\.\d\d", shown)
    assert re.search(r"pointer[ -]+learning, 0% done", shown)
    assert "\x1b" not in shown
    trained.feed(OWNER.events(1, start=2e9))  # Years after the rest, which is an absence.
    with trained.sensor():
        assert re.fullmatch(r"guarding 0\.5\d unverified\n", trained.ctl("status", "--line").stdout)
    trained.ask("pause", seconds=7500)
    assert "paused, 2h left" in trained.ctl("status").stdout
    assert trained.ctl("status", "--line").stdout == "paused 2h\n"

    hostile = "\x1b]0;owned\x07\n" + "x" * 200
    platform = {"name": "termux", "level": "shell", "protects": "a", "does_not_protect": hostile}
    collectors = {hostile: {"available": True, "detail": hostile}}
    changes = {"platform": platform, "collectors": collectors, "notices": [hostile]}
    lines = screen(trained.status() | changes)
    assert all(line.isprintable() and len(line) <= 80 for line in lines)
    assert any("termux, shell" in line for line in lines)


def test_the_bar_forms_show_a_guard_that_is_down_and_escape_markup(guard):
    assert guard.ctl("status", "--line").stdout == "guard off\n"
    assert json.loads(guard.ctl("status", "--waybar").stdout)["class"] == "off"
    guard.start()
    guard.set_profile(**{"<b>&": 1})
    with guard.sensor():
        bar = json.loads(guard.ctl("status", "--waybar").stdout)
    assert bar["text"] == "learning 0% !"
    assert "<b>&" in ElementTree.fromstring(bar["tooltip"]).text


def test_watch_waits_for_the_guard_follows_it_and_gives_the_screen_back(trained, terminal):
    terminal.type("guardctl status --watch; echo status=$?\n")
    terminal.await_text("not running")
    trained.start()
    terminal.await_text("no scores yet")
    trained.feed(OWNER.events(50, sitting=1))
    terminal.await_text("██")
    assert "\x1b[" in terminal.screen(colours=True)
    terminal.type("\x03")
    assert "Recent" not in terminal.await_text("status=0")
    terminal.type("NO_COLOR=1 guardctl status\n")
    terminal.await_text("Collector")
    assert "\x1b[" not in terminal.screen(colours=True)


def test_a_drill_shows_where_it_would_lock_and_keeps_the_typing_from_the_shell(trained, terminal):
    trained.set_pin()
    trained.start()
    terminal.type("guardctl drill; echo status=$?\n")
    terminal.await_text("PIN")
    terminal.type(PIN + "\n")
    terminal.await_text("0 keys so far")
    terminal.type("touch leaked\n\x1a\x13unfinished")
    trained.feed(STRANGER.events(100))
    assert "leaked" not in terminal.await_text(": would ")
    terminal.type("\x03")
    shown = terminal.await_text("status=0")
    assert re.search(r"would have (asked for the PIN|locked) after \d+ keys", shown)
    assert "came from typing" in shown
    terminal.type("echo shell-'works'\n")
    shown = terminal.await_text("shell-works")
    assert "leaked" not in shown and "unfinished" not in shown
    status = trained.status()
    assert (status["state"], status["last_alarm"]) == ("guarding", None)


def test_a_drill_needs_the_pin_and_ends_by_itself_or_with_its_command(trained):
    trained.set_pin()
    trained.start()
    trained.ctl("drill", stdin="0000", status=1)
    done = trained.ctl("drill", "1s", "--json", stdin=PIN)
    assert json.loads(done.stdout) == {"keys": 0, "alarms": []}
    assert trained.state() == "guarding"

    command = ("guardctl", "--home", trained.home, "drill", "10m")
    drill = trained.processes.start(*command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    drill.stdin.write(f"{PIN}\n".encode())
    drill.stdin.close()
    assert b"Hand over" in drill.stderr.readline()
    drill.terminate()
    wait_for(lambda: drill.poll() == 0, "the drill's end")
    assert trained.state() == "guarding"
