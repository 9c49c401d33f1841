"""The pointer group and its prior, on generated hands."""

import io
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from substitution_guard.evaluation.training.plda import RUN, fit_population
from substitution_guard.evaluation.training.pointer import BUILT_FROM, build_prior, stroke_table
from substitution_guard.evaluation.training.recipe import TooFewPeople
from substitution_guard.events import Move
from substitution_guard.groups.ensembles import Configurable, Windowed
from substitution_guard.groups.pointer import model as pointer
from substitution_guard.groups.pointer.model import (
    BORROWED,
    BORROWS_UNTIL,
    MATURE_AT,
    PORTABLE,
    SOURCE,
    PointerModel,
)
from substitution_guard.groups.pointer.prior import LATER_PARTS, PointerPrior
from substitution_guard.groups.pointer.sampler import PARTS, StrokeSampler
from substitution_guard.timeline import Timeline

from ...generated.pointer import Hand, disorder
from ...support import ROOT, write_trace

OWNER = Hand()
STRANGERS = [Hand.generated(seed) for seed in range(6)]
ALARM = 4.85


def sampled(events):
    return StrokeSampler().cut(events)


@cache
def strokes(hand, count=150, seed=1, rate=125):
    return sampled(hand.events(count, seed, rate))


def on(device, samples):
    return [replace(stroke, device=device) for stroke in samples]


def taught(samples, group=None):
    group = group or PointerModel(b"")
    for stroke in samples:
        group.learn(stroke)
    return group


def enrolment():
    return strokes(OWNER, MATURE_AT, seed=0)


def strokes_to_alarm(watch, samples):
    doubt = 0
    for number, stroke in enumerate(samples, 1):
        opinion = watch.judge(stroke)
        doubt = max(0, doubt + opinion.evidence * (1 - 2 * opinion.u))
        if doubt >= ALARM:
            return number
    return None


@pytest.fixture(scope="module")
def stored():
    return taught(enrolment()).dump()


@pytest.fixture
def group(stored):
    return PointerModel(b"", stored)


@pytest.mark.slow
def test_the_owner_outscores_every_stranger(group):
    opinion = group.score(strokes(OWNER))
    assert opinion.u > 0.6
    assert set(opinion.members) == set(PARTS) - {"drag"}
    assert max(group.score(strokes(hand)).u for hand in STRANGERS) < 0.45


def test_live_the_owner_is_left_alone_and_a_takeover_is_caught(group):
    for stranger in STRANGERS:
        watch = group.watch()
        assert strokes_to_alarm(watch, strokes(OWNER)) is None
        assert strokes_to_alarm(watch, strokes(stranger)) < 120


@pytest.mark.parametrize("hand", [OWNER, *STRANGERS[:2]])
def test_one_hand_scores_alike_at_125_and_1000_hz(group, hand):
    slow, fast = (group.score(strokes(hand, rate=rate)).u for rate in (125, 1000))
    assert fast == pytest.approx(slow, abs=0.02)


def test_it_speaks_softly_from_a_few_dozen_strokes():
    group = PointerModel(b"")
    assert group.score(strokes(OWNER)) is None
    taught(enrolment()[:20], group)
    assert group.watch().judge(strokes(OWNER)[0]) == "learning"
    taught(enrolment()[20:100], group)
    assert group.progress == 100 / MATURE_AT
    young, mature = (one.watch().judge(strokes(OWNER)[0]) for one in (group, taught(enrolment())))
    assert 0 < young.evidence < mature.evidence
    assert group.score(strokes(OWNER)).u > group.score(strokes(STRANGERS[0])).u
    assert group.score([]) is None


@pytest.mark.parametrize("cause", ["vouch", "rest"])
def test_old_strokes_stop_counting(group, cause):
    watch, next_stroke = group.watch(), strokes(OWNER)[0]
    for stroke in strokes(STRANGERS[0]):
        watch.judge(stroke)
    if cause == "vouch":
        watch.vouch()
    later = replace(next_stroke, t=stroke.t + (1 if cause == "vouch" else 600))
    assert watch.judge(later) == group.watch().judge(later)


