"""`campaign analyze dma`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from campaign.plugin.output import JsonOption, print_json, show
from campaign_thermal.dma import view
from campaign_thermal.dma.analysis import DmaOptions, analyse
from campaign_thermal.dma.moduli import ModuliOptions
from campaign_thermal.dma.transition import NoTransition
from campaign_thermal.panels import save_panels
from campaign_thermal.read_options import (
    ColumnOption,
    PlotOption,
    RateOption,
    ReadOptions,
    SegmentOption,
    SheetOption,
    UnitOption,
    parse_limits,
)
from campaign_thermal.readers import read_runs
from campaign_thermal.run import ModulusKind


def analyze_dma(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Exports, as text or Excel.")],
    frequency: Annotated[
        float, Option(metavar="HZ", help="Tg is taken at the frequency nearest this.")
    ] = 1.0,
    window: Annotated[
        str | None, Option(metavar="LOW..HIGH", help="Take Tg from a peak between these, in °C.")
    ] = None,
    modulus: Annotated[
        ModulusKind | None,
        Option(case_sensitive=False, help="E′ (tension, bending) or G′, if the file does not say."),
    ] = None,
    glassy_at: Annotated[
        float | None, Option(metavar="C", help="Read the glassy modulus here, not at 25 °C.")
    ] = None,
    rubbery_at: Annotated[
        float | None, Option(metavar="C", help="Read the rubbery modulus here, not at Tg + 40 K.")
    ] = None,
    segment: SegmentOption = None,
    column: ColumnOption = None,
    unit: UnitOption = None,
    rate: RateOption = None,
    sheet: SheetOption = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find Tg, the glassy and rubbery moduli and the crosslink density in DMA temperature sweeps.

    Tg comes as the tan δ peak, the loss-modulus peak, and the onset and inflection of the storage
    modulus, for each frequency of the first heating.
    """
    reading = ReadOptions(column or (), unit or (), rate_k_min=rate, sheet=sheet)
    moduli = ModuliOptions(modulus, glassy_at, rubbery_at)
    options = DmaOptions(segment, frequency, parse_limits(window, "window"), moduli)
    analyses = [analyse(run, options) for path in files for run in read_runs(path, "dma", reading)]
    if plot:  # before any refusal, which the plot helps to understand
        save_panels(analyses, view.draw, plot)
    for analysis in analyses:
        if all(isinstance(sweep.transition, NoTransition) for sweep in analysis.sweeps):
            analysis.transition()  # raises, with the reason
    if as_json:
        print_json(view.as_json(analyses))
    else:
        show(view.as_document(analyses))
