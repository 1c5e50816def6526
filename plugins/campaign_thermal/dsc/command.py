"""`campaign analyze dsc`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from campaign.plugin.output import JsonOption, print_json, show
from campaign_thermal import read_options as shared
from campaign_thermal.dsc import plot as plotting
from campaign_thermal.dsc import view
from campaign_thermal.dsc.analysis import analyse
from campaign_thermal.dsc.degree import degree_of_cure, total_heat_j_g
from campaign_thermal.read_options import ReadOptions, parse_limits
from campaign_thermal.readers import read_run, read_runs


def analyze_dsc(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Exports, as text or Excel.")],
    total_heat: shared.TotalHeatOption = None,
    segment: shared.SegmentOption = None,
    baseline: shared.BaselineOption = "conversion",
    limits: shared.LimitsOption = None,
    window: shared.WindowOption = None,
    blank: shared.BlankOption = None,
    mass: shared.MassOption = None,
    exotherm: shared.ExothermOption = None,
    column: shared.ColumnOption = None,
    unit: shared.UnitOption = None,
    rate: shared.RateOption = None,
    hold: shared.HoldOption = None,
    sheet: shared.SheetOption = None,
    plot: shared.PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the glass transition and the cure exotherm in DSC runs.

    Explains each heating and cooling as a baseline with steps and peaks, and names them. Gives Tg
    (onset, midpoint, inflection, Δcp) and the cure's onset, peak, end and enthalpy; in doubt, it
    lists the candidates instead.
    """
    options = ReadOptions(column or (), unit or (), mass, exotherm, rate, sheet, hold)
    span, window_c = parse_limits(limits), parse_limits(window, "window")
    total_j_g = None if total_heat is None else total_heat_j_g(total_heat, options, baseline)
    blank_run = read_run(blank, "dsc", options.for_another_sample()) if blank else None
    runs = [run for path in files for run in read_runs(path, "dsc", options)]
    analyses = [analyse(run, segment, baseline, span, blank_run, window_c) for run in runs]
    if plot:  # before any refusal, which the plot helps to understand
        plotting.save(analyses, plot)
    for analysis in analyses:
        if analysis.cure_leg and not (analysis.per_mass or analysis.glass_leg):
            analysis.enthalpy_j_g()  # raises: the only result needs the mass
    analysed = [(each, degree_of_cure(each, total_j_g) if total_j_g else None) for each in analyses]
    if as_json:
        print_json(view.as_json(analysed))
    else:
        show(view.as_document(analysed))
