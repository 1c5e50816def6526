"""The campaign's covariance, and the reason for each number in it."""

import math
from typing import Any

import numpy as np
import torch

from campaign.models.encoding import Encoder
from campaign.models.posterior import LogKernel, LogNormal, matern
from campaign.models.prior_mean import PriorMean

# Variances are in units of the residual's variance, lengths in units of each input's range.
# A few dozen results cannot place a dozen hyperparameters, so the priors do much of the work.
LENGTH = LogNormal(0.35, 0.6)  # times the root of the number of inputs, as distances grow so
SMOOTH = LogNormal(0.7, 1.0)
# Blending is linear to first order, and components interact in twos to second (Scheffé 1958).
TREND = LogNormal(0.7, 1.0), LogNormal(0.2, 1.0)
# A trend predicts well inside the results, but lures a search to the far corners.
SEARCH_TREND = LogNormal(0.15, 1.4), LogNormal(0.1, 1.4)
NOISE = LogNormal(0.05, 1.1)  # batch to batch; never near 0, or one lucky batch rules the search
MOLECULE = LogNormal(0.15, 1.0)  # each of resin, hardener and their pairing
MOLECULE_LENGTH = LogNormal(1.0, 0.5)
TRACE = 0.001  # softens the square root, or a pinch of anything would look like news
# What a coefficient's prior variance may grow by, in units of itself. This scale mixture of normals
# has heavy tails, so that a few results overturn a wrong data sheet.
TAIL = LogNormal(0.15, 2.5)
# An input's own curve is learnt from every run, whatever the other inputs were.
ADDITIVE = LogNormal(0.25, 1.2)
# A rating tells too little to learn a curved surface from, and mostly follows a threshold. These
# replace SMOOTH, ADDITIVE and TREND, so that each failure moves a boundary.
RATING = LogNormal(0.1, 1.4), LogNormal(0.1, 1.4), LogNormal(1.5, 1.0), LogNormal(0.03, 1.4)
BUMPS, BUMP_WIDTH = np.linspace(0, 1, 5), 0.25  # the curve is a sum of these, across the range


class FormulationKernel(LogKernel):
    """The covariance between formulations, as a sum of terms.

    The terms are a linear and quadratic trend, a curve for each input alone, a Matérn 5/2 term with
    one length an input, and J Σ Jᵀ for the coefficients of the prior `mean`.

    The Matérn term sees the square roots of shares: the first few per cent of a component change a
    blend more than the last few. A choice among molecules adds a term of its own, and two add their
    product.
    """

    def __init__(
        self,
        encoder: Encoder,
        rows: np.ndarray,
        mean: PriorMean,
        for_search: bool = False,
        is_rating: bool = False,
    ) -> None:
        inputs = encoder.inputs(rows)
        width = inputs.shape[1]
        length = LogNormal(LENGTH.median * math.sqrt(width), LENGTH.spread)
        trend = SEARCH_TREND if for_search else TREND
        priors = [
            *[length] * width,
            *[TAIL] * len(mean.tailed),
            *(RATING if is_rating and not for_search else (SMOOTH, ADDITIVE, *trend)),
        ]
        terms = 2 ** len(encoder.molecules) - 1  # each choice of a molecule, and their pairing
        super().__init__([*priors, *[MOLECULE] * terms, MOLECULE_LENGTH] if terms else priors)
        self.correlation_root = mean.correlation_root
        self.tail_loadings = torch.from_numpy(mean.tail_loadings)
        self.tail_count = len(mean.tailed)
        self.encoder, self.width, self.centre = encoder, width, inputs.mean(axis=0)
        coordinates = (torch.from_numpy(each.coordinates) for each in encoder.molecules)
        exactly = "donot_use_mm_for_euclid_dist"
        self.distances = [torch.cdist(each, each, compute_mode=exactly) for each in coordinates]

    def coefficient_root(self) -> Any:
        """R, where R Rᵀ is the coefficients' prior covariance in units of their stated sds."""
        if not self.tail_count:
            return self.correlation_root
        sds = (self.logs[self.width : self.width + self.tail_count] / 2).exp()
        return torch.hstack([self.correlation_root, sds * self.tail_loadings])

    def grow_tails(self, variances: np.ndarray) -> None:
        """Add to the variance of each heavy tail, in units of its coefficient's stated one."""
        tails = self.logs.data[self.width : self.width + self.tail_count]
        tails[:] = (tails.exp() + torch.from_numpy(variances)).log()

    def features(self, rows: np.ndarray, slopes: np.ndarray) -> Any:
        """The tensor (rows, columns) that `forward` takes.

        Side by side, it holds the inputs of the Matérn term, those of the trend, the bumps of the
        curves, the mean's `slopes` (rows, coefficients) for one stated sd of each coefficient, and
        the position of each chosen molecule.
        """
        smooth = self.encoder.inputs(rows)
        linear = smooth - self.centre
        shares = smooth[:, : self.encoder.share_count]
        shares[:] = np.sign(shares) * (np.sqrt(np.abs(shares) + TRACE) - math.sqrt(TRACE))
        bumps = np.exp(-(((smooth[..., None] - BUMPS) / BUMP_WIDTH) ** 2))
        bumps = bumps.reshape(len(rows), self.width * len(BUMPS)) / math.sqrt(self.width)
        molecules = rows[:, [each.column for each in self.encoder.molecules]]
        return torch.from_numpy(np.hstack([smooth, linear, bumps, slopes, molecules]))

    def forward(self, x1: Any, x2: Any, diag: bool = False, **_: Any) -> Any:
        """The covariance (rows of x1, rows of x2), or with `diag` each row's variance."""
        size, end = self.width, x1.shape[-1] - len(self.distances)
        root, logs = self.coefficient_root(), self.logs.exp()
        lengths = logs[:size]
        smooth, additive, linear, quadratic, *molecule = logs[size + self.tail_count :].unbind()
        (a, inputs_a, bumps_a, slopes_a), (b, inputs_b, bumps_b, slopes_b) = (
            x[..., :end].split([size, size, size * len(BUMPS), len(root)], dim=-1) for x in (x1, x2)
        )

        def dot(one: Any, other: Any) -> Any:
            return (one * other).sum(-1) if diag else one @ other.mT

        product = dot(inputs_a, inputs_b)
        trend = (linear + quadratic * product) * product + additive * dot(bumps_a, bumps_b)
        trend = trend + dot(slopes_a @ root, slopes_b @ root)
        if diag:
            return trend + smooth + sum(molecule[:-1])
        covariance = trend + smooth * matern(torch.cdist(a / lengths, b / lengths))
        alike = [
            matern(each / molecule[-1])[x1[..., i, None].long(), x2[..., None, :, i].long()]
            for i, each in enumerate(self.distances, end)
        ]
        if alike:
            covariance = covariance + molecule[0] * alike[0]
        if len(alike) > 1:
            covariance = covariance + (molecule[1] + molecule[2] * alike[0]) * alike[1]
        return covariance
