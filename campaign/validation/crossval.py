"""Repeated k-fold cross-validation, with the same folds for every model."""

from dataclasses import dataclass

import numpy as np

from campaign import models
from campaign.models import Results
from campaign.scoring import group_folds
from campaign.spaces.sampler import Sampler
from campaign.validation.scores import HeldOut, nearest_possible, score
from campaign.validation.unseen import first_of_formulation, is_unseen, learnt_from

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


def can_split(space: Sampler, results: Results) -> bool:
    """Whether the lab has enough distinct formulations to cross-validate."""
    return bool((is_unseen(space, results) & results.is_own).sum() >= FEWEST_TO_SPLIT)


def cross_validate(
    name: str, space: Sampler, results: Results, folds: int, repeats: int
) -> CrossValidation:
    """Test the model called `name` on the lab's own formulations, with a fresh fit for each fold.

    All results of a formulation are held out together, and the first is its test. Other sources'
    results are always learnt from, and never tested on.
    """
    first = first_of_formulation(space, results)
    is_first = first == np.arange(len(results))
    own = np.flatnonzero(is_first & results.is_own)
    # The folds follow the formulations, and not the order in which they were recorded.
    by_inputs = own[np.lexsort(results.rows[own].round(6).T[::-1])]
    predicted, training = np.zeros((repeats, len(results))), []
    for repeat in range(repeats):
        fold_of = group_folds(own, folds, np.random.default_rng([folds, repeat]))
        for fold in range(min(folds, len(own))):
            seen = ~(np.isin(first, by_inputs[fold_of == fold]) & results.is_own)
            model = models.fit(name, space, learnt_from(name, results[seen], is_first[seen]))
            mean = model.predict(results.rows).mean
            predicted[repeat, ~seen] = mean[~seen]
            misses = np.abs(mean - nearest_possible(results.y, results.signs, mean))
            training.append(misses[seen & results.is_own].mean())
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
