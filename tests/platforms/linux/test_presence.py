"""Companions and tethers, from stand-ins for BlueZ and UPower on a real bus, and for USB."""

import asyncio
import json
import os
import re
import shutil
import time

import pytest

from substitution_guard.platforms import collector as base
from substitution_guard.platforms.host.clock import time_asleep
from substitution_guard.platforms.linux.locking.logind import Logind
from substitution_guard.platforms.linux.surroundings import sleep_watch
from substitution_guard.platforms.linux.surroundings.bluez import Bluetooth
from substitution_guard.platforms.linux.surroundings.catalogue import (
    COMPANIONS,
    optional_collectors,
)
from substitution_guard.platforms.linux.surroundings.nearby import NearbyTracker
from substitution_guard.platforms.linux.surroundings.upower import Cord, Inlets
from substitution_guard.platforms.linux.surroundings.usb import Usb
from substitution_guard.profile.files import load_profile

from ...generated.typing import OWNER
from ...rigs.collecting import context
from ...rigs.companions import DEVICE, DISCHARGING, KEY, PHONE, RADIO, SUPPLIES, BlueZ, UPower
from ...rigs.guard import held_until
from ...support import wait_for


@pytest.fixture
def rig(bus, collecting, monkeypatch):
    monkeypatch.setattr(base, "FIRST_RETRY", 0.05)
    return collecting


@pytest.fixture
def bluez(bus):
    return bus.serve(BlueZ).start()


@pytest.fixture
def upower(bus):
    return bus.serve(UPower).start()


def heard(rig):
    return [(event.id, event.near) for event in rig.events]


def await_heard(rig, *expected):
    rig.until(lambda: len(rig.events) >= len(expected), expected)
    assert heard(rig) == list(expected)


def await_here(rig, collector, count):
    rig.until(lambda: collector.health()["near"] == count, f"{count} to be here")


def test_a_thing_leaves_only_when_it_has_been_missing_for_the_whole_grace():
    tracker = NearbyTracker(grace=5)
    assert tracker.update({"phone": True, "watch": False}, 0) == {"phone": True}
    for now, is_near in [(10, False), (14, True), (16, False), (20, False)]:
        assert tracker.update({"phone": is_near, "watch": False}, now) == {}
    assert tracker.due == 21
    assert tracker.update({"phone": False, "watch": False}, 21) == {"phone": False}
    assert (tracker.update({"phone": False}, 99), tracker.due) == ({}, None)


@pytest.mark.parametrize(
    ("entries", "names"),
    [
        ([], ""),
        (["phone", "cordless", "usb", "u?b:*"], ""),
        (["CORD"], "cord"),
        ([KEY, "c*"], "usb cord"),
        (["Blue*"], "bluetooth"),
        (["*"], "bluetooth usb cord"),
    ],
)
@pytest.mark.parametrize("key", ["companions", "tethers"])
def test_only_those_run_that_could_report_something_listed(key, entries, names):
    made = optional_collectors(context(), load_profile().with_policy(**{key: entries}))
    assert [one.name for one in made if type(one) in COMPANIONS] == names.split()


def test_only_a_listed_paired_phone_is_reported_and_nothing_is_asked_of_it(bluez, rig, monkeypatch):
    monkeypatch.setattr(Bluetooth, "grace", 0.05)
    phone, other = bluez.add(), bluez.add("00:00:00:00:00:02")
    unpaired = bluez.add("CA:FE:00:00:00:03", paired=False)
    never_seen = bluez.add("CA:FE:00:00:00:04", connected=False)
    rig.start(Bluetooth(rig.context, ["bluetooth:ca:fe:*"]))
    for path in (other, unpaired, never_seen, phone):
        bluez.link(path, False)
    await_heard(rig, (PHONE, True), (PHONE, False))
    bluez.link(phone, True)
    await_heard(rig, (PHONE, True), (PHONE, False), (PHONE, True))
    rig.until_idle()
    assert set(bluez.calls) == {"GetManagedObjects"}
    bluez.calls.clear()
    bluez.change(phone, DEVICE, RSSI=-70)
    rig.until_idle()
    assert not bluez.calls


