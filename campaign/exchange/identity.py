"""Which run a row is by its stated ID or label. docs/tables.md gives the rules."""

from dataclasses import dataclass, field
from typing import Literal

from campaign.domain import Experiment
from campaign.exchange.contrast import contrast
from campaign.exchange.likeness import Fit, Likeness
from campaign.exchange.results import Row

Ids = Literal["ours", "labels", "ignore"]
"""What a table's ID column holds: this campaign's IDs, the lab's own labels, or nothing of use."""
Alike = Literal["same", "new"]
"""Whether an unnamed row that resembles a run is that run, or a new one."""
ASK_IDS = "If they are this campaign's IDs, add --ids ours; if your own numbers, --ids labels."
NAMED_TWICE = (
    "If they are specimens of one sample, put them in one row, as tg_1 and tg_2. "
    "If they are two runs, rename one, or add --ids ignore."
)


@dataclass(frozen=True)
class Answers:
    """The user's `--ids`, `--alike` and `--correct REASON`; None where one was not given."""

    ids: Ids | None = None
    alike: Alike | None = None
    correct: str | None = None


@dataclass(frozen=True)
class Identity:
    """Which run a row is, or None for a new one, and `why` in words.

    With a `remedy` the row is in doubt, and `why` is the doubt. `new_id` is the ID that a new run
    asks to keep.
    """

    run: Experiment | None
    why: str
    remedy: str = ""
    new_id: int | None = None


@dataclass
class RowIdentities:
    """The identities found so far, by row number, and the IDs of the runs they have claimed.

    A run is claimed by one row at most, so that true repeats are kept.
    """

    of_row: dict[int, Identity] = field(default_factory=dict)
    claimed: set[int] = field(default_factory=set)

    def settle(self, row: Row, identity: Identity) -> None:
        """Record a row's identity. Unless that is in doubt, the row claims its run."""
        self.of_row[row.number] = identity
        if identity.run and not identity.remedy:
            self.claimed.add(identity.run.id)

    def unsettled(self, rows: list[Row]) -> list[Row]:
        """Those of the rows that have no identity yet."""
        return [row for row in rows if row.number not in self.of_row]


def _run_with_its_id(likeness: Likeness, row: Row) -> Experiment | None:
    run = likeness.state.experiments.get(row.whole_id or 0)
    return None if run and run.status == "undone" and not run.is_suggested else run


def _possible_meanings(likeness: Likeness, row: Row) -> set[Ids]:
    """What the number in a row's ID column could be: our ID, a label, or either.

    It is empty if both mean the same run, so that the row shows nothing.
    """
    run = _run_with_its_id(likeness, row)
    labelled = likeness.state.labelled.get((row.source, row.id))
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


def meaning_of_ids(likeness: Likeness, rows: list[Row], found: RowIdentities) -> Ids:
    """Whether the table's numbers are our IDs or the lab's labels, judged over all its rows.

    If some are ours, each row that may not be is settled in `found` as in doubt.
    """
    meanings = [(row, _possible_meanings(likeness, row)) for row in rows if row.whole_id]
    if not (ours := next((row for row, each in meanings if "ours" in each), None)):
        return "labels"
    for row, each in meanings:
        other = likeness.state.labelled.get((row.source, row.id))
        if each == {"labels"}:
            doubt = f"ID {ours.id} in row {ours.number} is our own, and this ID {row.id} is not."
        elif "labels" in each and other:
            doubt = f"This could be experiment {row.id}, or {other.id}, which is labelled {row.id}."
        elif "labels" in each and (run := _run_with_its_id(likeness, row)):
            apart = contrast(likeness, row, run)
            doubt = f"This is nearly the formulation of experiment {row.id}, but {apart}."
        else:
            continue
        found.settle(row, Identity(None, doubt, ASK_IDS))
    return "ours"


def _by_name(likeness: Likeness, row: Row, id: int | None) -> Identity | None:
    state = likeness.state
    if id and (run := _run_with_its_id(likeness, row)):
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
    if id and id not in state.experiments:
        return Identity(None, "no run has its ID", new_id=id)
    return None


def settle_named_rows(
    likeness: Likeness, rows: list[Row], meaning: Ids, found: RowIdentities
) -> None:
    """Settle in `found` the rows that name a run by ID or label.

    A number that is no ID of ours becomes the row's label. Two rows with one name are in doubt.
    """
    first_with: dict[object, Row] = {}
    for row in found.unsettled(rows):
        id = row.whole_id if meaning == "ours" else None
        if meaning == "ignore":
            row.label = ""
        elif not (row.label or id):
            row.label = row.id
        identity = _by_name(likeness, row, id)
        run_id = identity.run.id if identity and identity.run else id
        for name in filter(None, [run_id, row.label and (row.source, row.label.casefold())]):
            if (other := first_with.setdefault(name, row)) is not row:
                doubt = f"Row {other.number} is {row.label or f'ID {run_id}'} too."
                identity = Identity(None, doubt, NAMED_TWICE)
        if identity:
            found.settle(row, identity)
