"""When input is left to gather, and when it is not."""

import asyncio
import os
from types import SimpleNamespace

import pytest
from evdev.ecodes import EV_SYN, SYN_DROPPED

from substitution_guard.daemon.guard import Guard
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import Policy, decide
from substitution_guard.engine.verification import Lapse
from substitution_guard.events import App
from substitution_guard.platforms.host.clock import steady_time
from substitution_guard.platforms.linux.input import evdev_pace
from substitution_guard.platforms.linux.input.evdev_decoder import RECORD
from substitution_guard.platforms.linux.input.reader import Reader
from substitution_guard.platforms.patience import FOR_KEYS, NEAR_AN_ALARM, Patience
from substitution_guard.platforms.screen import Screen

from ..generated.typing import OWNER, STRANGER
from ..support import enrolled, profile_from

MOUSE_QUEUE = 3072
REPORT = 72
LOSS = RECORD.pack(0, 0, EV_SYN, SYN_DROPPED, 0)


@pytest.fixture(scope="module")
def owner():
    return enrolled(OWNER.events(6000))


def test_only_input_that_has_flowed_for_a_second_waits():
    patience = Patience(lambda: True)
    assert [patience.rest(t) for t in (10, 10.5, 11.25, 13)] == [0, 0, 0.25, FOR_KEYS]
    assert [patience.rest(t) for t in (17, 17.9, 18.25)] == [0, 0, 0.25]


def test_near_an_alarm_keys_never_wait_and_the_pointer_hardly():
    patience = Patience(lambda: False)
    assert {patience.rest(t) for t in range(5)} == {0}
    assert patience.rest(5, is_pointer=True) == NEAR_AN_ALARM


@pytest.mark.parametrize("rate", [125, 1000, 2000, 8000])
def test_a_mouse_never_fills_the_kernels_queue(rate):
    pace, now, size = evdev_pace.PointerPace(bool), 100.0, REPORT
    for number in range(200):
        now += (rest := pace.holds_for(bytes(size), now))
        size = REPORT * max(1, round(rest * rate))
        assert size < 0.7 * MOUSE_QUEUE
        if number % 50 == 49:
            assert rest >= min(evdev_pace.LONGEST_REST, 25 / rate)
            now, size = now + 5, REPORT


def test_an_ordinary_mouse_comes_to_rest_as_long_as_a_quick_one():
    pace = evdev_pace.PointerPace(bool)
    rests = [pace.holds_for(bytes(REPORT), 100 + number / 125) for number in range(8)]
    assert rests[-1] == evdev_pace.LONGEST_REST


def test_a_mouse_that_has_overflowed_rests_less_from_then_on():
    pace, now = evdev_pace.PointerPace(bool), 100.0
    for number in range(40):
        now += (rest := pace.holds_for(LOSS if number == 20 else bytes(REPORT), now))
    assert rest == evdev_pace.CAREFUL_REST


def test_a_reader_gathers_during_a_rest_and_then_waits_with_no_timer():
    async def reads():
        source, sink = os.pipe2(os.O_NONBLOCK)
        arrived = asyncio.Queue()
        reader = Reader(source, lambda data: arrived.put_nowait(data) or 0.05, lambda: None)
        os.write(sink, b"a")
        assert await arrived.get() == b"a"
        assert not loop.remove_reader(source)
        os.write(sink, b"b")
        os.write(sink, b"c")
        assert await arrived.get() == b"bc"
        await asyncio.sleep(0.1)
        assert loop.remove_reader(source)
        reader.close()
        os.close(sink)

    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        runner.run(reads())


@pytest.mark.parametrize("ending", ["silence", "catch_up", "gone", "discard_queued"])
def test_what_a_source_cannot_hold_gathers_in_its_reader(ending):
    async def reads():
        source, sink = os.pipe2(os.O_NONBLOCK)
        told, emptied = [], asyncio.Queue()
        reader = Reader(
            source,
            lambda data: told.append(data) or 60,
            lambda: told.append("gone") or reader.close(),
            lambda data, now: emptied.put_nowait(data) or 0.1,
        )
        for part in (b"a", b"b", b"c"):
            os.write(sink, part)
            assert await emptied.get() == part
        assert told == [b"a"]
        if ending == "gone":
            os.close(sink)
        elif ending != "silence":
            getattr(reader, ending)()
        if ending != "catch_up":
            await asyncio.sleep(0.2)
        if ending != "gone":
            reader.close()
            os.close(sink)
        return told[1:]

    expected = {"gone": [b"bc", "gone"], "discard_queued": []}.get(ending, [b"bc"])
    assert asyncio.run(reads()) == expected


def test_the_engine_is_at_ease_with_the_owner_and_not_before_a_strangers_alarm(owner):
    engine = Engine(owner, profile_from("{}"), learns=False)
    for event in OWNER.events(200, sitting=1):
        engine.observe(event)
        assert engine.is_at_ease
    for event in STRANGER.events(500, start=engine.now + 1):
        was_at_ease = engine.is_at_ease
        if (update := engine.observe(event)) and decide(update, engine.settings):
            break
    assert update.action and not was_at_ease


def test_nor_while_proof_is_due_or_in_an_exempt_application(owner):
    profile = profile_from("{extends: strict, policy: {exempt_apps: [Vault]}}")
    engine = Engine(owner, profile, learns=False)
    engine.leave(Lapse.ABSENCE)
    assert not engine.is_at_ease
    engine.challenge_passed()
    assert engine.is_at_ease
    engine.observe(App(0, "Vault"))
    assert not engine.is_at_ease


@pytest.mark.parametrize(
    "hide",
    [
        lambda guard: guard.screen.report("locker", True),
        lambda guard: guard.screen.cover("window", True),
        lambda guard: guard.screen.away("seat", True),
        lambda guard: setattr(guard.responder, "prompt", object()),
        lambda guard: guard.policy.pause(steady_time() + 60),
        lambda guard: setattr(guard.policy.engine.learner, "is_shut", True),
    ],
    ids=["lock", "cover", "away", "prompt", "pause", "unseen lock"],
)
def test_keys_that_must_not_be_judged_never_wait_until_they_would_be(owner, hide):
    policy = Policy(Engine(owner, profile_from("{}"), learns=False))
    responder = SimpleNamespace(prompt=None)
    guard = SimpleNamespace(
        policy=policy, alarms=policy.alarms, screen=Screen(), responder=responder
    )
    assert Guard.is_at_ease(guard)
    hide(guard)
    assert not Guard.is_at_ease(guard)
