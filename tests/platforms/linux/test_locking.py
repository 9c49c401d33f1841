"""What counts as an unlock, and how lockers are started. Shell scripts stand in for lockers."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

from substitution_guard.platforms.linux.desktops import catalogue
from substitution_guard.platforms.linux.desktops.spec import DesktopSpec
from substitution_guard.platforms.linux.locking import lock
from substitution_guard.platforms.linux.locking.lock import Locker
from substitution_guard.platforms.screen import (
    GIVES_UP_WITHIN,
    KEYS_UNDER_A_COVER,
    SHORTEST_LOCK,
    Screen,
)

from ...rigs.desktop import adopt_environment
from ...rigs.lockers import put_on_path


@pytest.mark.parametrize(
    ("probation", "keys_at", "ends_at", "is_clean"),
    [
        (GIVES_UP_WITHIN, [], 3.5, False),
        (GIVES_UP_WITHIN, [0.1, 0.4], 1.5, False),
        (GIVES_UP_WITHIN, [1.2], 3.5, False),
        (GIVES_UP_WITHIN, [2.0, 3.0], 3.5, True),
        (GIVES_UP_WITHIN, [], 6.0, False),
        (GIVES_UP_WITHIN, [], 11.0, True),
        (SHORTEST_LOCK, [0.1], 0.2, False),
        (0, [], 0.0, True),
    ],
)
def test_a_short_lock_needs_keys_just_before_its_end(probation, keys_at, ends_at, is_clean):
    unlocks, times = [], [0.0]
    screen = Screen(clock=lambda: times[-1])
    screen.on_unlock = unlocks.append
    screen.report("hint", True)
    screen.report("locker", True, probation=probation)
    for at in keys_at:
        times.append(at)
        screen.key_pressed()
    times.append(ends_at)
    screen.report("locker", False)
    screen.report("hint", False)
    assert unlocks == [is_clean]


class Session:
    """Has a locker on its PATH that runs a script, and a logind with nobody listening."""

    def __init__(self, processes, monkeypatch):
        self.starts, self.unlocked = processes.folder / "starts", processes.folder / "unlocked"
        self.starts.touch()
        self.holds = f"until [ -e {self.unlocked} ]; do sleep 0.05; done"
        self.processes, self.requests, self.unlocks = processes, 0, []
        self.install(self.holds)
        processes.env["WAYLAND_DISPLAY"] = "none"
        adopt_environment(processes, monkeypatch)
        monkeypatch.setattr(catalogue, "OTHER", DesktopSpec(lockers=(("locker",),)))
        for name in ("HOLDS_AFTER", "CONFIRM_WITHIN"):
            monkeypatch.setattr(lock, name, 0.3)
        self.screen = Screen()
        self.screen.on_unlock = self.unlocks.append
        self.locker = Locker(self.screen, {"logind": self.request}, sees_every_lock=lambda: False)

    def install(self, script):
        put_on_path(self.processes, "locker", f"echo >>{self.starts}\n{script}")

    async def request(self):
        self.requests += 1

    async def until_started(self):
        async with asyncio.timeout(30):
            while not (self.starts.read_text() and self.screen.is_locked):
                await asyncio.sleep(0.02)


@pytest.fixture
def session(processes, monkeypatch):
    rig = Session(processes, monkeypatch)
    yield rig
    rig.unlocked.touch()


def test_two_alarms_at_once_start_one_locker(session):
    async def scene():
        both = asyncio.gather(session.locker.lock(None), session.locker.lock(None))
        await session.until_started()
        session.unlocked.touch()
        return await both

    assert asyncio.run(scene()) == [True, True]
    assert (session.starts.read_text(), session.requests, session.unlocks) == ("\n", 1, [True])


def test_a_claimed_lock_is_locked_again_but_lockers_never_pile_up(session):
    async def scene():
        session.screen.report("hint", True)
        first = asyncio.create_task(session.locker.lock_again(None))
        await session.until_started()
        assert await session.locker.lock_again(None)
        session.unlocked.touch()
        await first

    asyncio.run(scene())
    assert (session.starts.read_text(), session.requests) == ("\n", 2)


def test_locking_a_real_lock_again_does_not_spoil_its_unlock(session):
    session.install("sleep 0.5; exit 1")
    session.screen.report("hint", True)
    assert asyncio.run(session.locker.lock_again(["true"]))
    session.screen.report("hint", False)
    assert (session.starts.read_text(), session.unlocks) == ("\n", [True])


def test_a_hint_that_flickers_is_a_failed_way(session):
    async def flicker():
        loop = asyncio.get_running_loop()
        loop.call_later(0.01, session.screen.report, "hint", True)
        loop.call_later(0.05, session.screen.report, "hint", False)

    session.screen.probation = 60
    session.install("exit 1")
    assert not asyncio.run(Locker(session.screen, {"logind": flicker}).lock(None))
    assert session.starts.read_text() == "\n"
    assert not any(session.unlocks)


IN_A_SANDBOX = """
import asyncio, os, sys
from substitution_guard.platforms.alarm_command import run_alarm_command
from substitution_guard.platforms.linux.locking.lock import Locker
from substitution_guard.platforms.screen import Screen
os.geteuid = lambda: 1000
if sys.argv[1] == "alarm":
    asyncio.run(run_alarm_command(sys.argv[2:], "lock", "a reason"))
