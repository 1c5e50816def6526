"""The campaign's covariance, and the reason for each number in it."""

import math
from typing import Any

import numpy as np
import torch

from campaign.models.encoding import Encoder
from campaign.models.posterior import LogKernel, LogNormal, matern

# Variances are in units of the results' own variance, lengths in units of each input's range.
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
LEVEL = 1.0  # the mean of a few results is itself uncertain
TRACE = 0.001  # softens the square root, or a pinch of anything would look like news
# Of the weight of a source's standardised prediction, beyond what is granted it in advance.
SOURCE_WEIGHT_VARIANCE = LogNormal(0.3, 1.0)
# An input's own curve is learnt from every run, whatever the other inputs were.
ADDITIVE = LogNormal(0.25, 1.2)
BUMPS, BUMP_WIDTH = np.linspace(0, 1, 5), 0.25  # the curve is a sum of these, across the range


class FormulationKernel(LogKernel):
    """The covariance between formulations, as a sum of terms.

    The terms are a linear and quadratic trend, a curve for each input alone, a Matérn 5/2 term with
    one length an input, and a linear term in each other source's prediction.

    The Matérn term sees the square roots of shares: the first few per cent of a component change a
    blend more than the last few. A choice among molecules adds a term of its own, and two add their
    product.
    """

    def __init__(
        self, encoder: Encoder, rows: np.ndarray, source_models: int = 0, for_search: bool = False
    ) -> None:
        inputs = encoder.inputs(rows)
        width = inputs.shape[1]
        length = LogNormal(LENGTH.median * math.sqrt(width), LENGTH.spread)
        trend = SEARCH_TREND if for_search else TREND
        priors = [
            *[length] * width,
            *[SOURCE_WEIGHT_VARIANCE] * source_models,
            SMOOTH,
            ADDITIVE,
            *trend,
        ]
        terms = 2 ** len(encoder.molecules) - 1  # each choice of a molecule, and their pairing
        super().__init__([*priors, *[MOLECULE] * terms, MOLECULE_LENGTH] if terms else priors)
        self.source_models = source_models
        self.encoder, self.width, self.centre = encoder, width, inputs.mean(axis=0)
        coordinates = (torch.from_numpy(each.coordinates) for each in encoder.molecules)
        exactly = "donot_use_mm_for_euclid_dist"
        self.distances = [torch.cdist(each, each, compute_mode=exactly) for each in coordinates]

    @property
    def source_variances(self) -> np.ndarray:
        """The prior variance of the weight on each other source's prediction, (sources,)."""
        return self.logs.detach().exp().numpy()[self.width : self.width + self.source_models]

    def features(self, rows: np.ndarray, borrowed: np.ndarray) -> Any:
        """The tensor (rows, columns) that `forward` takes.

        Side by side, it holds the inputs of the Matérn term, those of the trend, the bumps of the
        curves, the sources' predictions `borrowed` (rows, sources), and the position of each chosen
        molecule.
        """
        smooth = self.encoder.inputs(rows)
        linear = smooth - self.centre
        shares = smooth[:, : self.encoder.share_count]
        shares[:] = np.sign(shares) * (np.sqrt(np.abs(shares) + TRACE) - math.sqrt(TRACE))
        bumps = np.exp(-(((smooth[..., None] - BUMPS) / BUMP_WIDTH) ** 2))
        bumps = bumps.reshape(len(rows), self.width * len(BUMPS)) / math.sqrt(self.width)
        molecules = rows[:, [each.column for each in self.encoder.molecules]]
        return torch.from_numpy(np.hstack([smooth, linear, bumps, borrowed, molecules]))

    def forward(self, x1: Any, x2: Any, diag: bool = False, **_: Any) -> Any:
        """The covariance (rows of x1, rows of x2), or with `diag` each row's variance."""
        size, end = self.width, x1.shape[-1] - len(self.distances)
        lengths, borrowed, values = self.logs.exp().split(
            [size, self.source_models, len(self.logs) - size - self.source_models]
        )
        smooth, additive, linear, quadratic, *molecule = values.unbind()
        (a, inputs_a, bumps_a, sources_a), (b, inputs_b, bumps_b, sources_b) = (
            x[..., :end].split([size, size, size * len(BUMPS), self.source_models], dim=-1)
            for x in (x1, x2)
        )

        def dot(one: Any, other: Any) -> Any:
            return (one * other).sum(-1) if diag else one @ other.mT

        product = dot(inputs_a, inputs_b)
        trend = LEVEL + (linear + quadratic * product) * product
        trend = trend + additive * dot(bumps_a, bumps_b)
        if self.source_models:
            trend = trend + dot(borrowed * sources_a, sources_b)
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
