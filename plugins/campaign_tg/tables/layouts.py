"""From a row to its mixture: one resin and one hardener, or several of each with their amounts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from campaign.plugin import CampaignError
from campaign.plugin.protocols import Role
from campaign.plugin.tables import Table, parse_number
from campaign_tg import limits
from campaign_tg.blends import profile_of
from campaign_tg.mixture import LABEL_IN_MESSAGE, ROLES, Compound, Mixture
from campaign_tg.tables.columns import (
    MOLECULE_HEADERS,
    STRUCTURE_HEADERS,
    Layout,
    MoleculeColumn,
    Molecules,
    headers,
    texts,
)

SLOTS = [str(slot) for slot in range(1, limits.COMPONENTS + 1)]
AMOUNT_HEADERS = ("{} mol pct", "{} mol %", "{} mol%", "{} (mol %)", "{} (mol%)")
EPOXY_VALUE_HEADERS = ("{} epoxy eq per 100g",)
# Times the structure's own EEW. The heaviest solid resins are about 25 times their monomer's.
PLAUSIBLE_EEW = (0.5, 30.0)


class _NumberColumn(NamedTuple):
    """The cells of a column of numbers. If the table lacks it, they are empty."""

    header: str
    cells: list[str]


def _number_column(table: Table, column: MoleculeColumn, patterns: Sequence[str]) -> _NumberColumn:
    names = headers(column.role, patterns, column.slot)
    found = table.find(*names)
    return _NumberColumn(found.header if found else names[0].replace(" ", "_"), texts(table, found))


Known = tuple[Sequence[Compound], Sequence[Compound]]
"""Resins and hardeners whose names a table may use."""


def _slots(table: Table, role: Role) -> list[str]:
    """The numbers in the table's headers for this role: '1' and '2' for resin1 and resin2."""
    if table.find(*headers(role, MOLECULE_HEADERS, str(limits.COMPONENTS + 1))):
        raise CampaignError(
            f"The table has over the limit of {limits.COMPONENTS} {role}s in a blend.",
            "Leave out the least of them.",
            table.path,
        )
    return [slot for slot in SLOTS if table.find(*headers(role, MOLECULE_HEADERS, slot))]


class Mixtures:
    """Reads the rows of a table as mixtures, in either layout.

    The layout of pairs is that of blends with one unnumbered slot and no amounts. `sides` are the
    resins and the hardeners, and `are_blends` says whether the columns are numbered.
    """

    def __init__(self, table: Table, layout: Layout, known: Known = ((), ())) -> None:
        self._table = table
        self.sides: list[Molecules] = []
        for role, header, named in zip(ROLES, (layout.resin, layout.hardener), known, strict=True):
            slots = [] if header else _slots(table, role)
            if slots and table.find(*headers(role, STRUCTURE_HEADERS)):
                slots.insert(0, "")
            columns = [MoleculeColumn(table, role, header, slot) for slot in slots or [""]]
            self.sides.append(Molecules(table, columns, named))
        columns = [column for side in self.sides for column in side.columns]
        self._amounts = {c: _number_column(table, c, AMOUNT_HEADERS) for c in columns}
        self._epoxy_values = {c: _number_column(table, c, EPOXY_VALUE_HEADERS) for c in columns}
        self.are_blends = any(column.slot for column in columns)

    def compounds(self, row: int) -> list[tuple[MoleculeColumn, Compound]]:
        """Return a row's molecules with their columns. Raises CampaignError for a bad one."""
        found = ((c, side.compound_at(c, row)) for side in self.sides for c in side.columns)
        return [(column, compound) for column, compound in found if compound]

    def mixture(self, row: int) -> Mixture:
        """Return a row's mixture. Raises CampaignError, with the row's place, if it has none."""
        named = self.compounds(row)
        moles = {column: self._number(row, cells) for column, cells in self._amounts.items()}
        for column, amount in moles.items():
            if amount and column not in dict(named):
                cause = f"The row has an amount but no molecule in '{column.header}'."
                raise CampaignError(cause, "Fill it in.", self._table.place(row))
        present = [(column, compound) for column, compound in named if moles[column] != 0]
        for role in ROLES:
            if not any(column.role == role for column, _ in present):
                remedy = "Fill it in, or delete the row."
                raise CampaignError(f"The row has no {role}.", remedy, self._table.place(row))
        is_pair = len(present) == 2 and not any(moles.values())
        amounts = []
        for column, compound in present:
            if (amount := moles[column]) is None and not is_pair:
                raise CampaignError(
                    f"The {column.role} '{compound.label[:LABEL_IN_MESSAGE]}' has no amount.",
                    f"Give its mol % in the column '{self._amounts[column].header}'.",
                    self._table.place(row),
                )
            groups = profile_of(compound.identity, column.role).equivalents
            lot = self._with_lot(row, column, compound)
            amounts.append((lot, column.role, amount * groups if amount else 1.0))
        return Mixture.of(amounts)

    def _with_lot(self, row: int, column: MoleculeColumn, compound: Compound) -> Compound:
        """The compound with the EEW that its row states, if it is a resin and the row has one."""
        if column.role != "resin" or not (value := self._number(row, self._epoxy_values[column])):
            return compound
        profile = profile_of(compound.identity, column.role)
        pure = 100 * profile.equivalents / profile.molar_mass
        if not PLAUSIBLE_EEW[0] <= pure / value <= PLAUSIBLE_EEW[1]:
            raise CampaignError(
                f"An epoxy value of {value:g} eq/100 g does not fit the structure's {pure:.2f}.",
                "It is 100 divided by the EEW.",
                self._place(row, self._epoxy_values[column]),
            )
        return replace(compound, equivalent_weight=100 / value)

    def _number(self, row: int, column: _NumberColumn) -> float | None:
        """One cell's number, or None. Cells are read singly, so a bad one spoils only its row."""
        if (text := column.cells[row].strip()) in ("", "-"):
            return None
        try:
            value = parse_number(text.removesuffix("%").strip(), self._table.decimal)
            if value and not limits.AMOUNTS[0] <= value <= limits.AMOUNTS[1]:
                raise CampaignError(f"{value:g} cannot be an amount.", "Check its sign and size.")
        except CampaignError as error:
            raise error.at(self._place(row, column)) from None
        return value

    def _place(self, row: int, column: _NumberColumn) -> str:
        return f"{self._table.place(row)}, column '{column.header}'"
