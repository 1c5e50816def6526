"""The quantities that every formulation has. Each is one function of a composition."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from campaign.composition.columns import Column, quotient
from campaign.composition.composition import Composition
from campaign.domain import Limit, Measure, Quantity, SearchSpace


def cost(batch: Composition) -> Column:
    """The price of a kilogram of the mixture."""
    return quotient(batch.total(batch.space.prices), batch.total_g)


def _missing(space: SearchSpace, what: str, known: Mapping[str, float]) -> str:
    """What the space lacks to compute a quantity from this value of its materials; or ''."""
    if not space.parts:
        return "something that is mixed"
    names = [n for n, each in space.materials.items() if each.available and n not in known]
    return f"{what} for {', '.join(names)}" if names else ""


def built_in(space: SearchSpace) -> dict[str, Quantity]:
    """The quantities of any space, by name, each with what this space lacks for it."""
    prices = _missing(space, "a price: (per kg)", space.prices)
    return {"cost": Quantity(cost, "per kg", prices)}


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