def test_a_device_adopts_the_unnamed_model_and_the_next_one_is_learnt_apart(group):
    touchpad = on("touchpad", strokes(STRANGERS[0]))
    assert group.watch().judge(touchpad[0]).evidence > 0
    taught(on("mouse", enrolment()[: PointerModel.adopt_after]), group)
    mouse = group.score(on("mouse", strokes(OWNER)))

    assert group.watch().judge(touchpad[0]).reading.source == BORROWED
    assert group.score(on("touchpad", strokes(OWNER))) == mouse

    taught(on("touchpad", strokes(STRANGERS[0], MATURE_AT, seed=0)), group)
    assert group.watch().judge(touchpad[0]).reading.source == SOURCE
    assert group.score(touchpad).u > 0.6
    assert group.score(on("mouse", strokes(OWNER))) == mouse


def last_opinion(watch, samples):
    return [*map(watch.judge, samples)][-1]


@pytest.mark.parametrize("gain", [0.25, 4])
def test_a_new_mouse_is_judged_softly_on_what_no_sensitivity_changes(gain):
    group = taught(on("old", enrolment()))

    def opinion(hand, device="new"):
        events = hand.events(60, seed=1)
        scaled = [Move(e.t, gain * e.dx, gain * e.dy) if type(e) is Move else e for e in events]
        return last_opinion(group.watch(), on(device, sampled(scaled)))

    own = opinion(OWNER)
    assert set(own.members) == set(PORTABLE)
    assert own.u > 0.5 > opinion(replace(OWNER, hold=0.15, repeat_gap=0.14, departure=0.1)).u
    assert own.evidence < opinion(OWNER, "old").evidence / 4


def test_a_new_mouse_does_not_vouch_for_its_user_until_it_knows_them_well():
    group, theirs = taught(on("old", enrolment())), on("new", strokes(STRANGERS[0], 300))
    taught(theirs[: BORROWS_UNTIL - 1], group)
    assert last_opinion(group.watch(), theirs[:9]).reading.source == BORROWED
    taught(theirs[-1:], group)
    assert last_opinion(group.watch(), theirs[:9]).reading.source == SOURCE


def test_a_young_model_judges_no_other_device():
    watch = taught(on("old", enrolment()[:300])).watch()
    assert last_opinion(watch, on("new", strokes(OWNER))) == "learning"


def test_a_pin_spares_that_one_device_the_habits_of_another():
    group = Configurable(PointerModel(b""), None)
    taught(on("old", enrolment()), group.inner)
    pad, other = ([*map(Windowed, on(name, strokes(STRANGERS[0])))] for name in ("pad", "other"))
    vouches, watch, reloaded = {}, group.watch(), group.watch()
    watch.adopt(vouches, "pointer")
    assert last_opinion(watch, pad).u < 0.5
    watch.vouch()
    reloaded.adopt(vouches, "pointer")
    assert last_opinion(reloaded, pad) == "learning a new pointer"
    assert last_opinion(reloaded, other).u < 0.5


@pytest.mark.parametrize(("between", "is_spared"), [("rest", True), ("restart", False)])
def test_a_pin_spares_no_device_of_an_earlier_sitting(between, is_spared):
    watch, pad = taught(on("old", enrolment())).watch(), on("pad", strokes(STRANGERS[0]))
    last_opinion(watch, pad)
    getattr(watch, between)()
    watch.vouch()
    assert (last_opinion(watch, pad) == "learning a new pointer") is is_spared


def test_a_model_from_before_the_later_parts_goes_on_and_learns_them(stored):
    earlier = {k: v for k, v in stored.items() if not set(k.split(".")) & set(LATER_PARTS)}
    group = PointerModel(b"", earlier)
    before = group.score(strokes(OWNER))
    assert before.u > 0.6 and not set(LATER_PARTS) & set(before.members)
    after = taught(enrolment()[:200], group).score(strokes(OWNER))
    assert all(after.members[part] > 0.5 for part in LATER_PARTS)
    assert len(group.vectorise(strokes(OWNER))) == len(group.strangers(1)[0]) == 36


def test_it_follows_drift_in_the_same_space(stored, monkeypatch):
    monkeypatch.setattr(pointer, "MEMORY", 200)
    group = taught(strokes(STRANGERS[0], MATURE_AT, seed=0), PointerModel(b"", stored))
    assert group.score(strokes(STRANGERS[0])).u > 0.6
    assert group.score(strokes(OWNER)).u < 0.5
    assert {k: v.shape for k, v in group.dump().items()} == {k: v.shape for k, v in stored.items()}


