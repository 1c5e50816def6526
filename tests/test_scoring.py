"""The statistics that the core and the plugins share."""

import numpy as np
import pytest
from sklearn.metrics import r2_score

from campaign.plugin.scoring import group_folds, r_squared, variance_calibration


def test_r_squared_is_scikit_learns():
    measured, predicted = np.random.default_rng(0).normal(size=(2, 20)) * [[3], [1]]
    assert r_squared(measured, predicted) == pytest.approx(r2_score(measured, predicted))
    assert r_squared(np.ones(3), predicted[:3]) is None


def test_a_group_stays_in_one_fold_and_folds_are_even():
    groups = np.repeat(np.arange(7) * 10, 3)
    folds = group_folds(groups, 3, np.random.default_rng(0)).reshape(7, 3)
    assert (folds == folds[:, :1]).all()
    assert sorted(np.bincount(folds[:, 0])) == [2, 2, 3]


def test_few_errors_move_the_variance_only_part_of_the_way():
    assert variance_calibration(np.empty(0), 3) == 1
    assert variance_calibration(np.array([3.0]), 3) == 3
    assert variance_calibration(np.array([3.0, -3.0]), 3, count=1) == 3
