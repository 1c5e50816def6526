"""An import's plan as a document."""

from collections.abc import Iterator

from campaign.document import Block, Document, Grid, Note, Section
from campaign.exchange.plan import Plan, PlannedRow
from campaign.remedies import Message
from campaign.report.words import first_few
from campaign.spec import Settings
from campaign.tables import cell_text

SHOWN_ROWS = 40


def _number(row: PlannedRow) -> str:
    return row.name.split()[1]


def _cells(settings: Settings, row: PlannedRow) -> list[str]:
    results = ", ".join(
        f"{settings.term(name)} {f'{value:.6g}' if isinstance(value, float) else cell_text(value)}"
        for name, value in row.values.items()
    )
    formulation = settings.describe(row.inputs) if row.inputs else ""
    run = str(row.id or "")
    if row.label:
        run = f"{run} ({row.label})".strip()
    read_as = "; ".join(filter(None, [formulation, results]))
    return [_number(row), row.action, run, read_as, row.reason]


def _rows(settings: Settings, rows: list[PlannedRow], most: int, which: str) -> Iterator[Block]:
    """The first rows, which are described as `which` if some are cut; then what all call for."""
    caption = f"The first {most} of {len(rows)} rows{which}." if rows[most:] else ""
    word = rows[0].name.split()[0].capitalize() if rows else ""
    if cells := [_cells(settings, row) for row in rows[:most]]:
        yield Grid([word, "Is", "Run", "Read as", "Why"], cells, caption)
    by_remedy: dict[str, list[str]] = {}
    for row in (row for row in rows if row.remedy):
        by_remedy.setdefault(row.remedy, []).append(_number(row))
    for remedy, numbers in by_remedy.items():
        yield Note(Message(f"{word} {first_few(numbers)}: ", remedy))


def _notes(plan: Plan) -> list[str]:
    return [f"Ignored: {', '.join(plan.ignored) or 'no columns'}.", *plan.notes]


def _counts(plan: Plan) -> str:
    """A sentence that counts the rows by what becomes of them."""
    ids = f" (IDs {plan.added[0]} to {plan.added[-1]})" if len(plan.added) > 1 else ""
    conflicts = f", {plan.conflicts} in conflict" if plan.conflicts else ""
    return (
        f"{len(plan.added)} added{ids}, {len(plan.recorded)} recorded for existing runs, "
        f"{plan.known} already known, {plan.skipped} skipped (no result){conflicts}."
    )


def plan_blocks(settings: Settings, plan: Plan, most: int) -> list[Block]:
    """A preview's notes and up to `most` of its rows. If some are cut, the conflicts come first."""
    rows = sorted(plan.rows, key=lambda row: len(plan.rows) > most and row.action != "conflict")
    which = ", conflicts first" if plan.conflicts else ""
    return [*_notes(plan), *_rows(settings, rows, most, which)]


def plan_document(title: str, settings: Settings, plan: Plan, *, preview: bool) -> Document:
    """Show how a table's columns and rows were read. The last block counts what was done.

    A `preview` lists every row, and says that nothing was written. After an import, only the first
    rows that call for a look are listed.
    """
    read = (n if header == n else f"'{header}' as {n}" for header, n in plan.columns.items())
    blocks: list[Block] = [f"Read: {', '.join(read)}."]
    if preview:
        blocks += plan_blocks(settings, plan, len(plan.rows))
        blocks.append(Note(f"A preview; nothing was written. It would be: {_counts(plan)}"))
    else:
        is_quiet = ("known", "skipped")
        rows = [r for r in plan.rows if r.action not in is_quiet or Message(r.reason).remedies]
        blocks += _notes(plan)
        blocks += [*_rows(settings, rows, SHOWN_ROWS, " that changed something"), _counts(plan)]
    return Document(title, [Section("", blocks)])
