"""The columns that both layouts have: molecules, Tg and sources."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from statistics import median

from campaign.plugin import CampaignError, Field, Message, choices_hint
from campaign.plugin.protocols import Role
from campaign.plugin.tables import Column, Table, name_key
from campaign_tg import limits
from campaign_tg.dataset import check_plausible
from campaign_tg.featurizer import STRUCTURE_SUFFIXES, MordredFeaturizer
from campaign_tg.mixture import LABEL_IN_MESSAGE, Compound

ROLE_WORDS = {
    "resin": ("resin", "epoxy", "epoxy resin"),
    "hardener": ("hardener", "curing agent", "curative", "amine"),
}
STRUCTURE_HEADERS = ("{} smiles", "smiles {}", "{} (smiles)", "smiles ({})", "{} structure")
NAME_HEADERS = ("{} name", "{}")
MOLECULE_HEADERS = STRUCTURE_HEADERS + NAME_HEADERS
TG_HEADERS = ("tg", "glass transition", "glass transition temperature")
# Not plain 'tg': the predictions that --csv writes have that name, and may come back as ideas.
MEASURED_HEADERS = ("measured tg", "tg measured")
# No set of epoxies has a median Tg above this in °C, and nearly every set has in kelvin.
KELVIN_LIKE = 300.0


@dataclass(frozen=True)
class Layout:
    """The headers and the sheet that the user named. None means that the usual names are tried."""

    resin: str | None = None
    hardener: str | None = None
    tg: str | None = None
    sheet: str | None = None


def headers(role: Role, patterns: Sequence[str], slot: str = "") -> list[str]:
    """Fill each pattern with each word for the role, to give the usual names of a column.

    A blend's columns have a `slot`: the 2 of 'resin2_smiles'.
    """
    return [pattern.format(word + slot) for pattern in patterns for word in ROLE_WORDS[role]]


def texts(table: Table, column: Column | None) -> list[str]:
    """Return a column's cells as text. If the table lacks the column, they are all empty."""
    return table.texts(column) if column else [""] * len(table)


class MoleculeColumn:
    """One column of molecules, with its column of names if there is one.

    A row gives a structure, or a name that has one elsewhere. `header` is the user's own name for
    the column. Raises CampaignError if the table has no such column.
    """

    def __init__(self, table: Table, role: Role, header: str | None = None, slot: str = "") -> None:
        hint = Message("Name the column of SMILES with ", Field(f"{role}-column"), ".")
        if header:
            structures: Column | None = table.require(header)
        else:
            structures = table.find(*headers(role, STRUCTURE_HEADERS, slot))
        names = table.find(*headers(role, NAME_HEADERS, slot))
        if structures is None:
            structures = names or table.require(f"{role}{slot}_smiles", hint=hint)
        self.role, self.slot, self.header = role, slot, structures.header
        named = texts(table, names if names != structures else None)
        self.cells = list(zip(named, table.texts(structures), strict=True))
        """Each row's name and structure, either of which may be empty."""


