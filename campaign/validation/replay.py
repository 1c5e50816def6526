"""One step ahead: each result as predicted from those before it, and from nothing later."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from campaign import models
from campaign.cache import Cache
from campaign.models import BASELINE, PAPER_MODELS, Results
from campaign.spaces.space import Space
from campaign.validation.scores import coverage, score

FIRST = 5
ALWAYS_REFIT_UP_TO = 50
WINDOW = 5


@dataclass(frozen=True)
class Replay:
    n: int
    mae: float | None
    r2: float | None
    coverage: float | None
    """Of the 95 % intervals; None for a model that gives none."""
    ids: np.ndarray
    measured: np.ndarray
    predicted: np.ndarray
    low: np.ndarray
    high: np.ndarray
    errors: np.ndarray
    moving_mae: np.ndarray


def _last_refit(known: int) -> int:
    """How many results set the GP's hyperparameters when this many are known."""
    size = min(known, ALWAYS_REFIT_UP_TO)
    while (grown := math.ceil(size * 11 / 10)) <= known and size >= ALWAYS_REFIT_UP_TO:
        size = grown
    return size


@cache
def _libraries() -> list[str]:
    return [version(name) for name in ("botorch", "scikit-learn", "torch", "rdkit")]


def _keys(name: str, space: Space, results: Results) -> Iterator[str]:
    """For each result, a digest of all that its prediction may depend on."""
    digest = hashlib.sha256(repr((name, _libraries(), space.fingerprint)).encode())
    for i in range(len(results)):
        digest.update(results.rows[i].tobytes())
        yield digest.hexdigest()
        told = results.y[i], results.specimens[i], results.scatter[i], results.sources[i]
        digest.update(repr([each.item() for each in told]).encode())


class _Stepper:
    """Fits for a growing number of results. Between refits the GP only takes in the new ones."""

    def __init__(self, name: str, space: Space, results: Results) -> None:
        self.name, self.space, self.results = name, space, results
        self.model: Any = None
        self.fitted_on = self.knows = 0

    def predict(self, index: int) -> list[float]:
        size = _last_refit(index) if self.name == "gp" else index
        if size != self.fitted_on:
            self.model = models.fit(self.name, self.space, self.results[:size])
            self.fitted_on = self.knows = size
        for new in range(self.knows, index):
            self.model = self.model.knowing(self.results[new : new + 1])
        self.knows = index
        prediction = self.model.predict(self.results.rows[index : index + 1])
        return [float(each[0]) for each in (prediction.mean, prediction.low, prediction.high)]


def replay(name: str, space: Space, results: Results) -> Replay:
    """Results from other sources are learnt from, but not predicted."""
    stepper, store = _Stepper(name, space, results), Cache("replay")
    asked = results.is_own & (np.arange(len(results)) >= FIRST)
    found = []
    for index, key in enumerate(_keys(name, space, results)):
        if asked[index]:
            # A plugin's model may change without our knowing, so it is never cached.
            known = store.get(key) if name in (*PAPER_MODELS, BASELINE) else None
            if known is None:
                store.put(key, known := stepper.predict(index))
            found.append(known)
    predicted, low, high = np.array(found).reshape(-1, 3).T
    measured = results.y[asked]
    errors, overall = predicted - measured, score(measured, predicted)
    moving = [np.abs(errors[max(0, i + 1 - WINDOW) : i + 1]).mean() for i in range(len(errors))]
    covered = coverage(measured, low, high) if (high > low).any() else None
    return Replay(
        **vars(overall),
        coverage=covered,
        ids=results.ids[asked],
        measured=measured,
        predicted=predicted,
        low=low,
        high=high,
        errors=errors,
        moving_mae=np.array(moving),
    )
