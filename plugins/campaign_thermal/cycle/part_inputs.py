"""The thick part that the inputs of a cure cycle describe."""

from __future__ import annotations

import math

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign.plugin.tables import convert, parse_number, split_unit
from campaign_thermal.cycle.inputs import CycleInputs
from campaign_thermal.cycle.part import Part


def part_of(inputs: CycleInputs) -> Part | None:
    """The thick part that the inputs describe; None if they give no thickness.

    Raises CampaignError if only some are given. Nothing is assumed, since each can move the peak by
    tens of kelvin.
    """
    thickness_mm, heat_transfer = inputs.thickness, inputs.heat_transfer
    conductivity_w_mk, heat_capacity_j_gk = inputs.conductivity, inputs.heat_capacity
    density_kg_m3 = inputs.density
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
        digits, unit = split_unit(typed)
        value = convert(parse_number(digits), unit, "W/(m² K)")
    except CampaignError:
        value = math.nan
    if not value >= 0:
        remedy = "Give W/(m² K), 0 for an insulated face, or the word held."
        raise CampaignError(f"'{typed[:40]}' is no coefficient.", remedy, field="heat-transfer")
    return value
