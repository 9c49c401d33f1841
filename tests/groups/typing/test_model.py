import re
from dataclasses import replace

import numpy as np
import pytest

from substitution_guard.classifiers.histogram import adapt, smooth
from substitution_guard.evaluation.training.typing import prior as building
from substitution_guard.evaluation.training.typing.recordings import record
from substitution_guard.groups.typing.histograms import MEMORY, REFIT_FULL_AFTER
from substitution_guard.groups.typing.model import KeyModel
from substitution_guard.groups.typing.population import TypingPopulation
from substitution_guard.groups.typing.prior import TypingPrior
from substitution_guard.groups.typing.timings import Vocabulary
from substitution_guard.storage.packing import pack, unpack

from ...generated.typing import CODES, OWNER, STRANGER, Typist
from ...support import SECRET
from .support import opinions, samples, score, taught


@pytest.fixture(scope="module")
def group():
    return taught(OWNER.events(4000))


def test_the_owner_scores_above_a_half_and_a_stranger_below(group):
    assert score(group, OWNER.events(100, sitting=1)) > 0.8
    assert score(group, STRANGER.events(100)) < 0.2


def test_habits_tell_apart_two_people_of_the_same_pace(group):
    twins = [score(group, Typist(n, OWNER.hold, OWNER.gap).events(200)) for n in range(3, 13)]
    assert max(twins) < min(score(group, OWNER.events(200, sitting)) for sitting in range(1, 11))


