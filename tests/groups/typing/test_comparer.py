import numpy as np
import pytest

from substitution_guard.classifiers.comparer import LARGEST_BAG, Comparer
from substitution_guard.evaluation.training.typing.fitting import BAG_SHARES, Batch, fit, gradient

# The first member is shown noise alone, and the second everything.
SEES = np.array([[False, True], [True, True]])
SHIFT = 0.15


def batches(runs=32):
    """The first number is normal, about `SHIFT` for owners and its negative for strangers."""
    random = np.random.default_rng(1)
    is_owner = np.arange(runs) % 4 == 0

    def draw():
        described = random.normal(size=(runs, LARGEST_BAG, 2))
        described[..., 0] += np.where(is_owner, SHIFT, -SHIFT)[:, None]
        return Batch(described.astype(np.float32), is_owner, random.random(runs) < 0.5)

    return draw


def log_ratios(comparer, bag, setting_changed=False):
    return comparer.log_ratios(comparer.summarise(bag)[None], (len(bag),), setting_changed)[0]


def test_outputs_are_log_density_ratios_though_strangers_outnumber_owners():
    comparer = fit(batches(), SEES, steps=600)
    noise = np.random.default_rng(2).normal(size=(30, 2))
    for mean in (-0.2, 0, 0.2):
        blind, seeing = log_ratios(comparer, noise - noise.mean(axis=0) + (mean, 0))
        assert seeing == pytest.approx(2 * SHIFT * 30 * mean, abs=0.4)
        assert blind == pytest.approx(0, abs=0.3)


def test_the_gradient_is_the_slope_of_the_loss_of_what_a_device_computes():
    batch = batches(runs=4)()
    comparer = Comparer._make(part.astype(float) for part in fit(batches(), SEES, steps=1))

    def loss(network):
        total = 0
        for run, is_owner, changed in zip(*batch, strict=True):
            for size, share in BAG_SHARES.items():
                ratios = np.array(
                    [log_ratios(network, b, changed) for b in run.reshape(-1, size, 2)]
                )
                losses = np.logaddexp(0, -ratios if is_owner else ratios).sum(axis=1)
                total += share * losses.mean() / (batch.is_owner == is_owner).sum()
        return total

    for name, slope in gradient(comparer, batch)._asdict().items():
        nudge = 1e-7 * np.random.default_rng(3).normal(size=slope.shape)
        moved = comparer._replace(**{name: getattr(comparer, name) + nudge})
        assert loss(moved) - loss(comparer) == pytest.approx((slope * nudge).sum(), rel=0.01), name
