"""The evdev collector against a simulation of the kernel's queue, and what a loss does."""

from operator import attrgetter

import pytest

from substitution_guard.engine.causes import INJECTION
from substitution_guard.engine.engine import Engine
from substitution_guard.events import Key, Loss, Move
from substitution_guard.groups.pointer.sampler import StrokeSampler
from substitution_guard.groups.typing.prior import TypingPrior
from substitution_guard.groups.typing.sampler import TypingSampler
from substitution_guard.platforms.collector import POINTER_REST

from ...generated.pointer import Hand
from ...generated.typing import OWNER, injected
from ...rigs.input_nodes import COMBINED, KEYBOARD, MOUSE
from ...rigs.input_queue import SimulatedNode
from ...support import enrolled, profile_from

RATES = [125, 500, 1000, 2000, 4000, 8000]


@pytest.fixture
def node(tmp_path, monkeypatch):
    return lambda device: SimulatedNode(device, tmp_path, monkeypatch)


def distance(events):
    return sum(complex(event.dx, event.dy) for event in events if type(event) is Move)


def losses(events):
    return [event for event in events if type(event) is Loss]


def sweep(rate, start, seconds, step=9):
    return [Move(start + n / rate, step, step) for n in range(round(seconds * rate))]


def strokes(events):
    sampler = StrokeSampler()
    found = [*map(sampler.push, events), sampler.flush()]
    return [stroke.vector.tobytes() for stroke in found if stroke]


def engine():
    made = Engine(enrolled(), profile_from("{}"), learns=False)
    made.set_has_pin(True)
    return made


def causes(events):
    updates = map(engine().observe, events)
    return [update.cause for update in updates if update and update.action]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("counts", [350, 6000], ids=["a coarse sensor", "a fine one"])
def test_no_stroke_overflows_even_if_the_guard_wakes_a_millisecond_late(node, rate, counts):
    sent = Hand(distance=counts).events(8, rate=rate, start=1)
    heard = node(MOUSE).play(sent, late_by=0.001)
    assert (losses(heard), distance(heard)) == ([], distance(sent))


@pytest.mark.parametrize("rate", RATES)
def test_nor_does_a_flick_from_rest_or_from_a_crawl(node, rate):
    crawl = sweep(50, start=1, seconds=2, step=1)
    sent = (
        crawl + sweep(rate, 3, 0.2) + sweep(rate, 5, 0.2) + sweep(50, 6, 2, 1) + sweep(rate, 8, 1)
    )
    heard = node(MOUSE).play(sent, late_by=0.001)
    assert (losses(heard), distance(heard)) == ([], distance(sent))


@pytest.mark.parametrize(("rate", "most"), [(125, 30), (1000, 45), (8000, 340)])
def test_a_mouse_is_read_no_more_often_than_its_rate_needs(node, rate, most):
    mouse = node(MOUSE)
    heard = mouse.play(sweep(rate, start=1, seconds=4))
    assert mouse.reads / 4 < most
    delays = [at - event.t for at, event in zip(mouse.heard_at, heard, strict=True)]
    assert max(delays) < POINTER_REST + 0.002


def test_keys_are_read_at_once_on_a_node_whose_pointer_rests(node):
    keys = [key for key in OWNER.events(20, start=1) if key.t < 5]
    combined = node(COMBINED)
    heard = combined.play(sorted(keys + sweep(1000, start=1, seconds=4), key=attrgetter("t")))
    times = [at for at, event in zip(combined.heard_at, heard, strict=True) if type(event) is Key]
    assert times == pytest.approx([key.t for key in keys], abs=1e-6)
    assert combined.reads - len(keys) < 4 * 45


def test_a_pointers_overflow_loses_no_key_of_the_same_node(node):
    keys = [Key(1.2, 30, True, COMBINED.name), Key(1.25, 30, False, COMBINED.name)]
    sent = sorted(keys + sweep(1000, start=1, seconds=1), key=attrgetter("t"))
    heard = node(COMBINED).play(sent, held_up=(1.1, 1.5))
    assert [loss.kind for loss in losses(heard)] == [Move]
    assert [event for event in heard if type(event) is Key] == keys


@pytest.mark.parametrize("lost", [range(0, 9), range(12, 20), range(25, 99)], ids=str)
@pytest.mark.parametrize("before", ["mouse", "touchpad"])
def test_a_stroke_that_lost_a_part_is_left_out(lost, before):
    def stroke(start, device):
        return [Move(start + n / 100, 5, n, device) for n in range(40)]

    first, last = stroke(0, before), stroke(20, "mouse")
    second = stroke(10, "mouse")
    second[lost.start : lost.stop] = [Loss(10.2, Move, "mouse")]
    found, whole = strokes(first + second + last), strokes(first) + strokes(last)
    assert found and set(found) <= set(whole)
    assert before == "mouse" or whole[0] in found


def test_a_loss_costs_no_other_device_or_group_its_sample():
    def samples(*lost):
        hands = OWNER.events(100, start=1, device="one") + Hand().events(9, start=1, device="one")
        judge = engine()
        for event in sorted(hands, key=attrgetter("t")):
            judge.observe(event)
            for kind, device in lost:
                judge.observe(Loss(event.t, kind, device))
        return judge.samples

    assert samples((Key, "another"), (Move, "another")) == samples()
    assert samples((Move, "one")) == 10 < samples()


def test_no_hold_is_measured_across_a_loss():
    *keys, release = OWNER.events(9, start=1)

    def timings(*ending):
        sampler = TypingSampler(TypingPrior.shipped().vocabulary)
        for event in (*keys, *ending):
            sampler.push(event)
        return sampler.flush().slots.tolist()

    assert timings(Loss(release.t, Key), release) == timings() != timings(release)


@pytest.mark.parametrize("count", [20, 30, 100])
@pytest.mark.parametrize("gap", [0, 0.002, 0.008])
def test_injected_keys_that_overflow_before_they_are_read_still_trip_the_wire(node, count, gap):
    heard = node(KEYBOARD).play(injected(count, start=1, gap=gap), held_up=(0.5, 3))
    assert losses(heard)
    assert INJECTION._replace(device=KEYBOARD.name) in causes(heard)


@pytest.mark.parametrize("sitting", range(5))
def test_fingers_that_overflow_while_the_guard_is_held_up_do_not(node, sitting):
    heard = node(KEYBOARD).play(OWNER.events(60, sitting, start=1), held_up=(2, 9))
    assert losses(heard) and causes(heard) == []


def test_nor_does_a_volume_wheel(node):
    turns = [Key(1 + n / 1000, 115, n % 2 == 0) for n in range(60)]
    heard = node(KEYBOARD).play(turns, held_up=(0.5, 3))
    assert losses(heard) and causes(heard) == []
