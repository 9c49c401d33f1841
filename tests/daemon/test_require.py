"""Being verified, `require` and `lock`: the real daemon, fed generated typists."""

import json
import subprocess
import time

import pytest

from substitution_guard.profile.files import load_profile
from substitution_guard.storage.pin import hash_pin
from substitution_guard.storage.store import Store

from ..engine.test_returns import shortcuts
from ..generated.typing import OWNER
from ..rigs.guard import PIN, held_until
from ..support import wait_for


def just_typed():
    return OWNER.events(30, sitting=1, start=time.time() - 6)


def test_a_start_verifies_nobody_and_the_owners_typing_does(trained):
    trained.start()
    with trained.sensor():
        assert trained.ctl("status", "--line").stdout == "guarding 0.53 unverified\n"
    told = " ".join(trained.ctl("status").stdout.split())
    assert "not since the guard's start" in told and "says little" not in told
    assert "no PIN is set" in trained.ctl("require", "echo", "ran", status=1).stderr
    trained.feed(just_typed())
    assert json.loads(trained.ctl("status", "--waybar").stdout)["verified"] is True
    assert trained.ctl("require", "--", "sh", "-c", "echo ran; exit 7", status=7).stdout == "ran\n"
    assert "cannot run" in trained.ctl("require", "no such program", status=1).stderr
    trained.stop()
    assert trained.ctl("require", "echo", "ran", status=3).stdout == ""


def test_status_says_what_protects_a_new_owner(guard):
    guard.start()
    told = " ".join(guard.ctl("status").stdout.split())
    assert "it guards once any group is learnt" in told
    assert "locks below 0.02; it says little until a group is learnt" in told
    guard.set_pin()
    assert "PIN after a pause of ten minutes" in " ".join(guard.ctl("status").stdout.split())


def test_a_restart_forgives_no_use_that_said_nothing(trained, tmp_path):
    trained.set_profile(response={"lock_command": ["true"]})
    trained.start()
    trained.feed(shortcuts(time.time() - 60)[:28])
    left = trained.status()["verification"]["budget_left"]
    wait_for(lambda: trained.checkpoint().doubts.get("unproven", 0) > 4, "the checkpoint")
    trained.kill()
    trained.start()
    assert trained.status()["verification"]["budget_left"] <= left < 0.15
    trained.feed(shortcuts(time.time() - 60)[:12])
    assert trained.status()["last_alarm"]["cause"] == "unverified"
    assert "nobody was recognised" in trained.ctl("explain").stdout


def test_lock_needs_no_pin_and_the_unlock_verifies(trained, tmp_path):
    trained.set_profile(response={"lock_command": held_until(tmp_path / "unlocked")})
    trained.set_pin()
    trained.start()
    locking = trained.processes.start("guardctl", "--home", trained.home, "lock")
    trained.await_state("locked")
    trained.ctl("require", status=1)
    (tmp_path / "unlocked").touch()
    assert locking.wait(20) == 0
    assert trained.status()["verified"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_profile_approved_before_an_upgrade_gains_the_new_rules(trained, is_edited):
    old = load_profile("strict").model_dump()
    new = ("absence", "prove_on_return", "companions", "lock_when_companion_leaves", "tethers")
    new += ("drop_rules",)
    old["policy"] = {key: value for key, value in old["policy"].items() if key not in new}
    old["policy"]["rules"] = [
        {key: rule[key] for key in ("unfamiliar_place", "apps", "challenge_below", "lock_below")}
        for rule in old["policy"]["rules"][1:]
    ]
    approved = {"settings": old, "source": "strict"}
    Store(trained.paths.store).write_facts({"pin": hash_pin(PIN), "profile": approved})
    trained.set_profile(extends="strict", policy={"lock_below": 0} if is_edited else {})
    trained.start()
    status = trained.status()
    has_new_rule = any(rule["require_proof"] for rule in status["policy"]["rules"])
    assert (has_new_rule, bool(status["notices"])) == (not is_edited, is_edited)


@pytest.mark.parametrize("name", ["balanced", "relaxed"])
def test_a_default_that_an_upgrade_has_changed_is_not_taken_for_an_edit(simulated, name):
    old = load_profile(name).with_policy(prove_on_return=False, absence=180.0).model_dump()
    del old["policy"]["drop_rules"]
    for rule in old["policy"]["rules"]:
        del rule["name"], rule["people"]
    approved = {"settings": old, "source": name}
    Store(simulated.paths.store).write_facts({"pin": hash_pin(PIN), "profile": approved})
    simulated.set_profile(extends=name)
    simulated.start()
    status = simulated.status()
    assert (status["policy"], status["notices"]) == (load_profile(name).policy.model_dump(), [])


def test_it_guards_a_git_hook_and_ssh_agents_confirmation(desktop, trained, processes, tmp_path):
    gate = tmp_path / "hooks/pre-commit"
    gate.parent.mkdir()
    gate.write_text(f"#!/bin/sh\nexec guardctl --home {trained.home} require\n")
    gate.chmod(0o755)
    processes.env |= {"SSH_AUTH_SOCK": str(tmp_path / "agent"), "SSH_ASKPASS": str(gate)}

    def run(line):
        return processes.start("sh", "-c", line, cwd=tmp_path, stdin=subprocess.DEVNULL)

    run("exec ssh-agent -D -a agent")
    wait_for((tmp_path / "agent").exists, "ssh-agent")
    assert run("ssh-keygen -qt ed25519 -N '' -f key && ssh-add -c key && git init -q").wait(30) == 0
    sign = "ssh-add -T key.pub"
    commit = "git -c core.hooksPath=hooks -c user.name=a -c user.email=a commit --allow-empty -m a"
    assert [run(line).wait(30) for line in (sign, commit)] == [1, 1]

    trained.set_pin()
    trained.start()
    signing = run(sign)
    trained.await_state("challenging")
    desktop.await_prompt()
    desktop.type(PIN + "\n")
    assert (signing.wait(30), run(commit).wait(30)) == (0, 0)

    trained.ask("pause", seconds=60, pin=PIN)
    committing = run(commit)
    trained.await_state("challenging")
    desktop.await_prompt()
    desktop.press(1)
    assert committing.wait(30) == 1
    trained.await_state("locked")