def test_saving_midway_changes_nothing():
    first, file = taught(enrolment()[:70]), io.BytesIO()
    np.savez(file, allow_pickle=False, **first.dump())
    file.seek(0)
    second = PointerModel(b"", dict(np.load(file)))
    one, other = (taught(enrolment()[70:200], g).score(strokes(OWNER)) for g in (first, second))
    assert one.u == pytest.approx(other.u, abs=1e-12)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("0.strokes", lambda array: array.astype(str)),
        ("0.path.moments", lambda array: array * np.nan),
        ("0.path.moments", lambda array: -np.abs(array)),
        ("0.click.counts", lambda array: array[:1]),
        ("prior.path.projection", lambda array: array[:5]),
    ],
)
def test_a_damaged_model_is_refused(stored, name, damage):
    with pytest.raises(ValueError, match=r"count|moments|projection"):
        PointerModel(b"", {**stored, name: damage(stored[name])})


def test_any_stream_gives_finite_opinions(group):
    rubbish = sampled(map(Timeline().place, disorder(0)))
    for model in (group, taught(rubbish * 5), taught(enrolment()[:1] * MATURE_AT)):
        opinions = [*map(model.watch().judge, rubbish), model.score(rubbish)]
        opinions = [opinion for opinion in opinions if not isinstance(opinion, str)]
        assert len(opinions) > 100
        assert all(0 <= opinion.u <= 1 and 0 < opinion.evidence < 3 for opinion in opinions[:-1])
        assert opinions[-1].is_in_range


def test_a_model_keeps_the_prior_it_was_learnt_under():
    people = [stroke_table([Hand.generated(seed).events(80, seed)]) for seed in range(10, 18)]
    with pytest.raises(TooFewPeople):
        build_prior([people[:2]])
    group = taught(enrolment()[:300], PointerModel(b"", prior=build_prior([people])))
    opinion = group.score(strokes(OWNER))
    assert "wheel" not in opinion.members
    assert opinion.u > max(group.score(strokes(hand)).u for hand in STRANGERS)
    assert PointerModel(b"", group.dump()).score(strokes(OWNER)).u == pytest.approx(opinion.u)


def test_a_refit_gives_the_same_prior():
    people = [stroke_table([Hand.generated(seed).events(60, seed)]) for seed in range(4)]
    one, other = (build_prior([people]).dump() for _ in range(2))
    assert one.keys() == other.keys()
    assert all(np.array_equal(one[name], other[name]) for name in one)


def test_the_prior_looks_past_what_changes_with_the_task():
    random = np.random.default_rng(0)

    def person():
        """People differ most in the first feature, but it holds still for a whole task."""
        noise = np.column_stack((random.normal(size=40).repeat(RUN), random.normal(size=40 * RUN)))
        return noise + random.normal(0, (1.5, 1))

    def leans_on_first(by_runs):
        population = fit_population([people], kept=1, by_runs=by_runs)
        first, second = np.abs(population.embed(np.eye(2)) - population.embed(-np.eye(2)))
        return bool(first > second)

    people = [person() for _ in range(60)]
    assert (leans_on_first(0), leans_on_first(0.5)) == (True, False)


def test_the_shipped_prior_is_small_pooled_and_whole():
    assert (ROOT / "substitution_guard/groups/pointer/prior.npz").stat().st_size < 300_000
    assert set(PointerPrior.shipped().parts) == set(PARTS)
    assert all(len(one.centres) <= len(BUILT_FROM) for one in PointerPrior.shipped().parts.values())


@pytest.mark.slow
def test_the_script_builds_a_prior_from_a_corpus(tmp_path):
    for name, number, part in product(BUILT_FROM, range(3), ("enroll", "owner")):
        folder = tmp_path / name / f"u{number}" / part
        folder.mkdir(parents=True)
        write_trace(folder / "trace.jsonl", STRANGERS[number].events(30))
    script = (sys.executable, "-m", "substitution_guard.evaluation.build_priors")
    subprocess.run([*script, tmp_path, "pointer", "--output", tmp_path], check=True)
    with np.load(tmp_path / "prior.npz") as arrays:
        assert {"path", "detail", "click"} <= set(PointerPrior.load(arrays).parts)
