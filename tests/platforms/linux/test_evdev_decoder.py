"""The kernel's records, as keyboards, mice, touchpads and touchscreens send them, into events."""

import math
from dataclasses import replace
from itertools import pairwise

import pytest
from evdev import ecodes as e
from hypothesis import given, settings
from hypothesis import strategies as st

from substitution_guard.events import Button, Key, Loss, Move, Scroll
from substitution_guard.platforms.linux.input.evdev_decoder import (
    RECORD,
    KeyDecoder,
    PointerDecoder,
)
from substitution_guard.platforms.linux.input.evdev_device import Axis, Device, stable_name
from substitution_guard.platforms.linux.input.evdev_palms import Typing

from ...rigs.input_nodes import COMBINED, KEYBOARD, MOUSE, POWER_BUTTON, TOUCHPAD, key, report

PLACE = {e.ABS_X: Axis(0, 3000, 10), e.ABS_Y: Axis(0, 2000, 10)}
TOUCHSCREEN = Device(
    "Screen",
    keys=frozenset({e.BTN_TOUCH}),
    absolute=PLACE,
    properties=frozenset({e.INPUT_PROP_DIRECT}),
)
TABLET = Device("QEMU tablet", keys=frozenset({e.BTN_LEFT}), absolute=PLACE)
PEN = Device("Pen", keys=frozenset({e.BTN_TOOL_PEN, e.BTN_TOUCH, e.BTN_LEFT}), absolute=PLACE)
GAMEPAD = Device("Gamepad", keys=frozenset({e.BTN_SOUTH}), absolute=PLACE)
CLICK = [(e.BTN_LEFT, True), (e.BTN_LEFT, False)]
DROPPED = RECORD.pack(0, 0, e.EV_SYN, e.SYN_DROPPED, 0)


def decoded(device, *reports):
    return PointerDecoder(device).decode(b"".join(reports))


def travel(events):
    moves = [event for event in events if type(event) is Move]
    return pytest.approx((sum(move.dx for move in moves), sum(move.dy for move in moves)))


def clicks(events):
    return [(event.code, event.down) for event in events if type(event) is Button]


def finger(slot, x=None, y=None, lands=False, lifts=False):
    changes = [(e.ABS_MT_SLOT, slot)]
    changes += [(e.ABS_MT_TRACKING_ID, 7 + slot)] * lands + [(e.ABS_MT_TRACKING_ID, -1)] * lifts
    changes += [(e.ABS_MT_POSITION_X, x), (e.ABS_MT_POSITION_Y, y)]
    return [(e.EV_ABS, code, value) for code, value in changes if value is not None]


@pytest.mark.parametrize(
    ("device", "kinds"),
    [
        (KEYBOARD, {"keyboard"}),
        (MOUSE, {"mouse"}),
        (TABLET, {"mouse"}),
        (COMBINED, {"keyboard", "mouse"}),
        (TOUCHPAD, {"touch"}),
        (TOUCHSCREEN, {"touch", "touchscreen"}),
        (POWER_BUTTON, set()),
        (PEN, set()),
        (GAMEPAD, set()),
    ],
)
def test_a_device_is_known_by_what_it_can_send(device, kinds):
    every = ("keyboard", "mouse", "touch", "touchscreen")
    assert {kind for kind in every if getattr(device, f"is_{kind}")} == kinds


def test_a_keyboards_nodes_share_a_name_and_another_model_keeps_its_own():
    second = replace(KEYBOARD, name="Acme Keys Keyboard")
    other = replace(KEYBOARD, name="Acme Keys Pro", model=(3, 0x1234, 9))
    present = [second, other, KEYBOARD]
    names = [stable_name(device, present) for device in present]
    assert names == ["Acme Keys", "Acme Keys Pro", "Acme Keys"]


def test_a_held_key_is_one_press_and_one_release():
    repeats = (key(1.5 + n / 25, e.KEY_A, 2) for n in range(25))
    data = b"".join([key(1.25, e.KEY_A, 1), *repeats, key(2.5, e.KEY_A, 0)])
    assert KeyDecoder(KEYBOARD).decode(data) == [
        Key(1.25, e.KEY_A, True, "Acme Keys"),
        Key(2.5, e.KEY_A, False, "Acme Keys"),
    ]


