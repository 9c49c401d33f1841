"""Time is made steady once, where events enter."""

from hypothesis import given
from hypothesis import strategies as some

from substitution_guard.events import App, Key, Location, Motion, Move, Tap
from substitution_guard.timeline import LATE, Timeline

KINDS = (lambda t: Key(t, 30, True), lambda t: Move(t, 1, 1), lambda t: App(t, "editor", 3600))


def placed(events):
    return [event.t for event in map(Timeline().place, events)]


def keys(*times):
    return [Key(t, 30, True) for t in times]


def test_a_trace_in_order_is_left_as_it_is():
    events = [*keys(5.25, 5.5), App(900, "editor"), *keys(900, 1e9)]
    assert all(new is old for new, old in zip(map(Timeline().place, events), events, strict=True))


def test_a_step_back_in_a_recording_is_one_pause_and_the_rest_keeps_its_rhythm():
    events = [*keys(1000), Move(1001, 1, 1), *keys(400, 400.5), Move(401, 1, 1)]
    assert placed(events) == [1000, 1001, 1601, 1601.5, 1602]


def test_a_late_sensor_moves_no_key_and_its_next_stamp_is_no_leap():
    late = [Location(t, 0, 0, 1) for t in (700, 700, 1040)]
    events = [*keys(1000), late[0], *keys(1020), late[1], *keys(1040), late[2], *keys(1041)]
    assert placed(events) == [1000, 1000, 1020, 1020, 1040, 1040, 1041]


@given(some.lists(some.tuples(some.sampled_from(KINDS), some.integers(0, 5000), some.booleans())))
def test_no_device_goes_back_none_lags_far_and_each_keeps_its_local_time(stamps):
    timeline, last = Timeline(2500), {}
    for kind, t, is_live in stamps:
        before, event = timeline.now, timeline.place(kind(t), is_live)
        assert event.t >= max(before - LATE, last.get(kind, 0))
        assert not is_live or event.t <= before + LATE
        assert type(event) is not App or event.t + event.tz == t + 3600
        last[kind] = event.t


def test_two_pointers_that_are_read_in_turn_keep_their_times():
    timeline = Timeline(1000)
    for began in (1000 + turn / 20 for turn in range(100)):
        timeline.now = began + 1 / 20
        for device in ("mouse", "touchpad"):
            moves = [Move(began + step / 125, 1, 1, device) for step in range(6)]
            assert [timeline.place(move, is_live=True) for move in moves] == moves


def test_a_slow_phones_batches_of_taps_leave_no_holes_in_its_motion():
    timeline = Timeline(1000)
    for began in range(1000, 1040, 4):
        motion = [Motion(began + step / 16, 0, 0, 9.8) for step in range(64)]
        taps = [Tap(began - 2 + step / 2) for step in range(8)]
        for event in (*motion, *taps):
            assert timeline.place(event, is_live=True) is event
