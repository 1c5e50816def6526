"""`campaign analyze dsc`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from campaign.plugin import CampaignError
from campaign.plugin.output import JsonOption, print_json, show
from campaign.plugin.tables import looks_numeric, parse_number
from campaign_thermal.dsc import plot as plotting
from campaign_thermal.dsc import view
from campaign_thermal.dsc.analysis import analyse
from campaign_thermal.dsc.degree import degree_of_cure
from campaign_thermal.read_options import (
    BaselineOption,
    BlankOption,
    ColumnOption,
    ExothermOption,
    HoldOption,
    LimitsOption,
    MassOption,
    PlotOption,
    RateOption,
    ReadOptions,
    SegmentOption,
    SheetOption,
    UnitOption,
    parse_limits,
)
from campaign_thermal.readers import read_run, read_runs

TotalHeatOption = Annotated[
    str | None,
    Option(
        metavar="J_G|FILE",
        help="The uncured resin's heat in J/g, or its DSC export. Gives the degree of cure.",
    ),
]


def analyze_dsc(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Exports, as text or Excel.")],
    total_heat: TotalHeatOption = None,
    segment: SegmentOption = None,
    baseline: BaselineOption = "conversion",
    limits: LimitsOption = None,
    blank: BlankOption = None,
    mass: MassOption = None,
    exotherm: ExothermOption = None,
    column: ColumnOption = None,
    unit: UnitOption = None,
    rate: RateOption = None,
    hold: HoldOption = None,
    sheet: SheetOption = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the glass transition and the cure exotherm in DSC runs.

    Lists the heating, cooling and isothermal segments. Gives Tg (onset, midpoint, inflection,
    Δcp) for each heating, and the exotherm's onset, peak, end and enthalpy.
    """
    options = ReadOptions(column or (), unit or (), mass, exotherm, rate, sheet, hold)
    span = parse_limits(limits)
    total_j_g = None if total_heat is None else _total_heat(total_heat, options, baseline)
    empty = read_run(blank, "dsc", options.for_another_sample()) if blank else None
    runs = [run for path in files for run in read_runs(path, "dsc", options)]
    analyses = [analyse(run, segment, baseline, span, empty) for run in runs]
    if plot:  # before any refusal, which the plot helps to understand
        plotting.save(analyses, plot)
    for analysis in analyses:
        if analysis.cure_leg and not (analysis.per_mass or analysis.glass_leg):
            analysis.enthalpy_j_g()  # the one result needs the mass, so ask for it
    analysed = [(each, degree_of_cure(each, total_j_g) if total_j_g else None) for each in analyses]
    if as_json:
        print_json(view.as_json(analysed))
    else:
        show(view.as_document(analysed))


def _total_heat(typed: str, options: ReadOptions, baseline: BaselineOption) -> float:
    if not looks_numeric(typed):
        uncured = analyse(
            read_run(Path(typed), "dsc", options.for_another_sample()), None, baseline
        )
        if not uncured.per_mass:
            raise CampaignError(
                "The uncured resin's export states no sample mass.",
                "Analyse it alone with --mass, then give its enthalpy as --total-heat.",
                typed,
            )
        return uncured.enthalpy_j_g()
    if (total_j_g := parse_number(typed)) <= 0:
        raise CampaignError("The total heat must be above 0 J/g.", place="--total-heat")
    return total_j_g
