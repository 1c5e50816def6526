"""A document in the terminal. Plots are left out."""

from typing import TYPE_CHECKING

from campaign.document.blocks import Document, Grid, Lines, Note
from campaign.terminal import console, printable

if TYPE_CHECKING:
    from rich.table import Table


def _table(grid: Grid) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title, numeric in zip(grid.header, grid.numeric, strict=True):
        table.add_column(printable(title), justify="right" if numeric else "left", overflow="fold")
    for row in grid.rows:
        table.add_row(*map(printable, row))
    return table


def _print_block(block: str | Note | Lines | Grid) -> None:
    out = console()
    if isinstance(block, Grid):
        out.print(_table(block))
        if block.caption:
            out.print(printable(block.caption), style="dim")
    elif isinstance(block, Lines):
        out.print(printable(block.text), soft_wrap=True)
    elif isinstance(block, Note):
        out.print(printable(block.text), style="bold")
    else:
        out.print(printable(block))


def show(document: Document) -> None:
    """Print a `document`, without its plots and labels."""
    out = console()
    out.print(printable(document.title), style="bold")
    if document.subtitle:
        out.print(printable(document.subtitle), style="dim")
    for section in document.sections:
        blocks = [b for b in section.blocks if isinstance(b, str | Note | Lines | Grid)]
        if not blocks:
            continue
        out.print()
        if section.title:
            out.print(printable(section.title), style="bold cyan")
        for position, block in enumerate(blocks):
            if position and (isinstance(block, Grid) or isinstance(blocks[position - 1], Grid)):
                out.print()
            _print_block(block)
