"""An import's plan as a document."""

from collections.abc import Iterator

from campaign.document import Block, Document, Grid, Note, Section
from campaign.domain import SearchSpace
from campaign.exchange.plan import Plan, PlannedRow
from campaign.tables import cell_text

SHOWN_ROWS = 40


def _cells(space: SearchSpace, row: PlannedRow) -> list[str]:
    results = [
        f"{n} {f'{v:.6g}' if isinstance(v, float) else cell_text(v)}" for n, v in row.values.items()
    ]
    read = [space.describe(row.inputs) if row.inputs else "", ", ".join(results)]
    run = " ".join(filter(None, [str(row.id or ""), f"({row.label})" if row.label else ""]))
    return [str(row.row), row.action, run, "; ".join(filter(None, read)), row.reason]


def _rows(space: SearchSpace, plan: Plan, everything: bool) -> Iterator[Block]:
    """After an import, only the first rows that changed something."""
    rows = (
        plan.rows if everything else [r for r in plan.rows if r.action not in ("known", "skipped")]
    )
    shown = rows if everything else rows[:SHOWN_ROWS]
    rest = (
        f"The first {len(shown)} of {len(rows)} rows that changed something."
        if shown != rows
        else ""
    )
    if shown:
        yield Grid(
            ["Row", "Is", "Run", "Read as", "Why"], [_cells(space, row) for row in shown], rest
        )
    for remedy in dict.fromkeys(row.remedy for row in rows if row.remedy):
        numbers = [str(row.row) for row in rows if row.remedy == remedy]
        yield Note(f"Row {', '.join(numbers[:12])}{', ...' if numbers[12:] else ''}: {remedy}")


def _counts(plan: Plan) -> str:
    ids = f" (IDs {plan.added[0]} to {plan.added[-1]})" if len(plan.added) > 1 else ""
    conflicts = f", {plan.conflicts} in conflict" if plan.conflicts else ""
    return (
        f"{len(plan.added)} added{ids}, {len(plan.recorded)} recorded for existing experiments, "
        f"{plan.known} already known, {plan.skipped} skipped (no result){conflicts}."
    )


def plan_document(title: str, space: SearchSpace, plan: Plan, *, preview: bool) -> Document:
    read = (n if header == n else f"'{header}' as {n}" for header, n in plan.columns.items())
    blocks: list[Block] = [
        f"Read: {', '.join(read)}.",
        f"Ignored: {', '.join(plan.ignored) or 'no columns'}.",
        *plan.notes,
        *_rows(space, plan, preview),
        Note(f"A preview; nothing was written. It would be: {_counts(plan)}")
        if preview
        else _counts(plan),
    ]
    return Document(title, [Section("", blocks)])
