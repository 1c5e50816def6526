"""The Tg of an epoxy from its reactants alone, by coefficients fitted to published formulations.

The logarithm of Tg in kelvin is linear in the network's features, in its fragments per kg, in its
resins' fingerprints, and in its likeness to some typical networks.
`fit.py` finds the coefficients; NOTICE credits the data.
"""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from zlib import crc32

import numpy as np

from campaign.plugin import CampaignError
from campaign.plugin.protocols import PriorEstimate, Reactant
from campaign_tg.blends import (
    STIFFNESS,
    STOICHIOMETRY,
    Blends,
    fragments_per_kg,
    profile_of,
    resin_shape,
)
from campaign_tg.mixture import ROLES
from campaign_tg.network import ZERO_C_IN_K, has_neighbours, matern_3_2

# The features by which networks are compared, and over how many of their spreads likeness fades.
VIEWS: dict[str, tuple[slice | list[int], float]] = {
    "like network": (slice(None), 4.2),
    "like stiffness": (STIFFNESS, 3.1),
}
# A molecule is declined if more than this share of its atoms, and more than this many, have
# surroundings that no paper had. One new group in a small molecule only widens the interval.
MOST_UNSEEN_SHARE = 0.5
MOST_UNSEEN_ATOMS = 6
# Beyond these hardly anything gels, unless an initiator makes the epoxy react with itself.
INDEX_RANGE = (0.15, 6.0)
# Flory and Stockmayer's gel point for a diepoxide and a diamine, which has no accelerator to help.
LEAST_AMINE_INDEX = 1 / 3
# Of log Tg, added for an unknown lab. The fit's variances count rows, and so take after the large
# papers; and the errors have heavy tails. With this, 94 % hold when each paper counts once.
UNKNOWN_LAB_SD = 0.035
ROWS_AT_ONCE = 500  # so that the arrays stay in the processor's cache


@dataclass(frozen=True)
class Coefficients:
    """All that the prior knows. Effects are on the logarithm of Tg in kelvin."""

    level: float
    """The intercept."""
    features: list[float]
    """For each of `blends.FEATURES`."""
    fragments: dict[str, tuple[float, int]]
    """The effect per mol/kg, and the number of papers that had the fragment."""
    shapes: dict[str, float]
    """For each entry of `blends.resin_shape`."""
    centres: list[list[float]]
    """The typical networks: means of the features of several formulations."""
    centre_effects: dict[str, list[float]]
    """For each of VIEWS, the effect of being like each centre."""
    variance: list[float]
    """For each column of `error_sources`: what it adds to the variance in an unknown lab."""
    variance_within: list[float]
    """The same, once the lab's offset is known."""
    hardener_kinds: list[str]
    """The kinds of curing group that some paper had."""
    papers: list[str]
    """The `paper_code` of each paper in the fit."""


def paper_code(reference: str) -> str:
    """Return eight characters that are the same for a DOI however it is written."""
    doi = re.sub(r"^.*?(?=10\.\d{4})", "", reference.casefold())
    return f"{crc32(re.sub('[^a-z0-9]', '', doi).encode()):08x}"


def distances(features: np.ndarray, centres: np.ndarray, view: str) -> np.ndarray:
    """Return (mixtures, centres) distances over one of VIEWS, in that view's length scale."""
    columns, length = VIEWS[view]
    one, other = features[:, columns] / length, centres[:, columns] / length
    squares = (one**2).sum(axis=1)[:, None] + (other**2).sum(axis=1)
    return np.sqrt((squares - 2 * one @ other.T).clip(0))


def novelty(reactant: Reactant, papers_with: dict[str, int]) -> float:
    """Return how unusual a molecule's atoms are: near 0 if common, and 1 if no paper had them.

    It is the mean over its atoms of 1 / (1 + papers that had such an atom with such neighbours).
    `papers_with` gives those numbers of papers, by fragment.
    """
    counts = _surroundings(reactant)
    return sum(n / (1 + papers_with.get(name, 0)) for name, n in counts.items()) / counts.total()


def _surroundings(reactant: Reactant) -> Counter[str]:
    """The molecule's atoms, counted by their type together with their neighbours' types."""
    fragments = profile_of(reactant.smiles, reactant.role).fragments
    return Counter({name: count for name, count in fragments.items() if has_neighbours(name)})


