"""The analysis `dma`: from exports to Tg, the moduli and the crosslink density."""

from campaign.plugin import CampaignError
from campaign.plugin.analyses import Findings
from campaign_thermal.dma import view
from campaign_thermal.dma.analysis import DmaOptions, analyse
from campaign_thermal.dma.inputs import DmaInputs
from campaign_thermal.dma.moduli import ModuliOptions
from campaign_thermal.dma.transition import NoTransition
from campaign_thermal.readers import read_runs


def options_of(inputs: DmaInputs) -> DmaOptions:
    """What the inputs say about how to analyse a sweep."""
    moduli = ModuliOptions(inputs.modulus, inputs.glassy_at, inputs.rubbery_at)
    return DmaOptions(inputs.segment, inputs.frequency, inputs.window, moduli)


def analyze_dma(inputs: DmaInputs) -> Findings:
    """The transition of each sweep in the files. Raises CampaignError if a file cannot be read.

    A specimen with no Tg at any frequency is refused, with the plots.
    """
    runs = (run for path in inputs.files for run in read_runs(path, "dma", inputs.reading))
    analyses = [analyse(run, options_of(inputs)) for run in runs]
    document = view.as_document(analyses)
    try:
        for analysis in analyses:
            if all(isinstance(sweep.transition, NoTransition) for sweep in analysis.sweeps):
                analysis.transition()  # raises, with the reason
    except CampaignError as refusal:
        return Findings(document, {}, refusal=refusal)
    return Findings(document, view.as_json(analyses), view.answers(analyses))
