"""Tables of pairs: those with a measured Tg, and those to predict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from campaign.plugin import CampaignError, choices_hint
from campaign.plugin.protocols import Role
from campaign.plugin.tables import Column, Table, name_key, read_table
from campaign_tg import limits
from campaign_tg.dataset import Compound, Dataset, Pair, Result, check_plausible, distinct
from campaign_tg.featurizer import STRUCTURE_SUFFIXES, MordredFeaturizer

ROLE_WORDS = {
    "resin": ("resin", "epoxy", "epoxy resin"),
    "hardener": ("hardener", "curing agent", "curative", "amine"),
}
STRUCTURE_HEADERS = ("{} smiles", "smiles {}", "{} (smiles)", "smiles ({})", "{} structure")
NAME_HEADERS = ("{} name", "{}")
TG_HEADERS = ("tg", "glass transition", "glass transition temperature")
# No set of epoxies has a median Tg above this in °C, and nearly every set has in kelvin.
KELVIN_LIKE = 300.0


@dataclass(frozen=True)
class Layout:
    """What the user said about a table. Columns not named here are found by their usual names."""

    resin: str | None = None
    hardener: str | None = None
    tg: str | None = None
    sheet: str | None = None


def _headers(role: Role, patterns: Sequence[str]) -> list[str]:
    return [pattern.format(word) for pattern in patterns for word in ROLE_WORDS[role]]


def _open(path: Path, layout: Layout, sheet: str | None, row_limit: int) -> Table:
    patterns = STRUCTURE_HEADERS + NAME_HEADERS
    usual = [*_headers("resin", patterns), *_headers("hardener", patterns), *TG_HEADERS]
    table = read_table(
        path, [*usual, *filter(None, (layout.resin, layout.hardener, layout.tg))], sheet
    )
    if not len(table):
        raise CampaignError("The table has no rows.", "List one pair on each row.", path)
    if len(table) > row_limit:
        raise CampaignError(
            f"The table has {len(table)} rows; the limit is {row_limit}.", "Use a part of it.", path
        )
    return table


class _MoleculeColumn:
    """A table's resins or hardeners. A row gives a structure, or a name that has one elsewhere."""

    def __init__(
        self, table: Table, role: Role, header: str | None, known: Sequence[Compound] = ()
    ) -> None:
        self._table, self._role, self._featurizer = table, role, MordredFeaturizer()
        self._by_name = {each.label.casefold(): each for each in known if each.is_named}
        self._identities: dict[str, str] = {}
        hint = f"Name the column of SMILES with --{role}-column."
        structures = (
            table.require(header) if header else table.find(*_headers(role, STRUCTURE_HEADERS))
        )
        names = table.find(*_headers(role, NAME_HEADERS))
        if structures is None:
            structures = names or table.require(f"{role}_smiles", hint=hint)
        self._header = structures.header
        self._cells = list(
            zip(
                _texts(table, names if names != structures else None),
                table.texts(structures),
                strict=True,
            )
        )

    def compounds(self) -> list[Compound | None]:
        """For each row, its molecule, or None where the row has none."""
        if len({structure for _, structure in self._cells}) > limits.MOLECULES:
            raise CampaignError(
                f"The table has over the limit of {limits.MOLECULES} different {self._role}s.",
                "Use a part of it.",
                self._table.path,
            )
        found: dict[int, Compound] = {}
        # Rows with a structure first, since they define the names that others use.
        for row in sorted(range(len(self._cells)), key=lambda row: not self._cells[row][1]):
            name, structure = self._cells[row]
            try:
                if name or structure:
                    found[row] = self._compound(name, structure)
            except CampaignError as error:
                raise CampaignError(
                    f"The {self._role} '{(name or structure)[:80]}' cannot be used. {error.cause}",
                    error.hint,
                    f"{self._table.place(row)}, column '{self._header}'",
                ) from None
        return [found.get(row) for row in range(len(self._cells))]

    def _compound(self, name: str, structure: str) -> Compound:
        earlier = self._by_name.get((name or structure).casefold())
        if earlier and not (name and structure):
            return earlier
        if not structure:
            names = [each.label for each in self._by_name.values()]
            raise CampaignError("It has no SMILES.", f"Add one. {choices_hint(name, names)}")
        is_file = structure.lower().endswith(STRUCTURE_SUFFIXES)
        compound = Compound(
            name or structure, self._identity(structure, is_file), bool(name) or is_file
        )
        if earlier and earlier.identity != compound.identity:
            raise CampaignError(
                "That name already stands for another structure.",
                "Correct the SMILES, or give each molecule a name of its own.",
            )
        return self._by_name.setdefault(name.casefold(), compound) if name else compound

    def _identity(self, structure: str, is_file: bool) -> str:
        if structure not in self._identities:
            given = self._table.path.parent / structure if is_file else structure
            try:
                self._identities[structure] = self._featurizer.describe(given, self._role).identity
            except CampaignError as error:
                if is_file or "smiles" in self._header.casefold():
                    raise
                names = choices_hint(structure, (each.label for each in self._by_name.values()))
                advice = f"If it is a name, add a column '{self._role}_smiles'. {names}"
                raise CampaignError(error.cause, f"{error.hint} {advice}".strip()) from None
        return self._identities[structure]


