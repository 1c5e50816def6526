"""The GP's prior mean: a sum of laws, each with an uncertain weight, linearised in θ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from gpytorch.means import Mean
from scipy.linalg import cholesky, eigh, solve_triangular
from scipy.optimize import least_squares
from scipy.special import logsumexp, softmax

from campaign.laws import Coefficient, Law

# A law's weight is about 1 if the results follow it, 0 if not, and -1 if they run against it.
RELATIONS = 1, 0, -1
LAW_RELATIONS, LAW_WEIGHT_SD = (0.9, 0.1, 1e-4), 0.1  # their prior probabilities, and the "about"
SOURCE_RELATIONS, SOURCE_WEIGHT_SD = (0.8, 0.15, 0.05), 0.7
# What a related source keeps of its weight once there are results. With all of it, a search stays
# too long where a misleading source points.
SOURCE_SHRINKAGE = 0.6
# The logarithm of the residual's true size over its stated one is Student's t, so it can be large.
SIZE_DEGREES, SIZE_CENTRE, SIZE_SCALE = 4, -0.25, 0.6  # the mean size is then the stated one
WRONG_ODDS, WRONG_SDS = 0.02, 8  # that a data sheet's figure or a direction is off by so many sds
LOG_SIZES = np.linspace(-4, 4, 81)


@dataclass(frozen=True)
class Estimate:
    """The posterior mean and standard deviation of one coefficient."""

    coefficient: Coefficient
    mean: float
    sd: float
    z_score: float
    """How many standard errors from 0 the results alone put it, without the prior."""


def _no_inputs(rows: np.ndarray) -> np.ndarray:
    return np.empty((len(rows), 0))


def _level(prior: Coefficient) -> Law:
    return Law("the level", None, [prior], 0, _no_inputs, lambda _, theta: theta[..., 0])


def _expected(law: Law, rows: np.ndarray) -> np.ndarray:
    return law(law.tensor(rows), law.mean).numpy()


def _weighted(law: Law, centre: float, sd: float) -> Law:
    """The law's departure from `centre`, times a weight, which is its first coefficient."""
    return replace(
        law,
        coefficients=[Coefficient(law.name, "weight", 1.0, sd, "missing"), *law.coefficients],
        value=lambda x, theta: theta[..., 0] * (law.value(x, theta[..., 1:]) - centre),
    )


def _beyond(source: Law, law: Law | None) -> Law:
    """What a source adds to a law that it has itself been fitted with."""
    if not law:
        return source
    inputs = lambda rows: -_expected(law, rows)[:, None]  # noqa: E731
    return replace(source + Law("", None, [], 1, inputs, lambda x, _: x[..., 0]), name=source.name)


def _moves_with(one: Coefficient, other: Coefficient) -> bool:
    """Whether a gross error in `other` is in `one` too: it is itself, or its material is `like`."""
    return one is other or (one.key == other.key and one.family == other.subject != "")


