"""The pipeline of the paper, J. Mater. Sci. (2022), doi:10.1007/s10853-022-07372-9.

Descriptors are chosen by PCA loading, seven models are screened, the best are tuned, and their
predictions are averaged with the weights of least error. Every choice is made on folds of the
training rows, so that validating this class validates the choices too.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.model_selection import ParameterGrid
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR

from campaign.plugin.scoring import r_squared
from campaign_tg.ensemble.folds import NEW_PAIR, folds
from campaign_tg.ensemble.rows import Estimate, Rows
from campaign_tg.ensemble.selection import USUAL_DESCRIPTORS, Selection
from campaign_tg.ensemble.weights import least_mae_weights

DESCRIPTOR_COUNTS = [30, USUAL_DESCRIPTORS, 480, 1613]
BEST_TUNED = 3
# Screening says little about these, since they depend on their settings; and they tune quickly.
ALWAYS_TUNED = ("kernel_ridge", "svr")
ROWS_AT_ONCE = 5_000
# `width` is an RBF kernel's gamma times the number of features.
WIDTHS = [0.01, 0.03, 0.1, 0.3]

# Each model as it is screened, and the grid on which it is tuned.
MODELS: dict[str, tuple[Any, dict[str, list[Any]]]] = {
    "least_squares": (LinearRegression(), {}),
    "knn": (KNeighborsRegressor(), {"n_neighbors": [2, 3, 5], "weights": ["distance"]}),
    "random_forest": (
        RandomForestRegressor(60, max_features=0.3, random_state=0),
        {"max_features": [0.1, 0.3]},
    ),
    "gradient_boosting": (
        GradientBoostingRegressor(max_features=0.2, random_state=0),
        {"max_depth": [2, 4]},
    ),
    "kernel_ridge": (
        KernelRidge(kernel="rbf", alpha=0.1),
        {"alpha": [0.0003, 0.003, 0.03, 0.3], "width": WIDTHS},
    ),
    "svr": (SVR(C=3), {"C": [3, 30, 300], "width": WIDTHS}),
    "lasso": (Lasso(alpha=0.03, tol=1e-3), {"alpha": [0.003, 0.01, 0.03, 0.1]}),
}


@dataclass(frozen=True)
class Trial:
    """A model with its settings, and how it did on the folds."""

    model: str
    settings: dict[str, Any]
    out_of_fold: np.ndarray
    """Its predictions of standardised Tg, fold after fold."""
    mae_k: float
    r2: float | None
    """None if all held-out values are equal."""


def _fitted(model: str, settings: dict[str, Any], x: np.ndarray, y: np.ndarray) -> Any:
    estimator = clone(MODELS[model][0])
    parameters = {name: value for name, value in settings.items() if name != "descriptors"}
    if "width" in parameters:
        parameters["gamma"] = parameters.pop("width") / x.shape[1]
    estimator.set_params(**parameters)
    if model == "knn":
        estimator.n_neighbors = min(estimator.n_neighbors, len(y))
    with warnings.catch_warnings():
        # Collinear descriptors slow the LASSO's last digits; its error is measured anyway.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return estimator.fit(x, y)


class _Trials:
    """Tries settings on the same folds, each fold with its own scaling and selection."""

    def __init__(self, rows: Rows, y: np.ndarray, kelvin_per_unit: float) -> None:
        self._kelvin_per_unit = kelvin_per_unit
        self._y = y
        self._folds = folds(rows, NEW_PAIR, np.random.default_rng(0), least_mixtures=2)
        self.held_out = np.concatenate([y[fold.test] for fold in self._folds])
        self._matrices: dict[int, list[list[np.ndarray]]] = {n: [] for n in DESCRIPTOR_COUNTS}
        for fold in self._folds:
            parts = rows.take(fold.train), rows.take(fold.test)
            selection = Selection(parts[0])
            for count, matrices in self._matrices.items():
                matrices.append([selection.matrix(part, count) for part in parts])

    def run(self, model: str, settings: dict[str, Any]) -> Trial:
        """Fit a model with these settings in each fold, and score its held-out predictions."""
        matrices = self._matrices[settings["descriptors"]]
        predicted = np.concatenate(
            [
                _fitted(model, settings, train, self._y[fold.train]).predict(test)
                for fold, (train, test) in zip(self._folds, matrices, strict=True)
            ]
        )
        mae_k = float(np.abs(predicted - self.held_out).mean()) * self._kelvin_per_unit
        return Trial(model, settings, predicted, mae_k, r_squared(self.held_out, predicted))

    def tuned(self, screened: Trial) -> Trial:
        """Return the best trial on the model's grid of settings, or `screened` if none beats it."""
        # Only for the kernel models is it quick to try all descriptors.
        counts = DESCRIPTOR_COUNTS if screened.model in ALWAYS_TUNED else DESCRIPTOR_COUNTS[:-1]
        grid = ParameterGrid(MODELS[screened.model][1] | {"descriptors": counts})
        return min([screened, *(self.run(screened.model, each) for each in grid)], key=_mae_k)


def _mae_k(trial: Trial) -> float:
    return trial.mae_k


class PaperEnsemble:
    """The paper's pipeline, fitted to `tg_c`, (rows,), in °C. The rows need their descriptors.

    `screened` has a Trial for each of the seven models, least error first, and `tuned` one for each
    that was tuned. `weights` are those of the tuned models. `selection` ranks the descriptors.
    """

    def __init__(self, rows: Rows, tg_c: np.ndarray) -> None:
        self._mean_c, self._sd_k = tg_c.mean(), float(tg_c.std()) or 1.0
        y = (tg_c - self._mean_c) / self._sd_k
        trials = _Trials(rows, y, self._sd_k)
        start = {"descriptors": USUAL_DESCRIPTORS}
        self.screened = sorted((trials.run(model, start) for model in MODELS), key=_mae_k)
        self.tuned = [
            trials.tuned(trial)
            for rank, trial in enumerate(self.screened)
            if rank < BEST_TUNED or trial.model in ALWAYS_TUNED
        ]
        out_of_fold = np.column_stack([trial.out_of_fold for trial in self.tuned])
        weights = least_mae_weights(out_of_fold, trials.held_out)
        self.weights = {t.model: float(w) for t, w in zip(self.tuned, weights, strict=True)}
        self.selection = Selection(rows)
        # Models with no weight are fitted too, so that validation can score each one alone.
        best_trials = {trial.model: trial for trial in [*self.screened, *self.tuned]}
        self._members = [
            (trial, _fitted(trial.model, trial.settings, self._matrix(rows, trial), y))
            for trial in best_trials.values()
        ]

    def _matrix(self, rows: Rows, trial: Trial) -> np.ndarray:
        return self.selection.matrix(rows, trial.settings["descriptors"])

    def predict(self, rows: Rows) -> Estimate:
        """Return the weighted average of the tuned models, and what each model predicts alone.

        The pipeline has no error of its own. Its standard deviation is that of the training
        results, which validation then scales.
        """
        members_c = {trial.model: np.empty(len(rows)) for trial, _ in self._members}
        for part in np.array_split(np.arange(len(rows)), 1 + len(rows) // ROWS_AT_ONCE):
            chunk = rows.take(part)
            for trial, member in self._members:
                y = member.predict(self._matrix(chunk, trial))
                members_c[trial.model][part] = self._mean_c + self._sd_k * y
        tg_c = np.sum([weight * members_c[name] for name, weight in self.weights.items()], axis=0)
        return Estimate(tg_c, np.full(len(rows), self._sd_k), members_c)