def test_an_overflow_drops_the_broken_report_after_it():
    decoder = PointerDecoder(MOUSE)
    assert decoder.decode(DROPPED) == [Loss(0, Move, MOUSE.name)]
    data = report(2, (e.EV_REL, e.REL_Y, 4)) + report(3, (e.EV_REL, e.REL_X, 5))
    assert decoder.decode(data) == [Move(3, 5, 0, MOUSE.name)]


def test_a_mouses_click_follows_its_motion_and_its_wheel_counts_once():
    press, motion = (e.EV_KEY, e.BTN_LEFT, 1), [(e.EV_REL, e.REL_X, 5), (e.EV_REL, e.REL_Y, -7)]
    wheel = [(e.EV_REL, e.REL_WHEEL, -1), (e.EV_REL, e.REL_WHEEL_HI_RES, -120)]
    assert decoded(MOUSE, report(1, press, *motion), report(2, *wheel)) == [
        Move(1, 5, -7, MOUSE.name),
        Button(1, e.BTN_LEFT, True, MOUSE.name),
        Scroll(2, -1, MOUSE.name),
    ]
    fine = replace(MOUSE, relative=MOUSE.relative - {e.REL_WHEEL})
    assert decoded(fine, report(1, (e.EV_REL, e.REL_WHEEL_HI_RES, 60)))[0].dy == 0.5


@pytest.mark.parametrize("rate", [125, 1000, 8000])
def test_a_quick_mouse_is_merged_and_loses_no_distance(rate):
    events = decoded(MOUSE, *(report(n / rate, (e.EV_REL, e.REL_X, 2)) for n in range(rate)))
    assert travel(events) == (2 * rate, 0)
    assert 125 <= len(events) <= 135


def test_each_decoder_of_a_combined_device_takes_its_own_part():
    data = report(1, (e.EV_REL, e.REL_X, 5), (e.EV_KEY, e.BTN_LEFT, 1)) + key(2, e.KEY_A, 1)
    assert [type(event) for event in KeyDecoder(COMBINED).decode(data)] == [Key]
    assert [type(event) for event in decoded(COMBINED, data)] == [Move, Button]


def test_an_absolute_pointer_gives_distances_and_never_its_place():
    places = [report(t, (e.EV_ABS, e.ABS_X, x)) for t, x in enumerate((1500, 1800))]
    assert travel(decoded(TABLET, *places)) == (192, 0)


def test_a_finger_moves_from_where_it_lands_and_keeps_its_times():
    reports = []
    for start, x in ((0, 100), (1, 800)):
        reports.append(report(start, *finger(0, x, 300, lands=True)))
        reports += [report(start + n / 100, *finger(0, x + 8 * n, 300 - n)) for n in range(1, 11)]
        reports.append(report(start + 0.11, *finger(0, lifts=True)))
    events = decoded(TOUCHPAD, *reports)
    assert (travel(events), clicks(events)) == ((160, -20), [])
    assert [event.t for event in events[:3]] == [0.01, 0.02, 0.03]


@pytest.mark.parametrize(
    ("fingers", "lasts", "button"),
    [(1, 0.1, e.BTN_LEFT), (2, 0.1, e.BTN_RIGHT), (3, 0.1, e.BTN_MIDDLE), (1, 0.5, None)],
)
def test_a_short_touch_is_a_click_for_as_long_as_it_lasted(fingers, lasts, button):
    lands = [part for n in range(fingers) for part in finger(n, 100 + 100 * n, 300, lands=True)]
    lifts = [part for n in range(fingers) for part in finger(n, lifts=True)]
    events = decoded(TOUCHPAD, report(1, *lands), report(1 + lasts, *lifts))
    expected = [Button(1, button, True, TOUCHPAD.name), Button(1.1, button, False, TOUCHPAD.name)]
    assert events == (expected if button else [])


