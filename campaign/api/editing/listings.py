"""The tables that a campaign file is edited in. None has a cell for a path."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from campaign.api.editing import cells as cell
from campaign.api.editing.cells import Cells, Column, Entry, Group, get
from campaign.spec.values import lower_case, names_as_keys

NAME, ORDER = "#name", "#order"


@dataclass(frozen=True)
class Row:
    """`key` is its entry's name or position in the file; a new row has none."""

    key: str
    cells: Cells
    is_removed: bool = False


Rows = Mapping[str, Sequence[Row]]
"""By the name of their listing."""


@dataclass(frozen=True)
class Listing:
    """The entries under `keys`: by name, in a list, or (a 'record') just one."""

    name: str
    title: str
    keys: tuple[str, ...]
    groups: Sequence[Group]
    shape: Literal["named", "list", "record"] = "named"
    help: str = ""
    noun: str = "Name"
    shorthand: str = ""
    """The setting that an entry is, where it is written as a bare value."""
    is_ordered: bool = False
    is_fixed: bool = False
    """Whether its rows are decided elsewhere."""

    @property
    def can_grow(self) -> bool:
        return self.shape != "record" and not self.is_fixed

    @property
    def columns(self) -> list[Column]:
        order = [Column(ORDER, "Order", "number")] if self.is_ordered else []
        name = [Column(NAME, self.noun)] if self.shape == "named" else []
        return [*order, *name, *(column for group in self.groups for column in group.columns)]

    @property
    def blank(self) -> Cells:
        return {column.name: column.blank for column in self.columns}

    def written(self, data: Entry) -> dict[str, Any]:
        """Its entries as the file has them, by their rows' keys."""
        value: Any = data
        for key in self.keys:
            value = get(value, key)
        if self.shape == "record":
            return {"0": value}
        if self.shape == "list":
            return {str(i): each for i, each in enumerate(value if isinstance(value, list) else ())}
        return dict(names_as_keys(value or {}))

    def entry(self, written: Any) -> Entry:
        """A copy in the long form."""
        if self.shorthand == "aim" or (written and not isinstance(written, dict)):
            return {self.shorthand: written}
        return dict(written or {})

    def rows(self, data: Entry) -> list[Row]:
        found = []
        for position, (key, written) in enumerate(self.written(data).items(), 1):
            cells, entry = {NAME: key, ORDER: str(position)}, self.entry(written)
            for group in self.groups:
                cells |= group.read(entry)
            tidy = {each.name: " ".join(cells[each.name].split()) for each in self.columns}
            found.append(Row(key, tidy))
        return found


