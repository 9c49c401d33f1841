"""Each classifier against its definition."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import svm

from substitution_guard.classifiers.adifa import ADIFA
from substitution_guard.classifiers.attributes import Attributes
from substitution_guard.classifiers.neighbours import GDE, PGA
from substitution_guard.classifiers.svm import OneClassSVM

TRAIN = np.random.default_rng(0).normal(size=(150, 3))
TEST = 1.5 * np.random.default_rng(1).normal(size=(40, 3))


def distances(rows):
    attributes = Attributes.fit(TRAIN, nominal=())
    return cdist(attributes.points(rows), attributes.points(TRAIN))


@pytest.mark.parametrize("nu", [0.05, 0.4])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_svm_agrees_with_scikit_learn(kernel, nu):
    ours = OneClassSVM(kernel=kernel, nu=nu).fit(TRAIN)
    gamma = 1.0 if kernel == "rbf" else 0.5
    oracle = svm.OneClassSVM(kernel=kernel, nu=nu, gamma=gamma, coef0=0.5, degree=3, tol=1e-8)
    oracle.fit(ours.embed(TRAIN))
    # Its weights add up to nu * n.
    expected = oracle.score_samples(ours.embed(TEST)) / (nu * len(TRAIN))
    assert ours.score_samples(TEST) == pytest.approx(expected, abs=1e-3)


def test_pga_is_the_mean_distance_to_the_peers():
    expected = -np.sort(distances(TEST))[:, :5].mean(axis=1)
    assert PGA(neighbours=5).fit(TRAIN).score_samples(TEST) == pytest.approx(expected)


def test_gde_counts_points_within_twice_the_mean_gap():
    reach = 2 * np.sort(distances(TRAIN))[:, 1].mean()
    counts = (distances(TEST) <= reach).sum(axis=1)
    model = GDE().fit(TRAIN)
    found = model.score_samples(TEST) * model.deviation_ + model.mean_
    assert found[counts > 0] == pytest.approx(counts[counts > 0])
    assert found[counts == 0] == pytest.approx(reach / distances(TEST).min(axis=1)[counts == 0])


@pytest.mark.parametrize("mean", ["harmonic", "geometric"])
def test_adifa_on_nominal_attributes_by_hand(mean):
    rows = [[0, 0], [0, 0], [0, 1], [0, 1]]
    # Leaving one out and adding a half, every row counts 3.5 and 1.5.
    typical = np.array([3.5, 1.5])
    weights = 1 / (1 + np.log(4 / typical))
    likelihoods = np.array([4.5, 0.5]) / typical
    expected = {
        "harmonic": -np.log(np.average(1 / likelihoods, weights=weights)),
        "geometric": np.average(np.log(likelihoods), weights=weights),
    }
    model = ADIFA(mean=mean, nominal=[0, 1]).fit(rows)
    assert model.score_samples([[0, 2]]) == pytest.approx([expected[mean]])


def test_adifa_sees_the_valley_between_two_modes():
    rows = 0.2 * TRAIN[:, :1] + np.sign(TRAIN[:, 1:2])
    assert ADIFA().fit(rows).predict([[-1], [0], [1]]).tolist() == [1, -1, 1]
