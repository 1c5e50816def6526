"""A summary as a document, for the terminal and the page alike."""

from collections.abc import Iterator
from functools import partial

from campaign.document import Block, Document, Grid, Plot, Section
from campaign.domain import directions
from campaign.report import plots
from campaign.report.axis import WIDTH_IN, Axis
from campaign.report.grounds import grounds_blocks
from campaign.report.outcome_view import OutcomeView
from campaign.report.source_weights import source_weights_grid
from campaign.report.status import counts_line, progress_blocks
from campaign.report.summary import Summary
from campaign.report.verdict import first_page
from campaign.report.words import value_text

MOST_ROWS = 40


def _trade_offs(summary: Summary) -> Iterator[Block]:
    if not (front := summary.pareto_front):
        return
    aims = [Axis.of(summary, name) for name in directions(summary.aims)]
    rows = [
        [run.name, *(value_text(run.reported(aim.name)) for aim in aims), run.formulation]
        for run in front[:MOST_ROWS]
    ]
    caption = "The Pareto front: no other run is better on every goal."
    yield Grid(["ID", *(aim.title for aim in aims), "Formulation"], rows, caption)
    draw = partial(plots.pareto, runs=summary.runs, front=front, aims=aims)
    height_in = {2: 4, 3: 3.2}.get(len(aims), 5.6)
    caption = "All runs, for each pair of goals. Those on the front have their IDs."
    yield Plot("pareto", caption, draw, (WIDTH_IN, height_in))


def _notes(summary: Summary) -> Iterator[Block]:
    if rows := [
        [run.name, "; ".join([*run.notes, *run.attachments])]
        for run in summary.runs
        if run.notes or run.attachments
    ]:
        caption = f"The last {MOST_ROWS}; 'export' has all." if len(rows) > MOST_ROWS else ""
        yield Grid(["ID", "Note"], rows[-MOST_ROWS:], caption)


def report_document(summary: Summary) -> Document:
    """Lay out the whole report: the first page, the progress, and each outcome's sections."""
    source_weights = {name: analysis.borrowed for name, analysis in summary.outcomes.items()}
    rests_on = {name: analysis.rests_on for name, analysis in summary.outcomes.items()}
    is_brief = len(summary.outcomes) > 2 and not summary.is_full
    sections = [
        *first_page(summary),
        Section("Progress", progress_blocks(summary.status, brief=is_brief)),
        Section("What the predictions rest on", list(grounds_blocks(rests_on))),
        Section(
            "Borrowed from elsewhere",
            [source_weights_grid(source_weights)] if any(source_weights.values()) else [],
        ),
        Section("Trade-offs", list(_trade_offs(summary))),
    ]
    for name in summary.outcomes:
        sections += OutcomeView(summary, name).sections()
    sections.append(Section("Notes", list(_notes(summary))))
    return Document(summary.status.campaign, sections, counts_line(summary.status))
