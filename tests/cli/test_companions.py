"""`guardctl companion` and `guardctl tether`, with stand-ins for BlueZ, UPower and USB."""

import asyncio
import json
from functools import partial

import pytest

from substitution_guard.platforms.linux.surroundings.survey import is_pulled
from substitution_guard.profile.files import load_profile

from ..rigs.companions import DISCHARGING, KEY, PHONE, SUPPLIES, SUPPLY, BlueZ, UPower
from ..rigs.desktop import adopt_environment
from ..rigs.guard import PIN
from ..rigs.terminal import Terminal


def written(guard):
    return load_profile(guard.paths.profile).policy


def test_choosing_needs_the_pin_and_a_running_guard_follows_at_once(guard, bus, usb):
    bus.serve(UPower).start()
    usb.plug()
    guard.set_pin()
    guard.start()
    guard.ctl("tether", "canary", stdin="0000", status=1)
    assert not guard.paths.profile.exists()
    assert not {"usb", "cord"} & guard.status()["collectors"].keys()

    guard.ctl("tether", "canary", stdin=PIN)
    guard.ctl("tether", "cord", stdin=PIN)
    assert written(guard).tethers == [KEY, "cord"]
    assert [guard.status()["collectors"][name]["near"] for name in ("usb", "cord")] == [1, 1]
    guard.ctl("tether", "--remove", "cord", stdin=PIN)
    assert "cord" not in guard.status()["collectors"]
    assert guard.json_lines("tether")[0]["devices"] == [
        {"id": "cord", "name": "the power cord", "near": True, "chosen": False},
        {"id": KEY, "name": "Canary Key", "near": True, "chosen": True},
    ]


def test_at_a_terminal_one_command_lists_and_chooses(guard, bus, processes):
    bluez = bus.serve(BlueZ).start()
    bluez.add(connected=False)
    bluez.add("00:00:00:00:00:02", "Headphones")
    bluez.add("00:00:00:00:00:03", "Passer-by", paired=False)
    terminal = Terminal(processes, "sh", "-c", f"guardctl --home {guard.home} companion; cat")
    listing = terminal.await_text("Which")
    assert " 2   Canary Phone (away)" in listing and "Passer-by" not in listing
    terminal.type("2\n")
    terminal.await_text("It is not connected now")
    assert written(guard).companions == [PHONE]


def test_a_tether_is_tried_as_it_is_chosen(guard, bus, processes):
    upower = bus.serve(UPower).start()
    terminal = Terminal(
        processes, "sh", "-c", f"guardctl --home {guard.home} tether; echo end; cat"
    )
    for question, answer in (("Which", "1\n"), ("Try it first", "\n")):
        terminal.await_text(question)
        terminal.type(answer)
    terminal.await_text("Pull it now")
    assert not guard.paths.profile.exists()
    upower.set("AC", Online=False)
    assert "That was noticed" in terminal.await_text("\nend")
    assert written(guard).tethers == ["cord"]


def test_a_pull_that_the_machine_does_not_tell_fails_the_try(guard, bus, processes, monkeypatch):
    upower = bus.serve(UPower).start()
    adopt_environment(processes, monkeypatch)
    pull = partial(upower.set, "BAT0", State=DISCHARGING)
    assert not asyncio.run(is_pulled(guard.paths, "cord", pull, within=1))
    assert upower.value(f"{SUPPLIES}/BAT0", SUPPLY, "State") == DISCHARGING


def test_a_device_can_neither_drive_the_terminal_nor_write_a_pattern(guard, usb):
    usb.plug(serial='*"], x: [', product="\x1b]0;owned\x07Key")
    assert "\\x1b]0;owned\\x07Key" in guard.ctl("tether").stdout
    guard.ctl("tether", "key")
    assert written(guard).tethers == ["usb:1050:0407:x"]


def test_a_name_must_fit_one_device_and_a_pattern_is_removed_as_written(guard, usb):
    usb.plug()
    usb.plug("OTHER", "Other Key")
    guard.set_profile(policy={"tethers": ["usb:*", "gone"]})
    for arguments, complaint in [
        (["key"], "more than one device fits"),
        (["cord"], "no system bus"),
        (["--remove", KEY], "is chosen by 'usb:*'"),
    ]:
        assert complaint in guard.ctl("tether", *arguments, status=2).stderr
    guard.ctl("tether", "--remove", "usb:*")
    assert written(guard).tethers == ["gone"]


@pytest.mark.parametrize("entries", [" [old]", "\n    - old", "\n  - old"])
def test_the_rest_of_the_file_stays_as_it_was(guard, usb, entries):
    usb.plug()
    rest = "\n  # Mine.\n  lock_below: 0.01\n"
    guard.home.mkdir()
    guard.paths.profile.write_text(f"policy:\n  tethers:{entries}{rest}")
    guard.ctl("tether", KEY)
    both = entries + entries.replace("old", f'"{KEY}"') if "-" in entries else f' ["old", "{KEY}"]'
    assert guard.paths.profile.read_text() == f"policy:\n  tethers:{both}{rest}"


def test_doctor_warns_of_a_missing_bluez_or_upower_only_when_it_is_wanted(guard, bus):
    def checks():
        found = json.loads(guard.ctl("doctor", "--json", status=1).stdout)["checks"]  # No display.
        return [one for one in found if one["name"] in ("bluetooth", "cord", "usb")]

    assert checks() == []
    guard.set_profile(policy={"companions": [PHONE], "tethers": ["cord"]})
    for check, service in zip(checks(), ("BlueZ", "UPower"), strict=True):
        assert (check["ok"], check["needed"]) == (False, False)
        assert service in check["detail"] and service in check["fix"]
    assert "BlueZ is not installed" in guard.ctl("companion").stderr
