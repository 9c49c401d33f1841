import numpy as np
import pytest

from substitution_guard.fusion.densities import modified_mp_rule, mp_rule, uniform_density
from substitution_guard.fusion.mp import confidence, modified_mp
from substitution_guard.fusion.rules import RULES

OUTPUTS = [0.9, 0.6, 0.1]
BY_HAND = {
    "majority": 1,
    "mean_vote": 2 / 3,
    "weighted_mean_vote": (0.9 + 0.8 + 0.3) / 3,
    "average": 1.6 / 3,
    "max": 0.9,
    "product": (0.9 * 0.6 * 0.1) ** (1 / 3),
    "exclusive_vote": 0,
    "weighted_vote_product": 0.9 * 0.8 * 0.3 / (0.9 * 0.8 * 0.3 + 0.1 * 0.2 * 0.7),
    "modified_mp": 1.6 / 3,
}


@pytest.mark.parametrize("name", RULES)
def test_rule_by_hand(name):
    assert RULES[name](OUTPUTS, acceptance=[0.9, 0.8, 0.7]) == pytest.approx(BY_HAND[name])


@pytest.mark.parametrize("name", RULES)
def test_no_argument_gives_a_half(name):
    rule = RULES[name]
    assert [rule([0.5] * 3), rule([]), rule(OUTPUTS, [0, 0, 0])] == pytest.approx([0.5] * 3)


@pytest.mark.parametrize("name", RULES)
def test_weight_zero_leaves_a_member_out(name):
    assert RULES[name]([1, 0.7, 0.2, 0], [0, 4, 4, 0]) == pytest.approx(RULES[name]([0.7, 0.2]))


@pytest.mark.parametrize("name", RULES)
def test_rows_are_combined_apart(name):
    rows = np.random.default_rng(0).random((6, 3))
    assert RULES[name](rows, [1, 2, 3]) == pytest.approx([RULES[name](r, [1, 2, 3]) for r in rows])


def test_votes():
    assert RULES["majority"]([0.9] * 3 + [0.1] * 3) == 0
    assert RULES["majority"]([0.9, 0.1, 0.1], [3, 1, 1]) == 1
    assert RULES["majority"]([0.1, 0.5, 0.5]) == 0
    assert RULES["exclusive_vote"]([[0.9, 0.1], [0.9, 0.9], [0.1, 0.1]]).tolist() == [1, 0, 0]


def test_mp_depends_on_units_and_modified_mp_does_not():
    metres, millimetres = np.array([3.0, 0.25]), np.array([0.003, 0.25])
    assert [mp_rule(metres), mp_rule(millimetres)] == pytest.approx([1.625, 0.1265])
    assert modified_mp_rule(metres, uniform_density(0, 1)) == pytest.approx(0.475)
    uniform = [uniform_density(0, 1000), uniform_density([0, 0], [2, 0.5])]
    assert modified_mp_rule(millimetres, uniform) == pytest.approx(0.475)


def test_array_and_scalar_modified_mp_agree():
    user, impostor, weights = np.array([3, 0.2, 1]), np.array([1, 0.8, 5]), [1, 2, 0.5]
    scalar = modified_mp([confidence(ratio) for ratio in np.log(user / impostor)], weights)
    assert modified_mp_rule(user, impostor, weights) == pytest.approx(scalar)


def test_what_neither_density_explains_is_no_argument():
    assert modified_mp_rule([0], [0]) == 0.5


def test_a_uniform_density_needs_bounds():
    with pytest.raises(ValueError, match="finite"):
        uniform_density(0, np.inf)
