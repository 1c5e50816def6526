"""status, log, report and predict: the commands that only read."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from campaign.cli import common
from campaign.cli.common import AMOUNTS_HELP, CampaignOption, NameArgument, SheetOption
from campaign.document import Document, Grid, Note, Section, number, save_plots, show, write_page
from campaign.errors import CampaignError
from campaign.exchange.mapping import Amounts
from campaign.files import check_writable
from campaign.options import HtmlOption, JsonOption, WorkersOption
from campaign.report.grounds import grounds_lines
from campaign.report.status import status_document
from campaign.report.words import predicted_in_words
from campaign.tables import write_table
from campaign.terminal import print_json, say, warn


def status(
    context: Context,
    name: NameArgument = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the phases, the highest and lowest results so far, and the runs that are waiting."""
    now = common.for_reading(context, name, campaign).status()
    if as_json:
        return print_json(now)
    show(status_document(now))


def log(
    context: Context,
    name: NameArgument = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """List every revision of the ledger: who changed what, and when."""
    lab = common.for_reading(context, name, campaign)
    revisions = lab.log()
    if as_json:
        return print_json({"campaign": lab.name, "revisions": revisions})
    lines = [f"{lab.name}: {len(revisions)} revisions"]
    for each in revisions:
        when = each.at[:16].replace("T", " ")
        lines.append(f"{each.rev:>4}  {when}  {each.by}{'  (undone)' if each.undone else ''}")
        lines += [f"      {change}" for change in common.abridged(each.changes)]
    say("\n".join(lines))


def _folds(text: str) -> range:
    first, _, last = text.partition("..")
    if not (first.isdecimal() and (last or first).isdecimal()) or int(last or first) > 100:
        raise CampaignError(f"'{text}' is not a number of folds.", "Write 5, or 2..10 for a sweep.")
    return range(int(first), int(last or first) + 1)


def report(
    context: Context,
    name: NameArgument = None,
    first_page: Annotated[
        bool, Option("--first-page", help="Only the answer, which prints on one page.")
    ] = False,
    full: Annotated[
        bool, Option("--full", help="Every outcome in detail, and all eight models tested.")
    ] = False,
    as_published: Annotated[
        bool, Option("--as-published", help="As --full, with the amino-acid paper's settings too.")
    ] = False,
    html: HtmlOption = None,
    figures: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also save each plot as a file.")
    ] = None,
    figure_format: Annotated[Literal["svg", "png", "pdf"], Option(case_sensitive=False)] = "svg",
    at: Annotated[int | None, Option(metavar="REV", help="As it stood at this revision.")] = None,
    repeats: Annotated[
        int | None, Option(min=1, max=1000, help="Of cross-validation (10; the paper has 200).")
    ] = None,
    folds: Annotated[
        str | None, Option(metavar="K", help="Of cross-validation (5), or a sweep such as 2..10.")
    ] = None,
    workers: WorkersOption = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the runs against the goal, what to do next, and what moves each outcome."""
    from campaign.report.sections import report_document
    from campaign.report.summary import as_json as json_view
    from campaign.report.verdict import verdict

    lab = common.for_reading(context, name, campaign)
    if html:
        check_writable(html)
    summary = lab.report(
        full=bool(full or repeats or folds),
        as_published=as_published,
        first_page=first_page,
        at=at,
        repeats=repeats or 10,
        folds=_folds(folds or "5"),
        workers=workers,
    )
    document, written = report_document(summary), []
    if html:
        write_page(document, html)
        written.append(f"Wrote {html}")
    if figures:
        written.append(
            f"Wrote {len(save_plots(document, figures, figure_format))} figures in {figures}"
        )
    if as_json:
        print_json(json_view(summary, verdict(summary)))
    else:
        show(document)
    for line in written:
        warn(line)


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
    names = [name for name in settings.outcomes if any(name in a.predicted for a in answers)]
    taken = [*settings.space.inputs, *answers[0].other_columns]
    exact = [name for name in settings.reported if name not in taken]
    if to:
        ends = [f"{name}_{end}" for name in names for end in ("predicted", "low", "high")]
        cells = [
            [
                *a.other_columns.values(),
                *map(a.inputs.get, settings.space.inputs),
                *(
                    a.predicted[n][end] if n in a.predicted else None
                    for n in names
                    for end in ("mean", "low", "high")
                ),
                " ".join(a.warnings),
                *map(a.quantities.get, exact),
            ]
            for a in answers
        ]
        write_table(
            to,
            [*answers[0].other_columns, *settings.space.inputs, *ends, "warnings", *exact],
            cells,
        )
    if as_json:
        return print_json({"campaign": lab.name, "predictions": answers})
    rows = [
        [str(i), settings.space.describe(answer.inputs)]
        + [
            predicted_in_words(p, brief=True) if (p := answer.predicted.get(n)) else "-"
            for n in names
        ]
        + [number(answer.quantities[n]) if n in answer.quantities else "-" for n in exact]
        for i, answer in enumerate(answers, 1)
    ]
    grid = Grid(
        ["Row", "Formulation", *map(settings.name_with_unit, [*names, *exact])],
        rows,
        "With 95% intervals.",
    )
    cautions = [
        Note(f"Row {i}: {' '.join(a.warnings)}") for i, a in enumerate(answers, 1) if a.warnings
    ]
    basis = grounds_lines(answer.predicted for answer in answers)
    show(Document(lab.name, [Section("", [grid, *basis, *cautions])]))
