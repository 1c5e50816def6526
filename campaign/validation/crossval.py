"""Repeated k-fold cross-validation, with the same folds for every model."""

from dataclasses import dataclass

import numpy as np

from campaign import models
from campaign.models import Results
from campaign.spaces.sampler import Sampler
from campaign.validation.scores import HeldOut, nearest_possible, score

FEWEST_TO_SPLIT = 6


@dataclass(frozen=True)
class CrossValidation:
    """One model's errors in repeated k-fold cross-validation, in the outcome's unit.

    `mae` and `r2` are of the held-out results, pooled. `train_mae` is of those that it was fitted
    to.
    """

    folds: int
    repeats: int
    mae: float
    mae_sd: float
    """The standard deviation of `mae` over the repeats."""
    r2: float | None
    train_mae: float
    train_mae_sd: float
    first: HeldOut
    """The held-out predictions of the first repeat. A mean over repeats would flatter them."""


def _folds(results: Results, folds: int, repeat: int) -> list[np.ndarray]:
    """Repeats of a formulation stay together, or the test would be no new formulation."""
    own = np.flatnonzero(results.is_own)
    _, group = np.unique(results.rows[own].round(6), axis=0, return_inverse=True)
    fold_of = np.random.default_rng([folds, repeat]).permutation(group.max() + 1) % folds
    return [own[fold_of[group] == fold] for fold in range(min(folds, group.max() + 1))]


def can_split(results: Results) -> bool:
    """Whether the lab has enough distinct formulations to cross-validate."""
    return len(np.unique(results.rows[results.is_own].round(6), axis=0)) >= FEWEST_TO_SPLIT


def cross_validate(
    name: str, space: Sampler, results: Results, folds: int, repeats: int
) -> CrossValidation:
    """Test the model called `name` on the lab's own results, with a fresh fit for each fold.

    Other sources' results are always learnt from, and never tested on.
    """
    own = results.is_own
    predicted, training = np.zeros((repeats, len(results))), []
    for repeat in range(repeats):
        for held_out in _folds(results, folds, repeat):
            seen = np.ones(len(results), dtype=bool)
            seen[held_out] = False
            mean = models.fit(name, space, results[seen]).predict(results.rows).mean
            predicted[repeat, held_out] = mean[held_out]
            training.append(
                np.abs(mean - nearest_possible(results.y, results.signs, mean))[seen & own].mean()
            )
    nearest = nearest_possible(results.y, results.signs, predicted)
    errors = np.abs(predicted - nearest)[:, own].mean(axis=1)
    pooled = score(nearest[:, own].ravel(), predicted[:, own].ravel())
    return CrossValidation(
        folds,
        repeats,
        float(errors.mean()),
        float(errors.std()),
        pooled.r2,
        float(np.mean(training)),
        float(np.reshape(training, (repeats, -1)).mean(axis=1).std()),
        HeldOut.of(nearest[0, own], predicted[0, own]),
    )
