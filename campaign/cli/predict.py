"""predict, for one formulation or a table of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from campaign.api.predicting import Predicted
from campaign.cli import common
from campaign.cli.common import AMOUNTS_HELP, CampaignOption, SheetOption
from campaign.document import (
    Block,
    Document,
    Grid,
    Note,
    Section,
    same_digits,
    show,
)
from campaign.errors import CampaignError
from campaign.exchange.mapping import Amounts
from campaign.options import JsonOption
from campaign.report.grounds import grounds_lines
from campaign.report.words import predicted_in_words
from campaign.spec import Settings
from campaign.tables import write_table
from campaign.terminal import print_json

ENDS = {"mean": "predicted", "low": "low", "high": "high"}
"""A prediction's numbers, and how their columns end in a written table."""
MOST_BESIDE_A_FORMULATION = 2  # columns, at the width of a terminal


def _write(
    to: Path, inputs: Sequence[str], answers: list[Predicted], names: list[str], exact: list[str]
) -> None:
    """Write the table that was given, with the outcomes `names` and the quantities `exact`."""
    ends = [f"{name}_{end}" for name in names for end in ENDS.values()]
    rows = [
        [
            *answer.other_columns.values(),
            *map(answer.inputs.get, inputs),
            *(answer.predicted[name][end] for name in names for end in ENDS),
            " ".join(answer.warnings),
            *map(answer.quantities.get, exact),
        ]
        for answer in answers
    ]
    write_table(to, [*answers[0].other_columns, *inputs, *ends, "warnings", *exact], rows)


def _column(answers: list[Predicted], name: str) -> list[str]:
    """One outcome's predictions, with the same digits in every mean and interval."""
    found = [answer.predicted[name] for answer in answers]
    if found[0].chances:
        return [predicted_in_words(each) for each in found]
    texts = iter(same_digits(each[end] for each in found for end in ENDS))
    return [f"{mean} ({low} to {high})" for mean, low, high in zip(*[texts] * 3, strict=True)]


def _grids(
    settings: Settings, answers: list[Predicted], names: list[str], exact: list[str]
) -> list[Grid]:
    """The formulations and their predictions, side by side if that fits."""

    def grid(columns: dict[str, list[str]], caption: str = "") -> Grid:
        rows = zip(map(str, range(1, len(answers) + 1)), *columns.values(), strict=True)
        return Grid(["Row", *columns], list(rows), caption)

    made = {"Formulation": [settings.describe(answer.inputs) for answer in answers]}
    computed = {settings.title(n): same_digits(a.quantities.get(n) for a in answers) for n in exact}
    predicted = {settings.title(name): _column(answers, name) for name in names}
    caption = "With 95% intervals."
    if len(predicted) + len(computed) <= MOST_BESIDE_A_FORMULATION:
        return [grid(made | predicted | computed, caption)]
    return [grid(made | computed), grid(predicted, caption)]


def predict(
    context: Context,
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="[NAME=VALUE]...", help="A formulation; components left out are 0."),
    ] = None,
    table: Annotated[Path | None, Option(metavar="FILE", help="Predict each row instead.")] = None,
    amounts: Annotated[Amounts | None, Option(case_sensitive=False, help=AMOUNTS_HELP)] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="HEADER", help="A column of the table to set aside.")
    ] = None,
    sheet: SheetOption = None,
    to: Annotated[Path | None, Option(metavar="FILE", help="Also write .csv or .xlsx.")] = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Predict a formulation, with its 95 % interval.

    \b
    campaign predict arginine=0.5 gaba=0.5
    campaign predict --table ideas.xlsx
    """
    words = list(inputs or ())
    name = words.pop(0) if words and "=" not in words[0] and (table or len(words) > 1) else None
    if bool(words) == bool(table):
        raise CampaignError(
            "Predict needs one formulation or one table.", "Give NAME=VALUE... or --table FILE."
        )
    lab = common.for_reading(context, name, campaign)
    if table:
        answers = lab.predict_table(table, amounts=amounts, ignore=ignore or (), sheet=sheet)
    else:
        answers = [lab.predict(common.mapping(words, "arginine=0.5"))]
    settings = lab.state().settings
    names = [name for name in settings.outcomes if name in answers[0].predicted]
    taken = [*settings.space.inputs, *answers[0].other_columns]
    exact = [name for name in settings.reported if name not in taken]
    if to:
        _write(to, settings.space.inputs, answers, names, exact)
    if as_json:
        return print_json({"campaign": lab.name, "predictions": answers})
    cautions = [
        Note(f"Row {i}: {' '.join(a.warnings)}") for i, a in enumerate(answers, 1) if a.warnings
    ]
    basis = grounds_lines(settings, (answer.predicted for answer in answers))
    blocks: list[Block] = [*_grids(settings, answers, names, exact), *basis, *cautions]
    show(Document(lab.name, [Section("", blocks)]))
