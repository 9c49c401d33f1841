"""The apps group, on generated people."""

import math
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest

from substitution_guard.engine.engine import Engine
from substitution_guard.engine.policy import replay
from substitution_guard.events import App, Command
from substitution_guard.groups.apps.model import AppsModel
from substitution_guard.storage.packing import unpack
from substitution_guard.storage.store import Store

from ..context_support import samples, scored, taught, watched
from ..generated.apps import DAY, HOUR, MONDAY, Worker
from ..generated.person import WORKER
from ..stored.make import SAMPLES
from ..support import enrolled, profile_from

OWNER = Worker.generate(0)
STRANGERS = [Worker.generate(seed) for seed in range(1, 7)]
LATER = MONDAY + 35 * DAY


def fresh() -> AppsModel:
    return AppsModel(b"secret")


@pytest.fixture(scope="module")
def desktop() -> AppsModel:
    return taught(fresh(), OWNER.focus(5000))


@pytest.fixture(scope="module")
def terminal() -> AppsModel:
    return taught(fresh(), OWNER.commands(3000))


def test_focus_alone_matures_by_count_and_abstains_until_then():
    focus = OWNER.focus(500)
    group = taught(fresh(), focus[:250])
    assert group.progress == 0.5
    assert group.watch().judge(samples(group, focus)[0]) == "still learning"
    assert taught(group, focus[250:]).progress == 1
    assert watched(group, OWNER.focus(1000, LATER, seed=1)).challenges == []
    assert watched(group, STRANGERS[0].focus(100, LATER)).challenges


def test_commands_take_twice_as_many_to_mature():
    assert taught(fresh(), OWNER.commands(500)).progress == 0.5


def test_each_source_has_its_own_calibration():
    group = taught(fresh(), OWNER.focus(600) + OWNER.commands(1100, LATER))
    for uses, expected in ((OWNER.focus, ("focus", 600)), (OWNER.commands, ("commands", 1100))):
        events = uses(20, LATER, seed=1)
        for opinion in (scored(group, events), watched(group, events).opinions[0]):
            assert opinion.reading[:2] == expected


def test_an_owner_who_changes_one_much_used_application_is_not_asked_and_a_stranger_is():
    owner = enrolled(OWNER.focus(5000))

    def is_asked(events):
        steps = replay(Engine(owner, profile_from(""), learns=False), events)
        return any(action for _, action in steps)

    old, day = list(OWNER.favourites)[1], OWNER.focus(300, LATER, seed=1)
    assert not is_asked([replace(use, id="new editor") if use.id == old else use for use in day])
    assert is_asked(STRANGERS[0].focus(300, LATER))


def test_a_program_counts_from_its_first_use():
    group, tools = taught(fresh(), OWNER.commands(1024)), [Command(LATER, n) for n in "abcd" * 3]
    before, after = scored(group, tools), scored(taught(group, tools), tools)
    assert before.members["names"] < 0.1 < 0.3 < after.members["names"]


def test_score_answers_from_the_first_use_and_not_before():
    mine, other = [Command(MONDAY, "ls")], [Command(MONDAY, "nmap")]
    assert fresh().score(samples(fresh(), mine)) is None
    group = taught(fresh(), mine)
    assert scored(group, mine).u > 0.5 > scored(group, other).u
    assert group.score([]) is None


def test_the_owner_is_left_alone_and_strangers_are_challenged(desktop, terminal):
    for group, uses in ((desktop, Worker.focus), (terminal, Worker.commands)):
        assert watched(group, uses(OWNER, 2000, LATER, seed=1)).challenges == []
        for stranger in STRANGERS:
            assert watched(group, uses(stranger, 100, LATER)).challenges


def test_scores_separate_people_without_ties(terminal):
    mine = [scored(terminal, OWNER.commands(100, LATER, seed)).u for seed in range(6)]
    theirs = [scored(terminal, other.commands(100, LATER)).u for other in STRANGERS]
    assert min(mine) > 0.55 > 0.25 > max(theirs)
    assert len(set(mine + theirs)) == 12


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("order", {"follows": {after: before for before, after in OWNER.follows.items()}}),
        ("dwell", {"dwell": {name: seconds / 8 for name, seconds in OWNER.dwell.items()}}),
        ("time", {"starts_at": OWNER.starts_at + 12}),
        ("novelty", {"curiosity": 0.15}),
    ],
)
def test_each_classifier_notices_its_own_habit(desktop, member, change):
    start = LATER + 12 * HOUR
    assert scored(desktop, OWNER.focus(100, start, seed=1)).members[member] > 0.5
    assert scored(desktop, replace(OWNER, **change).focus(100, start, seed=1)).members[member] < 0.5


