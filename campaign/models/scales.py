"""The scale on which an outcome is modelled: as it is, as its logarithm, or behind a rating."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr, ndtri

from campaign.domain import Window

if TYPE_CHECKING:
    from campaign.models.base import Results

FLOOR = 0.01  # of the least result: the lowest prediction of what has always been above 0
LATENT_SD = 1.5  # of what a rating cuts into levels, so that sure predictions are within reach


@dataclass(frozen=True)
class Scale:
    """The linear scale. Predictions are kept between `least` and `most`."""

    least: float = -math.inf
    most: float = math.inf
    name = "linear"

    @property
    def needs_positive(self) -> bool:
        return self.name == "log"

    def latent(self, values: np.ndarray) -> np.ndarray:
        """From the outcome's unit to the model's scale."""
        return values

    def slope(self, values: np.ndarray) -> np.ndarray:
        """The derivative of `latent`."""
        return np.ones_like(values)

    def value(self, latent: np.ndarray) -> np.ndarray:
        """From the model's scale to the outcome's unit."""
        return latent.clip(self.least, self.most)

    def above(self, latent: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """The upper end of an interval that reaches so far on the model's scale."""
        return self.value(latent + reach)

    def centre(self, latent: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """The one value that stands for a normal distribution on the model's scale: its median."""
        return self.value(latent)

    def change(self, latent: np.ndarray, step: float) -> float:
        """What a step on the model's scale comes to in the outcome's unit, from such values."""
        return step

    @property
    def possible(self) -> tuple[float, float]:
        """The least and the most that a value can be, on the model's scale."""
        low, high = self.latent(np.array([self.least, self.most]))
        return low, high

    def intervals(self, results: "Results") -> tuple[np.ndarray, np.ndarray]:
        """Where each result lies on the model's scale. The two ends of an exact one are equal."""
        latent = self.latent(results.y)
        return np.where(results.signs < 0, -np.inf, latent), np.where(
            results.signs > 0, np.inf, latent
        )

    def window(self, window: Window) -> tuple[float, float]:
        """Limits on the model's scale. One that the outcome cannot pass is none."""
        low, high = self.latent(np.array([window.low, window.high]))
        is_open = window.low <= self.least, window.high >= self.most
        return -math.inf if is_open[0] else low, math.inf if is_open[1] else high


@dataclass(frozen=True)
class LogScale(Scale):
    largest: float = math.inf
    """Of the results."""
    name = "log"

    def above(self, latent: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """Past the results and the prediction, nothing shows that errors still multiply, and a few
        values near 0 would make the end absurd. So from there it grows along the tangent."""
        bend = np.minimum(latent + reach, np.maximum(latent, math.log(self.largest)))
        return (self.value(bend) * (1 + latent + reach - bend)).clip(max=self.most)

    def latent(self, values: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(values, 1e-300))

    def slope(self, values: np.ndarray) -> np.ndarray:
        return 1 / values

    def value(self, latent: np.ndarray) -> np.ndarray:
        return np.exp(latent.clip(-600, 600)).clip(self.least, self.most)

    def change(self, latent: np.ndarray, step: float) -> float:
        return float(np.exp(np.median(latent)) * np.expm1(min(step, 600)))


@dataclass(frozen=True)
class TamedScale(Scale):
    """For choosing runs alone. How bad a bad result is says little about where the best lies, yet
    it would set the GP's lengths. So the worse half is compressed to a logarithm."""

    base: Scale = field(default_factory=Scale)
    middle: float = 0.0
    reach: float = 1.0
    """From the middle to the best result: negative where less is better."""

    @property
    def needs_positive(self) -> bool:
        return self.base.needs_positive

    def _ahead(self, values: np.ndarray) -> np.ndarray:
        return (self.base.latent(values) - self.middle) / self.reach

    def latent(self, values: np.ndarray) -> np.ndarray:
        ahead = self._ahead(values)
        return self.middle + self.reach * np.where(ahead < 0, -np.log1p(np.abs(ahead)), ahead)

    def slope(self, values: np.ndarray) -> np.ndarray:
        return self.base.slope(values) / (1 - self._ahead(values).clip(max=0))


@dataclass(frozen=True)
class RatingScale(Scale):
    """An ordered probit: a level is a stretch between two `cuts` of one hidden quantity.

    Values are the levels' positions, from 0.
    """

    cuts: tuple[float, ...] = ()
    name = "rating"

    @classmethod
    def of(cls, results: "Results") -> "RatingScale":
        """Cuts that give each level about its share of the results, and a little more if rare."""
        counts = np.bincount(results.y.astype(int), minlength=len(results.outcome.levels)) + 0.5
        return cls(cuts=tuple(LATENT_SD * ndtri(np.cumsum(counts)[:-1] / counts.sum())))

    @property
    def _edges(self) -> np.ndarray:
        return np.array([-np.inf, *self.cuts, np.inf])

    def latent(self, values: np.ndarray) -> np.ndarray:
        edges = np.array([self.cuts[0] - LATENT_SD, *self.cuts, self.cuts[-1] + LATENT_SD])
        return ((edges[1:] + edges[:-1]) / 2)[values.astype(int)]

    def value(self, latent: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.cuts, latent).astype(float)

    def chances(self, latent: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """(rows, levels)"""
        return np.diff(ndtr((self._edges - latent[:, None]) / sd[:, None]), axis=1)

    def centre(self, latent: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """The expected position."""
        return self.chances(latent, sd) @ np.arange(len(self.cuts) + 1)

    def change(self, latent: np.ndarray, step: float) -> float:
        blur = np.full(len(latent), LATENT_SD / 3)
        return float(np.mean(self.centre(latent + step, blur) - self.centre(latent, blur)))

    @property
    def possible(self) -> tuple[float, float]:
        return -math.inf, math.inf

    def intervals(self, results: "Results") -> tuple[np.ndarray, np.ndarray]:
        return self._edges[results.y.astype(int)], self._edges[results.y.astype(int) + 1]

    def window(self, window: Window) -> tuple[float, float]:
        first, last = np.clip([window.low, window.high], 0, len(self.cuts)).astype(int)
        return self._edges[first], self._edges[last + 1]


def possible_scales(results: "Results") -> list[Scale]:
    """Those that the declaration and the values leave open; linear comes first.

    With no `plausible` range, what is no temperature and has never been negative stops at 0.
    """
    outcome, y = results.outcome, results.y
    if outcome.levels:
        return [RatingScale.of(results)]
    is_signed = outcome.is_temperature or y.min(initial=0) < 0
    least, most = outcome.plausible or (-math.inf if is_signed else 0.0, math.inf)
    is_positive = least >= 0 and y.min(initial=1) > 0 and not outcome.is_temperature
    linear = Scale(max(least, FLOOR * y.min()) if is_positive and len(y) else least, most)
    log = LogScale(max(least, 0.0), most, float(y.max(initial=1e-300)))
    if outcome.scale != "auto":  # another source's values may have no logarithm
        return [log if outcome.scale == "log" and y.min(initial=1) > 0 else linear]
    # Within a factor of two, the logarithm is all but a straight line.
    return [linear, log] if is_positive and len(y) and y.max() > 2 * y.min() else [linear]


def spans_a_decade(values: np.ndarray) -> bool:
    return bool(values.max() > 10 * values.min())


def evident_scale(results: "Results") -> Scale:
    """For a model that cannot weigh the scales: log where it is possible and the values call for
    it."""
    scales = possible_scales(results)
    if isinstance(scales[0], RatingScale):
        return Scale(0, len(results.outcome.levels) - 1)
    return scales[-1] if spans_a_decade(np.quantile(results.y, [0.1, 0.9])) else scales[0]
