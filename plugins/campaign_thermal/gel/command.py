"""`campaign analyze gel`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from campaign.plugin import Field, Message
from campaign.plugin.output import HtmlOption, JsonOption
from campaign_thermal.gel.analysis import cautions, find_gels
from campaign_thermal.gel.conversion import SampleHistory, gel_conversion
from campaign_thermal.gel.views import Result, as_json, as_saved, document
from campaign_thermal.kinetics.delivery import deliver
from campaign_thermal.kinetics.model_file import read_model
from campaign_thermal.kinetics.options import (
    PoorFitOption,
    SaveOption,
    number_option,
    temperature_option,
)
from campaign_thermal.read_options import ColumnOption, ReadOptions, SheetOption, UnitOption
from campaign_thermal.readers import read_runs


def analyze_gel(
    files: Annotated[list[Path], Argument(help="Rheometer exports of a curing sample.")],
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help="A saved kinetic model, to give the conversion at gel."),
    ] = None,
    delay: Annotated[
        float, number_option("SECONDS", 0, 1e8, "From mixing to the run's time 0.")
    ] = 0.0,
    delay_temperature: Annotated[
        float | None, temperature_option("During the delay (default: the run's first).")
    ] = None,
    hold: Annotated[
        float | None, temperature_option("The run's temperature, in place of the file's.")
    ] = None,
    allow_poor_fit: PoorFitOption = False,
    column: ColumnOption = None,
    unit: UnitOption = None,
    sheet: SheetOption = None,
    save: SaveOption = None,
    html: HtmlOption = None,
    json: JsonOption = False,
) -> None:
    """Find the gel time by three criteria: G' = G'', Winter-Chambon, and diverging viscosity.

    Winter-Chambon needs three or more frequencies, in one file or in a file each.
    Times are on the file's own clock. With --model, --save keeps the conversion at gel for
    `cure-cycle`.
    """
    kinetics = read_model(model, allow_poor_fit) if model else None
    options = ReadOptions(columns=column or (), units=unit or (), sheet=sheet)
    gels = find_gels([run for path in files for run in read_runs(path, "rheometer", options)])
    history = SampleHistory(delay, delay_temperature, hold)
    results: list[Result] = [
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
    values = as_json(results, warnings) if json else None
    deliver(document(results, warnings), values, html, as_saved(results) if save else None, save)
