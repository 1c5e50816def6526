"""A plugin's knowledge of an epoxy from its structures, such as the literature's Tg."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from campaign.composition.columns import lookup, quotient
from campaign.composition.composition import equivalents
from campaign.domain import ABSENT, Group, Outcome, Part, SearchSpace
from campaign.domain.stoichiometry import EPOXY_CURE
from campaign.domain.units import convert, convert_difference, quantity
from campaign.extensions import registry
from campaign.extensions.declarations import Prior
from campaign.extensions.protocols import OutcomePrior, PriorEstimate, Reactant, Role
from campaign.laws.law import Coefficient, Law
from campaign.spaces.sampler import Sampler

LITERATURE = "the literature"
WIDENED = np.array([[1.5], [1.2]])
"""A prior's errors have their tails in them, which the model adds again: before any result by the
first factor, and afterwards by at least the second."""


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

    The prior's word must be the outcome's property or start its name, as in tg_dma, and its unit
    must be of the same quantity. The space must be an epoxy with structures.
    """
    has_structures = any(each.smiles for each in spec.materials.values())
    if not (outcome.prior and outcome.unit and has_structures and spec.reaction is EPOXY_CURE):
        return None
    words = (outcome.measures, re.split(r"[\W_]", outcome.prior)[0].casefold())
    fitting = (
        name
        for name, each in registry.loadable(Prior).items()
        if each.outcome.casefold() in words and quantity(each.unit) == quantity(outcome.unit)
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


class Literature:
    """The prior called `prior`, for the rows of a space, in `unit`.

    Where it cannot judge a material, the row's others of that role take over its equivalents, or
    else the standard one: the first of that role which it can judge.
    """

    def __init__(self, prior: str, space: Sampler, unit: str) -> None:
        self.prior, self.space, self.unit = prior, space, unit
        self._judged: dict[tuple[str, str], Reactant | None] = {}
        self.reactants = {
            part.materials[name].name: reactant
            for part in space.spec.parts
            for name in _reacting(space.spec, part, list(part.ingredients))
            if (reactant := self._judge(part, name))
        }
        """The materials that it can judge, by name."""
        self.standard = {each.role: each for each in reversed(self.reactants.values())}
        self.knows_any = len(self.standard) == 2
        if self.knows_any:
            probed, _ = self._estimate(space.probe_rows)
            known = np.isfinite(probed.mean)
            self.knows_any = bool(known.any())
        if self.knows_any:
            self.usual, self.spread = probed.mean[known].mean(), probed.mean[known].std()
            self.residual_sd = float(np.median(probed.sd_within[known]))
            self.level_sd = float(self._beyond(probed.sd[known], self.residual_sd).min())

    @staticmethod
    def _beyond(sd: np.ndarray, explained: float) -> np.ndarray:
        return np.sqrt((sd**2 - explained**2).clip(0))

    def _judge(self, part: Part, name: str) -> Reactant | None:
        if (part.name, name) not in self._judged:
            reactant = _reactant(self.space.spec, part, name)
            with registry.naming_plugin_in_errors(Prior, self.prior):
                is_known = reactant and not _loaded(self.prior).declines(reactant)
            self._judged[part.name, name] = reactant if is_known else None
        return self._judged[part.name, name]

    def _predicted(self, moles: dict[Reactant, np.ndarray]) -> PriorEstimate:
        table = np.column_stack(list(moles.values()))
        is_said = np.isfinite(table).all(axis=1) & table.any(axis=1)
        is_used, found = table[is_said].any(axis=0), np.full((3, len(table)), np.nan)
        if used := [each for each, counts in zip(moles, is_used, strict=True) if counts]:
            with registry.naming_plugin_in_errors(Prior, self.prior):
                estimate = _loaded(self.prior).predict(used, table[is_said][:, is_used])
            found[:, is_said] = estimate.mean, estimate.sd, estimate.sd_within
        units = registry.declaration(Prior, self.prior).unit, self.unit
        zero, step = convert(0, *units), convert_difference(1, *units)
        return PriorEstimate(zero + step * found[0], *(step * found[1:] / WIDENED))

    def _estimate(self, rows: np.ndarray) -> tuple[PriorEstimate, np.ndarray]:
        """The estimates, and the largest share of a role's equivalents that others took over."""
        spec, none = self.space.spec, np.zeros(len(rows))
        moles, unjudged = (
            dict.fromkeys(self.standard.values(), none),
            dict.fromkeys(self.standard, none),
        )
        for part, doses in zip(spec.parts, equivalents(self.space.composition(rows)), strict=True):
            for dose, amount in doses.items():
                for name in _reacting(spec, part, dose.names if part.is_choice else [dose]):
                    own = none + np.where(lookup(dose, name.__eq__), amount, 0)
                    if reactant := self._judge(part, name):
                        moles[reactant] = moles.get(reactant, none) + own
                    else:
                        groups = spec.reacting_groups.get(
                            name, [Group.EPOXY] * (not part.is_indexed)
                        )
                        role: Role = "resin" if Group.EPOXY in groups else "hardener"
                        unjudged[role] = unjudged[role] + own
        taken_over = none
        for role, standard in self.standard.items():
            judged = sum((each for r, each in moles.items() if r.role == role), none)
            share = quotient(unjudged[role], judged + unjudged[role], by_zero=0.0)
            factor = 1 + quotient(unjudged[role], judged, by_zero=0.0)
            moles |= {r: factor * each for r, each in moles.items() if r.role == role}
            moles[standard] = moles[standard] + unjudged[role] * (judged == 0)
            taken_over = np.maximum(taken_over, share)
        return self._predicted(moles), np.nan_to_num(taken_over)

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        """(rows, 4): its value; its error beyond the usual; the share that it cannot judge; and 1
        where it gives no value, for which the usual one stands in."""
        estimate, taken_over = self._estimate(rows)
        is_silent = ~np.isfinite(estimate.mean + estimate.sd)
        usual_sd = float(np.hypot(self.level_sd, self.residual_sd))
        beyond = self._beyond(estimate.sd, usual_sd)
        value = np.where(is_silent, self.usual, estimate.mean)
        error = np.where(is_silent, np.hypot(self.spread, 1.5 * usual_sd), beyond)
        return np.column_stack([value, error, taken_over, is_silent])

    def with_standard_partners(self, names: list[str]) -> dict[str, float]:
        """Its value for each of these materials with the standard partner, at stoichiometry."""
        moles = {each: np.zeros(len(names)) for each in self.reactants.values()}
        for row, name in enumerate(names):
            for each in (
                self.standard | {self.reactants[name].role: self.reactants[name]}
            ).values():
                moles[each][row] = 1.0
        values = np.nan_to_num(self._predicted(moles).mean, nan=self.usual)
        return dict(zip(names, values.tolist(), strict=True))

    def law(self) -> Law:
        """It alone as a law."""
        unknown = float(np.hypot(self.spread, self.residual_sd))
        prior = [
            Coefficient("", "error on unusual structures", 0.0, 1.0),
            Coefficient("", "effect of what it cannot judge", 0.0, 2 * unknown),
        ]
        return Law(
            LITERATURE,
            "linear",
            prior,
            4,
            self.inputs,
            lambda x, theta: x[..., 0] + (x[..., 1:3] * theta).sum(-1),
            self.level_sd,
            self.residual_sd,
        )
