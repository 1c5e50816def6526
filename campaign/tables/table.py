"""A table with a header: columns found by name, cells read as text or numbers."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice
from pathlib import Path

from campaign.domain.units import convert, convert_difference, is_unit, same_unit
from campaign.errors import CampaignError, choices_hint
from campaign.tables.cells import Cell, Percent, Sheet, Uncalculated, cell_text
from campaign.tables.numbers import decimal_mark, looks_numeric, parse_number, split_unit
from campaign.tables.sheets import read_sheets

GAPS = {"", "-", "--", "–", "—", "na", "n/a", "n.a.", "#n/a", "nan", "null", "n.d."}
BRACKETED = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]", re.DOTALL)
SUMS = {"total", "totals", "grandtotal", "sum", "mean", "average", "avg", "median"}
# Alone, these may be an operator or a standard sample.
SPREADS = {"min", "max", "minimum", "maximum", "range", "count", "sd", "std", "stdev", "stddev"}
NO_UNIT = re.compile(
    r"#?\d+|s\.?d\.?|std|st(d|andard)?\.? ?dev\w*|err(or)?|n|±|\+/-", re.IGNORECASE
)
HEADER_ROWS = 100
# No western language has three such letters in a row; another script read as Windows-1252 does.
GARBLED = re.compile(r"[^\x00-\x7f\xa0]{3}")
SAVE_AS_UTF_8 = "Save it as 'CSV UTF-8', or as .xlsx."


def name_key(name: str) -> str:
    """A name without its case, blanks and punctuation."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_.\-]+", "", folded) or folded


def _narrow(header: str) -> str:
    """With the brackets and unit signs of East Asian keyboards as the usual ones."""
    return header.translate(str.maketrans("（）［］％／", "()[]%/")).replace("℃", "°C")


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    unit: str = ""


def _unit_after(header: str, name: str, unit: str) -> str | None:
    """The unit that follows `name` in a header ('' for none), or None if it is not that name."""
    key = name_key(name)
    if name_key(header) == key:
        return ""
    header = _narrow(header[:300])
    if (found := BRACKETED.fullmatch(header)) and name_key(found[1]) == key:
        return None if NO_UNIT.fullmatch(unit := found[2].strip()) and unit != "N" else unit
    for gap in re.finditer(r"\s+in\s+|[\s_/,]+|(?=[%°])", header):
        rest = header[gap.end() :]
        if name_key(header[: gap.start()]) == key and (is_unit(rest) or same_unit(rest, unit)):
            return rest
    return None


def header_unit(header: str) -> str:
    """The known unit that a header ends in, if any."""
    last = re.split(r"[\s_(\[]", _narrow(header).rstrip(" )]"))[-1]
    return last if last != header and is_unit(last) else ""