@pytest.mark.parametrize(
    "then",
    [
        pytest.param(lambda bluez, phone: bluez.link(phone, True), id="it is back"),
        pytest.param(lambda bluez, _: bluez.power(False), id="the radio is off"),
        pytest.param(lambda bluez, _: bluez.remove(RADIO), id="the adapter is gone"),
        pytest.param(lambda bluez, phone: bluez.remove(phone), id="it is unpaired"),
        pytest.param(lambda bluez, _: bluez.stop(), id="bluetoothd stops"),
    ],
)
def test_a_link_that_drops_is_no_leaving_if_a_moment_later(then, bluez, rig):
    phone = bluez.add()
    rig.start(Bluetooth(rig.context, ["*"]))  # Nothing is named, so nothing is sought.
    bluez.link(phone, False)
    rig.until(lambda: len(bluez.calls) == 2, "the drop to be read")
    rig.run(asyncio.sleep(0.05))
    then(bluez, phone)
    rig.until_idle()  # So no timer is left that could report it.
    assert heard(rig) == [(PHONE, True)]


def test_switching_bluetooth_off_calls_for_proof_in_any_profile(trained, bluez):
    bluez.add()
    trained.set_profile(policy={"companions": [PHONE], "prove_on_return": False})
    trained.start()
    trained.feed(OWNER.events(100, sitting=1))
    trained.set_profile(policy={"companions": [PHONE, "cord"], "prove_on_return": False})
    wait_for(lambda: "cord" in trained.status()["collectors"], "the new collectors")
    wait_for(lambda: trained.status()["collectors"]["bluetooth"]["near"], "the phone")
    assert trained.status()["verified"]
    bluez.power(False)
    wait_for(lambda: not trained.status()["verified"], "the call for proof", 10)
    assert trained.status()["confidence"] < 0.6 and trained.status()["last_alarm"] is None


def test_it_waits_for_bluez_and_the_radio_and_says_which_is_missing(bus, rig):
    collector = rig.start(Bluetooth(rig.context, ["*"]))
    assert collector.detail == "BlueZ is not installed, or not running"
    rig.until_idle()
    bluez = bus.serve(BlueZ)
    bluez.add()
    bluez.power(False)
    bluez.start()
    rig.until(lambda: collector.detail == "Bluetooth is off", "the radio to be missed")
    bluez.power(True)
    await_heard(rig, (PHONE, True))
    assert collector.health()["detail"] == "paired devices, from BlueZ; 1 here"


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(Bluetooth, "grace", 0.01)
    for name, value in {"RETRIES": (0.05,), "LINK_HOLDS": 0.3, "MISSED_AFTER": 0.2}.items():
        monkeypatch.setattr(f"{Bluetooth.__module__}.{name}", value)


def test_a_phone_is_connected_again_after_a_suspend_once_the_screen_is_unlocked(bluez, rig, hasty):
    phone, headphones = bluez.add(), bluez.add("00:00:00:00:00:02", connected=False)
    bluez.in_range = {phone, headphones}
    collector = rig.start(Bluetooth(rig.context, [PHONE.upper(), "bluetooth:*"]))
    rig.screen.report("locker", True)
    rig.screen.away("asleep", True)
    bluez.link(phone, False)
    await_here(rig, collector, 0)
    rig.screen.away("asleep", False)
    rig.until_idle()
    assert "Connect" not in bluez.calls
    rig.screen.report("locker", False)
    await_heard(rig, (PHONE, True), (PHONE, True))
    rig.until_idle()
    assert bluez.calls.count("Connect") == 1  # A pattern connects nothing.


def test_a_link_that_is_taken_and_dropped_is_neither_an_arrival_nor_a_leaving(bluez, rig, hasty):
    bluez.in_range = {phone := bluez.add(connected=False)}
    rig.start(Bluetooth(rig.context, [PHONE]))
    rig.until(lambda: bluez.calls[-2:] == ["Connect", "GetManagedObjects"], "the link to be read")
    bluez.in_range.clear()
    bluez.link(phone, False)
    rig.until(lambda: bluez.calls.count("Connect") == 3, "more tries")
    assert heard(rig) == []


