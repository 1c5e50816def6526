"""The quantities that every formulation has. Each is one function of a composition."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from campaign.composition.columns import Column, quotient
from campaign.composition.composition import Composition
from campaign.domain import Limit, Measure, Quantity, SearchSpace


def cost(batch: Composition) -> Column:
    """The price of a kilogram of the mixture."""
    return quotient(batch.total(batch.space.prices), batch.total_g)


def cost_per_l(batch: Composition) -> Column:
    """The price of a litre of the mixture."""
    return quotient(batch.total(batch.space.prices), batch.volume_ml)


def density(batch: Composition) -> Column:
    """The mixture's density in g/cm³, if volumes add."""
    return quotient(batch.total_g, batch.volume_ml)


def index(batch: Composition) -> Column:
    """The stoichiometric index."""
    return batch.stoichiometric_index


def ratio_mass(batch: Composition) -> Column:
    """Side A over side B, by mass."""
    return batch.ratio(by_volume=False)


def ratio_volume(batch: Composition) -> Column:
    """Side A over side B, by volume."""
    return batch.ratio(by_volume=True)


def solids_vol_percent(batch: Composition) -> Column:
    """The per cent of the mixture's volume that is solids, those inside premixes too."""
    return quotient(100 * batch.total(batch.space.solids_ml_per_gram), batch.volume_ml)


def _missing(space: SearchSpace, what: str, values: Mapping[str, float]) -> str:
    """What the space lacks to compute a quantity from this value of its materials; or ''."""
    if not space.parts:
        return "something that is mixed"
    offered = (name for name, each in space.materials.items() if each.available)
    names = {space.materials[n].name: 0 for n in offered if math.isnan(values.get(n, math.nan))}
    return f"{what} for {', '.join(names)}" if names else ""


def missing_densities(space: SearchSpace) -> str:
    """What the space lacks to compute a volume; or ''."""
    return _missing(space, "a density", space.ml_per_gram)


def built_in(space: SearchSpace) -> dict[str, Quantity]:
    """The quantities of any space, by name, each with what this space lacks for it."""
    prices, volumes = _missing(space, "a price (per kg)", space.prices), missing_densities(space)
    sides = "" if {part.side for part in space.parts} - {"A"} else "a part on side B"
    has_groups = all(any(kind.values()) for kind in space.moles_per_gram)
    solids = _missing(space, "a density of the solids", space.solids_ml_per_gram)
    if not any(each.solids for each in space.materials.values()):
        solids = "a material with a particle size or shape"
    return {
        "cost": Quantity(cost, "per kg", prices),
        "cost_per_l": Quantity(cost_per_l, "per l", prices or volumes),
        "density": Quantity(density, "g/cm³", volumes),
        "index": Quantity(index, "", "" if has_groups else "equivalent weights on both sides"),
        "ratio_mass": Quantity(ratio_mass, "", sides),
        "ratio_volume": Quantity(ratio_volume, "", sides or volumes),
        "solids_vol_percent": Quantity(solids_vol_percent, "vol%", volumes or solids),
    }


@dataclass(frozen=True)
class Input:
    """One of a run's inputs. `usual` is its value where the run does not state it."""

    name: str
    usual: float = math.nan

    def __call__(self, batch: Composition) -> Column:
        """Its value."""
        value = batch.given.get(self.name)
        return self.usual if value is None else value


@dataclass(frozen=True)
class Mean:
    """The mean of a figure over the mixture; or the fraction of it that a material or content is.

    A material that lacks one of the lab's own properties has none of it.
    """

    name: str
    is_by_volume: bool

    def _per_gram(self, space: SearchSpace) -> dict[str, float]:
        is_own = any(self.name in each.properties for each in space.materials.values())
        is_content = not is_own and any(self.name in m.shares for m in space.materials.values())
        found = {}
        for name, each in space.materials.items():
            if is_content:
                found[name] = (each.ml_per_gram if self.is_by_volume else each.shares).get(
                    self.name, 0.0
                )
            else:
                value = each.figures.get(self.name, 0.0 if is_own else math.nan)
                found[name] = value * (each.ml_per_gram[each.name] if self.is_by_volume else 1.0)
        return found

    def lacks(self, space: SearchSpace) -> str:
        """What the space lacks to compute it; or ''."""
        volumes = missing_densities(space) if self.is_by_volume else ""
        what = f"a density of {self.name}" if self.is_by_volume else f"a {self.name}"
        return volumes or _missing(space, what, self._per_gram(space))

    def __call__(self, batch: Composition) -> Column:
        """Its value."""
        whole = batch.volume_ml if self.is_by_volume else batch.total_g
        return quotient(batch.total(self._per_gram(batch.space)), whole)


@dataclass(frozen=True)
class Dosage:
    """A weighted sum of materials' grams, in phr or in weight per cent."""

    weights: Mapping[str, float]
    """Every material of the space has one."""
    measure: Measure

    def _in_measure(self, batch: Composition) -> Callable[[Column], Column]:
        return batch.phr if self.measure == Measure.PHR else batch.wt_percent

    def __call__(self, batch: Composition) -> Column:
        """Its value."""
        return self._in_measure(batch)(batch.total(self.weights))

    def per_gram(self, batch: Composition) -> Column:
        """The most that one gram of a material changes it."""
        return self._in_measure(batch)(max(map(abs, self.weights.values())))

    def limit(self, name: str, low: float, high: float, keys: tuple[str | int, ...]) -> Limit:
        """A limit on it, which holds to a step of the balance if it is narrower."""
        return Limit(name, self, low, high, keys, self.per_gram)
