import json
import subprocess
import sys

import numpy as np
import pytest

from substitution_guard.classifiers.calibration import logistic
from substitution_guard.classifiers.members import MEMBERS
from substitution_guard.fusion.ensemble import COMBINERS, Ensemble
from substitution_guard.fusion.performance import oca, ocf
from substitution_guard.fusion.ratio import DensityRatio
from substitution_guard.fusion.tupso import TUPSO, meta_features
from substitution_guard.fusion.validation import FIVE_BY_TWO, HeldOut

PAIR = ["adifa_gm", "pga"]


def cloud(count, seed=0):
    rows = np.random.default_rng(seed).normal(size=(count, 4))
    rows[::9, 1] = np.nan
    return rows


def diagonal(count, slope, seed):
    """Each column alone is the same for either slope, so ADIFA cannot tell them apart."""
    along, noise = np.random.default_rng(seed).normal(size=(2, count))
    return np.column_stack([along, slope * along + 0.05 * noise])


def test_oca_is_the_accuracy_and_ocf_is_precision_times_recall_over_the_prior():
    # Of 100 samples 30 are targets. The classifier accepts 27 of them and 14 others.
    recall, accepted = np.array(27 / 30), np.array(0.41)
    assert oca(recall, accepted, prior=0.3) == pytest.approx((27 + 56) / 100)
    assert ocf(recall, accepted) == pytest.approx(27 / 41 * 0.9 / 0.3)


def test_the_eight_meta_features():
    features = meta_features(np.array([[0.8, 0.2], [0, 0]]), np.array([0.75, 0.25]))
    log_sum = 0.75 * np.log(0.8) + 0.25 * np.log(0.2)
    assert features[0] == pytest.approx([1, 1, 0.65, 0.49, log_sum, 0.25, 0.09, 0.275**2])
    assert np.isfinite(features[1]).all()


def test_five_by_two_tests_every_row_five_times_and_never_trains_on_it():
    splits = list(FIVE_BY_TWO.split(11, np.random.default_rng(0)))
    assert [sorted([*train, *test]) for train, test in splits] == [list(range(11))] * 10
    assert np.bincount(np.concatenate([test for _, test in splits])).tolist() == [5] * 11


def test_density_ratio_recovers_that_of_two_normals():
    noise = np.random.default_rng(0).normal(size=(12_000, 1))
    # N(1, 1) over N(-1, 1) is exp(2x), however many are drawn of each.
    ratio = DensityRatio.fit(logistic(noise[:3000] + 1), logistic(noise[3000:] - 1))
    assert [*ratio.slope, *ratio.intercept] == pytest.approx([2, 0], abs=0.12)
    backwards = DensityRatio.fit(logistic(noise - 1), logistic(noise + 1))
    assert backwards.confidence(np.array([0.1, 0.9])) == pytest.approx([0.5, 0.5], abs=1e-3)


@pytest.mark.parametrize("metric", ["oca", "ocf"])
def test_esbe_and_tupso_favour_the_member_that_rejects_the_population(metric):
    owner, others = diagonal(120, 1, seed=0), diagonal(200, -1, seed=1)
    esbe = Ensemble(PAIR, "esbe", metric=metric).fit(owner, population=others)
    assert (
        esbe.score_samples(others).tolist() == MEMBERS["pga"]().fit(owner).output(others).tolist()
    )
    tupso = Ensemble(PAIR, "tupso", metric=metric).fit(owner, population=others)
    assert tupso.combiner_.weights == pytest.approx([0, 1], abs=0.02)


def test_the_papers_weights_are_in_proportion_to_performance():
    # Both accept the whole target class, and the first accepts everything else as well.
    held_out = HeldOut(np.full((1000, 2), 0.9), np.tile([0.9, 0.1], (10, 1)))
    assert TUPSO(sharpness=1).fit(held_out).weights == pytest.approx([1 / 3, 2 / 3], abs=1e-3)


def test_without_a_population_esbe_still_finds_the_member_that_sees_the_structure():
    assert Ensemble(PAIR, "esbe").fit(diagonal(120, 1, seed=0)).combiner_.dominant == 1


@pytest.mark.parametrize("combiner", [name for name in COMBINERS if name != "exclusive_vote"])
def test_u_is_above_a_half_for_the_target_and_below_for_others(combiner):
    ensemble = Ensemble(PAIR, combiner).fit(cloud(120), population=cloud(100, seed=1) + 3)
    assert ensemble.judge(cloud(200, seed=2)).u.mean() > 0.85
    assert ensemble.judge(cloud(200, seed=3) + 3).u.mean() < 0.15


def test_a_population_like_the_target_leaves_no_argument():
    ensemble = Ensemble(PAIR).fit(cloud(300), population=cloud(300, seed=1))
    assert ensemble.judge(cloud(200, seed=2)).u.mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("combiner", COMBINERS)
def test_save_and_load(combiner, tmp_path):
    ensemble = Ensemble(PAIR, combiner, meta="pga").fit(cloud(40))
    np.savez(tmp_path / "model.npz", allow_pickle=False, **ensemble.dump())
    with np.load(tmp_path / "model.npz") as arrays:
        loaded = Ensemble.load(arrays)
    np.testing.assert_equal(loaded.judge(2 * cloud(20, 1)), ensemble.judge(2 * cloud(20, 1)))


@pytest.mark.parametrize("combiner", ["modified_mp", "esbe", "tupso"])
@pytest.mark.parametrize("rows", [cloud(4), np.ones((20, 4))], ids=["four", "identical"])
def test_scant_training_data(combiner, rows):
    ensemble = Ensemble(combiner=combiner).fit(rows, population=[[9, 9, 9, 9]])
    seen, far, blank = ensemble.score_samples([rows[1], [90] * 4, [np.nan] * 4])
    assert 0 <= far < seen <= 1
    assert blank == 0.5


@pytest.mark.slow
def test_a_loaded_ensemble_scores_without_scipy(tmp_path):
    ensemble = Ensemble(combiner="tupso").fit(cloud(40))
    np.savez(tmp_path / "model.npz", **ensemble.dump())
    script = """
import sys
sys.modules["scipy"] = sys.modules["sklearn"] = None
import substitution_guard.fusion.mp
assert "numpy" not in sys.modules
import numpy as np
from substitution_guard.fusion import densities, ensemble
print(ensemble.Ensemble.load(np.load(sys.argv[1])).judge([[0, np.nan, 1, 2]]).u.tolist())
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.npz"])
    assert json.loads(printed) == pytest.approx(ensemble.judge([[0, np.nan, 1, 2]]).u)


def test_misuse_is_explained():
    with pytest.raises(ValueError, match="unknown classifier 'knn'; choose from adifa_hm"):
        Ensemble(["knn"])
    with pytest.raises(ValueError, match="unknown combiner 'sum'"):
        Ensemble(PAIR, "sum")
    with pytest.raises(ValueError, match="at least 4 samples, got 3"):
        Ensemble().fit([*cloud(3), [np.nan] * 4])
    with pytest.raises(ValueError, match="population needs samples of 4 columns"):
        Ensemble().fit(cloud(10), population=[[1, 2]])