def error_sources(features: np.ndarray, novelties: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """Return (mixtures, 4) quantities that each add to the variance of a prediction.

    They are a constant, the molecules' mean `novelty`, the groups that find no partner, and the
    square of the distance to the `nearest` typical network.
    """
    epoxy, _, amine, other, _ = features[:, STOICHIOMETRY].T
    return np.column_stack([np.ones(len(features)), novelties, epoxy + amine + other, nearest**2])


def _element(fragment: str) -> str:
    return re.split(r"\d", fragment)[0].capitalize()


class EpoxyTgPrior:
    """The built-in model: the Tg of an epoxy, in °C, from its reactants alone.

    It implements `OutcomePrior`. With no argument it has the coefficients that ship.
    """

    def __init__(self, coefficients: Coefficients | None = None) -> None:
        self.coefficients = coefficients or Coefficients(
            **json.loads((files(__package__) / "coefficients.json").read_bytes())
        )
        self._papers_with = {name: n for name, (_, n) in self.coefficients.fragments.items()}
        self._elements = set(map(_element, self._papers_with))

    def declines(self, reactant: Reactant) -> str | None:
        """Return why mixtures with this reactant cannot be predicted, or None if they can."""
        if reactant.role not in ROLES:
            return "The built-in Tg model covers epoxies, not polyurethanes."
        try:
            profile = profile_of(reactant.smiles, reactant.role)
        except CampaignError as error:
            return error.cause
        unknown = "The published epoxies behind the built-in Tg model have"
        if elements := set(map(_element, profile.fragments)) - self._elements:
            return f"{unknown} no molecule with {' or '.join(sorted(elements))}."
        if kinds := set(profile.groups) - {"epoxy", *self.coefficients.hardener_kinds}:
            return f"{unknown} no cure by {' or '.join(sorted(kinds))} groups."
        atoms = _surroundings(reactant)
        unseen = sum(count for name, count in atoms.items() if name not in self._papers_with)
        if unseen > max(MOST_UNSEEN_SHARE * atoms.total(), MOST_UNSEEN_ATOMS):
            return f"{unknown} nothing like this molecule."
        return None

    def predict(self, reactants: Sequence[Reactant], equivalents: Any) -> PriorEstimate:
        """Return the Tg in °C for `equivalents`, (mixtures, reactants), dense or sparse.

        It is NaN for a mixture with a reactant that is declined, with no resin, or with so little
        or so much hardener that no network forms.
        """
        is_known = np.array([self.declines(each) is None for each in reactants], dtype=bool)
        is_resin = np.array([each.role == "resin" for each in reactants], dtype=bool)
        declined_amount, resin_amount = equivalents @ ~is_known, equivalents @ is_resin
        rows = np.flatnonzero((declined_amount == 0) & (resin_amount > 0))
        mean, sd, sd_within = np.full((3, equivalents.shape[0]), np.nan)
        if len(rows):
            columns = np.flatnonzero(is_known)
            known = [reactants[column] for column in columns.tolist()]
            blends = Blends(known, equivalents[rows][:, columns])
            log_tg, variance, variance_within = self.log_estimate(known, blends)
            tg_k = np.where(forms_network(blends), np.exp(log_tg), np.nan)
            mean[rows] = tg_k - ZERO_C_IN_K
            sd[rows] = tg_k * np.sqrt(variance + UNKNOWN_LAB_SD**2)
            sd_within[rows] = tg_k * np.sqrt(variance_within)
        return PriorEstimate(mean, sd, sd_within)

    def log_estimate(self, reactants: Sequence[Reactant], blends: Blends) -> tuple[np.ndarray, ...]:
        """Return log Tg in kelvin, its variance in an unknown lab, and its variance in a known one.

        Each is (mixtures,). `reactants` are those of `blends`. Unlike `predict`, it declines
        nothing.
        """
        fitted, features = self.coefficients, blends.features()
        log_tg = fitted.level + features @ fitted.features - blends.imbalance_loss
        log_tg += blends.mean_by_mass(np.array([self._fragment_effect(r) for r in reactants]))
        shapes = np.array([self._shape_effect(each) for each in reactants])
        log_tg += blends.mean_by_mass(shapes) / blends.resin_fraction
        centres, nearest = np.array(fitted.centres), np.empty(len(features))
        for start in range(0, len(features), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            distance_by_view = {view: distances(features[part], centres, view) for view in VIEWS}
            for view, distance in distance_by_view.items():
                log_tg[part] += matern_3_2(distance) @ fitted.centre_effects[view]
            nearest[part] = distance_by_view["like network"].min(axis=1)
        novelties = np.array([novelty(each, self._papers_with) for each in reactants])
        reasons = error_sources(features, blends.mean_by_mass(novelties), nearest)
        return log_tg, reasons @ fitted.variance, reasons @ fitted.variance_within

    def _fragment_effect(self, reactant: Reactant) -> float:
        effects, moles = self.coefficients.fragments, fragments_per_kg(reactant)
        return sum(effects[name][0] * moles[name] for name in moles if name in effects)

    def _shape_effect(self, reactant: Reactant) -> float:
        effects = self.coefficients.shapes
        return sum(effects.get(name, 0.0) * size for name, size in resin_shape(reactant).items())


def forms_network(blends: Blends) -> np.ndarray:
    """Return whether each mixture is near enough to stoichiometry, or catalysed, to cure."""
    low = np.where(blends.amine_share > 0.5, LEAST_AMINE_INDEX, INDEX_RANGE[0])
    has_enough_hardener = (blends.index >= low) | (blends.initiated > 0.1)
    return has_enough_hardener & (blends.index <= INDEX_RANGE[1])
