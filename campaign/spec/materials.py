"""A material as a campaign file or a shelf gives it."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from campaign.domain import Group, Material
from campaign.domain.material import KOH_MG_PER_MOLE, NCO_G_PER_100_MOLES
from campaign.spec.values import Name, Positive, Price, without_percent
from campaign.yaml_file import Strict, invalid

DENSEST_G_PER_CM3 = 25


class Product(Strict):
    """What any material may have: a structure, a price per kg, and whether it is in stock."""

    smiles: str | None = None
    structure: str | None = None
    price: Price | None = None
    available: bool = True

    @model_validator(mode="after")
    def _one_structure(self) -> Self:
        if self.smiles and self.structure:
            raise invalid("Give either smiles: or structure: (a .mol2, .mol or .sdf file).")
        return self


class MaterialSpec(Product):
    """A material on the shelf, with the figures of its data sheet.

    Equivalent weights are in g/mol, the OH number in mg KOH/g and the density in g/cm³.
    """

    eew: Positive | None = None
    ahew: Positive | None = None
    anhydride_ew: Positive | None = None
    oh_number: Positive | None = None
    nco_percent: Annotated[float, Field(gt=0, lt=100), BeforeValidator(without_percent)] | None = (
        None
    )
    density: Positive | None = None
    lot: Name | None = None

    @model_validator(mode="after")
    def _plausible(self) -> Self:
        if self.density and self.density > DENSEST_G_PER_CM3:
            raise invalid(
                f"A density is in g/cm³. Did you mean {self.density / 1000:g}?", "density"
            )
        if self.nco_percent and self.nco_percent < 0.5:
            hint = f"Did you mean {100 * self.nco_percent:g}?"
            raise invalid(f"nco_percent is in per cent. {hint}", "nco_percent")
        return self

    @property
    def equivalent_weights(self) -> dict[Group, float]:
        """Grams per mole of each reactive group, with an OH number or NCO content converted."""
        weights = {
            Group.EPOXY: self.eew,
            Group.ACTIVE_HYDROGEN: self.ahew,
            Group.ANHYDRIDE: self.anhydride_ew,
            Group.HYDROXYL: self.oh_number and KOH_MG_PER_MOLE / self.oh_number,
            Group.ISOCYANATE: self.nco_percent and NCO_G_PER_100_MOLES / self.nco_percent,
        }
        return {group: weight for group, weight in weights.items() if weight}

    def to_domain(self, name: str) -> Material:
        """The Material that these settings describe."""
        weights = self.equivalent_weights
        return Material(
            name, weights, self.smiles, self.price, self.density, self.lot, self.available
        )