@pytest.mark.parametrize("why", ["out of range", "the radio is off"])
def test_the_owner_is_told_once_each_time_that_a_chosen_phone_is_not_seen(bluez, rig, hasty, why):
    phone = bluez.add(connected=False)
    bluez.power(why != "the radio is off")
    collector = rig.start(Bluetooth(rig.context, [PHONE]))
    rig.until(lambda: rig.announced, "the notice")
    for is_locked in (True, False):
        rig.screen.report("locker", is_locked)
    rig.run(asyncio.sleep(0.5))
    assert rig.announced == ["Your companion has not been seen"]
    bluez.power(True)
    bluez.link(phone, True)
    await_here(rig, collector, 1)
    bluez.link(phone, False)
    rig.until(lambda: len(rig.announced) == 2, "another notice")


def test_a_pull_is_seen_though_one_inlet_stays_online(upower, rig):
    upower.set("USBC", Online=True)
    rig.start(Cord(rig.context, ["cord"]))
    upower.set("AC", Online=False)
    rig.until_idle()
    upower.set("BAT0", State=DISCHARGING)
    await_heard(rig, ("cord", True), ("cord", False))
    upower.set("AC", Online=True)
    await_heard(rig, ("cord", True), ("cord", False), ("cord", True))


def test_a_discharging_battery_is_a_pull_only_just_after_an_inlet_has_gone():
    inlets = Inlets()
    assert inlets.has_power({"AC", "USB"}, is_discharging=True, now=0)  # A weak charger.
    assert inlets.has_power({"AC", "USB"}, is_discharging=False, now=10)
    assert inlets.has_power({"USB"}, is_discharging=False, now=20)  # One of two chargers.
    assert inlets.has_power({"USB"}, is_discharging=True, now=100)
    assert inlets.has_power({"AC", "USB"}, is_discharging=False, now=110)
    assert not inlets.has_power({"USB"}, is_discharging=True, now=120)
    assert not inlets.has_power({"USB"}, is_discharging=True, now=1000)


def test_the_cord_is_out_when_no_inlet_has_power(upower, rig):
    rig.start(Cord(rig.context, ["cord"]))
    upower.set("USBC", Online=True)
    upower.set("AC", Online=False)
    rig.until_idle()
    assert heard(rig) == [("cord", True)]
    upower.calls.clear()
    upower.set("BAT0", Percentage=49.0)
    rig.until_idle()
    assert not upower.calls
    upower.vanishing.append(f"{SUPPLIES}/mouse")
    upower.set("USBC", Online=False)
    await_heard(rig, ("cord", True), ("cord", False))


def test_a_cord_pulled_while_upower_was_stopped_is_no_evidence(upower, rig):
    collector = rig.start(Cord(rig.context, ["cord"]))
    upower.stop()
    rig.until(lambda: not collector.available, "UPower to be missed")
    upower.set("AC", Online=False)
    upower.start()
    rig.until(lambda: collector.available, "UPower")
    assert heard(rig) == [("cord", True)]


def test_a_usb_device_keeps_its_id_in_any_port_and_others_are_not_reported(usb, rig):
    key, other = usb.plug(), usb.plug("OTHER")
    rig.start(Usb(rig.context, [KEY]))
    other.unlink()
    key.unlink()
    await_heard(rig, (KEY, True), (KEY, False))
    on_a_new_bus = usb.plug(bus=3)
    await_heard(rig, (KEY, True), (KEY, False), (KEY, True))
    rig.until_idle()
    on_a_new_bus.unlink()
    await_heard(rig, *[(KEY, True), (KEY, False)] * 2)


def test_a_twin_with_no_serial_does_not_stand_in_for_a_pulled_device(usb, rig):
    first, second, make = usb.plug(None), usb.plug(None), "usb:1050:0407"
    rig.start(Usb(rig.context, [make]))
    first.unlink()
    await_heard(rig, (make, True), (make, False), (make, True))
    second.unlink()
    await_heard(rig, *[(make, True), (make, False)] * 2)


