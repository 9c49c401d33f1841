"""Set-up, restart and uninstall in user mode, in a temporary home. tests/system has system mode."""

import grp
import subprocess
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import Mock

import pytest

from substitution_guard.platforms.host.changes import Changes
from substitution_guard.platforms.linux.lifecycle.units import AGENT_UNIT, SPARE_AGENT_UNIT
from substitution_guard.platforms.linux.setup import as_owner, shared
from substitution_guard.platforms.linux.setup.copy import fault_of
from substitution_guard.platforms.linux.setup.user import UserInstallation
from substitution_guard.storage.moments import Moment
from substitution_guard.storage.store import Store

from ...generated.person import store_whole_owner
from ...rigs.desktop import adopt_environment
from ...rigs.guard import PIN, Guard
from ...rigs.lockers import put_on_path
from ...rigs.terminal import Terminal
from ...rigs.user_manager import UNIT, UserManager

USER = "guardctl setup --user"
QUIETLY = ("setup", "--yes", "--no-lock-test")


@pytest.fixture
def manager(processes):
    rig = UserManager(processes)
    yield rig
    rig.close()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_setup_proves_a_real_lock_and_uninstall_undoes_it(processes, desktop, manager, tmp_path):
    guard = Guard(processes, tmp_path / 'a "home" of $5 or 5%')
    store_whole_owner(guard.paths.store)
    processes.env["SHELL"] = "/bin/zsh"
    said = guard.ctl("setup", "--yes", "--shell-hook", stdin=f"{PIN}\r\n").stdout
    assert "never stores what you type" in said
    assert "The lock works" in said and "auto-type" in said and "apt install" not in said
    assert "guard.zsh" in (tmp_path / ".zshrc").read_text()
    assert desktop.keyboard_is_grabbed()
    guard.await_state("locked")
    desktop.unlock()
    guard.await_state("guarding")

    first = manager.pid
    for command in (["restart"], ["uninstall"], QUIETLY):
        assert "a PIN is set" in guard.ctl(*command, status=1).stderr
    elsewhere = Guard(processes, tmp_path / "no PIN here")
    for command in (["restart"], ["uninstall"], [*QUIETLY, "--no-pin"]):
        assert "the --home that it was set up with" in elsewhere.ctl(*command, status=1).stderr
    assert manager.pid == first
    guard.ctl("restart", stdin=PIN)
    assert manager.pid not in (first, 0)
    assert guard.state() == "guarding" and guard.checkpoint().stop_must_lock(Moment.now())

    assert "stays in" in guard.ctl("uninstall", stdin=PIN).stdout
    assert (manager.pid, files_in(manager.units)) == (0, [])
    assert not (tmp_path / ".zshrc").exists() and not files_in(tmp_path / ".local")
    assert "the guard was stopped" not in manager.log
    for command in (["export", exported := tmp_path / "model.zip"], ["uninstall", "--purge"]):
        assert "a PIN is set" in guard.ctl(*command, status=1).stderr
    assert Store(guard.paths.store).read().models and not exported.exists()

    (guard.paths.state / "notes.txt").touch()
    guard.set_profile(extends="strict")
    guard.ctl("uninstall", "--purge", stdin=PIN)
    assert files_in(guard.home) == [guard.paths.state / "notes.txt"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "why"),
    [
        (["setup"], "y\n", 2, "--yes"),
        (QUIETLY, "", 2, "--no-pin"),
        (QUIETLY, "4711\n4712\n", 2, "differ"),
        (["setup", "--system"], "", 2, "no --home"),
        (["restart"], "", 1, "not installed"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(guard, manager, arguments, stdin, status, why):
    assert why in guard.ctl(*arguments, stdin=stdin, status=status).stderr
    assert not manager.units.exists() and not guard.home.exists()


def test_a_bad_profile_and_a_missing_manager_are_found_before_anything_changes(guard, manager):
    manager.say(absent="")
    assert "user manager does not answer" in guard.ctl(*QUIETLY, "--no-pin", status=1).stderr
    guard.set_profile(policy={"lock_below": 7})
    assert "lock_below" in guard.ctl(*QUIETLY, "--no-pin", status=2).stderr
    assert not manager.units.exists()


def test_a_service_that_does_not_start_is_taken_back(guard, manager):
    manager.say(refuses="")
    assert "it went wrong" in guard.ctl(*QUIETLY, stdin=PIN, status=1).stderr
    assert not manager.units.exists()
    assert not Store(guard.paths.store).facts().get("pin")


def test_at_a_terminal_it_asks_first_and_advises_a_desktop_that_starts_no_units(processes, manager):
    manager.say(ActiveState="inactive")
    processes.env |= {"WAYLAND_DISPLAY": "none", "XDG_RUNTIME_DIR": str(processes.folder)}
    processes.env["SHELL"] = "/bin/bash"
    terminal = Terminal(processes, "sh", "-c", f"{USER}; {USER}; echo is-over; cat", rows=50)
    terminal.await_text("Install it?")
    terminal.type("\n")
    terminal.await_text("nothing was installed")
    assert not manager.units.exists()
    terminal.type("y\n")
    assert "stops most short visits" in " ".join(terminal.await_text("Profile [balanced]").split())
    terminal.type("strict\n")
    for prompt in ("New PIN:", "New PIN again:"):
        terminal.await_text(prompt)
        terminal.type(f"{PIN}\n")
    terminal.await_text("Add it to")
    terminal.type("y\n")
    shown = terminal.await_text("Go on?").replace("\n", "")
    assert "exec systemctl --user import-environment WAYLAND_DISPLAY &&" in shown
    assert "setup --system" in shown and "gir1.2-gtklayershell-0.1" in shown
    assert f": {PIN}" not in shown
    assert "policy.challenge_below: 0.3 -> 0.6" in shown
    terminal.type("y\n")
    assert "could not lock" in terminal.await_text("is-over")
    assert (manager.units / UNIT).exists()
    assert "guard.bash" in (processes.folder / ".bashrc").read_text()

    verify = ("systemd-analyze", "--user", "verify", "--recursive-errors=no", manager.units / UNIT)
    done = subprocess.run(verify, env=processes.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("runs", "steps"),
    [
        (False, ["choose", "stop_approved", "install", "set_pin"]),
        (True, ["stop_approved", "install", "choose", "set_pin"]),
    ],
)
def test_a_running_guard_is_asked_only_to_approve_its_stop(monkeypatch, runs, steps):
    """It may be of another version, which serves nothing else."""
    calls = Mock(**{"stop_approved.return_value": nullcontext()})
    monkeypatch.setattr(UserInstallation, "_service_runs", lambda _: runs)
    monkeypatch.setattr(UserInstallation, "_install", calls.install)
    UserInstallation(home=None).install(calls, calls.choose)
    assert [name for name, *_ in calls.mock_calls] == steps


def test_an_upgrade_restarts_the_agents_that_run_and_starts_no_other(processes, monkeypatch):
    asked = processes.folder / "asked"
    state = f'case "$*" in *show*{SPARE_AGENT_UNIT}) echo inactive;; *show*) echo active;; esac'
    put_on_path(processes, "systemctl", f'echo "$*" >>{asked}; {state}')
    adopt_environment(processes, monkeypatch)
    as_owner.restart_running_agents()
    restarts = [line for line in asked.read_text().splitlines() if "restart" in line]
    assert restarts == [f"--user restart {AGENT_UNIT}"]


def test_changes_are_all_taken_back_after_a_failure(tmp_path):
    (program := tmp_path / "program").mkdir()
    (program / "old").write_text("old")
    (tmp_path / "unit").write_text("old")
    with pytest.raises(KeyboardInterrupt), Changes() as changes:
        changes.replace_folder(program, Path.mkdir)
        changes.write(tmp_path / "unit", b"new")
        changes.write(tmp_path / "rules/new", b"new")
        changes.link(tmp_path / "bin/guardctl", program)
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == [program, program / "old", tmp_path / "unit"]
    assert (tmp_path / "unit").read_text() == "old"


def test_a_deletion_is_taken_back_too_and_else_leaves_nothing(tmp_path):
    (folder := tmp_path / "program").mkdir()
    (link := tmp_path / "command").symlink_to("nowhere")
    with pytest.raises(KeyboardInterrupt), Changes() as changes:
        for path in (folder, link):
            changes.delete(path)
        assert not folder.exists()
        raise KeyboardInterrupt
    assert sorted(tmp_path.iterdir()) == [link, folder]
    with Changes() as changes:
        for path in (folder, link):
            changes.delete(path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("admitted", "here", "chosen"),
    [
        (["sudo", "netdev"], ["sudo", "netdev"], "netdev"),
        (["wheel", "network"], ["wheel", "network"], "network"),
        (["wheel", "network"], ["wheel", "netdev", "network"], "network"),
        (["wheel", "netdev"], ["wheel", "network"], None),
        ([], ["netdev"], None),
    ],
)
def test_the_service_joins_the_group_that_iwd_admits(monkeypatch, tmp_path, admitted, here, chosen):
    policy = tmp_path / "iwd-dbus.conf"
    if admitted:
        policy.write_text("".join(f'<policy group="{name}"></policy>' for name in admitted))
    monkeypatch.setattr(shared, "_IWD_POLICIES", [policy])
    monkeypatch.setattr(grp, "getgrall", lambda: [grp.struct_group((n, "", 1, [])) for n in here])
    assert shared.iwd_group() == chosen


def test_system_mode_depends_on_nothing_that_an_owner_could_change():
    assert fault_of(Path("/usr/bin/env")) is None
    assert "in a home" in fault_of(Path("/home/someone/.pyenv/bin/python"))
    assert "other than root" in fault_of(Path("/dev/shm/python"))


@pytest.mark.parametrize(
    ("options", "answer", "ending"),
    [
        ("--no-pin", "\n", "setup --no-pin --system ran as root"),
        ("", "n\n", "Install it?"),
        ("--user", None, "Install it?"),
        ("--yes --no-pin --no-lock-test", None, "never stores what you type"),
    ],
)
def test_at_a_terminal_it_proposes_system_mode_and_calls_sudo(
    processes, manager, options, answer, ending
):
    # As an ordinary user, whose Python only root can change.
    processes.begin_every_python_with(
        f"import os, {shared.__name__} as it\n"
        "os.geteuid, it.PrivateCopy.check = lambda: 1000, lambda _: None"
    )
    put_on_path(processes, "sudo", 'shift; echo "$*" ran as root')
    terminal = Terminal(processes, "sh", "-c", f"guardctl setup {options}; cat")
    if answer is not None:
        assert "crack a short PIN" in " ".join(terminal.await_text("Use system mode?").split())
        terminal.type(answer)
    assert ("Use system mode?" in terminal.await_text(ending)) == (answer is not None)
