"""One false alarm must not become ten, and leniency follows the owner."""

import pytest

from substitution_guard.evaluation.states import STATES
from substitution_guard.groups.typing.misjudging import PRESUMED
from substitution_guard.groups.typing.model import KeyModel

from ...generated.person import typing_owner
from ...generated.typing import OWNER, QUICK, STRANGER, Typist
from ...support import SECRET
from .support import alarms, keys_of, opinions, taught

# The owner with a hurt hand has nothing in common with the model.
BANDAGED = Typist(7, hold=0.16, gap=0.35)


def prose():
    return keys_of(typing_owner())


def test_after_a_passed_pin_the_owner_s_state_is_accepted_until_they_leave():
    sitting = BANDAGED.events(2000)
    assert len(alarms(typing_owner(), sitting)) == 1
    next_sitting = BANDAGED.events(500, sitting=1, start=sitting[-1].t + 1800)
    assert len(alarms(typing_owner(), sitting + next_sitting)) == 2


def test_the_usual_self_is_still_accepted_and_somebody_else_is_still_caught():
    state = BANDAGED.events(300)
    usual = OWNER.events(300, sitting=1, start=state[-1].t + 1)
    theirs = QUICK.events(150, start=usual[-1].t + 1)
    first, second = alarms(typing_owner(), state + usual + theirs)
    assert first < state[-1].t
    assert second > theirs[0].t


def test_the_owner_does_not_pay_for_the_last_few_keys_of_a_visitor():
    visit = STRANGER.events(8)
    back = OWNER.events(100, sitting=1, start=visit[-1].t + 20)
    assert all(at < back[0].t for at in alarms(typing_owner(), visit + back))


@pytest.mark.parametrize(("state", "most"), [("hurried", 0), ("tired", 0), ("musing", 1)])
def test_another_tempo_raises_no_alarm_and_a_far_slower_one_at_most_one(state, most):
    assert len(alarms(typing_owner(), STATES[state](OWNER.events(1500, sitting=1)))) <= most


def test_an_owner_whom_the_model_has_misjudged_gets_more_leniency():
    steady = prose()
    erratic = taught(BANDAGED.events(500), QUICK.events(500), group=prose())
    assert steady.best().misjudging.mean < PRESUMED
    assert erratic.best().misjudging.mean > 2 * PRESUMED
    lenient = KeyModel(SECRET, {**steady.dump(), "0.misjudging": erratic.dump()["0.misjudging"]})
    usual, softer = (opinions(one.watch(), STRANGER.events(10))[0] for one in (steady, lenient))
    assert softer.u > 10 * usual.u
