"""The scale on which an outcome is modelled: as it is, as its logarithm, or behind a rating."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from scipy.special import ndtr, ndtri

from campaign.domain import Window
from campaign.domain.prediction import ScaleName

if TYPE_CHECKING:
    from campaign.models.base import Results

FLOOR = 0.01  # of the least result: the lowest prediction of what has always been above 0
LATENT_SD = 1.5  # of what a rating cuts into levels, so that sure predictions are within reach


@dataclass(frozen=True)
class Scale:
    """The linear scale, and the interface of the others.

    A model works on `latent` values, and `value` brings them back, kept between `least` and `most`.
    """

    least: float = -math.inf
    most: float = math.inf
    name: ClassVar[ScaleName] = "linear"

    @property
    def needs_positive(self) -> bool:
        """Whether only values above 0 can be put on it."""
        return self.name == "log"

    def latent(self, values: np.ndarray) -> np.ndarray:
        """From the outcome's unit to the model's scale."""
        return values

    def slope(self, values: np.ndarray) -> np.ndarray:
        """The derivative of `latent` at these values."""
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
        """A step on the model's scale in the outcome's unit, taken from the middle of `latent`."""
        return step

    @property
    def possible(self) -> tuple[float, float]:
        """The least and the most that a value can be, on the model's scale."""
        low, high = self.latent(np.array([self.least, self.most]))
        return low, high

    def intervals(self, results: "Results") -> tuple[np.ndarray, np.ndarray]:
        """Where each result lies on the model's scale. The two ends of an exact one are equal."""
        latent = self.latent(results.y)
        low = np.where(results.signs < 0, -np.inf, latent)
        return low, np.where(results.signs > 0, np.inf, latent)

    def window(self, window: Window) -> tuple[float, float]:
        """A goal's limits on the model's scale. A limit that no value can pass becomes infinite."""
        low, high = self.latent(np.array([window.low, window.high]))
        is_open = window.low <= self.least, window.high >= self.most
        return -math.inf if is_open[0] else low, math.inf if is_open[1] else high


@dataclass(frozen=True)
class LogScale(Scale):
    """The natural logarithm, for outcomes such as viscosity whose errors multiply."""

    largest: float = math.inf
    """The largest result so far."""
    name = "log"

    def above(self, latent: np.ndarray, reach: np.ndarray) -> np.ndarray:
        """The upper end of an interval, which grows only linearly past the results and prediction.

        Out there nothing shows that errors still multiply, and a few values near 0 would make the
        end absurd.
        """
        bend = np.minimum(latent + reach, np.maximum(latent, math.log(self.largest)))
        return (self.value(bend) * (1 + latent + reach - bend)).clip(max=self.most)

    def latent(self, values: np.ndarray) -> np.ndarray:
        """The logarithms of values."""
        return np.log(np.maximum(values, 1e-300))

    def slope(self, values: np.ndarray) -> np.ndarray:
        """The derivative of the logarithm at these values."""
        return 1 / np.maximum(values, 1e-100)

    def value(self, latent: np.ndarray) -> np.ndarray:
        """From logarithms to the outcome's unit."""
        return np.exp(latent.clip(-600, 600)).clip(self.least, self.most)

    def change(self, latent: np.ndarray, step: float) -> float:
        """What a step in the logarithm adds to the median of `latent`, in the outcome's unit."""
        return float(np.exp(np.median(latent)) * np.expm1(min(step, 600)))


