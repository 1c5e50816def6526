"""A summary as a document, for the terminal and the page alike."""

from collections.abc import Iterator
from functools import partial

from campaign.document import Block, Document, Grid, Plot, Section
from campaign.domain import directions
from campaign.report import limit_plots, plots
from campaign.report.axis import WIDTH_IN, Axis
from campaign.report.grounds import grounds_blocks
from campaign.report.outcome_view import OutcomeView
from campaign.report.source_weights import source_weights_grid
from campaign.report.status_view import (
    counts_line,
    extremes_blocks,
    has_many_outcomes,
    phase_grids,
    run_grids,
)
from campaign.report.summary import Summary
from campaign.report.verdict import first_page
from campaign.report.words import value_text

MOST_ROWS = 40


def conflict_plots(summary: Summary) -> Iterator[Plot]:
    """Plot the runs against the two limits that conflict most, if two do."""
    if pair := summary.conflict:
        across, up = (Axis.of(summary, name) for name in pair)
        caption = f"The runs against the limits on {across.term} and {up.term}."
        if summary.advice and any(each.outcome in pair for each in summary.advice.relax):
            caption += " A broken line shows how far that limit alone would have to give."
        draw = partial(limit_plots.conflict, summary=summary, across=across, up=up)
        yield Plot("conflict", caption, draw, (WIDTH_IN, 3.6))


def _trade_offs(summary: Summary) -> Iterator[Block]:
    if not (front := summary.pareto_front):
        return
    aims = [Axis.of(summary, name) for name in directions(summary.aims)]
    rows = [
        [run.name, *(value_text(run.reported(aim.name)) for aim in aims), run.formulation]
        for run in front[:MOST_ROWS]
    ]
    caption = "The Pareto front: no other run is better on every goal."
    yield Grid(["Run", *(aim.title for aim in aims), "Formulation"], rows, caption)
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
        yield Grid(["Run", "Note"], rows[-MOST_ROWS:], caption)


def _progress(summary: Summary) -> list[Block]:
    now = summary.status
    is_brief = has_many_outcomes(now) and not summary.depth.full
    return [*phase_grids(now), *(() if is_brief else extremes_blocks(now)), *run_grids(now)]


def _details(summary: Summary) -> Iterator[Section]:
    titled = {summary.settings.title(n, unit=False): each for n, each in summary.outcomes.items()}
    source_weights = {title: analysis.borrowed for title, analysis in titled.items()}
    rests_on = {title: analysis.rests_on for title, analysis in titled.items()}
    yield Section("The limits that conflict most", list(conflict_plots(summary)))
    yield Section("Trade-offs", list(_trade_offs(summary)))
    for name in sorted(summary.outcomes, key=summary.is_detailed):
        yield from OutcomeView(summary, name).sections()
    yield Section("What the predictions rest on", list(grounds_blocks(rests_on)))
    if any(source_weights.values()):
        yield Section("Borrowed from elsewhere", [source_weights_grid(source_weights)])
    yield Section("Progress", _progress(summary))
    yield Section("Notes", list(_notes(summary)))


def report_document(summary: Summary) -> Document:
    """Lay out the first page and, unless that alone was asked for, all that lies behind it."""
    sections = [*first_page(summary), *(() if summary.depth.first_page else _details(summary))]
    return Document(summary.status.campaign, sections, counts_line(summary.status))
