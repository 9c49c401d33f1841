"""A hard pull from calm, and then running. Every snatch here is generated."""

import time

import pytest

from substitution_guard.engine.drill import Drill
from substitution_guard.engine.engine import Engine
from substitution_guard.engine.explanations import summary
from substitution_guard.engine.inputs import wanted_kinds
from substitution_guard.engine.policy import replay
from substitution_guard.engine.tripwires.snatch import SNATCH
from substitution_guard.events import Motion

from ..generated.phone import START, bounced, grab, held, pulled, running, sensed
from ..rigs.guard import held_until
from ..support import enrolled, profile_from, wait_for


def alarms(events, profile=""):
    engine = Engine(enrolled(), profile_from(profile), learns=False)
    return [update for update, action in replay(engine, events) if action]


@pytest.mark.parametrize("rate", [10, 15, 100])
def test_a_grab_is_challenged_within_four_seconds_with_nothing_learnt(rate):
    (alarm,) = alarms(grab(rate=rate))
    assert (alarm.cause, alarm.action) == (SNATCH, "challenge")
    assert alarm.t - START - 3 < 4


@pytest.mark.parametrize(
    "events",
    [
        sensed(held(3), pulled(), held(5)),
        sensed(held(3), pulled(), running(1), held(5)),
        sensed(held(3), pulled(), bounced(6, 1.8, 4)),
        sensed(held(3), [(0, 18, 24)] * 2, bounced(6, 2.2, 9)),
        sensed(held(3), running(6)),
        sensed(running(3), pulled(), running(6)),
        sensed(held(3), pulled()) + sensed(running(6), start=START + 4.5),
        sensed([(0, 0, 0)] * 45, running(6)),
        sensed(running(3), [(0, -5, 2)] * 45, running(6)),
    ],
    ids=["knock", "fall", "walk", "hops", "no pull", "no calm", "stall", "zeros", "stuck"],
)
def test_each_part_is_needed(events):
    assert alarms(events) == []


def test_a_profile_can_turn_it_off_and_then_motion_need_not_be_read():
    assert alarms(grab(), "policy: {challenge_snatch: false}") == []
    no_gait = "groups: {gait: {enabled: false}}\n"
    assert Motion in wanted_kinds(profile_from(no_gait))
    assert Motion not in wanted_kinds(profile_from(no_gait + "policy: {challenge_snatch: false}"))


def test_a_drill_shows_it():
    drill = Drill(enrolled(), profile_from("extends: observe"), ends_at=60)
    for event in grab():
        drill.observe(event)
    assert list(map(summary, drill.describe(0)["alarms"])) == [SNATCH.reason]


def test_the_daemon_locks_and_explains_and_lists_no_unused_group(guard):
    guard.set_profile(response={"lock_command": held_until(guard.home / "unlock")})
    guard.start()
    assert "gait" in guard.status()["groups"]
    assert "gait" not in guard.ctl("status").stdout
    guard.feed(grab(start=time.time() - 9))
    guard.await_state("locked")
    wait_for(lambda: guard.status()["last_alarm"], "the alarm's record")
    assert SNATCH.reason in " ".join(guard.ctl("explain").stdout.split())
