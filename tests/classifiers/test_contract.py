"""What every classifier of the papers must do."""

import numpy as np
import pytest
from sklearn.base import clone

from substitution_guard.classifiers.members import MEMBERS


@pytest.fixture(params=MEMBERS)
def make(request):
    return MEMBERS[request.param]


def cloud(count, seed=0, width=4):
    return np.random.default_rng(seed).normal(size=(count, width))


def mixed(count, seed=0):
    rows = cloud(count, seed)
    rows[:, 3] = rows[:, 3] > 0
    rows[::7, 0] = np.nan
    rows[::11, 3] = np.nan
    return rows


def test_accepts_its_class_and_rejects_another(make):
    model = make().fit(cloud(400))
    assert np.mean(model.predict(cloud(2000, seed=1)) == 1) == pytest.approx(0.95, abs=0.03)
    assert np.mean(model.predict(cloud(500, seed=2) + 4) == -1) > 0.98


def test_rejection_sets_the_threshold(make):
    model = make(rejection=0.3).fit(cloud(400))
    assert np.mean(model.predict(cloud(2000, seed=1)) == -1) == pytest.approx(0.3, abs=0.08)


def test_outputs_lie_in_the_unit_interval_in_the_order_of_the_scores(make):
    model = make().fit(cloud(100))
    samples = 3 * cloud(300, seed=1)
    outputs = model.output(samples)[np.argsort(model.score_samples(samples))]
    assert 0 < outputs[0] < 0.3
    assert 0.9 < outputs[-1] < 1
    assert (np.diff(outputs) >= 0).all()


def test_units_do_not_matter(make):
    units = np.array([1e-6, 1, 1e3, 1e9])
    plain = make().fit(cloud(100)).output(cloud(20, seed=1))
    scaled = make().fit((cloud(100) + 5) * units).output((cloud(20, seed=1) + 5) * units)
    assert scaled == pytest.approx(plain, abs=0.01)


def test_a_change_in_a_constant_column_is_an_outlier(make):
    rows = cloud(100, width=3)
    rows[:, 1] = 0.1
    assert make().fit(rows).predict([[0, 0.1, 0], [0, 0.2, 0]]).tolist() == [1, -1]


def test_identical_samples(make):
    model = make().fit([[0.1, 7.0]] * 30)
    assert model.predict([[0.1, 7], [3, 7]]).tolist() == [1, -1]


def test_duplicates(make):
    model = make().fit(np.repeat(cloud(20), 5, axis=0))
    assert np.mean(model.predict(cloud(20)) == 1) >= 0.85
    assert model.predict([[8, 8, 8, 8]]).tolist() == [-1]


def test_two_samples(make):
    model = make().fit([[0, 0], [1, 1]])
    assert model.predict([[0, 0], [1, 1]]).tolist() == [1, 1]
    near, far = model.output([[0, 0], [50, -50]])
    assert far < near


@pytest.mark.parametrize("huge", [1e12, -1e300, np.inf])
def test_a_huge_outlier_is_rejected_and_does_not_blind_training(make, huge):
    rows = cloud(200, width=2)
    assert make().fit(rows).predict([[huge, 0], [huge, huge]]).tolist() == [-1, -1]
    rows[0, 0] = huge
    assert make().fit(rows).predict([[0, 0], [7, 0], [-7, 0]]).tolist() == [1, -1, -1]


def test_missing_numbers_leave_the_rest_to_judge(make):
    model = make().fit(cloud(200))
    nan = np.nan
    assert model.predict([[nan, 0, 0, 0], [nan, 6, 6, 6], [nan] * 4]).tolist() == [1, -1, 1]


def test_a_column_never_seen_is_ignored(make):
    rows = cloud(100)
    rows[:, 2] = np.nan
    scores = make().fit(rows).score_samples([[0, 0, np.nan, 0], [0, 0, 99, 0]])
    assert scores[0] == pytest.approx(scores[1])


def test_nominal_codes_have_no_order(make):
    rows = np.random.default_rng(0).choice([0.0, 10.0], size=(100, 3))
    model = make(nominal=[0, 1, 2]).fit(rows)
    assert model.predict([[0, 10, 0], [5, 5, 5]]).tolist() == [1, -1]
    between, beyond = model.score_samples([[5, 0, 0], [1000, 0, 0]])
    assert between == pytest.approx(beyond)


def test_save_and_load(make, tmp_path):
    model = make(nominal=np.array([3]), rejection=0.2).fit(mixed(80))
    np.savez(tmp_path / "model.npz", allow_pickle=False, **model.dump())
    with np.load(tmp_path / "model.npz", allow_pickle=False) as arrays:
        loaded = type(model).load(arrays)
    assert loaded.output(mixed(30, seed=1)).tolist() == model.output(mixed(30, seed=1)).tolist()


def test_the_stored_model_keeps_no_order_of_samples(make):
    np.testing.assert_equal(make().fit(cloud(50)).dump(), make().fit(cloud(50)[::-1]).dump())


def test_a_sample_scores_the_same_alone_and_input_is_left_alone(make):
    rows = mixed(60)
    model = make(nominal=[3]).fit(rows)
    alone = [model.score_samples([row])[0] for row in rows]
    assert alone == pytest.approx(model.score_samples(rows))
    np.testing.assert_equal(rows, mixed(60))


def test_scikit_learn_can_clone_it(make):
    model = make(rejection=0.1)
    assert clone(model).get_params() == model.get_params()


def test_misuse_is_explained(make):
    with pytest.raises(ValueError, match="at least 2 samples"):
        make().fit([[1, 2]])
    with pytest.raises(ValueError, match="a sample a row"):
        make().fit([1, 2, 3])
    with pytest.raises(ValueError, match="not been fitted"):
        make().predict([[1, 2]])
    with pytest.raises(ValueError, match="fitted on 4 columns, got 2"):
        make().fit(cloud(10)).predict([[1, 2]])
