"""A summary as a document, for the terminal and the page alike."""

from collections.abc import Iterator
from functools import partial

from campaign.document import Block, Document, Grid, Plot, Section
from campaign.domain import directions
from campaign.report import plots
from campaign.report.loans import loans_grid
from campaign.report.outcome_view import OutcomeView
from campaign.report.status import counts_line, progress_blocks
from campaign.report.summary import Summary
from campaign.report.verdict import first_page
from campaign.report.words import shown

MOST_ROWS = 40


def _trade_offs(summary: Summary) -> Iterator[Block]:
    if front := summary.pareto_front:
        titles = {name: summary.titles[name] for name in directions(summary.aims)}
        rows = [
            [r.name, *(shown(r.said(n)) for n in titles), r.formulation] for r in front[:MOST_ROWS]
        ]
        caption = "The Pareto front: no other run is better on every goal."
        yield Grid(["ID", *titles.values(), "Formulation"], rows, caption)
        draw = partial(plots.pareto, runs=summary.runs, front=front, titles=titles)
        yield Plot("pareto", caption, draw, (6.8, {2: 4, 3: 3.2}.get(len(titles), 5.6)))


def _notes(summary: Summary) -> Iterator[Block]:
    if rows := [
        [run.name, "; ".join([*run.notes, *run.attachments])]
        for run in summary.runs
        if run.notes or run.attachments
    ]:
        caption = f"The last {MOST_ROWS}; 'export' has all." if len(rows) > MOST_ROWS else ""
        yield Grid(["ID", "Note"], rows[-MOST_ROWS:], caption)


def report_document(summary: Summary) -> Document:
    loans = {name: analysis.borrowed for name, analysis in summary.outcomes.items()}
    sections = [
        *first_page(summary),
        Section(
            "Progress",
            progress_blocks(
                summary.status, brief=len(summary.outcomes) > 2 and not summary.is_full
            ),
        ),
        Section("Borrowed from elsewhere", [loans_grid(loans)] if any(loans.values()) else []),
        Section("Trade-offs", list(_trade_offs(summary))),
        *(each for name in summary.outcomes for each in OutcomeView(summary, name).sections()),
        Section("Notes", list(_notes(summary))),
    ]
    return Document(summary.status.campaign, sections, counts_line(summary.status))