def _texts(table: Table, column: Column | None) -> list[str]:
    return table.texts(column) if column else [""] * len(table)


def _both(table: Table, row: int, resin: Compound | None, hardener: Compound | None) -> Pair:
    if resin is None or hardener is None:
        raise CampaignError(
            f"The row has no {'hardener' if resin else 'resin'}.",
            "Fill it in, or delete the row.",
            table.place(row),
        )
    return resin, hardener


def _tg_values_c(table: Table, header: str | None) -> list[float | None]:
    names = (header,) if header else TG_HEADERS
    column = table.require(*names, unit="°C", hint="Name the column of Tg with --tg-column.")
    values = table.numbers(column, "°C")
    given = [value for value in values if value is not None]
    if given and not column.unit and median(given) > KELVIN_LIKE:
        raise CampaignError(
            f"The values of '{column.header}' look like kelvin, and the header gives no unit.",
            f"Call the column '{column.header} (K)' or '{column.header} (°C)'.",
            table.path,
        )
    return values


def _sources(table: Table, rows: Sequence[int]) -> tuple[list[str], str | None]:
    """The source of each of these rows, method included, and the source to predict for."""
    columns = [_texts(table, table.find(*names)) for names in (["source", "lab"], ["method"])]
    origins, methods = ([column[row] for row in rows] for column in columns)
    spelling: dict[str, str] = {}
    labels = [" ".join(filter(None, parts)) for parts in zip(origins, methods, strict=True)]
    labels = [spelling.setdefault(name_key(label), label) for label in labels]
    one_origin = len(set(map(name_key, origins))) == 1
    own = Counter(
        label for label, origin in zip(labels, origins, strict=True) if one_origin or not origin
    )
    return labels, max(sorted(own), key=lambda label: own[label], default=None)


def read_results(path: Path, layout: Layout) -> Dataset:
    """A row with no Tg only puts its molecules on the shelf."""
    table = _open(path, layout, layout.sheet, limits.PREDICTIONS)
    columns = (
        _MoleculeColumn(table, "resin", layout.resin),
        _MoleculeColumn(table, "hardener", layout.hardener),
    )
    values = _tg_values_c(table, layout.tg)
    measured = {row: tg_c for row, tg_c in enumerate(values) if tg_c is not None}
    resins, hardeners = (column.compounds() for column in columns)
    sources, own_source = _sources(table, list(measured))
    results = []
    for (row, tg_c), source in zip(measured.items(), sources, strict=True):
        resin, hardener = _both(table, row, resins[row], hardeners[row])
        check_plausible(tg_c, table.place(row))
        results.append(Result(resin.identity, hardener.identity, tg_c, source))
    shelf = [list(dict.fromkeys(filter(None, side))) for side in (resins, hardeners)]
    notes = [note for side in shelf for note in _merged_names(side)]
    return Dataset(path.name, results, shelf[0], shelf[1], own_source, notes)


def _merged_names(compounds: list[Compound]) -> list[str]:
    first = {compound.identity: compound for compound in distinct(compounds)}
    return [
        f"'{each.label}' has the structure of '{first[each.identity].label}', "
        "so they count as one molecule."
        for each in compounds
        if each.is_named and each != first[each.identity]
    ]


def read_asked(path: Path, layout: Layout, dataset: Dataset) -> list[Pair]:
    """The pairs to predict, in order. They may use the names that the results use."""
    table = _open(path, layout, None, limits.PREDICTIONS)

    def compounds(role: Role, header: str | None, known: list[Compound]) -> list[Compound | None]:
        header = header if header and table.find(header) else None
        return _MoleculeColumn(table, role, header, known).compounds()

    resins = compounds("resin", layout.resin, dataset.resins)
    hardeners = compounds("hardener", layout.hardener, dataset.hardeners)
    return [_both(table, row, resins[row], hardeners[row]) for row in range(len(table))]
