"""The tables that a campaign file is edited in. None has a cell for a path."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from campaign.spec.entries import Entry, get
from campaign.spec.plan import Strategy
from campaign.spec.values import lower_case, names_as_keys
from campaign.web.services.editing import cells as cell
from campaign.web.services.editing.cells import Cells, Column, Group

# The columns for a row's name and position. No setting's name starts with #.
NAME, ORDER = "#name", "#order"


@dataclass(frozen=True)
class Row:
    """One row of a listing. `key` is its entry's name or position in the file; '' if it is new."""

    key: str
    cells: Cells
    is_removed: bool = False


Rows = Mapping[str, Sequence[Row]]
"""The rows of several listings, by each listing's name."""


@dataclass(frozen=True)
class Listing:
    """One table of a form, which edits the entries that `keys` lead to in the campaign file.

    By its `shape`, these are a mapping by name, a list, or a single 'record'. `groups` are its
    columns, and `noun` heads the column of names. If it `is_ordered`, rows can be renumbered.
    """

    title: str
    keys: tuple[str, ...]
    groups: Sequence[Group]
    shape: Literal["named", "list", "record"] = "named"
    help: str = ""
    noun: str = "Name"
    shorthand: str = ""
    """The setting that is meant where an entry is a bare value, and not a mapping."""
    is_ordered: bool = False
    is_fixed: bool = False
    """Whether another listing decides which rows there are."""
    alias: str = ""

    @property
    def name(self) -> str:
        """Its name in a form's fields: the last of its keys, unless it has an `alias`."""
        return self.alias or self.keys[-1]

    @property
    def can_grow(self) -> bool:
        """Whether rows can be added and removed."""
        return self.shape != "record" and not self.is_fixed

    @property
    def columns(self) -> list[Column]:
        """All its columns in order, starting with those for position and name if it has them."""
        order = [Column(ORDER, "Order", "number")] if self.is_ordered else []
        name = [Column(NAME, self.noun)] if self.shape == "named" else []
        return [*order, *name, *(column for group in self.groups for column in group.columns)]

    @property
    def blank(self) -> Cells:
        """The cells of a new, untouched row."""
        return {column.name: column.blank for column in self.columns}

    def entries_in(self, data: Entry) -> dict[str, Any]:
        """Return its entries as the file's `data` has them, by their rows' keys."""
        value: Any = data
        for key in self.keys:
            value = get(value, key)
        if self.shape == "record":
            return {"0": value}
        if self.shape == "list":
            return {str(i): each for i, each in enumerate(value if isinstance(value, list) else ())}
        return dict(names_as_keys(value or {}))

    def as_mapping(self, written: Any) -> Entry:
        """Copy an entry as a mapping, even if the file has it as a bare value."""
        if self.shorthand == "aim" or (written and not isinstance(written, dict)):
            return {self.shorthand: written}
        return dict(written or {})

    def rows(self, data: Entry) -> list[Row]:
        """Turn its entries in the file's `data` into rows of text."""
        found = []
        for position, (key, written) in enumerate(self.entries_in(data).items(), 1):
            cells, entry = {NAME: key, ORDER: str(position)}, self.as_mapping(written)
            for group in self.groups:
                cells |= group.read(entry)
            tidy = {each.name: " ".join(cells[each.name].split()) for each in self.columns}
            found.append(Row(key, tidy))
        return found


