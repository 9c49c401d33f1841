"""Life under systemd: the units, what the daemon tells it, and what follows a stop."""

import os
import re
import signal
import socket
import struct
import subprocess
import sys
import time

import pytest
from Xlib.error import ConnectionClosedError

from substitution_guard.errors import Unavailable
from substitution_guard.platforms.host.logs import journal_entry
from substitution_guard.platforms.linux.connections import x11_collector
from substitution_guard.platforms.linux.lifecycle.systemd import (
    DISPLAY_GONE,
    ENDS_WITH_DISPLAY,
    display_is_gone,
)
from substitution_guard.platforms.linux.lifecycle.units import AGENT_UNIT, USER_UNIT, system_unit
from substitution_guard.shipped import shipped
from substitution_guard.storage.checkpoint import Checkpoint
from substitution_guard.storage.moments import Moment
from substitution_guard.storage.store import Store

from ...generated.person import store_whole_owner
from ...rigs.desktop import adopt_environment, start_xvfb
from ...rigs.user_manager import UserManager
from ...support import wait_for

USURPER = """import signal, socket, sys
listener = socket.create_server(sys.argv[1], family=socket.AF_UNIX)
print(flush=True)
signal.pause()"""


def analyse(processes, *arguments):
    env = processes.env | {"XDG_RUNTIME_DIR": str(processes.folder)}
    done = subprocess.run(["systemd-analyze", *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("scope", "unit"),
    [("--user", USER_UNIT), ("--user", AGENT_UNIT), ("--system", system_unit(""))],
)
def test_systemd_accepts_the_unit_and_it_has_no_network(processes, scope, unit):
    path = shipped("systemd") / unit
    analyse(processes, scope, "verify", "--recursive-errors=no", path)
    wanted = {"Type=notify", "Restart=on-failure", "RestrictAddressFamilies=AF_UNIX", "LimitCORE=0"}
    assert wanted <= set(path.read_text().splitlines())


def test_the_system_unit_scores_two_or_better(processes):
    report = analyse(processes, "security", "--offline=true", shipped("systemd") / system_unit(""))
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]) <= 2.0


def test_the_next_logins_server_is_not_taken_for_the_last_ones(trained, processes, tmp_path):
    server = start_xvfb(processes)
    processes.env[ENDS_WITH_DISPLAY] = "yes"
    trained.set_profile(response={"lock_command": ["touch", str(tmp_path / "locked")]})
    trained.start()
    trained.daemon.send_signal(signal.SIGSTOP)  # So that it never finds the display missing.
    server.terminate()
    server.wait()
    start_xvfb(processes, numbers=[processes.env["DISPLAY"][1:]])
    trained.daemon.send_signal(signal.SIGCONT)
    assert trained.daemon.wait(30) == DISPLAY_GONE
    assert not (tmp_path / "locked").exists()


def test_a_display_that_went_before_the_start_ends_it_too(guard, processes, tmp_path):
    processes.env |= {"WAYLAND_DISPLAY": str(tmp_path / "gone"), ENDS_WITH_DISPLAY: "yes"}
    guard.ctl("run", status=DISPLAY_GONE)


def test_a_server_that_goes_in_mid_greeting_is_only_unavailable(monkeypatch):
    def hang_up(_):
        raise ConnectionClosedError("server")

    monkeypatch.setattr(x11_collector, "open_local_display", hang_up)
    monkeypatch.setattr(os, "environ", {"DISPLAY": ":0"})
    with pytest.raises(Unavailable, match=x11_collector.CLOSED), x11_collector.opened_display():
        pass


def test_another_socket_in_the_place_of_a_live_displays_ends_nothing(guard, processes, tmp_path):
    path = tmp_path / "wayland-9"
    processes.env |= {"WAYLAND_DISPLAY": str(path), ENDS_WITH_DISPLAY: "yes"}
    with socket.create_server(str(path), family=socket.AF_UNIX):
        guard.start()
        path.unlink()
        usurper = processes.start(sys.executable, "-c", USURPER, path, stdout=subprocess.PIPE)
        usurper.stdout.readline()
    time.sleep(2)
    assert guard.state() == "learning" and guard.daemon.poll() is None


