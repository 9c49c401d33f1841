"""The real daemon with no display, fed generated typists."""

import os
import socket
import subprocess

import pytest

from substitution_guard.control.address import peer_uid
from substitution_guard.storage.pin import hash_pin
from substitution_guard.storage.store import Store

from ..generated.typing import OWNER, STRANGER
from ..rigs.guard import PIN, Guard, held_until
from ..support import as_lines, wait_for


def test_it_starts_with_no_display_or_bus_and_says_why(guard):
    guard.start()
    (status,) = guard.json_lines("status")
    assert status["state"] == "learning"
    assert not any(collector["available"] for collector in status["collectors"].values())
    shown = guard.ctl("status").stdout
    assert status["collectors"]["focus"]["detail"] == "there is no display"
    assert "no system bus" in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_it_learns_from_a_feed_and_remembers_after_a_restart(guard):
    guard.start()
    guard.ctl("feed", stdin=as_lines(OWNER.events(3000)))
    assert guard.state() == "guarding"
    guard.stop()
    guard.start()
    assert guard.state() == "guarding"


def test_a_feed_with_a_bad_line_teaches_nothing(guard):
    guard.start()
    done = guard.ctl("feed", stdin=as_lines(OWNER.events(3000)) + "oops\n", status=2)
    assert "stdin, line 6001: not one JSON object" in done.stderr
    assert guard.status()["groups"]["typing"]["progress"] == 0


def test_a_sensor_is_heard_while_it_stays_connected(guard, processes):
    guard.start()
    sensor = processes.start("guardctl", "--home", guard.home, "feed", stdin=subprocess.PIPE)
    sensor.stdin.write(as_lines(OWNER.events(100)).encode())
    sensor.stdin.flush()
    wait_for(lambda: guard.status()["groups"]["typing"]["progress"], "the events")
    guard.stop()
    sensor.stdin.close()
    assert sensor.wait(10) == 3


def test_enroll_and_pin_reach_a_running_daemon_and_add_to_what_it_learnt(guard):
    guard.start()
    guard.feed(OWNER.events(1500))
    guard.enroll(OWNER.events(1500, sitting=1))
    guard.set_pin()
    status = guard.status()
    assert (status["state"], status["pin_set"]) == ("guarding", True)


def test_one_instance_a_home_and_a_crash_does_not_block_the_next(guard):
    guard.start()
    assert "already running" in guard.ctl("run", status=1).stderr
    assert guard.state() == "learning"
    guard.daemon.kill()
    guard.daemon.wait()
    guard.ctl("status", status=3)
    guard.start()


def test_a_home_too_deep_for_a_socket_address_works(processes, tmp_path):
    guard = Guard(processes, tmp_path / ("deep" * 40))
    guard.start()
    assert "learning" in guard.ctl("status").stdout


def test_the_peer_is_known_by_its_user():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert peer_uid(ours) == os.geteuid()


@pytest.mark.parametrize("has_pin", [False, True], ids=["no PIN", "no prompt"])
def test_with_no_way_to_ask_it_locks_and_an_unlock_restores_confidence(forked, tmp_path, has_pin):
    forked.set_profile(response={"lock_command": held_until(tmp_path / "unlocked")})
    if has_pin:
        Store(forked.paths.store).write_facts({"pin": hash_pin(PIN)})
    forked.start()
    assert forked.feed(STRANGER.events(300))["ignored"] > 400
    forked.await_state("locked")
    assert ("no prompt could be shown" if has_pin else "no PIN is set") in forked.log.read_text()
    (tmp_path / "unlocked").touch()
    forked.await_state("guarding")
    assert forked.status()["confidence"] > 0.95


@pytest.mark.parametrize("command", [["true"], ["false"], ["/no/such/locker"]])
def test_a_lock_that_does_not_take_is_told_to_the_owner(bus, forked, command):
    forked.set_profile(response={"lock_command": command})
    forked.start()
    forked.feed(STRANGER.events(300))
    assert wait_for(lambda: bus.notifications, "a notification") == ["The screen is not locked"]
    status = forked.status()
    assert (status["state"], bus.lock_requests) == ("guarding", 1)
    assert status["confidence"] < 0.3
    assert "could not lock" in status["notices"][0]


def test_it_follows_the_locked_hint(bus, forked):
    bus.set_locked_hint(True)
    forked.start()
    assert forked.feed(OWNER.events(50)) == {"read": 0, "ignored": 100}
    bus.set_locked_hint(False)
    forked.await_state("guarding")
