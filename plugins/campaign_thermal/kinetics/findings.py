"""The analysis `kinetics`: from DSC runs to an activation energy and a cure model."""

from dataclasses import replace

from campaign.plugin import CampaignError, Message, Remedy
from campaign.plugin.analyses import Findings, Step
from campaign_thermal.kinetics.analysis import MODEL_FREE, FitOptions, Kinetics, analyse
from campaign_thermal.kinetics.document import answers, document
from campaign_thermal.kinetics.inputs import KineticsInputs
from campaign_thermal.kinetics.landmarks import landmarks
from campaign_thermal.kinetics.loading import load_runs
from campaign_thermal.kinetics.summary import all_warnings, as_json, as_model


def kinetics_of(inputs: KineticsInputs) -> Kinetics:
    """Read the files and analyse their runs. The readers' notes are added to the warnings.

    Raises CampaignError if a file shows no cure, or the model that is asked for cannot be had.
    """
    if inputs.ea and inputs.model in ("kamal-sourour-2e", MODEL_FREE):
        hint = Message(Remedy("ea", leave_out=True), ".")
        raise CampaignError("This model has more than one activation energy.", hint, field="ea")
    runs, notes = load_runs(inputs)
    result = analyse(runs, FitOptions(inputs.model, inputs.ea, inputs.full_heat is not None))
    if inputs.model == MODEL_FREE and result.modelling and not result.model_free:
        raise CampaignError(
            "Too few of these runs cover the same conversions for a model-free law.",
            Message(
                "Add runs that follow the cure from start to end, or ",
                Remedy("model", leave_out=True),
                ".",
            ),
        )
    return replace(result, warnings=[*result.warnings, *notes])


def analyze_kinetics(inputs: KineticsInputs) -> Findings:
    """The kinetics of one resin, with its model if the runs give one. Raises as `kinetics_of`."""
    result = kinetics_of(inputs)
    model, steps = as_model(result), []
    if model:
        oven = {"max-temperature": f"{_first_oven_c(result):g} °C"}
        steps = [
            Step("cure-cycle", "The shortest way to a degree of cure.", oven),
            Step("own-schedule", "Check the one that you use now."),
            Step("thick-part", "How hot a casting gets inside as it cures."),
        ]
    return Findings(
        document(result),
        as_json(result),
        answers(result),
        all_warnings(result),
        model.text if model else None,
        steps,
    )


def _first_oven_c(result: Kinetics) -> float:
    """An oven to try first, which the runs cover: the slowest ramp's peak, or the hottest hold."""
    if peaks_c := [landmarks(run).peak_c for run in result.runs if run.is_ramp]:
        return 5 * round(min(peaks_c) / 5)
    return round(max(run.hold_c for run in result.runs))