class Molecules:
    """A table's resins, or its hardeners, read from one or more columns.

    A name that has a structure in any cell, or is among `known`, may stand alone in the others.
    """

    def __init__(
        self, table: Table, columns: Sequence[MoleculeColumn], known: Sequence[Compound] = ()
    ) -> None:
        self._table, self.columns, self._featurizer = table, columns, MordredFeaturizer()
        self._by_name = {each.label.casefold(): each for each in known if each.is_named}
        self._identities: dict[str, str] = {}
        if len({text for column in columns for _, text in column.cells}) > limits.MOLECULES:
            raise CampaignError(
                f"The table has over the limit of {limits.MOLECULES} different {columns[0].role}s.",
                "Use a part of it.",
                table.path,
            )
        self._found: dict[tuple[MoleculeColumn, int], Compound | CampaignError] = {}
        with_structure, name_only = [], []
        for row, column in product(range(len(table)), columns):
            name, structure = column.cells[row]
            if structure:
                with_structure.append((column, row))
            elif name:
                name_only.append((column, row))
        # Cells with a structure first, since they define the names that others use.
        for column, row in with_structure + name_only:
            name, structure = column.cells[row]
            try:
                self._found[column, row] = self._compound(column, name, structure)
            except CampaignError as error:
                label = (name or structure)[:LABEL_IN_MESSAGE]
                self._found[column, row] = CampaignError(
                    f"The {column.role} '{label}' cannot be used. " + error.cause,
                    error.hint,
                    f"{table.place(row)}, column '{column.header}'",
                )

    def compound_at(self, column: MoleculeColumn, row: int) -> Compound | None:
        """Return a cell's molecule, or None if it is empty. Raises CampaignError for a bad one."""
        if isinstance(found := self._found.get((column, row)), CampaignError):
            raise found
        return found

    def as_written(self, row: int) -> str:
        """Return a row's molecules as they stand in the table, joined by ' + '."""
        cells = (column.cells[row] for column in self.columns)
        return " + ".join(name or structure for name, structure in cells if name or structure)

    @property
    def shelf(self) -> list[Compound]:
        """The molecules that can be used, in the order of the rows, once under each name."""
        in_order = (self._found[cell] for cell in sorted(self._found, key=lambda cell: cell[1]))
        return list(dict.fromkeys(each for each in in_order if isinstance(each, Compound)))

    def _compound(self, column: MoleculeColumn, name: str, structure: str) -> Compound:
        """The molecule that a cell names or defines. A new name is remembered for other cells."""
        earlier = self._by_name.get((name or structure).casefold())
        if earlier and not (name and structure):
            return earlier
        if not structure:
            names = [each.label for each in self._by_name.values()]
            raise CampaignError("It has no SMILES.", f"Add one. {choices_hint(name, names)}")
        is_file = structure.lower().endswith(STRUCTURE_SUFFIXES)
        compound = Compound(
            name or structure, self._identity(column, structure, is_file), bool(name) or is_file
        )
        if earlier and earlier.identity != compound.identity:
            raise CampaignError(
                "That name already stands for another structure.",
                "Correct the SMILES, or give each molecule a name of its own.",
            )
        return self._by_name.setdefault(name.casefold(), compound) if name else compound

    def _identity(self, column: MoleculeColumn, structure: str, is_file: bool) -> str:
        if structure not in self._identities:
            given = self._table.path.parent / structure if is_file else structure
            try:
                self._identities[structure] = self._featurizer.describe(given, column.role).identity
            except CampaignError as error:
                if is_file or "smiles" in column.header.casefold():
                    raise
                names = choices_hint(structure, (each.label for each in self._by_name.values()))
                advice = f"If it is a name, add a column '{column.role}{column.slot}_smiles'."
                raise CampaignError(
                    error.cause, Message.joined([error.hint, advice, names])
                ) from None
        return self._identities[structure]


def tg_values_c(table: Table, header: str | None) -> list[float | None]:
    """Return each row's Tg in °C, or None where it has none. `header` is the user's, if any.

    Raises CampaignError if there is no such column, if a cell is not a number, or if the values
    look like kelvin and the header has no unit.
    """
    names = (header,) if header else TG_HEADERS
    hint = Message("Name the column of Tg with ", Field("tg-column"), ".")
    column = table.require(*names, unit="°C", hint=hint)
    return _values_c(table, column)


def measured_values_c(table: Table) -> list[float | None]:
    """Return each idea's later measurement in °C; None where it has none, or the table no column.

    Raises CampaignError for a value that cannot be a Tg.
    """
    if (column := table.find(*MEASURED_HEADERS, unit="°C")) is None:
        return [None] * len(table)
    values_c = _values_c(table, column)
    for row, tg_c in enumerate(values_c):
        if tg_c is not None:
            check_plausible(tg_c, table.place(row))
    return values_c


def _values_c(table: Table, column: Column) -> list[float | None]:
    values = table.numbers(column, "°C")
    given = [value for value in values if value is not None]
    if given and not column.unit and median(given) > KELVIN_LIKE:
        raise CampaignError(
            f"The values of '{column.header}' look like kelvin, and the header gives no unit.",
            f"Call the column '{column.header} (K)' or '{column.header} (°C)'.",
            table.path,
        )
    return values


class Sources:
    """Where each row's result is from. `names` are the headers that the origin may have.

    `labels` has each row's origin and method in one text, spelt as in the first row that has it.
    """

    def __init__(self, table: Table, names: Sequence[str]) -> None:
        self._origins = texts(table, table.find(*names))
        parts = zip(self._origins, texts(table, table.find("method")), strict=True)
        spelling: dict[str, str] = {}
        labels = (" ".join(filter(None, each)) for each in parts)
        self.labels = [spelling.setdefault(name_key(label), label) for label in labels]

    def to_predict_for(self, rows: Sequence[int]) -> str | None:
        """Return the label of the user's own results among these rows, or None if there are none.

        Their own are those with no origin, or all if there is only one origin. The most frequent
        method wins.
        """
        one_origin = len({name_key(self._origins[row]) for row in rows}) == 1
        own = Counter(self.labels[row] for row in rows if one_origin or not self._origins[row])
        return max(sorted(own), key=lambda label: own[label], default=None)