class Table:
    """The filled rows under one header row of a sheet."""

    def __init__(self, sheet: Sheet, header_index: int, labels: Iterable[str] = ()) -> None:
        self.sheet, self.path = sheet, sheet.path
        self.header = [self._text(cell) for cell in sheet.rows[header_index]]
        self._indices = [
            index
            for index in range(header_index + 1, len(sheet.rows))
            if _is_data(sheet.rows[index], self.header)
        ]
        if self._indices and _is_units(units := sheet.rows[self._indices[0]]):
            for column, unit in enumerate(
                cell_text(u).strip("()[]") for u in units[: len(self.header)]
            ):
                if unit not in GAPS and not self.header[column].endswith(f"({unit})"):
                    self.header[column] += f" ({unit})"
            del self._indices[0]
        self.rows = [sheet.rows[index] for index in self._indices]
        is_summary = _are_summaries(self.rows, set(map(name_key, labels)))
        self.summary_rows = [index + 1 for index in compress(self._indices, is_summary)]
        self.other_sheets: list[str] = []
        self.keep([not each for each in is_summary])
        for position, row in enumerate(self.rows):
            if not sheet.name and any(map(cell_text, row[len(self.header) :])):
                raise CampaignError(
                    f"The row has {len(row)} cells and the header has {len(self.header)}.",
                    "If commas are decimal marks here, separate the columns with semicolons.",
                    self.place(position),
                )

    def __len__(self) -> int:
        return len(self.rows)

    def keep(self, wanted: Sequence[bool]) -> None:
        """Drop the other rows."""
        self._indices = list(compress(self._indices, wanted))
        self.rows = list(compress(self.rows, wanted))

    @property
    def notes(self) -> list[str]:
        """What of the file was passed over."""
        passed_over = {
            "Left out as sums or averages: row": list(map(str, self.summary_rows[:20])),
            f"Read the sheet {self.sheet.name}, and not:": self.other_sheets,
        }
        return [f"{text} {', '.join(names)}." for text, names in passed_over.items() if names]

    @property
    def encoding_hint(self) -> str:
        """A sentence to add to an error about a header that may have been garbled."""
        if self.sheet.is_unicode or "".join(self.header).replace("°", "").isascii():
            return ""
        return f" If the headers look garbled, the file is not in UTF-8. {SAVE_AS_UTF_8}"

    def row_number(self, position: int) -> int:
        """Of a data row in the file, from 1."""
        return self._indices[position] + 1

    def place(self, position: int) -> str:
        """Where a data row is in the file, for an error."""
        return self.sheet.place(self._indices[position])

    @contextmanager
    def blaming(self, position: int) -> Iterator[None]:
        """Give this row as the place of an error."""
        try:
            yield
        except CampaignError as error:
            raise error.at(self.place(position)) from None

    def named(self, name: str, unit: str = "") -> list[Column]:
        """Columns of this name, in any letter case, with or without a unit: 'Tg (°C)', 'tg_C'."""
        key = name_key(name)[:1]
        close = (i for i, start in enumerate(self._initials) if start == key)
        units = ((i, _unit_after(self.header[i], name, unit)) for i in close)
        return [Column(i, self.header[i], u) for i, u in units if u is not None]

    @cached_property
    def _initials(self) -> list[str]:
        return [name_key(header)[:1] for header in self.header]

    def find_all(self, name: str, unit: str = "") -> list[Column]:
        """As `named`, but a header that is the name to the letter wins."""
        return _exact_first(name, self.named(name, unit))

    def only(self, name: str, columns: list[Column]) -> Column | None:
        """The one of these columns that has this name; several are an error."""
        if len(columns := _exact_first(name, columns)) > 1:
            raise CampaignError(
                f"Several columns could be '{name}': {', '.join(c.header for c in columns)}.",
                "Remove or rename all but one.",
                self.path,
            )
        return next(iter(columns), None)

    def find(self, *names: str, unit: str = "") -> Column | None:
        """The column with the first of these names that the table has."""
        return next(filter(None, (self.only(n, self.named(n, unit)) for n in names)), None)

    def require(self, *names: str, unit: str = "", hint: str = "") -> Column:
        if column := self.find(*names, unit=unit):
            return column
        known = choices_hint(names[0], filter(None, self.header))
        raise CampaignError(
            f"No column is named '{names[0]}'.", f"{known} {hint}{self.encoding_hint}", self.path
        )

    def _cells(self, column: Column) -> list[Cell]:
        return [row[column.index] if column.index < len(row) else "" for row in self.rows]

    def cells(self, column: Column) -> list[Cell]:
        """A formula that has no stored value is an error, never an empty cell."""
        cells = self._cells(column)
        for position, cell in enumerate(cells):
            if isinstance(cell, Uncalculated):
                raise CampaignError(
                    f"Cell {cell[1:]} is a formula with no stored value.",
                    "Open the workbook in a spreadsheet program, recalculate it and save it.",
                    self.place(position),
                )
        return cells

    def texts(self, column: Column, *, as_they_are: bool = False) -> list[str]:
        """`as_they_are` is for a column that is only looked at: nothing in it is an error."""
        return list(map(self._text, self._cells(column) if as_they_are else self.cells(column)))

    def rounding(self, column: Column, unit: str = "") -> float:
        """Half of the last digit that the column shows, in `unit`; 0 if it has all its digits."""
        cells = [split_unit(text.lstrip("<>≤≥= ")) for text in self.texts(column)[:2000]]
        places = [_decimal_places(digits) for digits, _ in cells if looks_numeric(digits)]
        if not places or max(places) > 11:
            return 0.0
        stated = next(filter(is_unit, [*(after for _, after in cells), column.unit]), "")
        return abs(convert_difference(0.5 * 10.0 ** -max(*places, -15), stated, unit))

    def _text(self, cell: Cell) -> str:
        return cell_text(cell) if self.sheet.name else _unguarded(cell)

    @cached_property
    def decimal(self) -> str | None:
        """The decimal mark, where the cells or the separator show it."""
        shown = decimal_mark(cell for row in self.rows[:500] for cell in row)
        # Semicolons come with decimal commas, so there a lone 2.850 may well be 2850.
        return shown or ("," if self.sheet.separator == ";" else None)

    def numbers(
        self, column: Column, unit: str = "", cells: list[Cell] | None = None
    ) -> list[float | None]:
        """A column's numbers, None where a cell is empty. With `unit`, they are converted to it.

        `cells` stand in for the column's own.
        """
        if unit and column.unit and not is_unit(column.unit) and not same_unit(column.unit, unit):
            raise CampaignError(
                f"The header '{column.header}' has '{column.unit}' where {unit} is expected.",
                f"If its values are in {unit}, write that in the header, or name it with --column."
                + self.encoding_hint,
                self.path,
            )
        cells = cells or self.cells(column)
        decimal = decimal_mark(cells[:2000]) or self.decimal
        values: list[float | None] = []
        for position, cell in enumerate(cells):
            if isinstance(cell, str) and cell.strip().lstrip("'").casefold() in GAPS:
                values.append(None)
                continue
            digits, typed = split_unit(cell) if isinstance(cell, str) else (cell, "")
            typed = "%" if isinstance(cell, Percent) else typed
            if typed.startswith(("±", "+/-")):
                typed = split_unit(typed.lstrip("±+/- "))[1]
            try:
                if typed and not same_unit(typed, column.unit) and not unit:
                    digits = cell_text(cell)
                values.append(convert(parse_number(digits, decimal), typed or column.unit, unit))
            except CampaignError as error:
                raise error.at(f"{self.place(position)}, column '{column.header}'") from None
        return values


