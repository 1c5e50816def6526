"""`campaign record ID --kinetics FILE --kinetics FILE ...`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from campaign.plugin import CampaignError, Message, Remedy
from campaign.plugin.analyses import read_inputs
from campaign.plugin.protocols import Reading
from campaign_thermal.kinetics.analysis import Kinetics
from campaign_thermal.kinetics.findings import kinetics_of
from campaign_thermal.kinetics.inputs import KineticsInputs
from campaign_thermal.kinetics.summary import all_warnings


def measure(
    paths: Sequence[Path], methods: Sequence[str], options: Mapping[str, str]
) -> list[Reading]:
    """An activation energy in kJ/mol or a heat of cure in J/g, for each method.

    All the files together are one specimen. Raises CampaignError if a method finds no value.
    """
    result = kinetics_of(read_inputs(KineticsInputs, options, {"files": paths}))
    return [_reading(result, method, paths) for method in methods]


def _reading(result: Kinetics, method: str, paths: Sequence[Path]) -> Reading:
    warnings = all_warnings(result)
    details: dict[str, object] = {"programmes": [run.programme for run in result.runs]}
    if method == "kinetics_enthalpy":
        heat = result.enthalpy_j_g
        if heat is None or not (result.modelling or len(result.runs) < 3):
            remedy = "It takes heat flow, the sample's mass, and a cure that ends."
            raise CampaignError(
                "These runs give no heat of cure.", Message.joined([remedy, *warnings])
            )
        return Reading(method, round(heat, 1), "J/g", paths, details, warnings)
    energy = result.ea_kj_mol
    if method == "kinetics_kissinger":
        energy = result.kissinger.ea_kj_mol if result.kissinger else None
    if energy is None:
        remedy = (
            Message.joined(warnings) or "Kissinger's method takes ramps at three heating rates."
        )
        raise CampaignError("These runs give no activation energy.", remedy)
    if energy.low <= 0:
        raise CampaignError(
            f"These runs leave the activation energy open: {energy.low:.0f} to {energy.high:.0f} "
            "kJ/mol.",
            Message(
                "Add heating rates further apart. To look at them, ",
                Remedy(command="analyze kinetics", example="FILES"),
                ".",
            ),
        )
    details["interval_kj_mol"] = [round(energy.low, 2), round(energy.high, 2)]
    return Reading(method, round(energy.value, 2), "kJ/mol", paths, details, warnings)
