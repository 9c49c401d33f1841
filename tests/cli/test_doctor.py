"""`guardctl doctor`, against a real X server, prompt and locker, and against none."""

import json
import subprocess

import pytest

from ..rigs.user_manager import UserManager


@pytest.fixture(autouse=True)
def manager(processes):
    return UserManager(processes)


def by_name(output):
    return {check["name"]: check for check in json.loads(output)["checks"]}


def test_on_a_bare_machine_every_failure_has_a_fix_and_nothing_is_written(guard):
    done = guard.ctl("doctor", "--json", status=1)
    checks = by_name(done.stdout)
    failed = {name for name, check in checks.items() if not check["ok"]}
    assert failed >= {"service", "pin", "evdev", "logind", "wifi", "prompt", "lock"}
    assert all(checks[name]["detail"] and checks[name]["fix"] for name in failed)
    assert checks["evdev"]["fix"].endswith("guardctl setup --system")
    assert "input group" not in done.stdout.replace("`", "")
    assert (done.stderr, guard.home.exists()) == ("", False)


@pytest.mark.parametrize(("state", "option"), [("masked", ""), ("masked-runtime", "--runtime ")])
def test_it_says_that_the_unit_is_masked(guard, manager, state, option):
    manager.say(UnitFileState=state)
    check = by_name(guard.ctl("doctor", "--json", status=1).stdout)["masked"]
    assert not check["ok"] and check["needed"]
    assert f"systemctl --user unmask {option}substitution-guard.service" in check["fix"]


def test_it_names_what_is_wrong_in_the_profile_and_prints_it_as_text(guard, desktop):
    guard.set_profile(response={"lock_command": ["no\x1b[2Jlocker"], "pinentry": ["false"]})
    said = guard.ctl("doctor", status=1).stdout
    assert "FAIL  lock: the profile's no\\x1b[2Jlocker is not installed" in said
    assert "Correct response.pinentry" in said
    guard.set_profile(policy={"lock_below": 7})
    assert (
        "lock_below" in by_name(guard.ctl("doctor", "--json", status=1).stdout)["profile"]["detail"]
    )


def test_on_a_working_desktop_it_shows_and_locks_only_when_asked(guard, desktop, bus):
    guard.set_profile(response={"lock_command": ["i3lock", "--nofork"]})
    guard.start()
    checks = by_name(guard.ctl("doctor", "--json").stdout)
    for name in ("x11", "x11_focus", "logind", "prompt", "notifications", "lock"):
        assert checks[name]["ok"], checks[name]
    assert (guard.state(), desktop.focused_class()) == ("learning", "")

    command = ("guardctl", "--home", guard.home, "doctor", "--json", "--prompt", "--lock")
    doctor = guard.processes.start(*command, stdout=subprocess.PIPE)
    desktop.await_prompt()
    desktop.type("a\n")
    checks = by_name(doctor.communicate(timeout=60)[0])
    assert "took an entry" in checks["prompt"]["detail"]
    assert "seen to lock" in checks["lock"]["detail"]
    assert guard.state() == "locked"