def test_the_recording_clock_is_not_learnt():
    def ticked(events):
        return [replace(event, t=event.t // 0.015625 * 0.015625) for event in events]

    group = taught(ticked(OWNER.events(4000)))
    later = OWNER.events(500, sitting=1)
    assert score(group, later) == pytest.approx(score(group, ticked(later)), abs=0.03)


def test_typing_speaks_softly_from_a_few_hundred_keys_and_matures_by_3000():
    new, young, grown = (taught(OWNER.events(keys)) for keys in (150, 400, 3000))
    sample = samples(young, STRANGER.events(30))[0]
    assert new.watch().judge(sample) == "learning"
    soft, loud = young.watch().judge(sample), grown.watch().judge(sample)
    assert max(soft.u, loud.u) < 0.5
    assert soft.evidence < loud.evidence * 0.6
    assert (young.progress < 0.2, grown.progress) == (True, 1)


def test_a_model_survives_storage(group):
    restored = KeyModel(SECRET, unpack(pack(group.dump())))
    assert score(restored, STRANGER.events(100)) == score(group, STRANGER.events(100))


def test_a_model_survives_a_prior_that_orders_its_pairs_differently(group):
    prior = TypingPrior.shipped()
    pairs = prior.vocabulary.pairs
    population = TypingPopulation(
        Vocabulary(pairs[::-1]), prior.population.density, prior.population.usage
    )
    turned = replace(prior, population=population)
    counts = KeyModel(SECRET, group.dump(), turned).dump()["0.counts"]
    assert np.array_equal(
        counts[:, : -len(pairs) - 1 : -1], group.dump()["0.counts"][:, -len(pairs) :]
    )


def test_a_password_s_rare_pairs_leave_no_trace():
    """Two passwords with the same keys in another order, typed evenly, store the same bytes."""

    def stored(password):
        prose = "there would be a light in the house when people come home from work "
        codes = [CODES[letter] for letter in f"{prose}{password} " * 20]
        first = OWNER.events(1)[0]
        events = [
            replace(first, t=0.25 * index + held, code=code, down=not held)
            for index, code in enumerate(codes)
            for held in (0, 0.125)
        ]
        return taught(events).dump()["0.counts"]

    assert stored("q7zj9xk3vp")[0].sum() > 1500
    assert not np.array_equal(stored("q7zj9xk3vp"), stored("q7zj9xk3vv"))
    assert np.array_equal(stored("q7zj9xk3vp"), stored("q9kx7jz3vp"))


@pytest.mark.slow
def test_old_typing_fades_so_the_model_follows_its_owner():
    changed = Typist(1, hold=0.11, gap=0.19)
    group = taught(OWNER.events(MEMORY), changed.events(2 * MEMORY))
    assert group.dump()["0.counts"][0].sum() <= MEMORY + 10
    assert score(group, changed.events(300, sitting=1)) > score(group, OWNER.events(300, sitting=1))


@pytest.mark.slow
def test_a_prior_can_be_built_from_other_people_and_saved(tmp_path):
    typists = [Typist(n, 0.06 + (n - 10) / 75, 0.12 + n % 4 / 30) for n in range(10, 16)]
    people = [[typist.events(800, sitting) for sitting in (0, 1)] for typist in typists]
    study = [record(person) for person in people]
    building.RECIPE.save(building.build_prior([study]), tmp_path / "prior.npz")
    with np.load(tmp_path / "prior.npz") as arrays:
        prior = TypingPrior.load(arrays)
    group = taught(OWNER.events(3000), group=KeyModel(SECRET, prior=prior))
    assert score(group, OWNER.events(200, sitting=1)) > 0.8
    assert score(group, STRANGER.events(200)) < 0.2
    with pytest.raises(building.TooFewPeople):
        building.build_prior([[record(person[:1]) for person in people]])


def test_the_shipped_priors_are_small():
    assert sum(path.stat().st_size for path in TypingPrior.FILE.parent.glob("*.npz")) < 500_000


@pytest.mark.parametrize("spoil", [np.negative, lambda c: c * np.nan, lambda c: c[:4]])
def test_spoilt_counts_are_refused(group, spoil):
    with pytest.raises(ValueError, match="typing counts"):
        KeyModel(SECRET, {**group.dump(), "0.counts": spoil(group.dump()["0.counts"])})


def test_an_unknown_keyboard_never_lowers_a_score_and_excuses_longer_holds():
    group = taught(OWNER.events(4000, device="laptop"))

    def scores(typist):
        return [score(group, typist.events(100, 1, device=name)) for name in ("laptop", "desk")]

    known, unknown = scores(OWNER)
    assert known <= unknown
    known, unknown = scores(Typist(OWNER.seed, OWNER.hold * 1.7, OWNER.gap))
    assert known + 0.1 < unknown > 0.5 > scores(STRANGER)[1]


def test_findings_say_by_how_much_typing_differs(group):
    def findings(hold, gap):
        watch = group.watch()
        assert watch.findings() == {}
        for sample in samples(group, Typist(1, OWNER.hold * hold, OWNER.gap * gap).events(120, 1)):
            opinion = watch.judge(sample)
        assert set(watch.findings()) == set(opinion.members)
        return watch.findings()

    def percent(finding, words):
        return int(re.fullmatch(rf"\D+ (\d+)% {words} than usual", finding)[1])

    assert all("about as" in findings(1, 1)[member] for member in ("hold", "flight"))
    found = findings(1.4, 0.75)
    assert percent(found["hold"], "longer") == pytest.approx(40, abs=6)
    assert percent(found["flight"], "shorter") == pytest.approx(25, abs=6)
    assert found["pattern"] == "the rhythm of the typing was not yours"


def test_an_unseen_histogram_borrows_from_its_family():
    counts = np.array([[0, 0, 40.0], [0, 0, 0], [40.0, 0, 0], [0, 0, 0]])
    density = adapt(np.full((4, 3), 1 / 3), counts, [np.array([0, 0, 1, 1])], strength=5)
    assert density.sum(axis=1) == pytest.approx(1)
    assert density.argmax(axis=1).tolist() == [2, 2, 0, 0]
    assert smooth(counts, 1).sum(axis=1) == pytest.approx([40, 0, 40, 0])


def after_a_rest(group, before, after):
    watch = group.watch()
    opinions(watch, before)
    watch.rest()
    return opinions(watch, after)[-1]


def test_keys_from_before_a_rest_do_not_speak_for_whoever_types_next(group):
    theirs = STRANGER.events(10)
    alone = opinions(group.watch(), theirs)[-1]
    assert after_a_rest(group, OWNER.events(30, sitting=1), theirs) == alone


def test_a_few_doubted_keys_outlast_a_rest(group):
    more = STRANGER.events(10, sitting=1)
    again = after_a_rest(group, STRANGER.events(11), more)
    assert again.evidence > 2 * opinions(group.watch(), more)[-1].evidence
    assert again.u < 0.1


def test_but_they_do_not_speak_against_the_owner(group):
    own = OWNER.events(10, sitting=1)
    assert after_a_rest(group, STRANGER.events(11), own) == opinions(group.watch(), own)[-1]


def test_a_barely_started_model_of_a_keyboard_scores_nothing():
    group = KeyModel(bytes(32))
    for sample in samples(group, OWNER.events(4000, device="old")):
        group.learn(sample)
    stranger = samples(group, STRANGER.events(100, device="new"))
    before = group.score(stranger).u
    for sample in samples(group, OWNER.events(30, sitting=1, device="new")):
        group.learn(sample)
    assert group.score(stranger).u == before


def test_prose_on_another_layout_is_not_taken_for_a_game(group):
    keys = dict(zip("qwertyuiopasdfghjklzxcvbnm", "xdokthfgsrazeuynimbpqcwvlj", strict=True))
    moved = {CODES[old]: CODES[new] for old, new in keys.items()}
    events = [replace(key, code=moved.get(key.code, key.code)) for key in OWNER.events(2000)]
    assert sum(sample.keys for sample in samples(group, events)) > 1900


@pytest.mark.parametrize(("size", "is_at_once"), [(4000, True), (MEMORY + 2000, False)])
def test_new_typing_takes_effect_at_once_or_in_a_full_model_by_batches(size, is_at_once):
    group, probe = taught(OWNER.events(size)), STRANGER.events(100)
    lessons = samples(group, STRANGER.events(2 * REFIT_FULL_AFTER, sitting=1))

    def ratios():
        slots = np.concatenate([sample.slots for sample in samples(group, probe)])
        summary = group.best().histograms.summarise(slots)[None]
        return TypingPrior.shipped().comparer.log_ratios(summary, (len(slots),), False).sum()

    before = ratios()
    for sample in lessons[:20]:
        group.learn(sample)
    assert (ratios() != pytest.approx(before, abs=1e-4)) == is_at_once
    for sample in lessons[20:]:
        group.learn(sample)
    assert ratios() > before


def test_learning_sample_by_sample_does_not_refit_for_each(monkeypatch):
    """So it is learnt when keyboards take turns, or when a sensor keeps naming new ones."""
    group, fits = taught(OWNER.events(6000)), []
    tabulate = TypingPopulation.tabulate
    monkeypatch.setattr(TypingPopulation, "tabulate", lambda *a: fits.append(a) or tabulate(*a))
    lessons = samples(group, OWNER.events(600, sitting=1))
    for sample in lessons:
        group.learn(sample)
        group.best().histograms.summarise(sample.slots)
    assert 1 < len(fits) <= len(lessons) / 5