def test_a_device_that_is_slow_to_name_itself_does_not_hold_back_a_pull(usb, rig):
    key, pipes = usb.plug(), []
    rig.start(Usb(rig.context, [KEY]))

    def block(path):
        os.mkfifo(path)
        pipes.append(os.open(path, os.O_RDWR))

    usb.plug(serial=block)
    rig.until_idle()
    key.unlink()
    await_heard(rig, (KEY, True), (KEY, False))
    os.close(pipes[0])


def test_losing_every_bus_is_a_pull_and_their_return_is_seen(usb, rig):
    usb.plug()
    collector = rig.start(Usb(rig.context, [KEY]))
    shutil.rmtree(usb.buses)
    rig.until(lambda: not collector.available, "the buses to be missed")
    usb.plug()
    await_heard(rig, (KEY, True), (KEY, False), (KEY, True))


def test_what_goes_during_or_just_after_a_suspend_needs_proof(bus, usb, upower, rig, monkeypatch):
    before, after = usb.plug("BEFORE"), usb.plug()
    rig.start(Logind(rig.context))
    ports, cord = rig.start(Usb(rig.context, ["*"])), rig.start(Cord(rig.context, ["*"]))
    rig.screen.away("inactive", True)  # It must not hide the suspend.
    bus.logind.prepare_for("Sleep")
    rig.until(lambda: rig.screen.is_asleep, "the suspend")
    before.unlink()
    await_here(rig, ports, 1)
    bus.logind.prepare_for("Sleep", starts=False)
    rig.until(lambda: not rig.screen.is_asleep, "the resume")
    after.unlink()
    upower.set("AC", Online=False)
    await_here(rig, ports, 0)
    await_here(rig, cord, 0)
    found_again = usb.plug()
    await_here(rig, ports, 1)
    assert all(event.near for event in rig.events) and len(rig.calls_for_proof) == 3

    monkeypatch.setattr(sleep_watch, "SETTLES_WITHIN", 0)
    found_again.unlink()
    await_here(rig, ports, 0)
    assert heard(rig)[-1] == (KEY, False) and len(rig.calls_for_proof) == 3


def test_the_first_pull_long_after_a_resume_counts(usb, rig, monkeypatch):
    monkeypatch.setattr(sleep_watch, "SETTLES_WITHIN", 0.05)
    key = usb.plug()
    rig.start(Usb(rig.context, [KEY]))
    for is_asleep in (True, False):
        rig.screen.away("asleep", is_asleep)
    rig.run(asyncio.sleep(0.1))
    key.unlink()
    await_heard(rig, (KEY, True), (KEY, False))


def test_the_clocks_tell_of_a_suspend_that_logind_has_not(usb, rig, monkeypatch):
    key = usb.plug()
    collector = rig.start(Usb(rig.context, [KEY]))
    monkeypatch.setattr(sleep_watch, "time_asleep", lambda: time_asleep() + 60)
    key.unlink()
    await_here(rig, collector, 0)
    assert heard(rig) == [(KEY, True)]


def test_a_pull_locks_within_a_second_and_nothing_kept_names_the_device(trained, bus, usb):
    key = usb.plug()
    bus.serve(BlueZ).start().add()
    trained.set_profile(
        policy={"tethers": ["usb:*"], "companions": ["bluetooth:*"]},
        response={"lock_command": held_until(trained.home / "unlock")},
    )
    trained.start()
    pulled_at = time.time()
    key.unlink()
    trained.await_state("locked")
    status = trained.status()
    assert status["last_alarm"]["reason"] == "a tether was pulled"
    assert status["last_alarm"]["t"] - pulled_at < 1
    assert status["collectors"]["bluetooth"]["near"] == 1
    trained.stop()
    kept = [trained.log, *(path for path in trained.paths.state.iterdir() if path.is_file())]
    told = b"".join(path.read_bytes() for path in kept) + json.dumps(status).encode()
    assert not re.search(b"canary|ca:fe:00|1050:0407", told, re.IGNORECASE)
