"""What each input does to an outcome."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from campaign.models import Results
from campaign.models.base import Z95
from campaign.models.classic import Standardised
from campaign.spaces.axes import Labels
from campaign.spaces.space import Space

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess

SHARE_STEP = 0.1
BASE_ROWS = 30


@dataclass(frozen=True)
class Effect:
    input: str
    change: str
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Lasso:
    standardised: dict[str, float]
    """Standard deviations of the outcome per standard deviation of each input."""
    intercept: float
    slopes: dict[str, float]
    """With the intercept, the equation in the inputs' and the outcome's own units."""


def lasso_equation(space: Space, results: Results) -> Lasso:
    terms: dict[str, np.ndarray] = {}
    for column, name in enumerate(space.names):
        values, labels = results.rows[:, column], space.labels(column)
        if labels:
            terms |= {f"[{name} {labels[int(i)]}]": values == i for i in np.unique(values)}
        else:
            terms[name] = values
    terms |= {f"[source {s}]": results.sources == s for s in sorted(set(results.sources) - {""})}
    model = Standardised("lasso", np.column_stack(list(terms.values())).astype(float), results.y)
    weights = model.estimator.coef_.round(10) + 0.0
    slopes = weights * model.y.sd / model.x.sd
    return Lasso(
        dict(zip(terms, weights.tolist(), strict=True)),
        float(model.y.mean - slopes @ model.x.mean),
        dict(zip(terms, slopes.tolist(), strict=True)),
    )


def _with(rows: np.ndarray, column: int, value: float | np.ndarray) -> np.ndarray:
    changed = rows.copy()
    changed[:, column] = value
    return changed


def _contrasts(space: Space, rows: np.ndarray) -> Iterator[tuple[str, str, np.ndarray, np.ndarray]]:
    """(input, change, rows before, rows after)."""
    for column, name in enumerate(space.spec.components):
        least, most = (limit[column] for limit in space.share_range)
        step = SHARE_STEP if most - least >= SHARE_STEP else float(f"{(most - least) / 2:.1g}")
        before = rows[rows[:, column] + step <= most + 1e-9]
        if step > 0 and len(before):
            after, share = before.copy(), before[:, column]
            after[:, space.shares] *= (1 - step / (1 - share))[:, None]
            yield name, f"+{100 * step:g} points", before, _with(after, column, share + step)
    for column, axis in space.axes.items():
        name = space.names[column]
        if isinstance(axis, Labels):
            everywhere = np.vstack([_with(rows[:5], column, level) for level in axis.levels[:20]])
            for level in axis.levels if len(axis.levels) > 1 else ():
                yield name, axis.to_value(level), everywhere, _with(rows[:5], column, level)
        elif axis.high > axis.low:
            ends = _with(rows, column, axis.low), _with(rows, column, axis.high)
            yield name, f"{axis.low:g} to {axis.high:g}", *ends


def effects(space: Space, gp: "GaussianProcess") -> list[Effect]:
    """The GP's mean change, over a sample of the measured formulations, with its 95 % interval."""
    rows = np.random.default_rng(0).permutation(gp.results.rows)[:BASE_ROWS]
    found = []
    for name, change, before, after in _contrasts(space, rows):
        mean, covariance = gp.joint(np.vstack([before, after]))
        weights = np.r_[np.full(len(before), -1 / len(before)), np.full(len(after), 1 / len(after))]
        size, doubt = float(weights @ mean), Z95 * max(weights @ covariance @ weights, 0) ** 0.5
        found.append(Effect(name, change, size, size - doubt, size + doubt))
    return found
