"""Main effects: what each input does to an outcome, averaged over the space."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr

from campaign.domain import Window
from campaign.models.base import Z95
from campaign.spaces.axes import Labels, Numbers
from campaign.spaces.blend import Blend
from campaign.spaces.doses import Dose
from campaign.spaces.space import Space

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess

SHARE_STEP = 0.1
BASE_ROWS, DRAWS, CURVE_POINTS = 30, 1000, 11
ENDS = (0.025, 0.975)


@dataclass(frozen=True)
class Shift:
    """The chance of a rating's wanted levels `before` and `after` a change, from 0 to 1.

    `low` and `high` bound the difference at 95 %.
    """

    before: float
    after: float
    low: float
    high: float


@dataclass(frozen=True)
class Effect:
    """What one `change` of an `input` does to an outcome: the `mean`, and its 95 % interval.

    They are in the outcome's unit. On a log scale, they are taken from the median result.
    """

    input: str
    change: str
    mean: float
    low: float
    high: float
    """The interval's upper end."""
    factor: float | None
    """On a log scale, what the outcome is multiplied by."""
    chance: Shift | None = None
    """For a rating, whose other figures are in levels."""


Contrast = tuple[str, str, np.ndarray, np.ndarray]
"""The input, the change in words, the rows before it and the rows after."""


def _more_of_each_share(space: Space, blend: Blend, rows: np.ndarray) -> Iterator[Contrast]:
    rows = rows[space.has(blend.part, rows)]
    for name, least, most in zip(blend.part.ingredients, *space.share_range(blend), strict=True):
        column = space.column[name]
        step = SHARE_STEP if most - least >= SHARE_STEP else float(f"{(most - least) / 2:.1g}")
        before = rows[rows[:, column] + step <= most + 1e-9]
        if step > 0 and len(before):
            after, share = before.copy(), before[:, column]
            after[:, blend.columns] *= (1 - step / (1 - share))[:, None]
            after[:, column] = share + step
            yield name, f"+{100 * step:g} points", before, after


def _along(
    gp: "GaussianProcess", rows: np.ndarray, column: int, low: float, high: float, axis: Numbers
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """One input from its least to its most: the change in words, and the rows before and after.

    If the outcome has a peak or a valley between, the two sides are given apart. End against end,
    they would cancel, and an index would seem to do nothing.
    """
    values = np.r_[low, axis.snap(np.linspace(low, high, CURVE_POINTS)[1:-1]), high]
    curve = np.vstack([gp.space.with_value(rows, column, each) for each in values])
    means = gp.latent(curve).reshape(len(values), -1).mean(axis=1)
    beyond_the_ends = np.maximum(means - means[[0, -1]].max(), means[[0, -1]].min() - means)
    stops = [low, high]
    if beyond_the_ends.max() > max(gp.noise_sd / 2, np.ptp(means) / 4):
        stops.insert(1, float(f"{values[beyond_the_ends.argmax()]:.4g}"))
    for start, end in pairwise(stops):
        before, after = (gp.space.with_value(rows, column, each) for each in (start, end))
        yield f"{start:g} to {end:g}", before, after


def _across_an_amount(gp: "GaussianProcess", dose: Dose, rows: np.ndarray) -> Iterator[Contrast]:
    """From its least to its most; for choices with ranges of their own, once for each."""
    space = gp.space
    part = dose.part
    for variable in part.doses:
        low, high = variable.span
        names = [name for name in part.offered if part.ingredients[name].dose == variable]
        having, whose = rows, ""
        if dose.choice and names:
            column, axis = dose.choice
            chosen = np.resize([axis.to_number(name) for name in names], len(rows))
            having = space.with_value(rows, column, chosen)
            whose = f" of {', '.join(names)}" if len(part.doses) > 1 else ""
        elif part.optional:
            low = 0.0
        if high > low:
            for change, before, after in _along(
                gp, having, dose.column, low, high, Numbers(variable)
            ):
                yield part.amount_name, change + whose, before, after


def _contrasts(gp: "GaussianProcess", rows: np.ndarray) -> Iterator[Contrast]:
    space = gp.space
    for blend in space.blends:
        yield from _more_of_each_share(space, blend, rows)
    for dose in space.doses.values():
        yield from _across_an_amount(gp, dose, rows)
    for column, axis in (space.axes | space.observed).items():
        name = space.names[column]
        if isinstance(axis, Labels):
            if len(axis.levels) < 2:
                continue
            at = [space.with_value(rows[:5], column, level) for level in axis.levels]
            for level, having in zip(axis.levels, at, strict=True):
                yield name, axis.to_value(level), np.vstack(at[:20]), having
        elif axis.high > axis.low:
            for change, before, after in _along(gp, rows, column, axis.low, axis.high, axis):
                yield name, change, before, after


def _on_a_rating(
    gp: "GaussianProcess", draws: np.ndarray, weights: np.ndarray, wanted: Window
) -> tuple[float, float, float, None, Shift]:
    """An Effect's figures, from joint `draws` (draws, rows) of the hidden quantity.

    Levels and chances are no straight line in it, so each draw's are worked out.
    """
    levels = gp.scale.centre(draws.ravel(), np.full(draws.size, gp.noise_sd))
    sizes = levels.reshape(draws.shape) @ weights
    low, high = (ndtr((end - draws) / gp.noise_sd) for end in gp.scale.window(wanted))
    before, after = ((high - low) @ side.clip(0) for side in (-weights, weights))
    shift = Shift(before.mean(), after.mean(), *np.quantile(after - before, ENDS))
    least, most = np.quantile(sizes, ENDS)
    return sizes.mean(), least, most, None, shift


def effects(gp: "GaussianProcess", wanted: Window) -> list[Effect]:
    """The effect of each input by the GP, averaged over a sample of the measured formulations.

    A share is raised by ten points, at the others' expense. An amount or setting goes from its
    least to its most, in two steps if the outcome peaks between. A label is set against the average
    label. `wanted` has the levels whose chance is given, if the outcome is a rating.
    """
    rows = np.random.default_rng(0).permutation(gp.results.rows)[:BASE_ROWS]
    found = []
    for name, change, before, after in _contrasts(gp, rows):
        mean, covariance = gp.joint(np.vstack([before, after]))
        weights = np.r_[np.full(len(before), -1 / len(before)), np.full(len(after), 1 / len(after))]
        if gp.is_rating:
            draws = np.random.default_rng(0).multivariate_normal(
                mean, covariance, DRAWS, method="eigh", check_valid="ignore"
            )
            found.append(Effect(name, change, *_on_a_rating(gp, draws, weights, wanted)))
            continue
        size, doubt = float(weights @ mean), Z95 * max(weights @ covariance @ weights, 0) ** 0.5
        mean_size, low, high = map(gp.in_unit, (size, size - doubt, size + doubt))
        factor = float(np.exp(size)) if gp.scale.name == "log" else None
        found.append(Effect(name, change, mean_size, low, high, factor))
    return found
