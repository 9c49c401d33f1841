"""A new profile or new models in the middle of a sitting, on generated people."""

import copy

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import replay

from ..generated.typing import STRANGER
from ..support import profile_from
from .test_fusion_of_groups import HAND, KNOWN, NOON

BALANCED = profile_from("")


def alarms(engine, events):
    return sum(action is not None for _, action in replay(engine, engine.settings, events))


def test_the_doubt_of_a_group_that_is_turned_off_is_kept_and_other_hands_can_clear_it():
    engine = Engine(copy.deepcopy(KNOWN), BALANCED, learns=True)
    for key in STRANGER.events(100, start=NOON):
        if engine.doubt.total < 2.5:
            engine.observe(key)
    doubt = engine.doubt.total
    engine.take_up(engine.owner, profile_from("groups: {typing: {enabled: false}}"))
    assert engine.doubt.total == doubt > 2.5
    assert alarms(engine, HAND.events(600, seed=1, start=NOON + 60)) == 0
    assert engine.doubt.total < 0.5
    assert engine.learner.changed == {"pointer"}
