"""Prequential validation: each formulation as predicted one step ahead, from earlier results."""

import hashlib
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from campaign import models
from campaign.cache import Cache
from campaign.models import BASELINE, BUILT_IN, Results
from campaign.spaces.sampler import Sampler
from campaign.validation.scores import coverage, nearest_possible, score
from campaign.validation.unseen import is_unseen, learnt_from

FIRST_FIT_RESULTS = 5
WINDOW = 5


class RefitSchedule(NamedTuple):
    """How often a replay refits its model.

    It does so for each result up to `each_up_to` results, and then whenever their count has grown
    by the factor `growth`. It predicts no more than the `latest` formulations.
    """

    each_up_to: int
    growth: float
    latest: int = sys.maxsize


FINE_SCHEDULE, QUICK_MODEL_SCHEDULE = RefitSchedule(50, 1.1), RefitSchedule(200, 1.1)
MANY, GROWTH_OF_MANY = 200, 1.5  # results: past that, more of them hardly move hyperparameters


@dataclass(frozen=True)
class Replay:
    """One model's one-step-ahead predictions of `n` formulations, with an array entry for each.

    Values are in the outcome's unit, and a rating is counted by its position. An error is the
    prediction less the result, or 0 if the prediction lies past a limit such as >240. `moving_mae`
    is over the last five.
    """

    n: int
    mae: float | None
    r2: float | None
    coverage: float | None
    """The fraction of results within their 95 % intervals; None for a model that gives none."""
    formulations: int = field(repr=False)
    """How many the lab has results of, with those too early to be predicted."""
    ids: np.ndarray
    measured: np.ndarray
    predicted: np.ndarray
    low: np.ndarray
    high: np.ndarray
    errors: np.ndarray
    moving_mae: np.ndarray


def _blocks(start: int, count: int, schedule: RefitSchedule, is_gp: bool) -> Iterator[slice]:
    """The stretches of the lab's formulations that share one fit to all before them."""
    while start < count:
        growth = (
            max(GROWTH_OF_MANY, schedule.growth) if is_gp and start >= MANY else schedule.growth
        )
        end = (
            start + 1
            if start < max(schedule.each_up_to, FIRST_FIT_RESULTS)
            else math.ceil(round(start * growth, 6))
        )
        yield slice(start, min(end, count))
        start = end


@cache
def _libraries() -> list[str]:
    return [version(name) for name in ("botorch", "scikit-learn", "torch", "rdkit")]


def _predicted(name: str, space: Sampler, known: Results, later: Results) -> list[list[float]]:
    """Between refits a GP takes in each new result, and the other models stand still."""
    model: Any = models.fit(name, space, known)
    if len(later) > 1 and hasattr(model, "predict_in_sequence"):
        prediction = model.predict_in_sequence(later)
    else:
        prediction = model.predict(later.rows)
    return np.column_stack([prediction.mean, prediction.low, prediction.high]).tolist()


def replay(
    name: str, space: Sampler, results: Results, schedule: RefitSchedule = FINE_SCHEDULE
) -> Replay:
    """Predict each formulation's first result, from the sixth on, from the results before it.

    Repeats and other sources' results are learnt from, but not predicted. Fits are cached on disk,
    so a new result costs one fit.
    """
    store, found = Cache("replay"), np.zeros((len(results), 3))
    if name == BASELINE or (schedule == FINE_SCHEDULE and name != "gp"):
        schedule = QUICK_MODEL_SCHEDULE._replace(latest=schedule.latest)
    digest = hashlib.sha256(repr((name, _libraries(), space.fingerprint, results.outcome)).encode())
    is_new, own = is_unseen(space, results), np.flatnonzero(results.is_own)
    is_asked = is_new & results.is_own & (np.cumsum(is_new) > FIRST_FIT_RESULTS)
    tests = np.flatnonzero(is_asked)[-schedule.latest :]
    early = int((is_new & results.is_own).sum()) - len(tests)
    for block in _blocks(early, early + len(tests), schedule, name == "gp"):
        start, end = tests[block.start - early], tests[block.stop - early - 1]
        stretch = own[(start <= own) & (own <= end)]
        known, later = learnt_from(name, results[:start], is_new[:start]), results[stretch]
        # A plugin's model may change without our knowing, and a mean is quicker than a file.
        if name not in BUILT_IN or name == BASELINE:
            found[stretch] = _predicted(name, space, known, later)
            continue
        key = hashlib.sha256(digest.digest() + known.fingerprint + later.fingerprint).hexdigest()
        if (stored := store.get(key)) is None:
            store.put(key, stored := _predicted(name, space, known, later))
        found[stretch] = stored
    asked, (predicted, low, high) = results[tests], found[tests].T
    nearest = nearest_possible(asked.y, asked.signs, predicted)
    errors = predicted - nearest
    moving = [np.abs(errors[max(0, i + 1 - WINDOW) : i + 1]).mean() for i in range(len(errors))]
    return Replay(
        **vars(score(nearest, predicted)),
        coverage=coverage(nearest, low, high)
        if not np.allclose(low, high, rtol=1e-9, atol=0)
        else None,
        formulations=early + len(tests),
        ids=asked.ids,
        measured=asked.y,
        predicted=predicted,
        low=low,
        high=high,
        errors=errors,
        moving_mae=np.array(moving),
    )
