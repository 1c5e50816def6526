"""A formulation as the laws see it: liquids and solids, with premixes taken apart."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from campaign.composition import Composition
from campaign.composition.columns import lookup
from campaign.domain import ABSENT, DataSheet, Group, Material, Part, SearchSpace
from campaign.domain.part import OTHER
from campaign.laws.law import Coefficient

Role = Literal["resin", "amine", "anhydride", "polyol", "isocyanate", "other", "solid"]
ROLES: dict[Group, Role] = {
    Group.EPOXY: "resin",
    Group.ISOCYANATE: "isocyanate",
    Group.ACTIVE_HYDROGEN: "amine",
    Group.ANHYDRIDE: "anhydride",
    Group.HYDROXYL: "polyol",
}
USUAL_DENSITY = {False: 1.1, True: 2.6}  # g/cm³, of a liquid and of a solid
TRACE = 1e-9


@dataclass(frozen=True)
class Constituent:
    """A solid, or a liquid: a whole material, a content, or what a premix holds besides."""

    material: Material
    part: Part
    """The first part that brings it."""
    role: Role
    moles_per_gram: float = 0.0
    """Of the groups that react here."""

    @property
    def sheet(self) -> DataSheet:
        """Its data sheet."""
        return self.material.data_sheet

    @property
    def density(self) -> float:
        """In g/cm³; what is usual, where it is not stated."""
        is_premix = bool(self.material.solids) and self.role != "solid"
        return (not is_premix and self.material.density) or USUAL_DENSITY[self.role == "solid"]

    def coefficient(self, key: str, mean: float, sd: float) -> Coefficient:
        """A number of this material's that no data sheet gives."""
        first = self.material
        while first.like:
            first = first.like
        return Coefficient(self.material.name, key, mean, sd, family=first.name)

    def figure(
        self, key: str, sd: float, usual: float, usual_sd: float, *, is_log: bool = True
    ) -> Coefficient:
        """Its data sheet's figure, within `sd`; or else the usual one, within `usual_sd`."""
        stated = getattr(self.sheet, key)
        value, sd = (usual, usual_sd) if stated is None else (stated, sd)
        found = self.coefficient(key, math.log(value) if is_log else value, sd)
        return replace(found, basis="missing" if stated is None else "data sheet", is_log=is_log)


def _moles(space: SearchSpace, part: Part, material: Material) -> dict[Group, float]:
    weights = space.reaction.groups(material, part) if space.reaction else {}
    return {group: 1 / weight if weight > 0 else 0.0 for group, weight in weights.items()}


def _states(material: Material, key: str) -> bool:
    """Whether it, or a liquid in it, has this figure."""
    inside = (each.material for each in material.contents if not each.material.is_solid)
    return getattr(material.data_sheet, key) is not None or any(_states(m, key) for m in inside)


def _taken_apart(
    space: SearchSpace, part: Part, material: Material, key: str
) -> Iterator[tuple[Constituent, float]]:
    """A material's constituents and their mass shares. Its own figure wins over its contents'."""
    if material.is_solid:
        yield Constituent(material, part, "solid"), 1.0
        return
    is_whole = getattr(material.data_sheet, key) is not None or (
        not _states(material, key) and not _are_on_the_shelf(material)
    )
    moles = _moles(space, part, material)
    rest, rest_moles = 1.0, sum(moles.values())
    for content in material.contents:
        for each, share in _taken_apart(space, part, content.material, key):
            if each.role == "solid" or not is_whole:
                yield each, content.share * share
                rest -= content.share * share
                rest_moles -= content.share * share * each.moles_per_gram
    if rest > TRACE:
        role = next((role for group, role in ROLES.items() if group in moles), "other")
        yield Constituent(material, part, role, max(rest_moles, 0.0) / rest), rest


def _are_on_the_shelf(material: Material) -> bool:
    """Whether each of its contents is a material that the lab has described."""
    return all(each.material != Material(each.material.name) for each in material.contents)


class Constituents:
    """The `liquids` and `solids` of a space, as the law for the figure `key` reads them."""

    def __init__(self, space: SearchSpace, key: str) -> None:
        found: dict[str, Constituent] = {}
        self._shares: list[dict[str, dict[str, float]]] = []
        for part in space.parts:
            # An old result may name a choice that the campaign lacks.
            unlisted = {OTHER: Material(f"{part.name} {OTHER}")} if part.is_choice else {}
            self._shares.append({})
            for name, material in (part.materials | unlisted).items():
                shares = self._shares[-1][name] = {}
                for each, share in _taken_apart(space, part, material, key):
                    found.setdefault(each.material.name, each)
                    shares[each.material.name] = shares.get(each.material.name, 0.0) + share
        self.space, self.key = space, key
        self.liquids = [each for each in found.values() if each.role != "solid"]
        self.solids = [each for each in found.values() if each.role == "solid"]
        self._column = {c.material.name: i for i, c in enumerate(self.liquids + self.solids)}

    @property
    def is_stated(self) -> bool:
        """Whether any liquid has the figure."""
        return any(getattr(each.sheet, self.key) is not None for each in self.liquids)

    def grams(self, batch: Composition, count: int, side: str = "") -> np.ndarray:
        """(count, liquids + solids): the grams of each in `count` runs, or on one side of them."""
        grams = np.zeros((count, len(self._column)))
        doses = batch.side(side) if side else batch.doses
        for shares, masses in zip(self._shares, doses, strict=True):
            for dose, mass in masses.items():
                mass = np.nan_to_num(mass).clip(0)
                for name in [dose] if isinstance(dose, str) else set(dose.names) - {ABSENT}:
                    own = mass * lookup(dose, name.__eq__)
                    for each, share in shares.get(name, shares.get(OTHER, {})).items():
                        grams[:, self._column[each]] += share * own
        return grams

    def fractions(self, grams: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The liquids' shares of their own mass, and the solids' shares of the whole volume."""
        count = len(self.liquids)
        volumes = grams / [each.density for each in self.liquids + self.solids]
        return shares_of(grams[:, :count]), shares_of(volumes)[:, count:]


def shares_of(amounts: np.ndarray) -> np.ndarray:
    """Each row's amounts as shares that sum to 1; equal ones for a row that has nothing."""
    amounts = np.where(amounts.sum(axis=1, keepdims=True) > 0, amounts, 1.0)
    return amounts / amounts.sum(axis=1, keepdims=True)
