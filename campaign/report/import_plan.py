"""An import's plan as a document."""

from collections.abc import Iterator

from campaign.document import Block, Document, Grid, Note, Section
from campaign.domain import SearchSpace
from campaign.exchange.plan import Plan, PlannedRow
from campaign.remedies import Message
from campaign.report.words import first_few
from campaign.tables import cell_text

SHOWN_ROWS = 40


def _number(row: PlannedRow) -> str:
    return row.name.split()[1]


def _cells(space: SearchSpace, row: PlannedRow) -> list[str]:
    results = ", ".join(
        f"{name} {value:.6g}" if isinstance(value, float) else f"{name} {cell_text(value)}"
        for name, value in row.values.items()
    )
    formulation = space.describe(row.inputs) if row.inputs else ""
    run = str(row.id or "")
    if row.label:
        run = f"{run} ({row.label})".strip()
    read_as = "; ".join(filter(None, [formulation, results]))
    return [_number(row), row.action, run, read_as, row.reason]


def _rows(space: SearchSpace, plan: Plan, preview: bool) -> Iterator[Block]:
    """List every row in a preview; after an import, only the first that call for a look."""
    rows, caption = plan.rows, ""
    if not preview:
        is_quiet = ("known", "skipped")
        rows = [r for r in rows if r.action not in is_quiet or Message(r.reason).remedies]
    listed = rows if preview else rows[:SHOWN_ROWS]
    if len(listed) < len(rows):
        caption = f"The first {len(listed)} of {len(rows)} rows that changed something."
    word = rows[0].name.split()[0].capitalize() if rows else ""
    if listed:
        cells = [_cells(space, row) for row in listed]
        yield Grid([word, "Is", "Run", "Read as", "Why"], cells, caption)
    by_remedy: dict[str, list[str]] = {}
    for row in (row for row in rows if row.remedy):
        by_remedy.setdefault(row.remedy, []).append(_number(row))
    for remedy, numbers in by_remedy.items():
        yield Note(Message(f"{word} {first_few(numbers)}: ", remedy))


def _counts(plan: Plan) -> str:
    ids = f" (IDs {plan.added[0]} to {plan.added[-1]})" if len(plan.added) > 1 else ""
    conflicts = f", {plan.conflicts} in conflict" if plan.conflicts else ""
    return (
        f"{len(plan.added)} added{ids}, {len(plan.recorded)} recorded for existing runs, "
        f"{plan.known} already known, {plan.skipped} skipped (no result){conflicts}."
    )


def plan_document(title: str, space: SearchSpace, plan: Plan, *, preview: bool) -> Document:
    """Show how a table's columns and rows were read. The last block counts what was done.

    With `preview`, it says that nothing was written.
    """
    read = (n if header == n else f"'{header}' as {n}" for header, n in plan.columns.items())
    blocks: list[Block] = [
        f"Read: {', '.join(read)}.",
        f"Ignored: {', '.join(plan.ignored) or 'no columns'}.",
        *plan.notes,
        *_rows(space, plan, preview),
    ]
    if preview:
        blocks.append(Note(f"A preview; nothing was written. It would be: {_counts(plan)}"))
    else:
        blocks.append(_counts(plan))
    return Document(title, [Section("", blocks)])
