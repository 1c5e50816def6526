"""A run's printed sheet for the bench: what to weigh, blanks to fill in, and labels to cut out."""

from collections.abc import Iterator

from campaign.document import Block, Grid, Labels, Note, Section
from campaign.domain import Experiment
from campaign.ledger import State
from campaign.ledger.sheets import sheet_of_run
from campaign.report import sheet
from campaign.report.words import predicted_in_words
from campaign.tables import cell_text

LABEL_COPIES = 4


def _weighing(state: State, run: Experiment, batch_g: float | None) -> Iterator[Block]:
    yield from map(Note, sheet.cautions(state, run))
    if not (recipe := sheet_of_run(state, run, batch_g)):
        return
    caption = (
        "In mixing order. If a dose is outside its tolerance, go on, and record what you weighed."
    )
    grid = sheet.amounts_grid(state.settings.bench, recipe, to_fill_in=True)
    yield Grid(grid.header, grid.rows, caption, blanks=1)
    if chemistry := " ".join(
        [*sheet.chemistry_lines(recipe), *sheet.quantity_lines(state, run, recipe)]
    ):
        yield chemistry


def _tables_to_fill_in(state: State, run: Experiment) -> Iterator[Block]:
    settings = state.settings
    rows = [
        [
            settings.name_with_unit(name),
            "as found" if each.observed else cell_text(run.planned[name]),
            "",
        ]
        for name, each in settings.space.variables.items()
        if each.observed or name in run.planned
    ]
    if rows:
        yield Grid(["Setting", "Planned", "Actual"], rows, blanks=1)
    yield from sheet.cure_lines(settings.space, run.planned)
    rows = [
        [
            settings.name_with_unit(name),
            " / ".join(outcome.levels) or outcome.method or "",
            "",
            "",
            "",
        ]
        for name, outcome in settings.outcomes.items()
    ]
    caption = "A limit goes as >240 or <0.1, and a test that could not be run as unmeasurable."
    yield Grid(["Result", "", "Specimen 1", "Specimen 2", "Specimen 3"], rows, caption, blanks=3)
    yield Grid(["Mixed by", "Date", "Notes"], [["", "", ""]], blanks=3)


def bench_page(
    campaign: str, state: State, run: Experiment, batch_g: float | None, command: str
) -> Section:
    """Lay out one run as a printed page. Its last block is the labels.

    `batch_g` rescales the sheet; None keeps the size that it was issued at. `command` is printed as
    the way to record the run: a command line, or the address of the run's page.
    """
    settings = state.settings
    blocks = [*_weighing(state, run, batch_g), *_tables_to_fill_in(state, run)]
    if run.predicted:
        expected = (
            f"{name} {predicted_in_words(predicted, settings.unit(name), brief=True)}"
            for name, predicted in run.predicted.items()
        )
        blocks.append(f"Predicted: {'; '.join(expected)}.")
    if run.why:
        blocks.append(f"Why: {run.why}")
    formulation = settings.space.describe(state.inputs(run, planned=True))
    blocks.append(f"To record it: {command}")
    blocks.append(Labels([f"{campaign} {run.name}", formulation, "Date:"], LABEL_COPIES))
    return Section(f"{campaign}: {sheet.title(run)}", blocks, ends_page=True)