PRICE = cell.number("price", "Price per kg")
SMILES = cell.text("smiles", "SMILES")
AVAILABLE = cell.switch("available", "In stock", usual=True)
SHARES = [cell.number("min", "At least", "0%"), cell.number("max", "At most", "100%")]
WEIGHTS = {
    "": "nothing (inert)",
    "eew": "EEW (g/eq)",
    "ahew": "AHEW (g/eq)",
    "anhydride_ew": "anhydride EW (g/eq)",
    "oh_number": "OH number",
    "nco_percent": "NCO (%)",
}
MATERIALS = Listing(
    "materials",
    "Materials and lots",
    ("materials",),
    [
        cell.one_of(
            Column("group", "Reacts by", "choice", WEIGHTS),
            Column("weight", "Value", "number", keys=list(WEIGHTS)),
        ),
        cell.text("lot", "Lot"),
        PRICE,
        cell.number("density", "Density (g/cm³)"),
        SMILES,
        AVAILABLE,
    ],
    help="For a new lot, change the lot and its equivalent weight. Earlier runs keep theirs.",
    noun="Material",
)
PARTS = Listing(
    "parts",
    "Parts",
    ("space", "parts"),
    [
        cell.members(),
        cell.amount(),
        cell.switch("optional", "May be left out"),
        cell.number("max_components", "Most at once"),
        cell.choice("side", "Side", {"": "usual", "A": "A", "B": "B"}),
    ],
    help="In mixing order. The first is the base: 100 parts by mass, with no amount. An amount is "
    "a number (20), a range (5 to 20) or a list (1; 2; 4). The index is active hydrogens per "
    "epoxy group, or NCO per OH.",
    noun="Part",
    is_ordered=True,
)
COMPONENTS = Listing(
    "components",
    "Components",
    ("space", "components"),
    [*SHARES, PRICE, cell.number("molar_mass", "Molar mass"), cell.number("active_h", "Active H")],
    noun="Component",
)
BASE_RESIN = Listing(
    "resin",
    "Resin of the masterbatches",
    ("space", "resin"),
    [cell.text("name", "Name"), cell.number("eew", "EEW (g/eq)"), PRICE],
    "record",
)
ADDITIVES = Listing(
    "additives",
    "Additives, the same in every batch",
    ("space", "additives"),
    [cell.number("wt_percent", "wt% of batch"), PRICE],
    noun="Additive",
)
RESINS, HARDENERS = (
    Listing(
        f"{role}s",
        f"{role.title()}s",
        ("space", f"{role}s"),
        [cell.text("smiles", "SMILES", wide=True), cell.number(key, title), PRICE, AVAILABLE],
        noun=role.title(),
        shorthand="smiles",
    )
    for role, key, title in (("resin", "eew", "EEW (g/eq)"), ("hardener", "ahew", "AHEW (g/eq)"))
)
VARIABLES = Listing(
    "variables",
    "Process settings",
    ("space", "variables"),
    [
        cell.values(),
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
    "constraints", "Limits across materials", ("space", "constraints"), [cell.constraint()], "list"
)
COST = Listing("cost", "Cost", ("space",), [cell.number("max_cost", "Most per kg")], "record")
OUTCOMES = Listing(
    "outcomes",
    "Outcomes",
    ("outcomes",),
    [
        cell.text("unit", "Unit", "MPa"),
        cell.bounds("plausible", "Plausible", "0 to 80"),
        cell.words("levels", "Or levels, lowest first", "wet; tacky; dry"),
        cell.choice("scale", "Scale", {"": "automatic", "linear": "linear", "log": "log"}),
        cell.text("method", "Method"),
        cell.number("useful_gain", "Useful gain"),
    ],
    help="What you measure. A value outside the plausible range is refused as a typing error.",
    noun="Outcome",
)
GOAL = Listing(
    "goal",
    "Goal",
    ("goal",),
    [cell.aim()],
    help="A row for each outcome that matters, or for cost.",
    noun="Outcome",
    shorthand="aim",
)
STRATEGIES = {"": "–", **{each: each for each in ("random", "optimize", "explore", "steer")}}
PHASES = Listing(
    "phases",
    "Phases",
    ("phases",),
    [
        cell.choice("strategy", "Strategy", STRATEGIES),
        cell.number("runs", "Runs"),
        cell.text("name", "Name"),
        cell.phase_goal(),
        cell.until(),
    ],
    "list",
    help="With none, a few opening runs are spread out, and then the goal is pursued with no end.",
    is_ordered=True,
)
BENCH = Listing(
    "bench",
    "Batch and balance",
    ("bench",),
    [
        cell.number("batch_g", "Batch (g)", "100"),
        cell.number("balance_g", "Balance step (g)", "0.01"),
        cell.number("min_dose_g", "Least dose (g)", "0"),
    ],
    "record",
)
OF_A_NEW_CAMPAIGN = [MATERIALS, PARTS, VARIABLES, OUTCOMES, GOAL, BENCH]


def _within_parts(data: Entry) -> Iterator[Listing]:
    for position, (name, part) in enumerate(PARTS.written(data).items()):
        is_choice = bool(get(part, "choose"))
        listing = Listing(
            f"part-{position}",
            f"Own doses in {name}" if is_choice else f"Shares within {name}",
            (*PARTS.keys, name, "choose" if is_choice else "of"),
            [cell.amount()] if is_choice else SHARES,
            noun="Material",
            is_fixed=True,
        )
        if len(listing.written(data)) > 1 and (position or not is_choice):
            yield listing


def pages(data: Entry) -> dict[str, list[Listing]]:
    """The listings that suit a file, by the title of the page that they share."""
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
