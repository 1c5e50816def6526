"""Which run a row is by its stated ID or label. docs/old-data.md gives the rules."""

from dataclasses import dataclass, field
from typing import Literal

from campaign.domain import Experiment
from campaign.exchange.likeness import Fit, Likeness
from campaign.exchange.results import Row

Ids = Literal["ours", "labels", "ignore"]
Alike = Literal["same", "new"]
ASK_IDS = "If they are this campaign's IDs, add --ids ours; if your own numbers, --ids labels."
NAMED_TWICE = (
    "If they are specimens of one sample, put them in one row, as tg_1 and tg_2. "
    "If they are two runs, rename one, or add --ids ignore."
)


@dataclass(frozen=True)
class Answers:
    """What the user has settled, for the cases that a table leaves open."""

    ids: Ids | None = None
    alike: Alike | None = None
    correct: str | None = None


@dataclass(frozen=True)
class Identity:
    """A row's run, or None for a new one. With a `remedy`, `why` is the doubt that it settles."""

    run: Experiment | None
    why: str
    remedy: str = ""
    new_id: int | None = None


@dataclass
class Identities:
    """By row number. A run is one row at most, so that true repeats are kept."""

    of_row: dict[int, Identity] = field(default_factory=dict)
    claimed: set[int] = field(default_factory=set)

    def settle(self, row: Row, identity: Identity) -> None:
        self.of_row[row.number] = identity
        if identity.run and not identity.remedy:
            self.claimed.add(identity.run.id)

    def open(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row.number not in self.of_row]


def _with_its_id(likeness: Likeness, row: Row) -> Experiment | None:
    run = likeness.state.experiments.get(row.whole_id or 0)
    return None if run and run.status == "undone" and not run.is_suggested else run


def _readings(likeness: Likeness, row: Row) -> set[Ids]:
    """What the number in a row's id column can be."""
    run, labelled = _with_its_id(likeness, row), likeness.state.labelled.get((row.source, row.id))
    if run and run.label and run.label.casefold() in (row.id, row.label.casefold()):
        return set()
    # A run that the lab has numbered itself goes by that number.
    is_renamed = run and run.label and (labelled or (run.label.isdecimal() and row.inputs))
    is_open = run and run.source == row.source and not is_renamed
    fit = likeness.fit(row, run) if run and is_open else Fit.OTHER
    if labelled and likeness.fit(row, labelled) == Fit.SAME:
        return {"labels", "ours"} if fit == Fit.SAME else {"labels"}
    if fit == Fit.NEAR_MISS:
        return {"labels", "ours"}
    return {"ours"} if fit == Fit.SAME or not (row.inputs or row.source) else {"labels"}


def meaning_of_ids(likeness: Likeness, rows: list[Row], found: Identities) -> Ids:
    """By all the rows together. Where both readings remain, the rows that show it are in doubt."""
    readings = [(row, _readings(likeness, row)) for row in rows if row.whole_id]
    if not (ours := next((row for row, each in readings if "ours" in each), None)):
        return "labels"
    for row, each in readings:
        other = likeness.state.labelled.get((row.source, row.id))
        if each == {"labels"}:
            doubt = f"ID {ours.id} in row {ours.number} is our own, and this ID {row.id} is not."
        elif "labels" in each and other:
            doubt = f"This could be experiment {row.id}, or {other.id}, which is labelled {row.id}."
        elif "labels" in each:
            doubt = f"This is nearly the formulation of experiment {row.id}, but not quite."
        else:
            continue
        found.settle(row, Identity(None, doubt, ASK_IDS))
    return "ours"


def _by_name(likeness: Likeness, row: Row, id: int | None) -> Identity | None:
    state = likeness.state
    if id and (run := _with_its_id(likeness, row)):
        return Identity(run, f"its ID is {id}")
    if run := state.labelled.get((row.source, row.label.casefold())):
        return Identity(run, f"it is labelled {run.label}")
    if row.inputs is None and (row.source or not (id or row.label)):
        return Identity(None, "This result needs its formulation.", "Add it.")
    if row.inputs is None:
        hint = (
            " If that column has our IDs, add --column id=HEADER." if row.label.isdecimal() else ""
        )
        doubt = f"There is no experiment {id or row.label}."
        return Identity(None, doubt, f"Check the name, or add its formulation.{hint}")
    return (
        Identity(None, "no run has its ID", new_id=id)
        if id and id not in state.experiments
        else None
    )


def by_stated_names(likeness: Likeness, rows: list[Row], meaning: Ids, found: Identities) -> None:
    """Settle the rows that name a run. A number that is no ID of ours becomes the row's label."""
    first_with: dict[object, Row] = {}
    for row in found.open(rows):
        id = row.whole_id if meaning == "ours" else None
        row.label = "" if meaning == "ignore" else row.label or ("" if id else row.id)
        identity = _by_name(likeness, row, id)
        run_id = identity.run.id if identity and identity.run else id
        for name in filter(None, [run_id, row.label and (row.source, row.label.casefold())]):
            if (other := first_with.setdefault(name, row)) is not row:
                doubt = f"Row {other.number} is {row.label or f'ID {run_id}'} too."
                identity = Identity(None, doubt, NAMED_TWICE)
        if identity:
            found.settle(row, identity)
