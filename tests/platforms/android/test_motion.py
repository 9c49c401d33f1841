"""When the accelerometer is read, through a stand-in that has one reader and outlives it."""

import asyncio
import json
import math
import time
from types import SimpleNamespace

import pytest

from substitution_guard.errors import Unavailable
from substitution_guard.platforms.android.access.api import Api
from substitution_guard.platforms.android.collectors import accelerometer, motion, readings
from substitution_guard.platforms.android.collectors.budget import DAY, BatteryBudget
from substitution_guard.platforms.android.phone import Phone
from substitution_guard.platforms.android.setup import checks
from substitution_guard.platforms.screen import Screen

from ...rigs.collecting import phone_kit
from ...rigs.phone import BATTERY, held_calmly, inside_fixture, phone_fixture

phone, inside = phone_fixture, inside_fixture


@pytest.fixture
def state(inside):
    inside.move(held_calmly(60))
    inside.set(tells_screen="")
    return Phone(Screen())


def start(collecting, state, shells=None):
    collecting.run(state.look_at_screen())
    context = phone_kit(collecting.events.append, state, shells, Api())
    return collecting.start(motion.AndroidMotion(context))


def await_readings(collecting):
    collecting.events.clear()
    collecting.until(lambda: len(collecting.events) >= 3, "readings")


def await_rest(collecting, inside):
    collecting.until(lambda: not inside.is_sensing(), "the sensor's release")
    collecting.events.clear()
    collecting.until_idle()
    assert not collecting.events and not inside.is_sensing()


def test_it_reads_only_while_the_screen_is_on_and_unlocked(inside, state, collecting):
    inside.set(sensor_reader="a guard that was killed")
    start(collecting, state)
    await_readings(collecting)
    for event in collecting.events:
        assert abs(event.t - time.time()) < 30 and abs(event.z - 8.4) < 1
    state.screen.report("keyguard", True)
    await_rest(collecting, inside)
    state.screen.report("keyguard", False)
    await_readings(collecting)
    inside.set(wakefulness="Dozing")
    collecting.run(state.look_at_screen())
    await_rest(collecting, inside)


def test_where_the_screen_is_unknown_it_reads_only_after_a_key(inside, state, collecting):
    (inside.folder / "tells-screen").unlink()
    shells = SimpleNamespace(typed_at=-math.inf)
    start(collecting, state, shells)
    await_rest(collecting, inside)
    shells.typed_at = motion.steady_time()
    state.stir()
    await_readings(collecting)
    shells.typed_at -= motion.IN_USE_AFTER_KEY
    await_rest(collecting, inside)


def test_bursts_follow_each_other_until_the_allowance_is_used(
    inside, state, collecting, monkeypatch
):
    monkeypatch.setattr(motion, "BURST", 0.4)
    monkeypatch.setattr(motion, "SECONDS_A_DAY", 1.5)
    collector = start(collecting, state)
    collecting.until(lambda: "hours for the day" in collector.detail, "the budget's end")
    assert 1 <= len(inside.calls("termux-sensor -s")) <= 3
    assert len(inside.calls("termux-sensor -c")) == 1
    assert not collector.available and not inside.is_sensing()


def test_the_allowance_refills_over_a_day_and_no_further():
    budget = BatteryBudget(100, now=0)
    budget.spend(100, now=DAY)
    assert [budget.left(days * DAY) for days in (1, 1.5, 9)] == [0, 50, 100]


def test_a_low_battery_is_spared(inside, state, collecting):
    inside.reply("termux-battery-status", BATTERY | {"percentage": 20})
    collector = start(collecting, state)
    collecting.until(lambda: "battery is low" in collector.detail, "the rest")
    assert not inside.calls("termux-sensor -s")


def test_a_withheld_sensor_is_no_evidence_until_it_comes_back(
    inside, guard, collecting, monkeypatch
):
    monkeypatch.setattr(accelerometer, "STALLED_AFTER", 1.0)
    monkeypatch.setattr(accelerometer, "TRIAL_LASTS", 0.3)
    inside.move([(0, 0.0, 5.0, 8.4)])
    inside.set(tells_screen="")
    assert not asyncio.run(checks.try_motion(guard.paths)).ok
    collector = start(collecting, Phone(Screen()))
    collecting.until(lambda: not collector.available, "the stall")
    assert not collecting.events
    (check,) = checks._motion_lately({"collectors": {collector.name: collector.health()}})
    assert not check.ok and ("withhold" in check.detail or "no readings" in check.detail)
    inside.move(held_calmly(60))
    await_readings(collecting)
    assert collector.available


def test_doctor_warns_of_a_sensor_too_slow_to_show_a_stride(guard, monkeypatch):
    for rate, is_enough in ((6.0, False), (14.0, True)):
        monkeypatch.setattr(checks, "request", lambda *_, rate=rate, **__: rate)
        assert asyncio.run(checks.try_motion(guard.paths)).ok is is_enough


def heard(vectors, every=0.06):
    stream = readings.Readings()
    printed = [{}, *({"a": {"values": vector}} for vector in vectors)]
    found = [
        stream.push(line, n * every)
        for n, one in enumerate(printed)
        for line in ["Sensor cleanup successful!", *json.dumps(one, indent=2).splitlines()]
    ]
    return list(filter(None, found)), stream.fault


def test_only_new_timely_values_with_gravity_are_readings():
    values = [[0, 0, 9], [0, 1, 9], [0, 1, 9], [0, math.nan, 9], [1], [0, 40, 9, 0]]
    assert heard(values)[0] == [(0, 1, 9), (0, 40, 9)]
    assert heard(values, every=0.001)[0] == []
    assert heard([[0, 0, 1], [0, 0.1, 1]]) == ([], "the accelerometer does not measure gravity")
    assert "withhold" in heard([[0, 0, 9]] * 3)[1]


@pytest.mark.parametrize(
    "odd", [math.inf, 1e300, 10**400, None, "x", [], {}], ids=lambda v: str(v)[:6]
)
def test_a_value_that_no_sensor_could_give_is_dropped(odd):
    assert heard([[0, 0, 9], [0, odd, 9], odd, [0, 1, 9]])[0] == [(0, 1, 9)]


def test_the_plain_accelerometer_is_chosen():
    names = ["linear_acc", "ACCEL_UNCALI", "Accel, raw", "K6DS3TR Acceleration Sensor", "Light"]
    assert readings.accelerometer({"sensors": names}) == names[3]
    for reply in ({"sensors": names[:3]}, {"sensors": None}, []):
        with pytest.raises(Unavailable, match="no accelerometer"):
            readings.accelerometer(reply)
