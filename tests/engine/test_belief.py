"""The belief's promises, under anything that can move it in any order."""

import pytest
from hypothesis import given
from hypothesis import strategies as some

from substitution_guard.engine.alarm import Action
from substitution_guard.engine.belief import MOST_DOUBT, Belief, Lapse, Thresholds
from substitution_guard.groups.catalogue import GROUPS

from ..support import profile_from

PROFILES = ["", "extends: strict", "extends: relaxed", "policy: {prove_on_return: false}"]
CONTEXT = [name for name, spec in GROUPS.items() if not spec.rank]

seconds = some.sampled_from([0.1, 5, 11, 30, 190, 700, 1e5]) | some.floats(0, 1000)
opinions = some.tuples(some.floats(0, 1), some.floats(0, 50))
moves = some.lists(
    some.tuples(some.just("wait"), seconds)
    | some.tuples(some.just("use"), some.floats(0, 0.3))
    | some.tuples(some.just("hear"), some.sampled_from(sorted(GROUPS)), opinions)
    | some.tuples(some.just("leave"), some.sampled_from([Lapse.SUSPEND, Lapse.COMPANION]))
    | some.tuples(some.just("prove")),
    max_size=30,
)
every_profile = pytest.mark.parametrize("profile", PROFILES)


class Story:
    def __init__(self, profile, moves=()):
        settings = profile_from(profile).policy
        self.belief, self.t = Belief(settings), 0.0
        self.thresholds = Thresholds(settings.challenge_below, settings.lock_below)
        self.belief.can_recognise = True
        self.prove()
        for name, *arguments in moves:
            getattr(self, name)(*arguments)

    @property
    def confidence(self):
        return self.belief.confidence(self.t)

    def wait(self, seconds):
        self.t += seconds

    def use(self, cost):
        self.belief.use(self.t, cost, self.thresholds)
        self.actions.append(self.belief.action(self.thresholds))

    def hear(self, group, opinion):
        self.belief.weigh(group, *opinion, self.thresholds)

    def leave(self, why):
        self.belief.leave(why)

    def prove(self):
        self.belief.prove(self.t)
        # What each use since has called for.
        self.actions = []


@every_profile
@given(moves, some.lists(seconds, min_size=1, max_size=5))
def test_waiting_never_raises_it_and_nor_does_the_use_that_ends_the_wait(profile, before, waits):
    story = Story(profile, before)
    levels = [story.confidence]
    for wait in waits:
        story.wait(wait)
        levels.append(story.confidence)
    story.use(0)
    levels.append(story.confidence)
    assert levels == pytest.approx(sorted(levels, reverse=True))
    assert 0 <= story.belief.total <= MOST_DOUBT + 1e-9


@every_profile
@given(moves, some.lists(some.tuples(some.sampled_from(CONTEXT), opinions)))
def test_context_never_makes_good_a_pause(profile, before, heard):
    story = Story(profile, [*before, ("wait", 1e5), ("use", 0)])
    unproven = story.belief.unproven
    for group, opinion in heard:
        story.hear(group, opinion)
    assert story.belief.unproven == unproven
    assert story.belief.lapse(story.t) is not None


@every_profile
@given(moves)
def test_a_proof_ends_all_doubt(profile, before):
    story = Story(profile, [*before, ("prove",), ("use", 0.3)])
    assert (story.belief.lapse(story.t), story.actions) == (None, [None])
    assert story.confidence > 0.98


@every_profile
@given(moves)
def test_nobody_is_locked_out_who_has_not_been_asked(profile, before):
    story = Story(profile, [*before, ("use", 0)])
    assert next(filter(None, story.actions), None) is not Action.LOCK


@every_profile
@given(moves.map(lambda all: [move for move in all if move[0] in ("wait", "leave")]))
def test_no_pause_alone_raises_an_alarm(profile, pauses):
    assert Story(profile, [*pauses, ("use", 0)]).actions == [None]


@pytest.mark.parametrize("profile", PROFILES[:3])
def test_use_that_says_nothing_ends_in_a_prompt_however_it_is_spread_out(profile):
    story = Story(profile, [("wait", 1e5), ("use", 0.035)] * 60)
    assert Action.CHALLENGE in story.actions


def test_one_damning_sample_asks_and_only_the_next_locks():
    damning = [("hear", "typing", (0.0, 50.0)), ("use", 0)]
    assert Story("extends: strict", damning * 2).actions == [Action.CHALLENGE, Action.LOCK]
