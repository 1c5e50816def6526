"""What an outcome's GP starts from: its own law, and other sources' results as further laws."""

import hashlib
import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from campaign.domain.outcome import FEWEST_RESULTS
from campaign.laws import Law, law_for
from campaign.models.base import Results
from campaign.models.scales import Scale
from campaign.spaces.sampler import Sampler

if TYPE_CHECKING:
    from torch import Tensor

    from campaign.models.gp import GaussianProcess

RATING_SPREAD = 2.5  # on its hidden scale, so that a stated direction outweighs all other slopes
SOURCE_RESIDUAL = 0.8  # of a source's spread: how far another lab departs from its pattern


def _converted(law: Law, scale: Scale, probes: np.ndarray) -> Law:
    """The law in logarithms or out of them, as the scale is."""
    if scale.needs_positive == (law.scale == "log"):
        return law
    usual = float(np.median(law.unaided(law.tensor(probes))[0]))
    if not scale.needs_positive:
        return replace(law.times(math.exp(usual)), value=lambda *x: law.value(*x).exp())
    least = law.residual_sd  # within its own error of 0, the logarithm goes on as its tangent

    def logarithm(x: "Tensor", theta: "Tensor") -> "Tensor":
        value = law.value(x, theta)
        return value.clamp(min=least).log() + (value / least - 1).clamp(max=0)

    return replace(law.times(1 / max(usual, least)), value=logarithm)


@dataclass(frozen=True)
class Knowledge:
    """An outcome's `law` from data sheets and stated directions, and its other `sources`."""

    law: Law | None = None
    sources: tuple[Law, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.law or self.sources)

    @property
    def law_scale(self) -> Literal["linear", "log"] | None:
        """The scale of the law; None if there is none, or if it gives only directions."""
        return self.law.scale if self.law else None

    @property
    def scale(self) -> Literal["linear", "log"] | None:
        """The scale of the first law or source that gives a level; None if none does."""
        return self.law_scale or next((each.scale for each in self.sources), None)

    def on(self, scale: Scale, spread: float, probes: np.ndarray) -> tuple[Law | None, list[Law]]:
        """The law and the sources on this scale, for an outcome whose results have this sd."""
        sources = [_converted(each, scale, probes) for each in self.sources]
        if self.law and self.law.scale:
            return _converted(self.law, scale, probes), sources
        if scale.name == "rating":
            spread = RATING_SPREAD
        elif sources:
            spread = sources[0].residual_sd / SOURCE_RESIDUAL
        return self.law and self.law.times(spread), sources


def _as_law(name: str, gp: "GaussianProcess") -> Law:
    """A source's GP as a law. Another lab or method may be off by as much as results vary."""
    return Law(
        name,
        "log" if gp.scale.needs_positive else "linear",
        [],
        1,
        lambda rows: gp.latent(rows)[:, None],
        lambda x, _: x[..., 0],
        level_sd=gp.spread,
        residual_sd=SOURCE_RESIDUAL * gp.spread,
    )


def _source(space: Sampler, name: str, results: Results, law: Law | None) -> Law:
    """One source as a law. It is kept with the space, since a replay asks for it often."""
    from campaign.models.selection import select

    outcome = replace(results.outcome, scale="auto", plausible=None)
    key = name, outcome, hashlib.sha256(results.fingerprint).digest(), space.fingerprint
    if key not in space.laws:
        gp = select(space, replace(results, outcome=outcome), Knowledge(law))
        space.laws[key] = _as_law(name, gp)
    return space.laws[key]


def knowledge_of(space: Sampler, results: Results) -> Knowledge:
    """All that is known of an outcome besides the lab's own results, the largest source first."""
    key = results.outcome, space.fingerprint
    if key not in space.laws:
        space.laws[key] = law_for(space, results.outcome)
    law = space.laws[key]
    names, counts = np.unique(results.sources[~results.is_own], return_counts=True)
    sources = [
        _source(space, str(names[i]), results[results.sources == names[i]], law)
        for i in np.argsort(-counts, kind="stable")
        if counts[i] >= FEWEST_RESULTS
    ]
    return Knowledge(law, tuple(sources))