def test_pressing_the_pad_is_one_click_and_no_tap_besides():
    press = report(1, *finger(0, 100, 100, lands=True), (e.EV_KEY, e.BTN_LEFT, 1))
    release = report(1.05, (e.EV_KEY, e.BTN_LEFT, 0))
    events = decoded(TOUCHPAD, press, release, report(1.1, *finger(0, lifts=True)))
    assert clicks(events) == [(e.BTN_LEFT, True), (e.BTN_LEFT, False)]


def two_fingers(first_step, second_step):
    yield report(0, *finger(0, 100, 500, lands=True), *finger(1, 300, 500, lands=True))
    for n in range(1, 31):
        places = (*finger(0, y=500 + n * first_step), *finger(1, y=500 + n * second_step))
        yield report(n / 100, *places)


def test_two_fingers_scroll_but_a_resting_thumb_does_not():
    scrolled = decoded(TOUCHPAD, *two_fingers(-10, -10))
    assert {type(event) for event in scrolled} == {Scroll}
    assert sum(event.dy for event in scrolled) == 9
    moved = decoded(TOUCHPAD, *two_fingers(0, -10))
    assert {type(event) for event in moved} == {Move}
    assert travel(moved) == (0, -250)


def test_a_palm_and_a_jump_are_no_motion():
    palm = (e.EV_ABS, e.ABS_MT_TOOL_TYPE, 2)
    lands, lifts = finger(0, 100, 100, lands=True), finger(0, lifts=True)
    brush = report(0, *lands, palm), report(0.02, *finger(0, 150)), report(0.05, *lifts)
    jump = report(1, *lands), report(1.3, *finger(0, 900)), report(1.4, *lifts)
    assert decoded(TOUCHPAD, *brush, *jump) == []


SENSING = replace(
    TOUCHPAD,
    absolute=TOUCHPAD.absolute
    | {e.ABS_MT_PRESSURE: Axis(0, 255, 0), e.ABS_MT_TOUCH_MAJOR: Axis(0, 1000, 10)},
)


def tap(t, x=500, y=300, pressure=50, size=90):
    felt = (e.EV_ABS, e.ABS_MT_PRESSURE, pressure), (e.EV_ABS, e.ABS_MT_TOUCH_MAJOR, size)
    lightly = (e.EV_ABS, e.ABS_MT_PRESSURE, 20), (e.EV_ABS, e.ABS_MT_TOUCH_MAJOR, 50)
    lands = report(t, *finger(0, x, y, lands=True), *lightly) + report(t + 0.02, *felt)
    return lands + report(t + 0.06, *lightly) + report(t + 0.08, *finger(0, lifts=True))


@pytest.mark.parametrize(
    "palm", [{"pressure": 200}, {"size": 300}, {"x": 30}, {"x": 970}, {"y": 10}], ids=str
)
def test_a_touch_that_is_heavy_wide_or_at_the_edge_is_no_click(palm):
    assert decoded(SENSING, tap(0, **palm)) == []
    assert clicks(decoded(SENSING, tap(0, **palm), tap(1))) == CLICK


def test_the_edges_are_those_of_the_pads_own_range_and_a_screen_has_none():
    centred = {code: axis._replace(lowest=-500) for code, axis in TOUCHPAD.absolute.items()}
    pad = replace(TOUCHPAD, absolute=centred)
    assert (clicks(decoded(pad, tap(0, 0, -200))), decoded(pad, tap(0, 470, -200))) == (CLICK, [])
    screen = replace(SENSING, properties=frozenset({e.INPUT_PROP_DIRECT}))
    assert clicks(decoded(screen, tap(0, x=30, pressure=200))) == CLICK


def test_a_finger_counts_once_it_has_left_the_edge_and_then_to_its_end():
    there_and_back = [*range(20, 200, 20), *range(200, 0, -20)]
    slides = (report(n / 100, *finger(0, x)) for n, x in enumerate(there_and_back, 1))
    events = decoded(TOUCHPAD, report(0, *finger(0, 10, 300, lands=True)), *slides)
    assert travel(events) == (20 - 80, 0)


