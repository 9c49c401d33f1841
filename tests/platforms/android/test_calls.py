"""Calls to stand-ins for Termux:API, rish, adb and su, and each way in which they fail."""

import asyncio
from types import SimpleNamespace

import pytest

from substitution_guard.errors import Unavailable
from substitution_guard.events import Cell, Location, Wifi
from substitution_guard.platforms.android.access import api, routes
from substitution_guard.platforms.android.access.api import Api
from substitution_guard.platforms.android.access.routes import Routes
from substitution_guard.platforms.android.collectors import surroundings as termux_surroundings
from substitution_guard.platforms.android.collectors.surroundings import Surroundings
from substitution_guard.platforms.android.phone import Phone
from substitution_guard.platforms.android.responses import lock as termux_lock
from substitution_guard.platforms.host.tasks import abandon
from substitution_guard.platforms.screen import Screen

from ...rigs.collecting import phone_kit
from ...rigs.phone import (
    BATTERY,
    DENIED,
    FIX,
    LOCK_ACTION,
    access_point,
    inside_fixture,
    phone_fixture,
)
from ...support import wait_for

phone, inside = phone_fixture, inside_fixture

PLACES = ("termux-location", "termux-wifi-scaninfo", "termux-telephony-cellinfo")


class Poller:
    """The collector of places, on a clock that the test moves."""

    def __init__(self, monkeypatch):
        self.now, self.events = api.steady_time(), []
        for module in (api, termux_surroundings):
            monkeypatch.setattr(module, "steady_time", lambda: self.now)
        self.api, self.state = Api(), Phone(Screen())
        self.shells, self.is_typing = SimpleNamespace(typed_at=self.now), True
        self.collector = Surroundings(
            phone_kit(self.events.append, self.state, self.shells, self.api)
        )

    def live(self, minutes):
        async def live():
            for _ in range(minutes):
                if self.is_typing:
                    self.shells.typed_at = self.now
                if self.collector.is_due():
                    await self.collector.poll()
                self.now += 60.001

        asyncio.run(live())


@pytest.fixture
def poller(inside, monkeypatch):
    return Poller(monkeypatch)


def test_a_round_gives_a_position_access_points_and_cells(poller):
    poller.live(1)
    wifi, cell, location = poller.events
    assert (type(wifi), wifi.ids) == (Wifi, ("aa:bb:cc:00:00:01",))
    assert (type(cell), cell.ids) == (Cell, ("lte 12 1234567",))
    assert (type(location), location.lat, location.lon) == (Location, 10.5, 20.25)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "an empty answer"),
        ("[", "cut off"),
        ("Usage: termux-location", "no JSON"),
        (DENIED, "lacks the permission ACCESS_FINE_LOCATION"),
        ("Termux:API is not yet available on Google Play", "Google Play"),
        ({"API_ERROR": "Failed to get location"}, "Failed to get location"),
        ([], "no position"),
    ],
)
def test_a_failure_that_exits_with_0_is_no_place_and_is_named(inside, poller, reply, cause):
    for command in PLACES:
        inside.reply(command, reply)
    poller.live(1)
    assert poller.events == []
    assert not any(source["available"] for source in poller.collector.sources.values())
    assert cause in poller.collector.sources["location"]["detail"]


def test_the_connection_stands_in_for_an_old_scan(inside, poller):
    inside.reply("termux-wifi-scaninfo", [access_point("aa:bb:cc:00:00:01", age=5000)])
    connected = {"bssid": "aa:bb:cc:00:00:09", "supplicant_state": "COMPLETED"}
    inside.reply("termux-wifi-connectioninfo", connected)
    poller.live(1)
    assert poller.events[0].ids == ("aa:bb:cc:00:00:09",)


def test_with_no_fresh_fix_nothing_is_left_in_the_apps_queue(inside, poller):
    inside.reply("termux-location", FIX | {"elapsedMs": 10**7})
    poller.live(1)
    asked = [call.partition("-p ")[2] for call in inside.calls("termux-location")]
    assert asked == ["network -r last", "gps -r last"]
    assert asyncio.run(poller.api.call("termux-dialog", deadline=5))
    inside.reply("termux-location gps last", FIX)
    poller.live(11)
    assert poller.collector.sources["location"]["available"]


@pytest.mark.parametrize(
    ("situation", "usual", "most"),
    [("in use", 24, 36), ("low", 8, 12), ("dark", 8, 12), ("idle", 8, 12), ("locked", 0, 0)],
)
def test_the_calls_in_an_hour(inside, poller, situation, usual, most):
    inside.reply("termux-wifi-scaninfo", [access_point("aa:bb:cc:00:00:01", age=-9000)])
    inside.reply("termux-battery-status", BATTERY | {"percentage": 9 if situation == "low" else 90})
    poller.state.is_awake, poller.is_typing = situation != "dark", situation != "idle"
    poller.state.screen.report("keyguard", situation == "locked")
    poller.now += 3600
    poller.live(60)
    assert len(inside.calls("termux-")) == usual
    for command in PLACES:
        inside.reply(command, {"API_ERROR": "Failed"})
    poller.live(60)
    assert len(inside.calls("termux-")) == usual + most


