"""A profile's choice of members and combiner."""

import copy
from functools import cache

import numpy as np
import pytest

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.models import Owner
from substitution_guard.engine.policy import replay
from substitution_guard.errors import BadInput
from substitution_guard.groups.reservoir import CAPACITY, Reservoir
from substitution_guard.groups.typing.prior import MEMBERS as BUILT_IN
from substitution_guard.storage.packing import pack, unpack

from ..generated.pointer import Hand
from ..generated.typing import OWNER, STRANGER
from ..support import SECRET, enrolled, profile_from

HAND = Hand.generated(1)
MEMBERS = ["adifa_gm", "pga", "svm_rbf"]


@cache
def known():
    return enrolled(OWNER.events(6000, device="laptop"), HAND.events(1500, seed=0))


@cache
def later(group):
    """Return the owner's behaviour, and a stranger's."""
    if group == "typing":
        return OWNER.events(500, sitting=1), STRANGER.events(500)
    return [list(hand.events(300, seed=1)) for hand in (HAND, Hand.generated(4))]


def trained(group, combiner, members=MEMBERS):
    profile = profile_from(f"groups: {{{group}: {{members: {members}, combiner: {combiner}}}}}")
    owner = copy.deepcopy(known())
    owner.train(profile)
    return owner, profile


def members_heard(owner, profile, events):
    engine = Engine(owner, profile, learns=False)
    for event in events:
        engine.observe(event)
    return list(engine.voices["typing"].opinion.members)


@pytest.mark.parametrize("combiner", ["tupso", "esbe", "product", "modified_mp"])
@pytest.mark.parametrize("group", ["typing", "pointer"])
@pytest.mark.slow
def test_an_ensemble_scores_and_runs_live(group, combiner):
    owner, profile = trained(group, combiner)
    verdicts = [owner.score(owner.sample(events), profile) for events in later(group)]
    assert list(verdicts[0].groups[group].members) == MEMBERS
    assert verdicts[0].score > 0.5 > verdicts[1].score
    alarmed = [
        any(action for _, action in replay(Engine(owner, profile, False), events))
        for events in later(group)
    ]
    assert alarmed == [False, True]


def test_a_fixed_rule_combines_the_built_in_members():
    owner, profile = trained("typing", "max", ["built_in"])
    opinion = owner.score(owner.sample(later("typing")[1]), profile).groups["typing"]
    assert opinion.u == max(opinion.members.values())


def test_an_ensemble_is_stored_and_retrained_only_when_it_is_out_of_date():
    owner, profile = trained("typing", "tupso")
    restored = Owner(SECRET, {"typing": unpack(pack(owner.groups["typing"].dump()))})
    restored.choose(profile)
    group = restored.configurable["typing"]
    assert group.training_job() is None
    assert members_heard(restored, profile, later("typing")[0]) == MEMBERS
    restored.enroll([restored.sample(OWNER.events(3000, sitting=2, device="laptop"))])
    assert group.training_job() is not None


def test_the_built_in_members_judge_until_training_and_on_another_keyboard():
    owner, profile = trained("typing", "esbe")
    assert "hold" in members_heard(copy.deepcopy(known()), profile, later("typing")[0])
    assert members_heard(owner, profile, OWNER.events(100, device="desk")) == list(BUILT_IN)


def test_training_vectors_are_bounded_and_in_no_order():
    reservoir = Reservoir(None)
    for number in range(3 * CAPACITY):
        reservoir.add("", np.array([float(number)]))
    kept = reservoir.dump()["vectors"][:, 0]
    assert len(kept) == CAPACITY
    assert np.median(kept) > 1.8 * CAPACITY
    assert abs(np.corrcoef(kept, np.arange(CAPACITY))[0, 1]) < 0.15


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("groups:\n  typing:\n    combiner: tupso", "line 3: .*needs members"),
        ("groups:\n  typing:\n    members: [pgaa]", "line 3: .*did you mean pga"),
        ("groups:\n  pointer:\n    members: [pga, built_in]", "line 3: .*cannot be mixed"),
        ("groups:\n  apps:\n    members: [pga]", "line 3: groups.apps.members: unknown key"),
        ("fuser: exclusive_vote", "line 1: .*rejects"),
        ("fuser: tupso", "line 1: fuser: tupso is unknown"),
    ],
)
def test_a_choice_that_cannot_work_is_refused(text, message):
    with pytest.raises(BadInput, match=message):
        profile_from(text)