def test_it_says_ready_feeds_the_watchdog_and_ends_for_good_with_the_display(guard, desktop):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("")
        manager.settimeout(30)
        address = f"@{manager.getsockname()[1:].decode()}"
        guard.processes.env |= {"NOTIFY_SOCKET": address, "WATCHDOG_USEC": "300000"}
        guard.start()
        assert [manager.recv(64) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        desktop.server.terminate()
        while (said := manager.recv(64)) == b"WATCHDOG=1":
            pass
    assert said == b"STOPPING=1"
    assert f"SuccessExitStatus={guard.daemon.wait(30)}\n" in (
        (shipped("systemd") / USER_UNIT).read_text()
    )


def test_a_value_cannot_start_another_journal_field():
    entry = journal_entry("warning", {"event": "alarm", "reason": "x\nPRIORITY=0"})
    fields = {}
    while entry:
        name, _, rest = entry.partition(b"\n")
        (size,) = struct.unpack_from("<Q", rest)
        fields[name.decode()], entry = rest[8 : 8 + size].decode(), rest[9 + size :]
    assert (fields["PRIORITY"], fields["GUARD_EVENT"]) == ("4", "alarm")
    assert fields["GUARD_REASON"] == "x\nPRIORITY=0"


class Stops:
    """The unit's ExecStopPost, with a locker that counts its runs."""

    def __init__(self, guard):
        self._guard, self._runs = guard, guard.processes.folder / "locks"
        self.manager = UserManager(guard.processes)
        self._runs.touch()
        locker = ["sh", "-c", f"echo >>{self._runs}; sleep 1.5"]
        guard.set_profile(response={"lock_command": locker})

    def was(self, **fields):
        Store(self._guard.paths.store).write_facts(Checkpoint(**fields).as_facts(Moment.now()))

    def locks(self, **variables):
        before = self._runs.read_text()
        self._guard.processes.env |= {"SERVICE_RESULT": "success"} | variables
        self._guard.ctl("stopped")
        return self._runs.read_text() != before


@pytest.fixture
def stops(guard):
    return Stops(guard)


def test_a_killed_guard_locks_once_then_notifies_and_a_stop_locks_always(guard, stops, bus):
    store_whole_owner(guard.paths.store)
    guard.start()
    wait_for(lambda: guard.checkpoint().is_guarding, "the guard to note that it guards")
    guard.kill()
    assert stops.locks(SERVICE_RESULT="signal")
    assert not stops.locks(SERVICE_RESULT="signal")
    assert bus.notifications == ["The guard has stopped", "The guard keeps failing"]
    assert stops.locks()


def test_a_missing_store_locks_unless_the_guard_never_started(guard, stops):
    assert not stops.locks(SERVICE_RESULT="exit-code", EXIT_CODE="exited")
    assert not guard.paths.store.exists()
    assert stops.locks(SERVICE_RESULT="signal", EXIT_CODE="killed")


def test_roots_mark_approves_a_stop_only_while_it_is_fresh(monkeypatch, tmp_path):
    monkeypatch.setattr(
        "substitution_guard.storage.checkpoint.ROOTS_APPROVAL", mark := tmp_path / "m"
    )
    guarding = Checkpoint(is_guarding=True)
    assert guarding.stop_must_lock(Moment.now())
    mark.touch()
    assert not guarding.stop_must_lock(Moment.now())
    os.utime(mark, (0, time.time() - 120))
    assert guarding.stop_must_lock(Moment.now())


def test_a_stop_that_cannot_lock_says_so(guard, stops, bus):
    stops.was(is_guarding=True)
    guard.set_profile(response={"lock_command": ["false"]})
    guard.ctl("stopped")
    assert bus.notifications == ["The guard has stopped"]


@pytest.mark.parametrize(
    "properties", [{"SystemState": "stopping"}, {"State": "closing"}, {"Display": ""}], ids=str
)
def test_shutdown_and_logout_never_lock(stops, properties):
    stops.was(is_guarding=True)
    stops.manager.say(**properties)
    assert not stops.locks()


def test_nor_does_a_guard_that_was_learning_paused_or_allowed_to_stop(stops):
    stops.was(is_guarding=False)
    assert not stops.locks()
    stops.was(is_guarding=True, paused_until=Moment.now().uptime + 600)
    assert not stops.locks()
    stops.was(is_guarding=True, stop_approved_at=Moment.now().uptime)
    assert not stops.locks()


def test_an_earlier_logins_wayland_display_does_not_hide_a_live_x_server(
    desktop, processes, monkeypatch
):
    processes.env |= {"WAYLAND_DISPLAY": "wayland-gone", "XDG_SESSION_TYPE": "x11"}
    adopt_environment(processes, monkeypatch)
    assert not display_is_gone()
