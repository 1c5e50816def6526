"""The parts of a document. A plain string is a paragraph."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LINES_ON_A_PAGE, SMALLEST_ZOOM = 60, 0.6


@dataclass(frozen=True)
class Note:
    """A paragraph that stands out: a verdict or a caution."""

    text: str


@dataclass(frozen=True)
class Lines:
    """Text for the terminal alone, kept as laid out: a command to copy, or a small chart."""

    text: str


@dataclass(frozen=True)
class Grid:
    """A table of formatted cells. Columns of numbers align to the right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    blanks: int = 0
    """How many of the last columns are left to be filled in by hand."""

    @property
    def numeric(self) -> list[bool]:
        return [
            all(row[i].lstrip("+-")[:1] in "0123456789" for row in self.rows)
            for i in range(len(self.header))
        ]


@dataclass(frozen=True)
class Plot:
    """`draw` fills an empty figure; it is called only for a page or a file, in the one style."""

    name: str
    caption: str
    draw: "Callable[[Figure], object]"
    size_in: tuple[float, float] = (6.8, 3.8)


@dataclass(frozen=True)
class Labels:
    """For a page alone: copies of a label to cut out. The first line is its heading."""

    lines: Sequence[str]
    copies: int


Block = str | Note | Lines | Grid | Plot | Labels


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    ends_page: bool = False
    """In print, what follows starts a new page."""

    @property
    def zoom(self) -> float:
        """By how much to shrink it in print, so that it should fit on one page."""
        lines = 0.0
        for block in self.blocks:
            if isinstance(block, Grid):
                lines += (1.6 if block.blanks else 1.3) * (len(block.rows) + 2) + bool(
                    block.caption
                )
            elif isinstance(block, Labels):
                lines += 2.5 * block.copies
            else:
                lines += (
                    len(getattr(block, "text", block if isinstance(block, str) else "")) / 100 + 1.2
                )
        return round(min(1, max(SMALLEST_ZOOM, LINES_ON_A_PAGE / (lines + 2))), 2)


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section]
    subtitle: str = ""
    is_form: bool = False
    """Whether its sections are sheets that each stand alone, under no common heading."""

    @property
    def plots(self) -> list[Plot]:
        return [b for section in self.sections for b in section.blocks if isinstance(b, Plot)]


def number(value: float | None, decimals: int | None = None) -> str:
    """A number for a reader: fixed decimals, or four significant digits. A gap is a dash."""
    if value is None or not math.isfinite(value):
        return "-"
    if decimals is not None:
        return f"{value:z.{decimals}f}"
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:z.4g}"