def _decimal_places(digits: str) -> int:
    mantissa, _, exponent = digits.lower().partition("e")
    decimals = re.search(r"[.,](\d*)$", mantissa)
    return (len(decimals[1]) if decimals else 0) - int(exponent[:6] or 0)


def _exact_first(name: str, columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.header == name] or columns


def _unguarded(cell: Cell) -> str:
    """Text without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"^'(?='*[-=+@])", "", cell_text(cell))


def _is_data(row: list[Cell], header: list[str]) -> bool:
    texts = [cell_text(cell) for cell in row]
    is_comment = texts and texts[0].startswith("# ") and not any(map(looks_numeric, row))
    is_filled = any(text.strip("-–—=_`") for text in texts)  # a ruled line is an empty row
    return is_filled and texts != header and not is_comment


def _are_summaries(rows: list[list[Cell]], labels: set[str]) -> list[bool]:
    """Rows of sums or means, which would pass for more experiments."""
    known, words = (SUMS | SPREADS) - labels, [""]
    for row in rows:
        first = next(filter(None, map(cell_text, row)))
        word = name_key(first).rstrip(":") if first[0].isalpha() else ""
        words.append(word if word in known else "")
    return [
        word in SUMS or bool(word and {before, after} - {word, ""})
        for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False)
    ]


def _is_units(row: list[Cell]) -> bool:
    texts = [text for text in map(cell_text, row) if text]
    is_known = any(is_unit(text.strip("()[]")) for text in texts)
    in_brackets = [text[0] + text[-1] in ("()", "[]") for text in texts]
    return is_known and all(
        b or is_unit(t) or t in GAPS for t, b in zip(texts, in_brackets, strict=True)
    )


def _header_score(row: list[Cell], expected: set[str]) -> tuple[int, int]:
    texts = [text for text in map(_unguarded, row) if text]
    words = sum(not looks_numeric(text) for text in texts)
    named = {
        name_key(text[: gap.start()])
        for text in texts
        for gap in re.finditer(r"[\s_/,(\[（%°℃]|$", text[:300])
    }
    return len(named & expected), words


def _header(sheet: Sheet, expected: set[str]) -> tuple[int, int] | None:
    """The index of the sheet's header row, and how many expected names that has."""
    filled = (i for i, row in enumerate(sheet.rows) if any(map(cell_text, row)))
    scores = {i: _header_score(sheet.rows[i], expected) for i in islice(filled, HEADER_ROWS)}
    if not scores:
        return None
    # The first row with the most expected names, unless it is a one-cell title.
    widest = max(words for _, words in scores.values())
    index = max(scores, key=lambda i: (scores[i][0], 2 * scores[i][1] > widest))
    return index, scores[index][0]


def _check_legible(sheet: Sheet) -> None:
    for index, row in enumerate(() if sheet.is_unicode else sheet.rows):
        if found := GARBLED.search(" ".join(map(cell_text, row))):
            cause = f"The file is not in UTF-8, and some of its text is garbled ('{found[0]}')."
            raise CampaignError(cause, SAVE_AS_UTF_8, sheet.place(index))


def read_table(
    path: Path, expect: Iterable[str] = (), sheet: str | None = None, labels: Iterable[str] = ()
) -> Table:
    """The table in a CSV, TSV or Excel file. Titles above the header and empty rows are skipped.

    `expect` names columns that it may have: they show which row, and which sheet, is the header.
    A hidden sheet is read only if `sheet` names it. A row that starts with a word such as Total is
    skipped, unless that is one of `labels`.
    """
    expected, every = set(map(name_key, expect)), read_sheets(path, hidden=True)
    sheets = [each for each in every if not each.is_hidden]
    if sheet is not None and not (
        sheets := [s for s in every if name_key(s.name) == name_key(sheet)]
    ):
        names = (each.name for each in every)
        raise CampaignError(f"No sheet is named '{sheet}'.", choices_hint(sheet, names), path)
    found = [(each, *header) for each in sheets if (header := _header(each, expected))]
    if not found:
        raise CampaignError("The table is empty.", "It needs a header row and data.", path)
    enough = min(2, max(names for *_, names in found))
    if len(likely := [entry for entry in found if entry[2] >= enough]) > 1:
        raise CampaignError(
            f"Several sheets could hold the table: {', '.join(s.name for s, *_ in likely)}.",
            "Name one at a time with --sheet, where offered, or save it as a file of its own.",
            path,
        )
    chosen, index, _ = likely[0]
    _check_legible(chosen)
    table = Table(chosen, index, labels)
    others = (each for each in every if each is not chosen and each.rows and sheet is None)
    table.other_sheets = [f"{s.name} (hidden)" if s.is_hidden else s.name for s in others]
    return table
