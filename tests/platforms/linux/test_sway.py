"""The real daemon and swaylock under headless sway. Keys come by `feed`."""

import os
import shutil
import signal
import subprocess

import pytest

from ...generated.typing import OWNER, STRANGER
from ...rigs.focus import await_collector, is_exempt
from ...rigs.processes import children
from ...support import wait_for

CANARY = "canary-7f3a"


def test_applications_are_learnt_and_no_title_is_kept(sway, guard):
    guard.start()
    for app in ("mail", "editor"):
        sway.open_window(app, title=CANARY)
    wait_for(lambda: guard.status()["groups"]["apps"]["progress"], "the focus to be learnt")
    assert CANARY not in str(guard.status())
    guard.stop()
    for path in (guard.log, *filter(os.path.isfile, guard.home.rglob("*"))):
        assert CANARY.encode() not in path.read_bytes(), path


def test_focus_serves_the_rules_with_no_apps_group_and_no_variables(sway, guard, processes):
    guard.set_profile(policy={"exempt_apps": ["game"]}, groups={"apps": {"enabled": False}})
    sway.open_window("game")
    display = processes.env.pop("WAYLAND_DISPLAY")
    guard.start()
    processes.env["WAYLAND_DISPLAY"] = display
    wait_for(lambda: is_exempt(guard), "the focus at the start")
    assert guard.status()["platform"] == {"name": "desktop", "display": "wayland", "shell": "sway"}
    sway.open_window("editor")
    wait_for(lambda: not is_exempt(guard), "the focus to move")
    sway.tell('[app_id="game"] focus')
    wait_for(lambda: is_exempt(guard), "the focus to move back")
    sway.server.kill()
    wait_for(lambda: not guard.status()["collectors"]["sway_focus"]["available"], "the report")
    assert not is_exempt(guard)


def test_a_compositor_with_no_socket_of_its_own_tells_the_focus(sway, guard):
    sway.socket = sway.socket.rename(sway.runtime / "hidden")
    guard.set_profile(policy={"exempt_apps": ["game"]})
    sway.open_window("game", title=CANARY)
    guard.start()
    await_collector(guard, "focus")
    assert is_exempt(guard) and guard.status()["platform"]["shell"] is None
    sway.open_window("editor")
    wait_for(lambda: not is_exempt(guard), "the focus to move")
    sway.tell('[app_id="editor"] kill')
    wait_for(lambda: is_exempt(guard), "the focus to move back")
    sway.open_window("mail")  # The compositor gives it the closed window's number.
    wait_for(lambda: not is_exempt(guard), "the focus to move again")
    assert CANARY not in str(guard.status()) + guard.log.read_text()
    sway.server.kill()
    await_collector(guard, "focus", available=False)


@pytest.mark.parametrize("has_socket", [True, False])
def test_an_exemption_ends_when_no_window_has_the_focus(sway, guard, has_socket):
    if not has_socket:
        sway.socket = sway.socket.rename(sway.runtime / "hidden")
    guard.set_profile(policy={"exempt_apps": ["game"]})
    guard.start()
    sway.open_window("game")
    for command, is_so in (
        *(("nop", 1), ("workspace 2", 0), ("workspace 1", 1)),
        *(("move container to workspace 3", 0), ("workspace 3", 1)),
        *(("move scratchpad", 0), ("scratchpad show", 1)),
        *(("scratchpad show", 0), ("scratchpad show", 1), ("kill", 0)),
    ):
        sway.tell(command)
        wait_for(lambda is_so=is_so: is_exempt(guard) == is_so, f"the focus after {command}")


def test_somebody_elses_swaylock_is_noticed_on_an_empty_workspace(sway, guard, processes, tmp_path):
    first = processes.start("swaylock")
    wait_for(lambda: children(first.pid), "swaylock")
    guard.start()
    guard.await_state("locked")
    assert guard.feed(OWNER.events(20)) == {"read": 0, "ignored": 40}
    sway.unlock(guard)
    assert first.wait(10) == 0

    assert processes.start("swaylock", "--daemonize").wait(30) == 0
    guard.await_state("locked")
    sway.unlock(guard)
    assert "without an unlock" not in guard.log.read_text()

    # This one is not on the guard's PATH, and is known by its reading /etc/pam.d.
    elsewhere = processes.start(shutil.copy("/usr/bin/swaylock", tmp_path))
    guard.await_state("locked")
    os.killpg(elsewhere.pid, signal.SIGKILL)
    guard.await_state("learning")


def test_a_locker_that_forks_is_confirmed_and_one_that_fails_is_no_unlock(sway, trained, processes):
    trained.set_profile(response={"lock_command": ["swaylock", "--daemonize"]})
    trained.start()
    doubted = trained.sow_doubt()
    processes.start("swaylock", "--no-such-option", stderr=subprocess.DEVNULL).wait(30)
    trained.await_state("guarding")
    assert trained.status()["confidence"] == doubted

    trained.feed(STRANGER.events(100, sitting=1))
    trained.await_state("locked")
    wait_for(lambda: not trained.child("swaylock"), "swaylock to fork")
    assert trained.state() == "locked"
    sway.unlock(trained)
    assert trained.status()["confidence"] > 0.95
    assert "no lock" not in trained.log.read_text()
