"""Repeated k-fold cross-validation, with the same folds for every model."""

from dataclasses import dataclass

import numpy as np

from campaign import models
from campaign.models import Results
from campaign.spaces.sampler import Sampler
from campaign.validation.scores import nearest_possible, score

FEWEST_TO_SPLIT = 6


@dataclass(frozen=True)
class CrossValidation:
    folds: int
    repeats: int
    mae: float
    mae_sd: float
    """Over the repeats."""
    r2: float | None
    train_mae: float


def _folds(results: Results, folds: int, repeat: int) -> list[np.ndarray]:
    """Repeats of a formulation stay together, or the test would be no new formulation."""
    own = np.flatnonzero(results.is_own)
    _, group = np.unique(results.rows[own].round(6), axis=0, return_inverse=True)
    fold_of = np.random.default_rng([folds, repeat]).permutation(group.max() + 1) % folds
    return [own[fold_of[group] == fold] for fold in range(min(folds, group.max() + 1))]


def can_split(results: Results) -> bool:
    return len(np.unique(results.rows[results.is_own].round(6), axis=0)) >= FEWEST_TO_SPLIT


def cross_validate(
    name: str, space: Sampler, results: Results, folds: int, repeats: int
) -> CrossValidation:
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
    )
