"""The command `campaign analyze tg-ensemble`: read the input, run the analysis, and print it."""

from dataclasses import astuple, fields, replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign.plugin.output import (
    HtmlOption,
    JsonOption,
    SchedulerOption,
    WorkersOption,
    print_json,
    say,
    show,
    write_page,
)
from campaign.plugin.tables import check_writable, convert, parse_number, split_unit, write_table
from campaign_tg import limits
from campaign_tg.dataset import Dataset, check_plausible
from campaign_tg.tables.columns import Layout
from campaign_tg.tables.reading import read_ideas, read_results


def analyze_tg_ensemble(
    context: Context,
    table: Annotated[
        Path | None,
        Argument(metavar="TABLE", help="CSV or Excel: pairs or blends, as SMILES, with their Tg."),
    ] = None,
    campaign: Annotated[
        str | None,
        Option("--campaign", "-c", metavar="NAME", help="Use this campaign's results instead."),
    ] = None,
    predict: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Pairs or blends to predict (default: unmeasured pairs)."),
    ] = None,
    target: Annotated[
        str | None, Option(metavar="TG", help="List the mixtures nearest this Tg, in °C.")
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many mixtures to list.")] = 10,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write all predictions, as .csv or .xlsx.")
    ] = None,
    html: HtmlOption = None,
    method: Annotated[
        Literal["default", "paper"],
        Option(help="'paper' is the published pipeline: it takes minutes, and errs more."),
    ] = "default",
    leave_one_out: Annotated[
        bool, Option("--leave-one-out", help="Also test on each mixture in turn.")
    ] = False,
    holdout: Annotated[bool, Option("--holdout", help="Also test on a 70/30 split.")] = False,
    repeats: Annotated[
        int | None, Option(min=1, max=limits.REPEATS, help="How many random splits to test on.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the splits.")] = 0,
    resin_column: Annotated[
        str | None, Option(metavar="NAME", help="The column of the resins' SMILES.")
    ] = None,
    hardener_column: Annotated[
        str | None, Option(metavar="NAME", help="The column of the hardeners' SMILES.")
    ] = None,
    tg_column: Annotated[str | None, Option(metavar="NAME", help="The column of Tg.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    outcome: Annotated[
        str | None, Option(metavar="NAME", help="Which of a campaign's outcomes is the Tg.")
    ] = None,
    source: Annotated[
        str | None, Option(metavar="NAME", help="Predict what this source would measure.")
    ] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Predict Tg for epoxy resins and hardeners that were never mixed, with 95 % intervals.

    It learns from TABLE, or with none from a campaign's results, and first tests itself on
    results that it has not seen. With neither, it answers --predict from published epoxies alone.
    A column 'measured Tg' in the --predict table is compared with the predictions.
    """
    campaign = campaign or context.meta.get("campaign")
    layout = Layout(resin_column, hardener_column, tg_column, sheet)
    target_c = None if target is None else _target_c(target)
    _check_outputs(csv, html, [path for path in (table, predict) if path])
    dataset = _dataset(table, layout, campaign, outcome, has_ideas=predict is not None)
    dataset.check_size()
    if method == "paper":
        dataset.check_enough(
            Message("The default method needs no results: ", Remedy("method", leave_out=True), ".")
        )
    if source is not None:
        dataset = replace(dataset, source=dataset.source_named(source))
    ideas = read_ideas(predict, layout, dataset) if predict else dataset.unmeasured_pairs()
    if source is not None:
        # --source overrules a source that an idea names.
        ideas = [replace(idea, source="") for idea in ideas]

    # Imported last, so that --help and a mistake in the input do not wait for SciPy.
    from campaign_tg.analysis import Plan, analyze
    from campaign_tg.ensemble.folds import HOLDOUT, LEAVE_ONE_OUT
    from campaign_tg.listing import Listing
    from campaign_tg.predictions import Prediction
    from campaign_tg.summary import as_document, as_plain

    extra_schemes = []
    if leave_one_out:
        extra_schemes.append(LEAVE_ONE_OUT)
    if holdout:
        extra_schemes.append(HOLDOUT)
    plan = Plan(method, tuple(extra_schemes), repeats, seed, workers, scheduler)
    analysis = analyze(dataset, ideas, plan)
    listing = Listing(top, target_c, has_own_ideas=predict is not None)
    if csv:
        header = [field.name for field in fields(Prediction)]
        write_table(csv, header, map(astuple, analysis.predictions))
    if html:
        write_page(as_document(analysis, listing, for_page=True), html)
    if as_json:
        print_json(as_plain(analysis, listing))
        return
    show(as_document(analysis, listing, for_page=False))
    say()
    for path in filter(None, (csv, html)):
        say(f"Wrote {path}")
    if not (csv or html):
        say(
            Message(
                Remedy("csv", example="FILE"),
                " for all predictions, or ",
                Field("html"),
                " FILE for a page with plots.",
            )
        )


def _dataset(
    table: Path | None, layout: Layout, campaign: str | None, outcome: str | None, has_ideas: bool
) -> Dataset:
    """The results of the table or the campaign. With ideas to predict, there may be none."""
    if table and (campaign or outcome):
        raise CampaignError(
            "Both a table and a campaign's results were asked for.",
            "Give one. To learn from both, import the table into the campaign.",
        )
    if table and not _names_a_campaign(table):
        dataset = read_results(table, layout)
        if not has_ideas:
            dataset.check_enough(
                Message("Add more, or name the mixtures to predict with ", Field("predict"), ".")
            )
        return dataset
    from campaign.plugin.results import has_campaign
    from campaign_tg.campaign_results import NothingToLearn, read_campaign

    if table or campaign or outcome:
        return read_campaign(str(table) if table else campaign, outcome)
    no_results = Dataset("published epoxies", [], [], [], source=None)
    if not has_campaign():
        if has_ideas:
            return no_results
        raise CampaignError(
            "There is no campaign here, and no table was given.",
            Message(
                "Give a table of results, or one of mixtures to predict with ",
                Field("predict"),
                ".",
            ),
        )
    try:
        return read_campaign(None, None)
    except NothingToLearn as error:
        if has_ideas:
            return replace(no_results, notes=["No campaign's results were used. " + error.cause])
        raise


def _names_a_campaign(table: Path) -> bool:
    """A campaign's name or YAML file may stand in the table's place, as in the other commands."""
    if table.suffix:
        return table.suffix.lower() in (".yaml", ".yml")
    return not table.is_file()


def _target_c(typed: str) -> float:
    digits, unit = split_unit(typed)
    try:
        value_c = convert(parse_number(digits), unit, "°C")
        check_plausible(value_c)
    except CampaignError as error:
        raise error.at(field="target") from None
    return value_c


def _check_outputs(csv: Path | None, html: Path | None, inputs: list[Path]) -> None:
    """Refuse a file that cannot be written now, and not after a fit that can take minutes."""
    for path, endings in ((csv, (".csv", ".xlsx", ".tsv")), (html, (".html", ".htm"))):
        if path is None:
            continue
        if path.suffix.lower() not in endings:
            raise CampaignError("The file cannot be saved so.", f"End it in {endings[0]}.", path)
        if not path.parent.is_dir():
            raise CampaignError("The folder does not exist.", "Create it first.", path)
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise CampaignError("That would overwrite the input.", "Choose another name.", path)
        check_writable(path)
