"""The options of `analyze cure-cycle` that describe a thick part."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Annotated

from typer import Option

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign.plugin.tables import parse_number
from campaign_thermal.cycle.part import Part
from campaign_thermal.kinetics.options import number_option

ThicknessOption = Annotated[
    float | None, number_option("MM", 0.01, 500, "Of a part that heats itself as it cures.")
]
ConductivityOption = Annotated[
    float | None, number_option("W_MK", 0.01, 100, "The part's, in W/(m K); resin has about 0.2.")
]
HeatCapacityOption = Annotated[
    float | None, number_option("J_GK", 0.2, 5, "The part's, in J/(g K); resin has about 1.8.")
]
DensityOption = Annotated[
    float | None, number_option("KG_M3", 20, 10000, "The part's, in kg/m³; resin has about 1150.")
]
HeatTransferOption = Annotated[
    list[str] | None,
    Option(
        metavar="W_M2K",
        help="From the oven to the faces, in W/(m² K), or `held` at its temperature. Give it twice "
        "if the faces differ.",
    ),
]


def part_from_options(
    thickness_mm: float | None,
    conductivity_w_mk: float | None,
    heat_capacity_j_gk: float | None,
    density_kg_m3: float | None,
    heat_transfer: Sequence[str] | None,
) -> Part | None:
    """The thick part that the options describe; None if they give no thickness.

    Raises CampaignError if only some are given. Nothing is assumed, since each can move the peak by
    tens of kelvin.
    """
    values_by_example = {
        Remedy("conductivity", example="0.2"): conductivity_w_mk,
        Remedy("heat-capacity", example="1.8"): heat_capacity_j_gk,
        Remedy("density", example="1150"): density_kg_m3,
        Remedy("heat-transfer", example="held"): heat_transfer,
    }
    if thickness_mm is None:
        if given := [example.field for example, value in values_by_example.items() if value]:
            raise needs_thickness(given[0])
        return None
    if not (conductivity_w_mk and heat_capacity_j_gk and density_kg_m3 and heat_transfer):
        missing = [example for example, value in values_by_example.items() if not value]
        hint = Message(
            "For unfilled resin in a heated metal mould, ", Message.joined(missing, ", "), "."
        )
        if not heat_transfer:
            hint += Message(
                " In an oven's air, ", Field("heat-transfer"), " is about 10, or 30 with a fan."
            )
        cause = "A thick part's temperature depends on how it passes on heat."
        raise CampaignError(cause, hint, field=missing[0].field)
    if len(heat_transfer) > 2:
        raise CampaignError(
            "A part has two faces.", "Give it once or twice.", field="heat-transfer"
        )
    faces = (_coefficient(heat_transfer[0]), _coefficient(heat_transfer[-1]))
    return Part(thickness_mm, conductivity_w_mk, heat_capacity_j_gk, density_kg_m3, faces)


def needs_thickness(option: str) -> CampaignError:
    """The error for an option that was given for a thick part, though no thickness was."""
    cause = Message(Field(option), " is for a thick part.")
    return CampaignError(cause, Message(Remedy("thickness", example="MM"), "."), field="thickness")


def _coefficient(typed: str) -> float:
    if typed.strip().casefold() in ("held", "inf"):
        return math.inf
    try:
        value = parse_number(typed)
    except CampaignError:
        value = math.nan
    if not value >= 0:
        remedy = "Give W/(m² K), 0 for an insulated face, or the word held."
        raise CampaignError(f"'{typed[:40]}' is no coefficient.", remedy, field="heat-transfer")
    return value