else:
    asyncio.run(Locker(Screen(), {}).lock(sys.argv[2:]))
"""


def in_a_sandbox(processes, *arguments, **variables):
    """Run with no_new_privs really set, and return the log."""
    command = ("/usr/bin/setpriv", "--no-new-privs", sys.executable, "-c", IN_A_SANDBOX, *arguments)
    return subprocess.check_output(command, env=processes.env | variables, text=True, timeout=60)


@pytest.mark.parametrize("what", ["lock", "alarm"])
def test_a_sandboxed_unit_starts_commands_through_systemd_run(processes, what):
    told = processes.folder / "told"
    record = f"import json, sys; json.dump(sys.argv[1:], open({str(told)!r}, 'w')); sys.exit(1)"
    put_on_path(processes, "systemd-run", f'exec {sys.executable} -c "{record}" "$@"')
    in_a_sandbox(processes, what, "true", "${HOME}", "%H", INVOCATION_ID="1", XAUTHORITY="/a b")
    arguments = json.loads(told.read_text())
    assert arguments[-4:] == ["--", "true", "$${HOME}", "%H"]
    assert {"--user", "--wait", "--setenv=XAUTHORITY=/a b"} <= set(arguments)
    assert ("--setenv=GUARD_REASON=a reason" in arguments) == (what == "alarm")
    assert any("Timeout" in argument for argument in arguments) == (what == "alarm")


@pytest.mark.parametrize(
    ("variables", "why"),
    [({"INVOCATION_ID": "1"}, "systemd-run"), ({}, "could not check the password")],
)
def test_a_locker_that_would_refuse_the_password_is_not_started(processes, variables, why):
    started = processes.folder / "started"
    locker = put_on_path(processes, "swaylock", f": >{started}")
    assert why in in_a_sandbox(processes, "lock", "swaylock", PATH=str(locker.parent), **variables)
    assert not started.exists()


def type_on(screen):
    for _ in range(KEYS_UNDER_A_COVER):
        screen.key_pressed()


def test_typing_on_under_a_command_that_hangs_brings_the_next_way(session):
    hangs = ["sh", "-c", f"echo >>{session.starts}.hung; until [ -e $0 ]; do sleep 0.05; done"]
    hangs.append(f"{session.unlocked}.hung")

    async def scene():
        for _ in range(2):
            locking = asyncio.create_task(session.locker.lock(hangs))
            if not session.unlocks:
                await session.screen.locks_within(30)
                type_on(session.screen)
            await session.until_started()
            session.unlocked.touch()
            assert await locking and not session.screen.is_covered
            session.unlocked.unlink()
            session.starts.write_text("")

    try:
        asyncio.run(scene())
    finally:
        Path(hangs[-1]).touch()
    assert session.unlocks == [False, True, True]
    assert Path(f"{session.starts}.hung").read_text() == "\n"


def test_a_doubted_command_may_be_a_lock_so_it_is_left_running_and_not_retried(session):
    async def scene():
        async with asyncio.timeout(30):
            locking = asyncio.create_task(session.locker.lock(None))
            await session.until_started()
            type_on(session.screen)
            assert not await locking and not session.screen.is_covered
            session.unlocked.touch()
            await asyncio.sleep(0.3)
            assert not await session.locker.lock(None, is_retry=True)

    asyncio.run(scene())
    assert (session.unlocks, session.starts.read_text()) == ([False], "\n")


@pytest.mark.parametrize(("sees_every_lock", "requests"), [(True, 2), (False, 1)])
def test_a_way_that_may_have_locked_unseen_is_not_retried(session, sees_every_lock, requests):
    session.install("exit 1")
    locker = Locker(session.screen, {"logind": session.request}, lambda: sees_every_lock)

    async def scene():
        return [await locker.lock(None, is_retry) for is_retry in (False, True)]

    assert asyncio.run(scene()) == [False, False]
    assert (session.requests, session.starts.read_text()) == (requests, "\n\n")


def test_typing_casts_no_doubt_on_a_locker_that_something_else_has_seen(session):
    async def scene():
        locking = asyncio.create_task(session.locker.lock(None))
        await session.until_started()
        session.screen.report("hint", True)
        type_on(session.screen)
        await asyncio.sleep(0.05)
        session.screen.report("hint", False)
        session.unlocked.touch()
        return await locking

    assert asyncio.run(scene()) and session.unlocks == [True]
