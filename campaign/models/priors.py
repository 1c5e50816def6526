"""A plugin's built-in knowledge of an outcome, such as the literature's Tg, as another source."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from campaign.composition.columns import lookup
from campaign.composition.composition import equivalents
from campaign.domain import ABSENT, Group, Outcome, Part, SearchSpace
from campaign.domain.stoichiometry import EPOXY_CURE
from campaign.domain.units import convert, convert_difference, quantity
from campaign.extensions import registry
from campaign.extensions.declarations import Prior
from campaign.extensions.protocols import OutcomePrior, PriorEstimate, Reactant
from campaign.models.base import Prediction
from campaign.models.scales import Scale
from campaign.spaces.sampler import Sampler

LITERATURE = "the literature"


@cache
def _loaded(name: str) -> OutcomePrior:
    with registry.naming_plugin_in_errors(Prior, name):
        return registry.load(Prior, name)()


def _reactant(spec: SearchSpace, part: Part, name: str) -> Reactant | None:
    """A material as a prior sees it; None if it has no structure, or several kinds of group."""
    if (material := part.materials.get(name)) is None:  # off the shelf, it goes by its SMILES
        smiles = part.structure(name)
        return Reactant(smiles, part.role, None) if smiles and part.role else None
    groups = EPOXY_CURE.groups(material, part)
    if not (material.smiles and len(groups) == 1):
        return None
    ((group, weight),) = groups.items()
    return Reactant(
        material.smiles,
        "resin" if group == Group.EPOXY else "hardener",
        weight if weight > 0 else None,
    )


def _reacting(spec: SearchSpace, part: Part, names: list[str]) -> list[str]:
    return [
        n for n in names if n != ABSENT and (n not in part.materials or spec.reacting_groups[n])
    ]


def prior_for(spec: SearchSpace, outcome: Outcome) -> str | None:
    """The name of the installed prior that fits this outcome and space, or None.

    The outcome's name must start with the prior's word, as tg and tg_dma do, and its unit must be
    of the same quantity. The space must be an epoxy with structures.
    """
    has_structures = any(each.smiles for each in spec.materials.values())
    if not (outcome.prior and outcome.unit and has_structures and spec.reaction is EPOXY_CURE):
        return None
    word = re.split(r"[\W_]", outcome.prior)[0].casefold()
    fitting = (
        name
        for name, each in registry.loadable(Prior).items()
        if each.outcome.casefold() == word and quantity(each.unit) == quantity(outcome.unit)
    )
    return next(fitting, None)


def declined(spec: SearchSpace, outcome: Outcome) -> Iterator[str]:
    """A line for each material that the outcome's prior cannot judge, with the reason."""
    if not (name := prior_for(spec, outcome)):
        return
    for part in spec.parts:
        for material in _reacting(spec, part, part.offered):
            reactant = _reactant(spec, part, material)
            if why := _loaded(name).declines(reactant) if reactant else "It has no structure.":
                yield f"{material}: {why}"


class PriorSource:
    """The built-in prior called `prior`, as a model of another source."""

    name, count = LITERATURE, 0

    def __init__(self, prior: str, space: Sampler, outcome: Outcome) -> None:
        self.prior, self.space, self.outcome = prior, space, outcome
        self.unit = registry.declaration(Prior, prior).unit
        estimate = self._estimate(space.probe_rows)
        known = np.isfinite(estimate.mean)
        self.knows_any = bool(known.any())
        # Even where it sees no difference, results differ by as much as it errs within one lab.
        off = np.resize([1, -1], known.sum()) * estimate.sd_within[known] / 2
        self.typical = estimate.mean[known] + off

    def _equivalents(self, rows: np.ndarray) -> tuple[list[Reactant | None], np.ndarray]:
        """The reacting materials, and the (rows, materials) equivalents of each in each row."""
        space, reactants, columns = self.space, [], []
        for part, doses in zip(space.spec.parts, equivalents(space.composition(rows)), strict=True):
            for dose, moles in doses.items():
                for name in _reacting(space.spec, part, dose.names if part.is_choice else [dose]):
                    own = np.where(lookup(dose, name.__eq__), moles, 0)
                    columns.append(np.resize(own, len(rows)))
                    reactants.append(_reactant(space.spec, part, name))
        return reactants, np.array(columns).reshape(len(columns), len(rows)).T

    def _estimate(self, rows: np.ndarray) -> PriorEstimate:
        reactants, equivalents = self._equivalents(rows)
        has_structure = np.array([each is not None for each in reactants])
        is_said = np.isfinite(equivalents).all(axis=1) & ~equivalents[:, ~has_structure].any(axis=1)
        is_used = has_structure & equivalents[is_said].any(axis=0)
        found = np.full((3, len(rows)), np.nan)
        if is_used.any():
            used = [
                each for each, counts in zip(reactants, is_used, strict=True) if each and counts
            ]
            with registry.naming_plugin_in_errors(Prior, self.prior):
                estimate = _loaded(self.prior).predict(used, equivalents[is_said][:, is_used])
            found[:, is_said] = estimate.mean, estimate.sd, estimate.sd_within
        units = self.unit, self.outcome.unit
        zero, step = convert(0, *units), convert_difference(1, *units)
        return PriorEstimate(zero + step * found[0], step * found[1], step * found[2])

    def values(self, rows: np.ndarray) -> np.ndarray:
        """The prior's value for each row in the outcome's unit; NaN where it cannot say."""
        return self._estimate(rows).mean

    def unaided(self, rows: np.ndarray) -> Prediction:
        """The prior's prediction, with intervals that include the differences between labs."""
        estimate = self._estimate(rows)
        return Prediction(
            estimate.mean, estimate.sd_within, estimate.sd, Scale(*self.outcome.plausible or ())
        )


def prior_sources(space: Sampler, outcome: Outcome) -> list[PriorSource]:
    """The outcome's built-in prior as a list of one; empty if none can predict in this space."""
    if not (prior := prior_for(space.spec, outcome)):
        return []
    if (prior, outcome) not in space.source_models:
        space.source_models[prior, outcome] = PriorSource(prior, space, outcome)
    return [source_model] if (source_model := space.source_models[prior, outcome]).knows_any else []