def test_a_weekday_worker_is_less_expected_at_the_weekend():
    weekdays = [use for use in OWNER.focus(9000) if (use.t - MONDAY) // DAY % 7 < 5]
    group = taught(fresh(), weekdays)
    tuesday, sunday = (OWNER.focus(50, LATER + day * DAY + 12 * HOUR) for day in (1, 6))
    assert scored(group, sunday).members["time"] < scored(group, tuesday).members["time"] - 0.05


def test_new_programs_surprise_less_from_an_owner_who_often_meets_them(desktop):
    curious = replace(OWNER, curiosity=0.1)
    later = curious.focus(300, LATER, seed=1)
    assert scored(taught(fresh(), curious.focus(3000)), later).members["novelty"] > 0.7
    assert scored(desktop, later).members["novelty"] < 0.5


def test_time_abstains_until_a_week_has_been_seen_however_the_clock_jumps():
    def is_timed(days: list[int]) -> bool:
        uses = [use for day in days for use in OWNER.focus(20, MONDAY + day * DAY + 12 * HOUR)]
        return "time" in scored(taught(fresh(), uses), OWNER.focus(20, LATER)).members

    assert not is_timed([0, 1, 2, 3, 4, 5])
    assert not is_timed([0, 5000])
    assert is_timed([0, 1, 2, 3, 4, 5, 6])


def test_odd_hours_and_pace_alone_do_not_challenge_the_owners_commands(terminal):
    night = [Command(LATER + 20 * i, use.name) for i, use in enumerate(OWNER.commands(900, seed=1))]
    assert watched(terminal, night).challenges == []


def test_unknown_is_never_an_app_and_ends_the_dwell():
    names = ["editor", "unknown", "", " Unknown", "browser", "browser", "editor"]
    uses = samples(fresh(), [App(MONDAY + i, name) for i, name in enumerate(names)])
    assert [bool(use.dwell) for use in uses] == [False, False, True]
    assert uses[0].name == uses[2].name != uses[1].name


@pytest.mark.parametrize(("gap", "is_dwell"), [(600, True), (9 * HOUR, False)])
def test_a_suspend_is_no_dwell(gap, is_dwell):
    _, use = samples(fresh(), [App(MONDAY, "editor"), App(MONDAY + gap, "browser")])
    assert bool(use.dwell) == is_dwell


def test_familiar_programs_argue_little(desktop):
    opinions = watched(desktop, OWNER.focus(500, LATER, seed=1)).opinions
    ratios = [ratio for opinion in opinions for ratio in opinion.reading.log_ratios.values()]
    assert 0.2 < max(ratios) < math.log(2)


def test_no_one_opinion_comes_near_a_challenge(terminal):
    checkpoint = watched(terminal, [Command(LATER + i, f"strange-{i}") for i in range(100)])
    assert 1 < max(opinion.evidence * (1 - 2 * opinion.u) for opinion in checkpoint.opinions) <= 1.5


@pytest.mark.parametrize("loop", [["strange"], ["strange", "stranger"]])
def test_a_repeated_command_is_not_a_surprise_each_time(terminal, loop):
    repeats = [Command(LATER + i, name) for i, name in enumerate(loop * 200)]
    checkpoint = watched(terminal, repeats)
    assert checkpoint.challenges == []
    assert checkpoint.doubt < 2.5
    assert checkpoint.opinions[-100:] == [replace(checkpoint.opinions[-1], evidence=0.0)] * 100
    assert watched(terminal, repeats + OWNER.commands(200, LATER, seed=1)).challenges == []


def test_programs_that_the_owner_vouched_for_are_not_asked_about_again(terminal):
    rng = random.Random(0)
    new_project = [Command(LATER + i, f"tool-{rng.randrange(6)}") for i in range(1000)]
    assert len(watched(terminal, new_project).challenges) == 1
    assert len(watched(terminal, new_project + STRANGERS[0].commands(60, LATER)).challenges) > 1


def test_turning_on_the_shell_hooks_raises_no_doubt(desktop):
    commands = STRANGERS[0].commands(300, LATER)
    assert watched(desktop, commands).opinions == []
    assert desktop.watch().judge(samples(desktop, commands)[0]) == "still learning"


def test_old_habits_fade():
    old, new = OWNER, STRANGERS[0]
    group = taught(fresh(), old.commands(10_000) + new.commands(10_000, LATER))
    before, after = (scored(group, who.commands(500, seed=1)).members for who in (old, new))
    assert after["names"] > before["names"] + 0.1


def test_endless_new_names_evict_the_least_used():
    flood = [Command(LATER + i, f"once-{i}") for i in range(6000)]
    stored = taught(fresh(), OWNER.commands(1000) + flood).dump()
    assert len(stored["command.names.keys"]) <= 1024
    assert sum(array.nbytes for array in stored.values()) < 300_000
    favourite = samples(fresh(), [Command(MONDAY, next(iter(OWNER.favourites)))])[0]
    assert favourite.name in stored["command.names.keys"]


def test_a_stored_model_goes_on_as_it_would_have_but_for_the_order_of_its_last_uses():
    first, second, test = (OWNER.focus(950, seed=seed) for seed in range(3))
    group = taught(fresh(), first)
    restored = AppsModel(b"another secret", group.dump())
    expected = dict(scored(taught(group, second), test).members)
    found = dict(scored(taught(restored, second), test).members)
    assert found.pop("order") == pytest.approx(expected.pop("order"), abs=0.01)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("stored", SAMPLES, ids=lambda path: path.name)
def test_what_any_release_learnt_still_tells_its_owner(stored, tmp_path):
    store = Store(tmp_path / shutil.copy(stored / "guard.db", tmp_path))
    group = AppsModel(b"secret", unpack(store.read().models["apps"]))
    assert watched(group, WORKER.focus(1000, LATER, seed=1)).challenges == []
    assert watched(group, Worker.generate(99).focus(100, LATER)).challenges


def test_a_stored_model_with_nan_is_refused(desktop):
    stored = dict(desktop.dump())
    stored["app.names.counts"] = stored["app.names.counts"] * np.nan
    with pytest.raises(ValueError, match="impossible counts"):
        AppsModel(b"secret", stored)


def test_any_times_give_confidences_in_range():
    rng = random.Random(0)
    events = [
        rng.choice([App, Command])(
            rng.choice([0, MONDAY, rng.uniform(0, 1e11)]),
            rng.choice(["", "unknown", "é", *"abcdefgh"]),
            rng.randint(-86_400, 86_400),
        )
        for _ in range(3000)
    ]
    group = taught(fresh(), events)
    opinions = [*watched(group, events).opinions, scored(group, events)]
    assert len(opinions) > 1000
    assert all(0 < u < 1 for opinion in opinions for u in opinion.members.values())