@dataclass(frozen=True)
class CompressedScale(Scale):
    """The scale `base` with the worse half of the results compressed, used only to choose runs.

    How bad a bad result is says little about where the best lies, yet it would set the GP's
    lengths. So distances from the `middle` result on the worse side are taken as logarithms.
    """

    base: Scale = field(default_factory=Scale)
    middle: float = 0.0
    reach: float = 1.0
    """From the middle to the best result: negative where less is better."""

    @property
    def needs_positive(self) -> bool:
        """Whether the scale beneath it does."""
        return self.base.needs_positive

    def _ahead(self, values: np.ndarray) -> np.ndarray:
        return (self.base.latent(values) - self.middle) / self.reach

    def latent(self, values: np.ndarray) -> np.ndarray:
        """From the outcome's unit to the compressed scale."""
        ahead = self._ahead(values)
        return self.middle + self.reach * np.where(ahead < 0, -np.log1p(np.abs(ahead)), ahead)

    def slope(self, values: np.ndarray) -> np.ndarray:
        """The derivative of `latent` at these values."""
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
        """Cuts that lie apart as the levels' shares of the results do, and are centred on 0.

        How common passing is must be left to the GP: a cut that moved away from the failures would
        explain them, and they would then say nothing of where they were made.
        """
        counts = np.bincount(results.y.astype(int), minlength=len(results.outcome.levels)) + 0.5
        cuts = LATENT_SD * ndtri(np.cumsum(counts)[:-1] / counts.sum())
        return cls(cuts=tuple(cuts - cuts.mean()))

    @property
    def _edges(self) -> np.ndarray:
        return np.array([-np.inf, *self.cuts, np.inf])

    def latent(self, values: np.ndarray) -> np.ndarray:
        """The middle of each level's stretch of the hidden quantity."""
        edges = np.array([self.cuts[0] - LATENT_SD, *self.cuts, self.cuts[-1] + LATENT_SD])
        return ((edges[1:] + edges[:-1]) / 2)[values.astype(int)]

    def value(self, latent: np.ndarray) -> np.ndarray:
        """The position of the level in which each hidden value lies."""
        return np.searchsorted(self.cuts, latent).astype(float)

    def chances(self, latent: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """(rows, levels): each level's probability, for normal distributions of the hidden
        value."""
        return np.diff(ndtr((self._edges - latent[:, None]) / sd[:, None]), axis=1)

    def centre(self, latent: np.ndarray, sd: np.ndarray) -> np.ndarray:
        """The expected position of the level, which may lie between two."""
        return self.chances(latent, sd) @ np.arange(len(self.cuts) + 1)

    def change(self, latent: np.ndarray, step: float) -> float:
        """How many levels a step in the hidden quantity adds on average, from these values."""
        blur = np.full(len(latent), LATENT_SD / 3)
        return float(np.mean(self.centre(latent + step, blur) - self.centre(latent, blur)))

    @property
    def possible(self) -> tuple[float, float]:
        """The hidden quantity has no bounds."""
        return -math.inf, math.inf

    def intervals(self, results: "Results") -> tuple[np.ndarray, np.ndarray]:
        """The two cuts between which each result's level lies."""
        return self._edges[results.y.astype(int)], self._edges[results.y.astype(int) + 1]

    def window(self, window: Window) -> tuple[float, float]:
        """The cuts around the levels that a goal accepts."""
        first, last = np.clip([window.low, window.high], 0, len(self.cuts)).astype(int)
        return self._edges[first], self._edges[last + 1]


def possible_scales(results: "Results", slips: int = 0) -> list[Scale]:
    """The scales that the outcome's declaration and its values allow, the linear one first.

    With no `plausible` range, an outcome that is no temperature and has never been negative is
    taken to stop at 0. So many results of 0 are overlooked, as `slips`.
    """
    outcome, y = results.outcome, results.y
    if outcome.levels:
        return [RatingScale.of(results)]
    if np.count_nonzero(y == 0) <= slips:
        y = y[y != 0]
    is_signed = outcome.is_temperature or y.min(initial=0) < 0
    least, most = outcome.plausible or (-math.inf if is_signed else 0.0, math.inf)
    is_positive = least >= 0 and y.min(initial=1) > 0 and not outcome.is_temperature
    linear = Scale(max(least, FLOOR * results.y.min()) if is_positive and len(y) else least, most)
    log = LogScale(max(least, 0.0), most, float(y.max(initial=1e-300)))
    if outcome.scale != "auto":  # another source's values may have no logarithm
        return [log if outcome.scale == "log" and y.min(initial=1) > 0 else linear]
    # Within a factor of two, the logarithm is all but a straight line.
    return [linear, log] if is_positive and len(y) and y.max() > 2 * y.min() else [linear]


def spans_a_decade(values: np.ndarray) -> bool:
    """Whether the largest value is over ten times the smallest."""
    return bool(values.max() > 10 * values.min())


def scale_by_range(results: "Results") -> Scale:
    """A scale by rule of thumb, for models that cannot compare likelihoods.

    It is the logarithm if that is possible and the middle 80 % of the values span a decade.
    """
    scales = possible_scales(results)
    if isinstance(scales[0], RatingScale):
        return Scale(0, len(results.outcome.levels) - 1)
    return scales[-1] if spans_a_decade(np.quantile(results.y, [0.1, 0.9])) else scales[0]
