"""The shapes from which a ramp is explained.

Heights are in J/(g K), exotherm up. Positions are kelvin travelled since the ramp settled, so a
glass transition is a step down on heating and on cooling alike.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from campaign_thermal.dsc.priors import Kind
from campaign_thermal.run import Floats

PEAKS = ("exotherm", "endotherm")


@dataclass(frozen=True, eq=False)
class Term:
    """One shape, with its values as in `priors.SHAPE`. A bend's height is a change of slope."""

    kind: Kind
    values: Floats

    @property
    def height(self) -> float:
        """The size in J/(g K), negative for a step or an endotherm. A bend's is in J/(g K²)."""
        return float(self.values[0])

    @property
    def centre(self) -> float:
        """Where the shape lies, in kelvin travelled."""
        return float(self.values[1])

    @property
    def width(self) -> float:
        """The standard deviation of a peak, or of a step's slope, in kelvin."""
        return float(np.exp(self.values[2]))

    @property
    def absorbed_j_g(self) -> float:
        """Roughly, the heat of an endotherm or of a step's overshoot; 0 for any other shape."""
        per_width = {"step": 2 * self.values[-2], "endotherm": 2.5}.get(self.kind, 0)
        return float(-self.height * per_width * self.width)


def shapes(kind: Kind, values: Floats, x: Floats) -> Floats:
    """Curves of one kind in J/(g K) over `x` in kelvin travelled, with shape (rows, len(x)).

    `values` has a row for each curve, in the order of `priors.SHAPE[kind]`.
    """
    height, centre, log_width, *form = values.T[:, :, None]
    z = (x - centre) * np.exp(-log_width)
    if kind in PEAKS:  # a gamma density, which is a Gaussian at no skew; its tails may be longer
        skew = np.where(form[0] == 0, 1e-6, form[0])
        stretched = np.maximum(skew * z, 1e-12 - 1)
        squared = 2 * (stretched - np.log1p(stretched)) / skew**2
        return height * np.exp(-np.minimum(squared / (1 + np.sqrt(1 + form[1] * squared)), 40))
    if kind == "bend":
        return height * np.exp(log_width) * np.logaddexp(0, 1.7 * z) / 1.7
    if kind == "start-up":
        return height * np.exp(-np.minimum(x * np.exp(-log_width), 40))
    rise = (1 + np.tanh(0.7979 * z + 0.0357 * z * z * z)) / 2  # the normal distribution, closely
    if kind == "step":  # an aged glass overshoots
        rise += form[0] * np.exp(-np.minimum(0.8 * (z - form[1]) ** 2, 40))
    else:  # and the signal partly recovers from a jump
        rise *= 1 + form[0] * np.exp(-np.clip((x - centre) / 2, 0, 40))
    return height * rise


def total(terms: Iterable[Term], x: Floats) -> Floats:
    """The sum of the terms over `x`."""
    return sum((shapes(term.kind, term.values[None], x)[0] for term in terms), np.zeros(len(x)))


def overlap(term: Term, other: Term, widths: float = 1.5) -> bool:
    """Whether two terms of one kind are nearer than `widths` times their summed widths."""
    reach = widths * (term.width + other.width)
    return term.kind == other.kind and abs(term.centre - other.centre) <= reach