def test_a_missing_permission_is_asked_for_ever_less_often_until_it_is_given(inside, poller):
    inside.reply("termux-location", DENIED)
    poller.live(120)
    assert len(inside.calls("termux-location")) == 4
    inside.reply("termux-location", FIX)
    poller.live(120)
    assert poller.collector.sources["location"]["available"]


def test_a_missing_app_is_named_and_leaves_no_process(inside, poller, monkeypatch):
    monkeypatch.setattr(api, "ANSWERS_WITHIN", 1.0)
    inside.hang()
    poller.live(15)
    assert "Termux:API app does not answer" in poller.collector.detail
    assert inside.calls("termux-") == ["termux-battery-status"]
    wait_for(lambda: inside.hung() == [False], "the end of the command's child")


def test_missing_commands_are_named(inside, poller):
    (inside.prefix / "bin/termux-battery-status").unlink()
    poller.live(1)
    assert poller.collector.detail == "the Termux:API commands are not installed"


def test_a_prompt_waits_for_no_call_that_hangs_and_no_poll_starts_under_it(inside, poller):
    inside.hang("termux-notification")
    inside.hang("termux-battery-status")

    async def interrupt():
        hanging = [poller.api.call("termux-notification"), poller.api.battery_is_low()]
        tasks = [asyncio.create_task(one) for one in hanging]
        await asyncio.to_thread(wait_for, lambda: len(inside.hung()) == 2, "both to hang")
        with poller.api.reserved():
            assert await poller.api.call("termux-dialog")
            assert not any(task.done() for task in tasks)
            await abandon(*tasks)
            await poller.collector.poll()

    asyncio.run(interrupt())
    assert len(inside.calls("termux-")) == 3


def through_best_route(work, found=None):
    async def run():
        async with (found or Routes()).best() as console:
            return await work(console)

    return asyncio.run(run())


async def name_of(console):
    return console and (console.route.name, console.route.level)


@pytest.mark.parametrize(("route", "level"), [("rish", 3), ("adb", 3), ("su", 3), ("dumpsys", 2)])
def test_each_route_is_found_and_the_best_is_used(inside, route, level):
    inside.open_route("dumpsys")
    inside.open_route(route)
    assert through_best_route(name_of) == (route, level)
    assert not inside.calls("adb -s 192")


@pytest.mark.parametrize(
    "error", ["Server is not running", "Permission denied", "Request timeout."]
)
def test_with_no_route_each_obstacle_is_named_and_su_is_tried_once(inside, error):
    inside.set(rish_error=error)
    found = Routes()
    assert [through_best_route(name_of, found) for _ in range(2)] == [None, None]
    assert found.obstacles == {
        "rish": f"rish: {error}",
        "adb": "adb is not connected to this phone at 127.0.0.1",
        "su": "su: No su program found on this device.",
        "dumpsys": "Termux has not been granted the DUMP permission",
    }
    assert inside.calls("su") == ["su"]


def test_root_is_tried_again_after_a_failure_that_was_no_refusal(inside):
    inside.open_route("su")
    inside.set(locked="")  # Android's services are not up yet.
    found = Routes()
    assert through_best_route(name_of, found) is None
    inside.set(locked=0)
    assert through_best_route(name_of, found) == ("su", 3)


def test_a_console_outlives_an_abandoned_question_but_not_its_route(inside, monkeypatch):
    inside.open_route("rish")

    async def converse(console):
        with monkeypatch.context() as patch, pytest.raises(Unavailable, match="does not answer"):
            patch.setattr(routes, "ANSWERS_WITHIN", 0.05)
            await console.ask("sleep 0.5; echo late")
        assert await console.ask("echo prompt") == "prompt"
        return console

    console = through_best_route(converse)
    with pytest.raises(Unavailable, match="rish has ended"):
        asyncio.run(console.ask("echo again"))


SLEEP = "input keyevent KEYCODE_SLEEP"


@pytest.mark.parametrize(
    ("route", "locks_by", "tried", "is_locked"),
    [
        ("adb", LOCK_ACTION, [LOCK_ACTION], True),
        ("su", SLEEP, [LOCK_ACTION, SLEEP], True),
        ("rish", "nothing", [LOCK_ACTION, SLEEP], False),
        ("dumpsys", LOCK_ACTION, [], False),
    ],
)
def test_only_a_demand_for_the_credential_is_a_lock(
    inside, monkeypatch, route, locks_by, tried, is_locked
):
    monkeypatch.setattr(termux_lock, "WAYS", [(line, 0) for line, _ in termux_lock.WAYS])
    inside.open_route(route)
    inside.set(locks_by=locks_by)
    state = Phone(Screen())

    async def lock(console):
        state.connect(console)
        return (await termux_lock.lock_phone(state, None)).is_confirmed

    assert through_best_route(lock) == state.screen.is_locked == is_locked
    assert inside.calls(("cmd", "input")) == tried


@pytest.mark.slow
def test_text_that_no_command_can_take_is_an_ordinary_failure():
    with pytest.raises(Unavailable, match="cannot be given that text"):
        asyncio.run(Api().call("true", "a\0b"))
