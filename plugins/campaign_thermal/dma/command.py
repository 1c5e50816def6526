"""`campaign analyze dma`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from campaign.plugin.output import JsonOption, print_json, show
from campaign_thermal.dma import view
from campaign_thermal.dma.analysis import analyse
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
)
from campaign_thermal.readers import read_runs


def analyze_dma(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Exports, as text or Excel.")],
    frequency: Annotated[
        float, Option(metavar="HZ", help="Tg is taken at the frequency nearest this.")
    ] = 1.0,
    segment: SegmentOption = None,
    column: ColumnOption = None,
    unit: UnitOption = None,
    rate: RateOption = None,
    sheet: SheetOption = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find Tg in DMA temperature sweeps.

    Gives the tan δ peak, the loss-modulus peak and the onset of the storage modulus, for each
    frequency of the first heating.
    """
    options = ReadOptions(column or (), unit or (), rate_k_min=rate, sheet=sheet)
    runs = [run for path in files for run in read_runs(path, "dma", options)]
    analyses = [analyse(run, segment, frequency) for run in runs]
    if plot:  # before any refusal, which the plot helps to understand
        save_panels(analyses, view.draw, plot)
    for analysis in analyses:
        if all(isinstance(sweep.transition, NoTransition) for sweep in analysis.sweeps):
            analysis.transition()
    if as_json:
        print_json(view.as_json(analyses))
    else:
        show(view.as_document(analyses))
