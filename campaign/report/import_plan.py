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


def _word(rows: list[PlannedRow]) -> str:
    return rows[0].name.split()[0].capitalize()


def remedy_notes(rows: list[PlannedRow]) -> Iterator[Note]:
    """What the rows in conflict call for, each remedy once."""
    by_remedy: dict[str, list[str]] = {}
    for row in (row for row in rows if row.remedy):
        by_remedy.setdefault(row.remedy, []).append(_number(row))
    for remedy, numbers in by_remedy.items():
        yield Note(Message(f"{_word(rows)} {first_few(numbers)}: ", remedy))


def plan_notes(plan: Plan) -> list[str]:
    """Which columns were not read, and what was assumed."""
    return [f"Ignored: {', '.join(plan.ignored) or 'no columns'}.", *plan.notes]


def _counts(plan: Plan) -> str:
    """A sentence that counts the rows by what becomes of them."""
    ids = f" (IDs {plan.added[0]} to {plan.added[-1]})" if len(plan.added) > 1 else ""
    conflicts = f", {plan.conflicts} in conflict" if plan.conflicts else ""
    return (
        f"{len(plan.added)} added{ids}, {len(plan.recorded)} recorded for existing runs, "
        f"{plan.known} already known, {plan.skipped} skipped (no result){conflicts}."
    )


def plan_document(title: str, settings: Settings, plan: Plan, *, preview: bool) -> Document:
    """Show how a table's columns and rows were read. The last block counts what was done.

    A `preview` lists every row, and says that nothing was written. After an import, only the first
    rows that call for a look are listed.
    """
    read = (
        name if header in (name, name.partition(" (")[0]) else f"'{header}' as {name}"
        for header, name in plan.columns.items()
    )
    blocks: list[Block] = [f"Read: {', '.join(read)}."]
    is_quiet = ("known", "skipped")
    rows = [
        r for r in plan.rows if preview or r.action not in is_quiet or Message(r.reason).remedies
    ]
    listed, caption = rows if preview else rows[:SHOWN_ROWS], ""
    if len(listed) < len(rows):
        caption = f"The first {len(listed)} of {len(rows)} rows that changed something."
    blocks += plan_notes(plan)
    if cells := [_cells(settings, row) for row in listed]:
        blocks.append(Grid([_word(rows), "Is", "Run", "Read as", "Why"], cells, caption))
    would_be = Note(f"A preview; nothing was written. It would be: {_counts(plan)}")
    blocks += [*remedy_notes(rows), would_be if preview else _counts(plan)]
    return Document(title, [Section("", blocks)])
