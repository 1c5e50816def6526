"""Synergy and antagonism: blends that lie beyond all their components."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from campaign.models import Results
from campaign.models.base import Z95
from campaign.spaces.blend import Blend

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess

PURE, TRACE = 0.99, 0.01


def repeatability_limit(noise_sd: float) -> float:
    """The difference that two results of one formulation exceed one time in twenty (ISO 5725)."""
    return Z95 * np.sqrt(2) * noise_sd


@dataclass(frozen=True)
class Synergy:
    """A run whose blend lies beyond all its components, and the nearest of those."""

    id: int
    value: float
    component: str
    component_value: float
    """The highest of its components alone if the blend is above it, else the lowest."""


@dataclass(frozen=True)
class Synergies:
    """The blends that pass their components by more than `threshold`, in the outcome's unit."""

    judged: int
    """How many blends had each of their components measured alone, at the same settings."""
    threshold: float
    blends: list[Synergy]


def synergies(blend: Blend, results: Results, gp: "GaussianProcess") -> Synergies:
    """The runs that lie above or below all the materials of their blend, each used alone."""
    results = results[results.signs == 0]
    rows, latent = gp.space.unobserved(results.rows), gp.scale.latent(results.y)
    shares, settings = rows[:, blend.columns], np.delete(rows, blend.columns, axis=1)
    names = list(blend.part.ingredients)
    is_pure = (shares >= PURE).any(axis=1)
    judged, found, threshold = 0, [], repeatability_limit(gp.noise_sd)
    if not is_pure.any():
        return Synergies(0, gp.in_unit(threshold), [])
    for i in np.flatnonzero(~is_pure):
        alike = np.isclose(settings, settings[i]).all(axis=1)
        alone = {
            c: latent[alike & (shares[:, c] >= PURE)] for c in np.flatnonzero(shares[i] > TRACE)
        }
        if not alone or not all(map(len, alone.values())):
            continue
        judged += 1
        ranked = sorted((float(values.mean()), names[c]) for c, values in alone.items())
        for sign, (value, name) in ((1, ranked[-1]), (-1, ranked[0])):
            if sign * (latent[i] - value) > threshold:
                alone_value = float(gp.scale.value(np.array(value)))
                found.append(Synergy(int(results.ids[i]), float(results.y[i]), name, alone_value))
    return Synergies(judged, gp.in_unit(threshold), found)
