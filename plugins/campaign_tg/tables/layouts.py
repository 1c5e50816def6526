"""From a row to its mixture: one resin and one hardener, or several of each with their amounts."""

from collections.abc import Sequence
from dataclasses import replace

from campaign.plugin import CampaignError
from campaign.plugin.protocols import Role
from campaign.plugin.tables import Table, parse_number
from campaign_tg import limits
from campaign_tg.blends import profile_of
from campaign_tg.mixture import ROLES, Compound, Mixture
from campaign_tg.tables.columns import (
    NAME_HEADERS,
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
Known = tuple[Sequence[Compound], Sequence[Compound]]
"""Resins and hardeners whose names a table may use."""


def _slots(table: Table, role: Role) -> list[str]:
    patterns = STRUCTURE_HEADERS + NAME_HEADERS
    if table.find(*headers(role, patterns, str(limits.COMPONENTS + 1))):
        raise CampaignError(
            f"The table has over the limit of {limits.COMPONENTS} {role}s in a blend.",
            "Leave out the least of them.",
            table.path,
        )
    return [slot for slot in SLOTS if table.find(*headers(role, patterns, slot))]


class Mixtures:
    """The rows of a table. The pairs layout is the blend layout with one slot and no amounts."""

    def __init__(self, table: Table, layout: Layout, known: Known = ((), ())) -> None:
        self._table = table
        self.sides: list[Molecules] = []
        self._cells: dict[tuple[MoleculeColumn, Sequence[str]], tuple[str, list[str]]] = {}
        for role, header, named in zip(ROLES, (layout.resin, layout.hardener), known, strict=True):
            slots = [] if header else _slots(table, role)
            if slots and table.find(*headers(role, STRUCTURE_HEADERS)):
                slots.insert(0, "")
            columns = [MoleculeColumn(table, role, header, slot) for slot in slots or [""]]
            self.sides.append(Molecules(table, columns, named))
            for column in columns:
                for patterns in (AMOUNT_HEADERS, EPOXY_VALUE_HEADERS):
                    names = headers(role, patterns, column.slot)
                    found = table.find(*names)
                    name = found.header if found else names[0].replace(" ", "_")
                    self._cells[column, patterns] = name, texts(table, found)
        self.are_blends = any(column.slot for side in self.sides for column in side.columns)

    def compounds(self, row: int) -> list[tuple[MoleculeColumn, Compound]]:
        """The molecules that a row names. One that cannot be used raises its error."""
        found = ((c, side.at(c, row)) for side in self.sides for c in side.columns)
        return [(column, compound) for column, compound in found if compound]

    def mixture(self, row: int) -> Mixture:
        """Raises CampaignError, with the row's place, if it gives none."""
        named = self.compounds(row)
        moles = {c: self._number(row, c, AMOUNT_HEADERS) for s in self.sides for c in s.columns}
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
                    f"The {column.role} '{compound.label[:80]}' has no amount.",
                    f"Give its mol % in the column '{self._cells[column, AMOUNT_HEADERS][0]}'.",
                    self._table.place(row),
                )
            groups = profile_of(compound.identity, column.role).equivalents
            lot = self._with_lot(row, column, compound)
            amounts.append((lot, column.role, amount * groups if amount else 1.0))
        return Mixture.of(amounts)

    def _with_lot(self, row: int, column: MoleculeColumn, compound: Compound) -> Compound:
        if column.role != "resin" or not (value := self._number(row, column, EPOXY_VALUE_HEADERS)):
            return compound
        profile = profile_of(compound.identity, column.role)
        pure = 100 * profile.equivalents / profile.molar_mass
        if not PLAUSIBLE_EEW[0] <= pure / value <= PLAUSIBLE_EEW[1]:
            raise CampaignError(
                f"An epoxy value of {value:g} eq/100 g does not fit the structure's {pure:.2f}.",
                "It is 100 divided by the EEW.",
                self._place(row, column, EPOXY_VALUE_HEADERS),
            )
        return replace(compound, equivalent_weight=100 / value)

    def _number(self, row: int, column: MoleculeColumn, patterns: Sequence[str]) -> float | None:
        """Cell by cell, so that one bad cell spoils only its row."""
        if (text := self._cells[column, patterns][1][row].strip()) in ("", "-"):
            return None
        try:
            value = parse_number(text.removesuffix("%").strip(), self._table.decimal)
            if value and not limits.AMOUNTS[0] <= value <= limits.AMOUNTS[1]:
                raise CampaignError(f"{value:g} cannot be an amount.", "Check its sign and size.")
        except CampaignError as error:
            raise error.at(self._place(row, column, patterns)) from None
        return value

    def _place(self, row: int, column: MoleculeColumn, patterns: Sequence[str]) -> str:
        return f"{self._table.place(row)}, column '{self._cells[column, patterns][0]}'"
