"""Which touches reach the guard, through a stand-in rish, getevent and dumpsys."""

import asyncio
import math
import time

import pytest

from substitution_guard.events import App, Button, Move, Tap, Touch
from substitution_guard.platforms.android.access.routes import Routes
from substitution_guard.platforms.android.collectors import screen as termux_screen
from substitution_guard.platforms.android.collectors import touchscreen as termux_touch
from substitution_guard.platforms.android.collectors.screen import AndroidScreen
from substitution_guard.platforms.android.collectors.touchscreen import AndroidTouch
from substitution_guard.platforms.android.phone import Phone
from substitution_guard.platforms.screen import Screen

from ...rigs.collecting import phone_kit
from ...rigs.phone import inside_fixture, phone_fixture, swipe, tap
from ...support import wait_for

phone, inside = phone_fixture, inside_fixture


class OpenShells(list):
    typed_at = -math.inf


class Watched:
    """The two collectors of the third level, running while a scenario plays in a thread."""

    def __init__(self, phone):
        self.phone, self.events, self.shells = phone, [], OpenShells()
        self.state, self.mature = Phone(Screen()), set()
        context = phone_kit(
            self.events.append, self.state, self.shells, routes=Routes(), mature=self.mature
        )
        self.screen, self.touch = AndroidScreen(context), AndroidTouch(context)
        self.batches = 0
        pass_on = self.touch._pass_on

        def counted(lifted, surface):
            pass_on(lifted, surface)
            self.batches += bool(lifted)

        self.touch._pass_on = counted

    def play(self, scenario):
        async def play():
            tasks = [asyncio.create_task(one.supervise()) for one in (self.screen, self.touch)]
            await asyncio.to_thread(scenario)
            assert not any(task.done() for task in tasks)

        asyncio.run(play())

    def kinds_from_a_tap_and_a_swipe(self):
        wait_for(lambda: self.touch.available and self.screen.available, "the collectors")
        self.events.clear()
        before, now = self.batches, time.monotonic()
        self.phone.touch(tap(now) + swipe(now))
        wait_for(lambda: self.batches > before, "the touches to be sorted")
        return {type(event) for event in self.events}


@pytest.fixture
def watched(inside, monkeypatch):
    monkeypatch.setattr(termux_touch, "LOOK_EVERY", 0.3)
    return Watched(inside)


@pytest.mark.parametrize(
    ("state", "shells", "kinds"),
    [
        ({"keyboard": "false"}, 0, {Touch}),
        ({"keyboard": "true"}, 0, {Tap}),
        ({"keyboard": "true", "app": "org.example.chat"}, 1, {Tap}),
        ({"keyboard": "true"}, 1, set()),
        ({"keyboard": ""}, 0, set()),
        ({"keyboard": "true", "field": "0x80081"}, 0, set()),
    ],
    ids=["an app", "a keyboard", "a shell behind", "a shell in front", "unsure", "a password"],
)
def test_what_touches_become(inside, watched, state, shells, kinds):
    inside.open_route("rish")
    inside.set(**state)
    watched.shells += [object()] * shells

    def scenario():
        assert watched.kinds_from_a_tap_and_a_swipe() == kinds
        assert all(abs(event.t - time.time()) < 60 for event in watched.events)

    watched.play(scenario)


def test_a_pointer_model_learnt_from_touches_guards_until_touch_is_mature(inside, watched):
    inside.open_route("rish")

    def scenario():
        watched.mature.add("pointer")
        assert watched.kinds_from_a_tap_and_a_swipe() == {Touch, Button, Move}
        watched.mature.add("touch")
        assert watched.kinds_from_a_tap_and_a_swipe() == {Touch}

    watched.play(scenario)


def test_nothing_comes_of_a_lock_screen_even_one_that_the_log_missed(inside, watched):
    inside.open_route("rish")

    def scenario():
        wait_for(lambda: watched.screen.available, "the first look")
        inside.set(locked=1)
        assert watched.kinds_from_a_tap_and_a_swipe() == set()

    watched.play(scenario)


def test_a_swipe_read_late_is_dropped_since_it_may_be_the_unlock_pattern(inside, watched):
    inside.open_route("rish")

    def scenario():
        wait_for(lambda: watched.touch.available, "the collector")
        inside.touch(swipe(time.monotonic() - 2 * termux_touch.STALE_AFTER))
        wait_for(lambda: watched.batches, "the swipe to be sorted")
        assert Touch not in map(type, watched.events)

    watched.play(scenario)


def test_a_swipe_is_dropped_if_a_keyboard_was_there_before_it(inside, watched, monkeypatch):
    monkeypatch.setattr(termux_touch, "LOOK_EVERY", 1.0)
    inside.open_route("rish")
    inside.set(keyboard="true")

    def scenario():
        inside.touch(swipe(time.monotonic()))
        wait_for(lambda: "dumpsys window displays" in inside.lines("dumps"), "the look before")
        inside.set(keyboard="false")
        wait_for(lambda: inside.lines("dumps").count("dumpsys window displays") > 1, "the next")
        time.sleep(0.3)
        assert Touch not in map(type, watched.events)

    watched.play(scenario)


def test_a_silent_log_is_made_up_for_and_a_better_route_is_taken_up(inside, watched, monkeypatch):
    monkeypatch.setattr(termux_screen, "LOOK_EVERY_WITHOUT_LOG", 0.1)
    monkeypatch.setattr(termux_screen, "SEEK_ROUTE_EVERY", 0.3)
    inside.set(deaf="")

    def scenario():
        wait_for(lambda: "DUMP" in watched.screen.detail, "the first level")
        inside.open_route("dumpsys")
        wait_for(lambda: watched.events, "the first app")
        inside.set(app="com.termux.api")
        wait_for(lambda: watched.state.app == "com.termux.api", "the guard's own prompt")
        inside.set(app="org.example.maps")
        wait_for(lambda: len(watched.events) > 1, "the second app")
        assert [(type(event), event.id) for event in watched.events] == [
            (App, "com.termux"),
            (App, "org.example.maps"),
        ]
        inside.set(locked=1)
        wait_for(lambda: watched.state.screen.is_locked, "the lock")
        inside.open_route("rish")
        wait_for(lambda: watched.touch.available, "the third level")
        assert watched.state.screen.is_locked

    watched.play(scenario)
