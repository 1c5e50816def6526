"""What stands out among the results: synergy, likely typing errors, the Pareto front."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from campaign.models import Results
from campaign.models.base import Z95
from campaign.spaces.blend import Blend
from campaign.spaces.space import Space

if TYPE_CHECKING:
    from campaign.models.gp import GaussianProcess

PURE, TRACE = 0.99, 0.01
FEWEST_TO_SUSPECT, MOST_SUSPECTS = 10, 3


def beyond_noise(noise_sd: float) -> float:
    """The difference that two results of one formulation exceed one time in twenty."""
    return Z95 * np.sqrt(2) * noise_sd


@dataclass(frozen=True)
class Synergy:
    id: int
    value: float
    component: str
    component_value: float
    """The highest of its components alone if the blend is above it, else the lowest."""


@dataclass(frozen=True)
class Synergies:
    judged: int
    """Blends whose every component was also measured alone, at the same settings."""
    threshold: float
    blends: list[Synergy]


def synergies(blend: Blend, results: Results, noise_sd: float) -> Synergies:
    """The runs that lie above or below all the materials of their blend, each used alone."""
    shares, settings = (
        results.rows[:, blend.columns],
        np.delete(results.rows, blend.columns, axis=1),
    )
    names = list(blend.part.ingredients)
    is_pure = (shares >= PURE).any(axis=1)
    judged, found, threshold = 0, [], beyond_noise(noise_sd)
    for i in np.flatnonzero(~is_pure) if is_pure.any() else ():
        alike = np.isclose(settings, settings[i]).all(axis=1)
        alone = {
            c: results.y[alike & (shares[:, c] >= PURE)] for c in np.flatnonzero(shares[i] > TRACE)
        }
        if not alone or not all(map(len, alone.values())):
            continue
        judged += 1
        ranked = sorted((float(values.mean()), names[c]) for c, values in alone.items())
        for sign, (value, name) in ((1, ranked[-1]), (-1, ranked[0])):
            if sign * (results.y[i] - value) > threshold:
                found.append(Synergy(int(results.ids[i]), float(results.y[i]), name, value))
    return Synergies(judged, threshold, found)


@dataclass(frozen=True)
class Suspect:
    id: int
    value: float
    expected: float
    perhaps: float | None
    """A slip of the keys that would explain it."""


def _slips(value: float) -> Iterator[float]:
    """A moved decimal point, a lost sign, or two neighbouring digits swapped."""
    yield from (value * 10, value / 10, value * 100, value / 100, -value)
    text = f"{value:.10g}"
    for i in range(len(text) - 1):
        if text[i : i + 2].isdigit():
            yield float(text[:i] + text[i + 1] + text[i] + text[i + 2 :])


def _misses(gp: "GaussianProcess") -> np.ndarray:
    left_out = gp.left_out()
    return np.abs(gp.results.y - left_out.mean) / left_out.sd


def suspects(space: Space, gp: "GaussianProcess") -> list[Suspect]:
    """Results far from what the others predict: very far, or far and explained by a slip.

    A wrong value bends the model toward itself, so the likeliest few are judged by a fresh one.
    """
    if len(results := gp.results) < FEWEST_TO_SUSPECT:
        return []
    trusted, found = np.ones(len(results), dtype=bool), []
    for i in np.argsort(-_misses(gp))[:MOST_SUSPECTS]:
        trusted[i] = False
        fresh = type(gp)(space, results[trusted])
        without = fresh.predict(results.rows[i : i + 1])
        value, expected = float(results.y[i]), float(without.mean[0])
        # Where the surface is rugged, sound results too lie further out than the model expects.
        sd = without.sd_measured[0] * max(1, np.sort(_misses(fresh))[-MOST_SUSPECTS] / Z95)
        slip = min(_slips(value), key=lambda each: abs(each - expected))
        could_be_typed = value == float(f"{value:.6g}")
        fits = could_be_typed and abs(slip - expected) < 2 * sd
        if abs(value - expected) > (4 if fits else 8) * sd:
            found.append(Suspect(int(results.ids[i]), value, expected, slip if fits else None))
        else:
            trusted[i] = True
    return found


def pareto_front(values: np.ndarray) -> np.ndarray:
    """Which of the (rows, goals) no other row beats on every goal. Larger is better."""
    return np.array(
        [not ((values >= row).all(axis=1) & (values > row).any(axis=1)).any() for row in values],
        dtype=bool,
    )
