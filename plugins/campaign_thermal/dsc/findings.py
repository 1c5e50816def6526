"""The analysis `dsc`: from exports to Tg, the cure exotherm and the degree of cure."""

from collections.abc import Callable

from campaign.plugin import CampaignError
from campaign.plugin.analyses import Findings, Step
from campaign_thermal.dsc import view
from campaign_thermal.dsc.analysis import DscAnalysis, analyse
from campaign_thermal.dsc.degree import degree_of_cure, total_heat_j_g
from campaign_thermal.dsc.inputs import DscInputs
from campaign_thermal.readers import read_run, read_runs
from campaign_thermal.run import Run


def analyser(inputs: DscInputs) -> Callable[[Run], DscAnalysis]:
    """A function that analyses a run as the inputs say. Their blank is read once, here."""
    reading = inputs.reading.for_another_sample()
    blank = read_run(inputs.blank, "dsc", reading) if inputs.blank else None
    return lambda run: analyse(
        run, inputs.segment, inputs.baseline, inputs.limits, blank, inputs.window
    )


def analyze_dsc(inputs: DscInputs) -> Findings:
    """The events of each run in the files. Raises CampaignError if a file cannot be read.

    A result that needs an unknown mass is refused, with the plots.
    """
    total_j_g = None
    if inputs.total_heat is not None:
        total_j_g = total_heat_j_g(inputs.total_heat, inputs.reading, inputs.baseline)
    runs = [run for path in inputs.files for run in read_runs(path, "dsc", inputs.reading)]
    analyses = list(map(analyser(inputs), runs))
    try:
        for each in analyses:
            if each.cure_leg and not (each.per_mass or each.glass_leg):
                each.enthalpy_j_g()  # raises: the only result needs the mass
        analysed = [(a, degree_of_cure(a, total_j_g) if total_j_g else None) for a in analyses]
    except CampaignError as refusal:
        return Findings(view.as_document([(each, None) for each in analyses]), {}, refusal=refusal)
    steps = []
    if total_j_g:
        passes = {"files": "tables", "total-heat": "total-heat", "exotherm": "exotherm"}
        steps.append(
            Step("tg-cure", "Fit a curve through several partly cured samples.", {}, passes)
        )
    elif any(each.cure_leg for each in analyses):
        passes = {each: each for each in ("files", "exotherm", "column", "unit")}
        steps.append(
            Step("kinetics", "Scans at three heating rates give a cure model.", {}, passes)
        )
    answers = [answer for each in analysed for answer in view.answers(*each, len(runs) > 1)]
    return Findings(view.as_document(analysed), view.as_json(analysed), answers, next_steps=steps)
