"""`campaign analyze kinetics`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from campaign.plugin import CampaignError, Message, Remedy
from campaign.plugin.output import HtmlOption, JsonOption
from campaign_thermal.kinetics.analysis import MODEL_FREE, Kinetics, Settings, analyse
from campaign_thermal.kinetics.delivery import deliver
from campaign_thermal.kinetics.document import document
from campaign_thermal.kinetics.loading import Baseline, Sources, load_runs
from campaign_thermal.kinetics.options import SaveOption, number_option
from campaign_thermal.kinetics.summary import all_warnings, as_json, as_model
from campaign_thermal.read_options import (
    ColumnOption,
    ExothermOption,
    LimitsOption,
    ReadOptions,
    SegmentOption,
    SheetOption,
    UnitOption,
    parse_limits,
)

_PER_FILE_HELP = " Give it once for all files, or once for each."
ModelKey = Literal[
    "nth-order", "sestak-berggren", "kamal-sourour", "kamal-sourour-2e", "model-free"
]


def analyze_kinetics(
    files: Annotated[list[Path], Argument(help="DSC ramps and isotherms, or conversion tables.")],
    model: Annotated[
        ModelKey | None,
        Option(
            metavar="NAME",
            case_sensitive=False,
            help="Use only nth-order, sestak-berggren, kamal-sourour, kamal-sourour-2e or "
            "model-free.",
        ),
    ] = None,
    ea: Annotated[
        float | None, number_option("KJ_MOL", 10, 390, "Fix the model's activation energy.")
    ] = None,
    baseline: Annotated[
        Baseline,
        Option(metavar="KIND", help="fitted (with the model), conversion (weighted) or straight."),
    ] = "fitted",
    limits: LimitsOption = None,
    blank: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A blank run to subtract." + _PER_FILE_HELP)
    ] = None,
    full_heat: Annotated[
        float | None, number_option("J_G", 0.1, 5000, "The heat of full cure, for isotherms.")
    ] = None,
    mass: Annotated[
        list[float] | None, Option(metavar="MG", help="Sample mass." + _PER_FILE_HELP)
    ] = None,
    rate: Annotated[
        list[float] | None,
        Option(metavar="K_MIN", help="For a ramp with no time column." + _PER_FILE_HELP),
    ] = None,
    hold: Annotated[
        list[float] | None,
        Option(metavar="C", help="For an isotherm with no temperature." + _PER_FILE_HELP),
    ] = None,
    exotherm: ExothermOption = None,
    segment: SegmentOption = None,
    column: ColumnOption = None,
    unit: UnitOption = None,
    sheet: SheetOption = None,
    save: SaveOption = None,
    html: HtmlOption = None,
    json: JsonOption = False,
) -> None:
    """Find the activation energy and a cure model from three or more heating rates or holds.

    Nth order, Šesták-Berggren and Kamal-Sourour are each fitted to all runs at once, and a
    model-free law covers cures of several steps. The one that best predicts a run it has not seen
    is chosen, and --save keeps it for `gel` and `cure-cycle`.
    """
    if ea and model in ("kamal-sourour-2e", MODEL_FREE):
        hint = Message(Remedy("ea", leave_out=True), ".")
        raise CampaignError("This model has more than one activation energy.", hint, field="ea")
    sources = Sources(
        paths=files,
        options=ReadOptions(column or (), unit or (), exotherm=exotherm, sheet=sheet),
        masses_mg=mass or (),
        rates_k_min=rate or (),
        holds_c=hold or (),
        blanks=blank or (),
        segment=segment,
        baseline=baseline,
        limits=parse_limits(limits),
        full_heat_j_g=full_heat,
    )
    result = analyse_files(sources, Settings(model, ea, heat_is_given=full_heat is not None))
    if save and not result.modelling:
        raise CampaignError(
            "There is no model to save.", Message.joined(all_warnings(result)), save
        )
    if model == MODEL_FREE and result.modelling and not result.model_free:
        raise CampaignError(
            "Too few of these runs cover the same conversions for a model-free law.",
            Message(
                "Add runs that follow the cure from start to end, or ",
                Remedy("model", leave_out=True),
                ".",
            ),
        )
    saved = as_model(result)
    deliver(document(result), as_json(result) if json else None, html, saved, save)


def analyse_files(sources: Sources, settings: Settings) -> Kinetics:
    """Read the files and analyse their runs. The readers' notes are added to the warnings."""
    runs, notes = load_runs(sources)
    result = analyse(runs, settings)
    return replace(result, warnings=[*result.warnings, *notes])
