"""The steps with tethers and a companion, which both modes must pass."""

import json
import re
import time

from substitution_guard.platforms.linux.surroundings.bluez import Bluetooth
from substitution_guard.platforms.linux.surroundings.sleep_watch import SETTLES_WITHIN

from .laptop import OWN_GUARDCTL, PIN
from .phone import ADDRESS

PROFILE = "/home/owner/.config/substitution-guard/profile.yaml"
KEY = {"driver": "usb-wacom-tablet", "id": "key", "serial": "CANARY01"}


def choose(laptop, arguments):
    laptop.owner(f"echo {PIN} | {OWN_GUARDCTL} {arguments}")


def await_here(laptop, collector, count):
    def is_so(now):
        return now["collectors"][collector]["near"] == count

    laptop.await_status(is_so, f"{collector} to have {count}")


def plug_in(laptop):
    laptop.qmp("device_add", **KEY)
    laptop.root("until grep -qs CANARY01 /sys/bus/usb/devices/*/serial; do sleep 1; done")


def assert_locks(laptop, reason):
    assert laptop.await_state("locked")["last_alarm"]["reason"] == reason
    laptop.unlock()
    laptop.await_state("guarding")


def assert_no_alarm(laptop):
    laptop.await_state("guarding")
    assert laptop.log("GUARD_EVENT=alarm") == "" and not laptop.is_locked()


def seconds_from_pull_to_alarm(laptop):
    def last(match):
        entry = laptop.root(f"journalctl -q -o json {match} | tail -n1")
        return int(json.loads(entry)["__MONOTONIC_TIMESTAMP"]) / 1e6

    return last("GUARD_EVENT=alarm") - last("-k --grep 'USB disconnect'")


def tethers_lock_but_not_across_a_suspend(laptop):
    """Return how soon the alarm followed the pull."""
    plug_in(laptop)
    choose(laptop, "tether penpartner")
    choose(laptop, "tether cord")
    for suspend in ("systemctl suspend", "sh -c 'echo mem >/sys/power/state'"):
        await_here(laptop, "usb", 1)
        laptop.suspend(5, suspend, meanwhile=lambda: laptop.qmp("device_del", id="key"))
        await_here(laptop, "usb", 0)
        assert_no_alarm(laptop)
        plug_in(laptop)

    # Nothing but the resume itself may tell the cord's collector when that was.
    time.sleep(SETTLES_WITHIN)
    laptop.set_cord(False)
    assert_locks(laptop, "a tether was pulled")
    laptop.set_cord(True)
    laptop.qmp("device_del", id="key")
    assert_locks(laptop, "a tether was pulled")
    return seconds_from_pull_to_alarm(laptop)


def a_phone_that_leaves_locks_but_a_silent_radio_does_not(laptop, phone):
    laptop.write(PROFILE, "policy:\n  lock_when_companion_leaves: true\n", "owner")
    choose(laptop, f"companion bluetooth:{ADDRESS}")
    for silence in (
        lambda: phone.switch_laptops_radio(False),
        lambda: laptop.root("systemctl restart bluetooth"),
    ):
        phone.come()
        await_here(laptop, "bluetooth", 1)
        silence()
        await_here(laptop, "bluetooth", 0)
        time.sleep(Bluetooth.grace)
        assert_no_alarm(laptop)
        phone.switch_laptops_radio(True)
    phone.come()
    await_here(laptop, "bluetooth", 1)
    phone.go()
    assert_locks(laptop, "a companion left")


def assert_nothing_names_them(laptop):
    told = laptop.log() + laptop.owner(f"{OWN_GUARDCTL} history --json")
    told += json.dumps(laptop.status()["collectors"])
    assert not re.search(f"canary|penpartner|{ADDRESS}", told, re.IGNORECASE)


def choose_none(laptop):
    laptop.root(f"rm {PROFILE}")
    choose(laptop, "profile use")