class PriorMean(Mean):
    """A level, plus the outcome's `law`, plus what each of the `sources` adds to that.

    All are on the model's scale. Where neither gives a level, `level` is its prior. The mean is
    linearised at `theta`, and the kernel has the coefficients' variance (Rasmussen and Williams,
    2.7).
    """

    def __init__(
        self, law: Law | None, sources: Sequence[Law], level: Coefficient, probes: np.ndarray
    ) -> None:
        super().__init__()
        is_absolute = bool(law and law.scale)
        weighted = [law] if law and is_absolute else []
        weighted += [_beyond(each, law) for each in sources]
        probed = [_expected(each, probes) for each in weighted]
        self.is_source = np.arange(len(weighted)) >= is_absolute
        self.spreads = np.array([each.std() for each in probed])
        """How much each weighted law varies over the space."""
        centres = np.array([each.mean() for each in probed])
        self.residual_sd = 0.0
        """How far results usually lie from it; 0 if nothing but the results can say."""
        if weighted:
            stating = weighted[:1] if is_absolute else weighted
            self.residual_sd = float(np.mean([each.residual_sd for each in stating]))
            sd = float(np.mean([each.level_sd for each in stating]))
            centre = float(self._weights(np.ones(len(weighted))) @ centres)
            level = Coefficient("", "level", centre, sd + 1e-3 * self.residual_sd, "missing")
        self.law, places = _level(level), []
        if law and not is_absolute:
            self.law += law
        for each, centre, is_source in zip(weighted, centres, self.is_source, strict=True):
            places.append(len(self.law.coefficients))
            self.law += _weighted(each, centre, SOURCE_WEIGHT_SD if is_source else LAW_WEIGHT_SD)
        self.weight_places = np.array(places, dtype=int)
        self.law_places = 1 + is_absolute + np.arange(len(law.coefficients) if law else 0)
        self.sds = np.array([each.sd for each in self.law.coefficients])
        self.tailed = [each for each in self.law.coefficients if each.basis != "law"]
        """The coefficients whose priors have heavy tails."""
        moves = [
            _moves_with(each, other) for each in self.law.coefficients for other in self.tailed
        ]
        self.tail_loadings = np.reshape(moves, (len(self.sds), len(self.tailed))).astype(float)
        correlation = self.law.covariance / torch.from_numpy(np.outer(self.sds, self.sds))
        self.correlation_root = torch.linalg.cholesky(correlation)
        self.prior = self.law.mean.numpy().copy()
        self.prior[self.weight_places] = self._weights(np.ones(len(places)))
        self.theta = self.prior.copy()

    def _weights(self, relations: np.ndarray) -> np.ndarray:
        """The weights' prior means. The related sources share one between them."""
        sharing = max(int(np.count_nonzero(relations[self.is_source])), 1)
        return relations / np.where(self.is_source, sharing, 1)

    def linearised(self, x: Any) -> tuple[np.ndarray, np.ndarray]:
        """The mean (rows,) and its Jacobian (rows, coefficients), at `x` from `law.tensor`."""
        if len(self.prior) == 1:  # the level alone, for which autograd would double a call's time
            return np.full(len(x), self.prior[0]), np.ones((len(x), 1))
        values, slopes = self.law.linearised(x, torch.from_numpy(self.theta))
        return values.numpy() + slopes.numpy() @ (self.prior - self.theta), slopes.numpy()

    def forward(self, x: Any) -> Any:
        """The mean at `x`, from `law.tensor`."""
        return torch.from_numpy(self.linearised(x)[0])

    def relinearise(self, x: Any, y: np.ndarray, residual: np.ndarray, root: np.ndarray) -> None:
        """Move `theta` to its posterior mode, given the values `y` at `x`.

        `residual` is the covariance of `y` about the law, and `root` times its transpose is the
        prior covariance of θ.
        """
        whitening = solve_triangular(cholesky(residual, lower=True), np.eye(len(y)), lower=True)

        def errors(z: np.ndarray) -> np.ndarray:
            values = self.law(x, torch.from_numpy(self.prior + root @ z)).numpy()
            return np.r_[whitening @ (values - y), z]

        def jacobian(z: np.ndarray) -> np.ndarray:
            slopes = self.law.linearised(x, torch.from_numpy(self.prior + root @ z))[1].numpy()
            return np.vstack([whitening @ slopes @ root, np.eye(len(z))])

        found = least_squares(errors, np.zeros(root.shape[1]), jacobian, ftol=1e-2, max_nfev=12)
        self.theta = self.prior + root @ found.x

    def weigh(
        self, x: Any, y: np.ndarray, shape: np.ndarray, others: np.ndarray, *, is_sized: bool
    ) -> tuple[float, np.ndarray]:
        """Decide which laws the values `y` follow, and whether one stated coefficient is wrong.

        It returns the residual's sd, and what the relative variances of `tailed` must grow by.

        `y` has the covariance sd² `shape` + `others`. The sd is averaged over its posterior, so
        that few results leave it room to be large. If it `is_sized` already, it is 1.
        """
        mean, slopes = self.linearised(x)
        eigenvalues, basis = eigh(others, shape)
        sds = np.ones(1) if is_sized else self.residual_sd * np.exp(LOG_SIZES)
        variances = sds[:, None] ** 2 + eigenvalues.clip(0)
        log_priors = np.log(np.where(self.is_source[:, None], SOURCE_RELATIONS, LAW_RELATIONS))

        # Each hypothesis but the first has one wrong coefficient, which is a rank-one update.
        stated = [each.basis in ("data sheet", "direction") for each in self.tailed]
        growths = WRONG_SDS**2 * np.vstack(
            [np.zeros(len(stated)), np.diag(stated)[np.flatnonzero(stated)]]
        )
        effects = basis.T @ (slopes * self.sds) @ self.tail_loadings @ np.sqrt(growths.T)
        precisions = 1 + (1 / variances) @ effects**2

        shrinkage = np.where(self.is_source, SOURCE_SHRINKAGE, 1)

        def log_posterior(relations: np.ndarray) -> np.ndarray:
            """(sizes, hypotheses), up to a constant."""
            moved = shrinkage * self._weights(relations) - self.prior[self.weight_places]
            errors = (y - mean - slopes[:, self.weight_places] @ moved) @ basis
            # What an unrelated law was to explain falls to the residual.
            usual = math.hypot(self.residual_sd, self.spreads[relations == 0].max(initial=0))
            t = (np.log(sds / usual) - SIZE_CENTRE) / SIZE_SCALE
            as_stated = (
                log_priors[relations[:, None] == RELATIONS].sum()
                - (0 if is_sized else (SIZE_DEGREES + 1) / 2 * np.log1p(t**2 / SIZE_DEGREES))
                - (errors**2 / variances + np.log(variances)).sum(axis=1) / 2
            )
            gain = (((errors / variances) @ effects) ** 2 / precisions - np.log(precisions)) / 2
            return as_stated[:, None] + gain + math.log(WRONG_ODDS) * growths.any(axis=1)

        relations = np.ones(len(log_priors))
        for is_it in np.eye(len(relations), dtype=bool)[::-1]:
            tried = (np.where(is_it, each, relations) for each in RELATIONS)
            relations = max(tried, key=lambda each: logsumexp(log_posterior(each)))
        posterior = softmax(log_posterior(relations))
        self.prior[self.weight_places] = shrinkage * self._weights(relations)
        likeliest = posterior.sum(axis=0).argmax()
        return float(np.average(sds, weights=posterior[:, likeliest])), growths[likeliest]
