"""An outcome as a linear equation in the inputs, by LASSO."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from campaign.models.classic import Standardised
from campaign.spaces.space import UNKNOWN, Space

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess


@dataclass(frozen=True)
class LassoEquation:
    """A LASSO fit of an outcome to the inputs, by name. Inputs that it drops have a weight of 0."""

    standardised: dict[str, float]
    """Standard deviations of the outcome per standard deviation of each input."""
    intercept: float
    slopes: dict[str, float]
    """With the intercept, the equation in the inputs' and the outcome's own units."""
    is_logarithm: bool
    """Whether the equation gives the natural logarithm of the outcome."""


def lasso_equation(space: Space, gp: "GaussianProcess") -> LassoEquation:
    """Fit a LASSO to the GP's results, on standardised inputs and outcome.

    This is how the amino-acid paper reads off effects. Each label, and each other source, is a term
    of its own.
    """
    results, is_logarithm = gp.results, gp.scale.name == "log"
    terms: dict[str, np.ndarray] = {}
    for column, name in enumerate(space.names):
        values, labels = results.rows[:, column], space.labels(column)
        known = values[values != UNKNOWN]
        if labels:
            terms |= {f"[{name} {labels[int(i)]}]": values == i for i in np.unique(known)}
        elif len(known):
            terms[name] = np.where(values == UNKNOWN, known.mean(), values)
    terms |= {f"[source {s}]": results.sources == s for s in sorted(set(results.sources) - {""})}
    model = Standardised(
        "lasso",
        np.column_stack(list(terms.values())).astype(float),
        np.log(results.y) if is_logarithm else results.y,
    )
    weights = model.estimator.coef_.round(10) + 0.0
    slopes = weights * model.y.sd / model.x.sd
    return LassoEquation(
        dict(zip(terms, weights.tolist(), strict=True)),
        float(model.y.mean - slopes @ model.x.mean),
        dict(zip(terms, slopes.tolist(), strict=True)),
        is_logarithm,
    )
