"""Cutting pointer events into strokes, and what is measured of them."""

import math
import tracemalloc

import numpy as np
import pytest

from substitution_guard.evaluation.training.pointer import stroke_table
from substitution_guard.events import Button, Key, Move, Scroll
from substitution_guard.groups.pointer.sampler import FEATURES, PARTS, StrokeSampler
from substitution_guard.timeline import Timeline

from ...generated.pointer import BTN_LEFT, Hand, disorder


def measured(events):
    """Each stroke's features by name, without the missing ones."""
    return [
        {name: value for name, value in zip(FEATURES, row, strict=True) if not math.isnan(value)}
        for row in stroke_table([events])
    ]


def line(start, dx=3, dy=-4, steps=50, interval=0.01):
    return [Move(start + step * interval, dx, dy) for step in range(steps + 1)]


def click(t, hold=0.1):
    return [Button(t, BTN_LEFT, True), Button(t + hold, BTN_LEFT, False)]


def seconds(feature):
    return pytest.approx(math.exp(feature) - 0.04)


def test_a_reach_and_its_click_are_one_stroke():
    [stroke] = measured([*line(10), Key(10.6, 30, True), *click(10.7, hold=0.08)])
    assert math.exp(stroke["distance"]) == pytest.approx(250)
    assert (stroke["rightward"], stroke["downward"]) == pytest.approx((0.6, -0.8))
    assert stroke["bow"] == pytest.approx(0)
    assert math.expm1(stroke["peak_speed"]) == pytest.approx(500 * 0.032)
    assert math.expm1(stroke["left_at_400ms"]) == pytest.approx(100)
    assert [seconds(stroke[name]) for name in ("duration", "settle", "hold")] == [0.7, 0.2, 0.08]


def test_texture_is_measured_at_the_speed_at_which_it_happened():
    [even] = measured(line(10, dx=0, dy=7.5, steps=192))  # 24 units in each 32 ms.
    assert even["brisk_share"] > 0.95 and even["sweeping_share"] < 0.1
    assert min(even["brisk_steady"], even["brisk_on_axis"]) > 0.95
    zigzag = [
        Move(10 + n * 0.032, 24, 0) if n % 2 else Move(10 + n * 0.032, 0, 24) for n in range(61)
    ]
    [uneven] = measured(zigzag)
    assert uneven["brisk_turning"] == pytest.approx(math.pi / 2, abs=0.1)
    assert even["brisk_turning"] < 0.01


def test_stops_on_the_way_are_counted_and_timed():
    [stroke] = measured([*line(10), *line(10.6), *line(11.4)])
    assert math.expm1(stroke["stops"]) == pytest.approx(2)
    assert [seconds(stroke[name]) for name in ("stopped_time", "longest_stop")] == [0.4, 0.3]


def test_a_pause_ends_a_movement_and_a_twitch_is_none():
    strokes = measured([*line(10), *line(12, steps=1), *line(14, steps=20)])
    assert [round(math.exp(stroke["distance"])) for stroke in strokes] == [250, 100]


def test_a_double_click_counts_and_hammering_does_not():
    strokes = measured([event for n in range(6) for event in click(10 + 0.25 * n)])
    assert [tuple(stroke) for stroke in strokes] == [
        (*PARTS[part], "any_hold") for part in ("click", "repeat")
    ]
    assert seconds(strokes[1]["repeat_gap"]) == 0.15


def test_departure_is_the_time_from_a_release_to_the_next_reach():
    assert seconds(measured([*click(10), *line(10.4)])[1]["departure"]) == 0.3


def test_motion_under_a_held_button_is_a_drag():
    press, release = click(10, hold=1)
    [stroke] = measured([press, *line(10.2), release])
    assert tuple(stroke) == PARTS["drag"]
    assert math.exp(stroke["drag_distance"]) == pytest.approx(255)


def test_a_fine_wheel_measures_like_a_notched_one():
    notched = measured([Scroll(10 + n / 10, -1) for n in range(3)])
    fine = measured([Scroll(10 + n / 25, -0.5) for n in range(6)])
    assert fine == [pytest.approx(notched[0])]
    assert math.expm1(notched[0]["wheel_steps"]) == pytest.approx(3)


@pytest.mark.parametrize("friction", [0.03, 0.06, 0.12])
def test_a_wheel_that_coasts_is_not_the_hand(friction):
    t, gap, coasting = 10.0, 0.01, []
    while gap < 0.45:
        t, gap = t + gap, gap * (1 + friction)
        coasting.append(Scroll(math.ceil(t * 125) / 125, -1))
    assert measured(coasting) == []
    steady = [Scroll(t + 1 + n / 10, -1) for n in range(30)]
    assert len(measured(coasting + steady)) == 1


def test_a_lost_release_gives_no_hold_and_spoils_nothing_later():
    lost = Button(10.6, BTN_LEFT, True)
    first, second = measured([*line(10), lost, *line(20), *click(20.6)])
    assert "hold" not in first
    assert seconds(second["hold"]) == 0.1


def test_strokes_keep_to_one_device():
    sampler = StrokeSampler()
    for move in line(10):
        sampler.push(Move(move.t, move.dx, move.dy, "mouse"))
    assert sampler.push(Move(10.51, 1, 1, "touchpad")).device == "mouse"


def test_the_polling_rate_moves_a_feature_less_than_it_varies():
    slow, fast = (stroke_table([Hand().events(150, rate=rate)]) for rate in (125, 1000))
    shown = np.isfinite(slow).any(axis=0)
    slow, fast = slow[:, shown], fast[:, shown]
    shift = np.abs(np.nanmean(slow, axis=0) - np.nanmean(fast, axis=0))
    # The first report comes up to a poll late, which shows a little in the first step.
    assert (shift <= 0.4 * np.nanstd(slow, axis=0)).all()


def test_an_infrequent_source_gives_no_fine_features():
    [stroke] = measured([*line(10, 30, 40, steps=5, interval=0.11), *click(10.55)])
    assert set(stroke) == {*PARTS["path"], *PARTS["approach"], *PARTS["click"], "any_hold"}


@pytest.mark.parametrize("interval", [0, 0.001])
@pytest.mark.parametrize("held", [False, True])
def test_endless_motion_takes_bounded_memory_and_is_no_stroke(interval, held):
    sampler = StrokeSampler()
    sampler.push(Button(0, BTN_LEFT, held))
    tracemalloc.start()
    assert not any(sampler.push(Move(n * interval, 1, 0)) for n in range(30_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150_000


@pytest.mark.parametrize("seed", range(4))
def test_in_any_stream_a_part_is_finite_or_wholly_missing(seed):
    table = stroke_table([map(Timeline().place, disorder(seed))])
    assert len(table) > 100
    assert not np.isinf(table).any()
    for names in PARTS.values():
        missing = np.isnan(table[:, [FEATURES.index(name) for name in names]])
        assert (missing.all(axis=1) == missing.any(axis=1)).all()


def test_a_vanishingly_small_sideways_move_in_a_drag_is_measured():
    sampler = StrokeSampler()
    drag = [Button(0, 272, True), Move(0.2, 9, 5e-324), Button(0.4, 272, False)]
    (stroke,) = filter(None, [*map(sampler.push, drag), sampler.flush()])
    assert stroke.vector[FEATURES.index("drag_level")] == 1
