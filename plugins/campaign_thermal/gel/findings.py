"""The analysis `gel`: from rheometer exports to the gel time and the conversion at gel."""

from campaign.plugin import Field, Message
from campaign.plugin.analyses import Findings, Step
from campaign_thermal.gel.analysis import cautions, find_gels
from campaign_thermal.gel.conversion import SampleHistory, gel_conversion
from campaign_thermal.gel.inputs import GelInputs
from campaign_thermal.gel.view import GelResult, answers, as_json, as_saved, document
from campaign_thermal.kinetics.model_file import read_model
from campaign_thermal.readers import read_runs


def analyze_gel(inputs: GelInputs) -> Findings:
    """Each sample's gel times in s. Raises CampaignError if a file or the model cannot be used."""
    kinetics = read_model(inputs.model, inputs.allow_poor_fit) if inputs.model else None
    runs = [run for path in inputs.files for run in read_runs(path, "rheometer", inputs.reading)]
    gels, history = (
        find_gels(runs),
        SampleHistory(inputs.delay, inputs.delay_temperature, inputs.hold),
    )
    results: list[GelResult] = [
        (gel, gel_conversion(gel, kinetics.law, history) if kinetics else None) for gel in gels
    ]
    warnings = [*cautions(gels), *(kinetics.warnings if kinetics else ())]
    warnings += [
        Message(
            f"{gel.name}: a conversion of {alpha.best:.2f} at gel is not plausible. Check that "
            "the model is of this resin, the temperature, and ",
            Field("delay"),
            ".",
        )
        for gel, alpha in results
        if alpha and alpha.best is not None and not 0.02 < alpha.best < 0.95
    ]
    saved = as_saved(results)
    has_conversion = any(each.alpha is not None for each in saved.samples)
    return Findings(
        document(results),
        as_json(results, warnings),
        answers(results),
        warnings,
        saved.text,
        [Step("cure-cycle", "See when in a schedule the resin gels.")] if has_conversion else [],
    )
