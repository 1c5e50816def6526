"""The parts, settings and outcomes that a sheet's columns make, once each has its role."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from campaign.domain import ABSENT
from campaign.domain.units import quantity
from campaign.errors import CampaignError
from campaign.exchange.reading import whole_part_name
from campaign.tables import name_key
from campaign.web.services.proposing import words
from campaign.web.services.proposing.columns import SheetColumn
from campaign.web.services.proposing.roles import MATERIALS, Role, stem

UNNAMED_BASE = "base resin"
FOR_MOLECULES = (
    " For pairs of molecules given as SMILES, start from the example resin_hardener, and import "
    "this sheet there."
)
OF_A_RESULT: tuple[Role, ...] = ("specimen", "mean", "sd")


@dataclass
class SheetPart:
    """A part as a sheet has it: a column for each material, or one column that names them."""

    name: str
    role: Role
    columns: list[SheetColumn] = field(default_factory=list)

    @property
    def is_named_in_cells(self) -> bool:
        """Whether one column names each recipe's material."""
        return any(not each.is_numeric for each in self.columns)

    @property
    def materials(self) -> list[str]:
        """The names of its materials."""
        if self.is_named_in_cells:
            return [text for text in self.columns[0].distinct if text.casefold() != ABSENT]
        return [each.name for each in self.columns] or [UNNAMED_BASE]


def _refusal(column: SheetColumn, cause: str, hint: str) -> CampaignError:
    return CampaignError(cause, hint, field=str(column.index))


def _with_own_names(columns: Sequence[SheetColumn], roles: Sequence[Role]) -> list[SheetColumn]:
    """'Shear 1' is named for all its specimens. 'Cure (°C)' and 'Cure (h)' are told apart."""
    named = []
    for column, role, following in zip(columns, roles, [*roles[1:], ""], strict=True):
        is_first = role == "outcome" and following == "specimen"
        name = stem(column.name) if is_first or words.MEAN.search(column.name) else column.name
        named.append(replace(column, name=name or column.title))
    own = [role in (*MATERIALS, "setting", "observed", "outcome") for role in roles]
    for rename in (lambda c: f"{c.name} {quantity(c.unit) or ''}".strip(), lambda c: c.title):
        counts = Counter(name_key(c.name) for c, is_own in zip(named, own, strict=True) if is_own)
        named = [replace(c, name=rename(c)) if counts[name_key(c.name)] > 1 else c for c in named]
    return named


class Layout:
    """A sheet's columns sorted by their roles, which must be one for each.

    `columns_of` gives the import each name's columns, by their titles, where the header alone does
    not. Raises CampaignError if the roles make no campaign; its `field` is a column's index.
    """

    def __init__(self, columns: Sequence[SheetColumn], roles: Sequence[Role]) -> None:
        self.parts = [SheetPart("resin", "base"), SheetPart("hardener", "hardener")]
        self.settings: list[SheetColumn] = []
        self.observed: list[SheetColumn] = []
        self.outcomes: dict[str, list[SheetColumn]] = {}
        self.columns_of: dict[str, list[str]] = {}
        self.left_out: list[str] = []
        self.has_index = "index" in roles
        self._last_part: SheetPart | None = None
        for column, role in zip(_with_own_names(columns, roles), roles, strict=True):
            self._take(column, role)
        if not self.outcomes:
            raise CampaignError("No column is a result.", "Mark what you measured.")
        filled = [part for part in self.parts[1:] if part.columns]
        self.parts = [self.parts[0], *filled] if filled or self.parts[0].columns else []
        if not (self.parts or self.settings):
            has_molecules = any("smiles" in each.name.casefold() for each in columns)
            hint = "Mark the materials or the settings." + (FOR_MOLECULES if has_molecules else "")
            raise CampaignError("Nothing is weighed or set.", hint)
        if self.has_index and not self.hardener:
            column = columns[roles.index("index")]
            raise _refusal(column, "No column is a hardener.", "Mark one, or make this a setting.")
        self._name_parts()

    def _take(self, column: SheetColumn, role: Role) -> None:
        if not role:
            cause = f"Neither its name nor its numbers tell what {column.title} is."
            raise _refusal(column, cause, "Choose it.")
        if role in MATERIALS:
            self._take_material(column, role)
        elif role == "amount":
            if not (self._last_part and self._last_part.is_named_in_cells):
                cause = "No column before this one names materials in its cells."
                raise _refusal(column, cause, "Say what kind of material it is.")
            self._give(whole_part_name(self._last_part.name), column)
        elif role == "index":
            self._give(f"{self.parts[1].name}_index", column)
        elif role in ("setting", "observed"):
            (self.settings if role == "setting" else self.observed).append(column)
            self._give(column.name, column)
        elif role == "outcome":
            self.outcomes[column.name] = [column]
            self._give(column.name, column)
        elif role in OF_A_RESULT:
            self._take_beside_result(column, role)
        elif role in ("label", "date", "note"):
            self._give(role, column)
        elif role != "detail":
            self.left_out.append(column.title)

    def _give(self, name: str, column: SheetColumn) -> None:
        if name in self.columns_of:
            cause = f"{self.columns_of[name][0]} has that role already."
            raise _refusal(column, cause, "Only one column can.")
        self.columns_of[name] = [column.title]

    def _take_material(self, column: SheetColumn, role: Role) -> None:
        if column.is_numeric and words.NO_MASS.search(column.title):
            cause = f"{column.title} does not seem to be a mass."
            raise _refusal(column, cause, "Give it by mass in the sheet, or make it a setting.")
        if role not in ("base", "hardener"):
            self.parts.append(SheetPart(column.name, role))
        part = self._last_part = next(each for each in self.parts[::-1] if each.role == role)
        part.columns.append(column)
        if part.is_named_in_cells and part.columns[1:]:
            raise _refusal(
                column,
                f"{part.columns[0].title} and {column.title} would be one blend, whose materials "
                "are named in the cells.",
                "Make one of them an additive, or give each material a column of its own.",
            )
        self._give(column.name if column.is_numeric else part.name, column)

    def _take_beside_result(self, column: SheetColumn, role: Role) -> None:
        if not self.outcomes:
            raise _refusal(column, "No result comes before this.", "Make it a result itself.")
        name = next(reversed(self.outcomes))
        if role == "specimen":
            self.outcomes[name].append(column)
            self.columns_of[name].append(column.title)
        else:
            self._give(f"{name}_{role}", column)

    def _name_parts(self) -> None:
        """Name the base and the hardener for their chemistry, and unlike any other column."""
        taken = set(map(name_key, self.columns_of))
        for part in self.parts[: 2 if self.hardener else 1]:
            if part.is_named_in_cells or (part.role == "hardener" and self.has_index):
                continue  # the import has its columns under this name already
            if self.is_urethane:
                part.name = "polyol" if part.role == "base" else "isocyanate"
            elif not self.hardener:
                part.name = "base" if self.parts[1:] else "blend"
            is_its_material = [name_key(part.name)] == list(map(name_key, part.materials))
            if name_key(part.name) in taken and not is_its_material:
                part.name += " blend"

    @property
    def is_urethane(self) -> bool:
        """Whether its hardener is named like an isocyanate."""
        return any(map(words.ISOCYANATE.search, self.hardener.materials if self.hardener else ()))

    @property
    def hardener(self) -> SheetPart | None:
        """The part that cures the others, if there is one."""
        return next((part for part in self.parts if part.role == "hardener"), None)

    @property
    def reacting(self) -> list[SheetPart]:
        """The parts whose equivalent weights make up the index; none if there is no hardener."""
        return [part for part in self.parts if self.hardener and part.role != "additive"]