PRICE = cell.number("price", "Price per kg")
SMILES = cell.text("smiles", "SMILES")
AVAILABLE = cell.switch("available", "In stock", default=True)
SHARES = [cell.number("min", "At least", "0%"), cell.number("max", "At most", "100%")]
WEIGHTS = {
    "": "nothing",
    "eew": "EEW (g/eq)",
    "ahew": "AHEW (g/eq)",
    "anhydride_ew": "anhydride EW (g/eq)",
    "oh_number": "OH number",
    "nco_percent": "NCO (%)",
}
MATERIALS = Listing(
    "Materials and lots",
    ("materials",),
    [
        cell.one_of(
            Column("group", "Reacts by", "choice", WEIGHTS),
            Column("weight", "Value", "number", keys=list(WEIGHTS)),
        ),
        cell.switch("inert", "Inert"),
        cell.text("lot", "Lot"),
        PRICE,
        cell.number("density", "Density (g/cm³)"),
        SMILES,
        AVAILABLE,
    ],
    help="For a new lot, change the lot and its equivalent weight. Earlier runs keep theirs. "
    "A change on the same lot corrects them.",
    noun="Material",
)
PARTS = Listing(
    "Parts",
    ("space", "parts"),
    [
        cell.members(),
        cell.amount(),
        cell.switch("optional", "May be left out"),
        cell.number("max_components", "Most at once"),
        cell.choice("side", "Side", {"": "usual", "A": "A", "B": "B", "both": "both"}),
    ],
    help="In mixing order. The first is the base: 100 parts by mass, with no amount. An amount is "
    "a number (20), a range (5 to 20) or a list (1; 2; 4). The index is active hydrogens per "
    "epoxy group, or NCO per OH.",
    noun="Part",
    is_ordered=True,
)
COMPONENTS = Listing(
    "Components",
    ("space", "components"),
    [*SHARES, PRICE, cell.number("molar_mass", "Molar mass"), cell.number("active_h", "Active H")],
    noun="Component",
)
BASE_RESIN = Listing(
    "Resin of the masterbatches",
    ("space", "resin"),
    [cell.text("name", "Name"), cell.number("eew", "EEW (g/eq)"), PRICE],
    shape="record",
)
ADDITIVES = Listing(
    "Additives, the same in every batch",
    ("space", "additives"),
    [cell.number("wt_percent", "wt% of batch"), PRICE],
    noun="Additive",
)
RESINS, HARDENERS = (
    Listing(
        f"{role.title()}s",
        ("space", f"{role}s"),
        [cell.text("smiles", "SMILES", wide=True), cell.number(key, title), PRICE, AVAILABLE],
        noun=role.title(),
        shorthand="smiles",
    )
    for role, key, title in (("resin", "eew", "EEW (g/eq)"), ("hardener", "ahew", "AHEW (g/eq)"))
)
VARIABLES = Listing(
    "Process settings",
    ("space", "variables"),
    [
        cell.variable_values(),
        cell.text("unit", "Unit", "°C"),
        cell.choice("per", "Chosen for", {"": "each run", "batch": "a whole batch"}),
        cell.switch("observed", "Only observed"),
        cell.text("earlier", "In earlier runs"),
    ],
    help="Such as the cure temperature. One that is added later needs the value it had before.",
    noun="Setting",
    shorthand="values",
)
CONSTRAINTS = Listing(
    "Limits across materials", ("space", "constraints"), [cell.constraint()], shape="list"
)
COST = Listing(
    "Cost", ("space",), [cell.number("max_cost", "Most per kg")], shape="record", alias="cost"
)
OUTCOMES = Listing(
    "Outcomes",
    ("outcomes",),
    [
        cell.text("unit", "Unit", "MPa"),
        cell.bounds("plausible", "Plausible", "0 to 80"),
        cell.word_list("levels", "Or levels, lowest first", "wet; tacky; dry"),
        cell.choice("scale", "Scale", {"": "automatic", "linear": "linear", "log": "log"}),
        cell.text("method", "Method"),
        cell.number("useful_gain", "Useful gain"),
    ],
    help="What you measure. A value outside the plausible range is refused as a typing error.",
    noun="Outcome",
)
GOAL = Listing(
    "Goal",
    ("goal",),
    [cell.aim()],
    help="A row for each outcome that matters, or for a quantity such as cost.",
    noun="Outcome",
    shorthand="aim",
)
STRATEGIES = {"": "–", **{each: each for each in get_args(Strategy)}}
PHASES = Listing(
    "Phases",
    ("phases",),
    [
        cell.choice("strategy", "Strategy", STRATEGIES),
        cell.number("runs", "Runs"),
        cell.text("name", "Name"),
        cell.phase_goal(),
        cell.until(),
    ],
    shape="list",
    help="With none, a few opening runs are spread out, and then the goal is pursued with no end.",
    is_ordered=True,
)
BENCH = Listing(
    "Batch and balance",
    ("bench",),
    [
        cell.number("batch_g", "Batch (g)", "100"),
        cell.number("balance_g", "Balance step (g)", "0.01"),
        cell.number("min_dose_g", "Least dose (g)", "automatic"),
    ],
    shape="record",
)
OF_A_NEW_CAMPAIGN = [MATERIALS, PARTS, VARIABLES, OUTCOMES, GOAL, BENCH]


def _within_parts(data: Entry) -> Iterator[Listing]:
    """Make a listing of shares or doses for each part that has several materials."""
    for position, (name, part) in enumerate(PARTS.entries_in(data).items()):
        is_choice = bool(get(part, "choose"))
        listing = Listing(
            f"Own doses in {name}" if is_choice else f"Shares within {name}",
            (*PARTS.keys, name, "choose" if is_choice else "of"),
            [cell.amount()] if is_choice else SHARES,
            noun="Material",
            is_fixed=True,
            alias=f"part-{position}",
        )
        if len(listing.entries_in(data)) > 1 and (position or not is_choice):
            yield listing


def pages(data: Entry) -> dict[str, list[Listing]]:
    """Choose the listings that suit a file's kind of space, grouped by the title of their page."""
    space = get(data, "space")
    found: dict[str, list[Listing]] = {}
    match lower_case(get(space, "kind")):
        case "formulation":
            found["Materials"] = [] if isinstance(get(data, "materials"), str) else [MATERIALS]
            found["Parts"] = [PARTS]
            found["Limits"] = [*_within_parts(data), CONSTRAINTS, COST]
        case "mixture":
            resin = [BASE_RESIN] if get(space, "resin") else []
            found["Materials"] = [COMPONENTS, *resin, ADDITIVES]
            found["Limits"] = [CONSTRAINTS, COST]
        case "pairs":
            found["Materials"] = [RESINS, HARDENERS, ADDITIVES]
            found["Limits"] = [COST]
    return found | {
        "Process": [VARIABLES, BENCH],
        "Outcomes and goal": [OUTCOMES, GOAL],
        "Phases": [PHASES],
    }