def test_a_palm_at_the_edge_neither_scrolls_with_a_finger_nor_spoils_its_tap():
    rests = report(0, *finger(1, 980, 100, lands=True), (e.EV_KEY, e.BTN_TOUCH, 1))
    two = report(1, (e.EV_KEY, e.BTN_TOOL_DOUBLETAP, 1))
    assert clicks(decoded(TOUCHPAD, rests, two, tap(1))) == CLICK


@pytest.mark.parametrize(("code", "is_typing"), [(e.KEY_A, True), (e.KEY_LEFTCTRL, False)])
def test_a_touch_that_lands_during_typing_is_no_click(code, is_typing):
    typing = Typing()
    KeyDecoder(KEYBOARD, typing).decode(key(1, code, 1))
    pad = PointerDecoder(TOUCHPAD, typing)
    assert clicks(pad.decode(tap(1.2))) == ([] if is_typing else CLICK)
    assert clicks(pad.decode(tap(2))) == CLICK


def test_a_slot_holds_palms_until_it_is_said_to_hold_a_finger():
    def touch(t, *tool):
        said = [(e.EV_ABS, e.ABS_MT_TOOL_TYPE, one) for one in tool]
        lands = report(t, *finger(0, 100, 100, lands=True), *said)
        return lands + report(t + 0.05, *finger(0, lifts=True))

    assert decoded(TOUCHPAD, touch(0, 2), touch(1)) == []
    tap = decoded(TOUCHPAD, touch(2))
    assert len(tap) == 2 and decoded(TOUCHPAD, touch(0, 2), touch(1), touch(2, 0)) == tap


def test_an_overflow_in_mid_stroke_makes_no_leap_and_no_tap():
    before = report(0, *finger(0, 100, 100, lands=True)) + DROPPED + report(0.01)
    after = report(0.02, *finger(0, 250)) + report(0.03, *finger(0, lifts=True))
    assert decoded(TOUCHPAD, before, after) == [Loss(0, Move, TOUCHPAD.name)]


def test_a_touchscreen_gives_taps_and_drags():
    def touch(t, x):
        return report(t, (e.EV_KEY, e.BTN_TOUCH, 1), (e.EV_ABS, e.ABS_X, x))

    def lift(t):
        return report(t, (e.EV_KEY, e.BTN_TOUCH, 0))

    drag = touch(2, 2000), report(2.1, (e.EV_ABS, e.ABS_X, 2100)), lift(2.2)
    events = decoded(TOUCHSCREEN, touch(1, 500), lift(1.4), *drag)
    assert (clicks(events), travel(events)) == ([(e.BTN_LEFT, True), (e.BTN_LEFT, False)], (50, 0))


CODES = {
    e.EV_SYN: [e.SYN_REPORT] * 9 + [e.SYN_DROPPED],
    e.EV_KEY: [e.KEY_A, e.BTN_LEFT, e.BTN_TOUCH, e.BTN_TOOL_DOUBLETAP, e.BTN_TOOL_QUINTTAP],
    e.EV_REL: [e.REL_X, e.REL_WHEEL],
    e.EV_ABS: [*TOUCHPAD.absolute, e.ABS_MT_TRACKING_ID, e.ABS_MT_TOOL_TYPE],
}
ANY_CHANGE = st.tuples(
    st.sampled_from([(kind, code) for kind, codes in CODES.items() for code in codes]),
    st.integers(-1, 3) | st.integers(-(2**31), 2**31 - 1),
)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([COMBINED, TABLET, TOUCHPAD, TOUCHSCREEN]), st.lists(ANY_CHANGE, min_size=30)
)
def test_any_records_give_finite_events_in_time_order(device, changes):
    data = (RECORD.pack(0, n * 4000, *what, value) for n, (what, value) in enumerate(changes))
    events = decoded(device, *data)
    assert all(math.isfinite(getattr(event, "dx", 0) + getattr(event, "dy", 0)) for event in events)
    assert all(first.t <= second.t for first, second in pairwise(events))
