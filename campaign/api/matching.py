"""Which run in the ledger a row of a table stands for."""

import math
from collections import defaultdict
from itertools import product

from campaign.api.recording import Entry
from campaign.api.result_table import Row
from campaign.spaces.inputs import Inputs, same_inputs
from campaign.state import Experiment, State

SAME = 6e-4  # shares that were printed to three decimals
SAME_WITH_ID = 6e-3  # or to two, where the ID says which run is meant
# How far grams may be from a weigh sheet and still be that run, as a part of the batch.
WEIGHED, WEIGHED_WITH_ID = 0.01, 0.05


def equal(one: float, other: float) -> bool:
    """To the six digits that a spreadsheet is sure to keep."""
    return math.isclose(one, other, rel_tol=5e-6)


class Matcher:
    """Each run is claimed by one row at most, so that true repeats are kept."""

    def __init__(self, state: State, source: str) -> None:
        self.state, self.source = state, source
        self.claimed: set[int] = set()
        self.sheets = [run for run in state.live if run.weigh_g]
        self.runs = [run for run in state.experiments.values() if run.status != "undone"]
        self.buckets: dict[tuple, list[Experiment]] = defaultdict(list)
        for run in self.runs:
            for key in {self._bucket(state.inputs(run, planned=each)) for each in (False, True)}:
                self.buckets[key].append(run)

    def _bucket(self, inputs: Inputs) -> tuple:
        """Formulations that may be the same have equal labels and two neighbouring levels."""
        space = self.state.settings.space
        scaled = [
            value / (space.variables[name].width if name in space.variables else 1)
            for name, value in inputs.items()
            if not isinstance(value, str)
        ]
        levels = []
        for weights in (
            [math.sqrt(i + 2) for i in range(len(scaled))],
            [(i * 0.618) % 1 for i in range(len(scaled))],
        ):
            level = sum(w * x for w, x in zip(weights, scaled, strict=True)) / (sum(weights) or 1)
            levels.append(math.floor(level / SAME))
        return (*levels, *(value for value in inputs.values() if isinstance(value, str)))

    def is_like(self, run: Experiment, row: Row, tolerance: float) -> bool:
        space = self.state.settings.space
        return row.inputs is None or any(
            same_inputs(space, row.inputs, self.state.inputs(run, planned=planned), tolerance)
            for planned in (False, True)
        )

    def was_weighed_as(self, run: Experiment, row: Row, tolerance: float) -> bool:
        """Whether the row's grams are the run's weigh sheet, give or take a steady hand."""
        if (
            not (row.grams and row.inputs and run.weigh_g)
            or run.weighed_g
            or self.source
            or row.source
        ):
            return False
        most = tolerance * sum(run.weigh_g.values())
        settings = {name: value for name, value in row.inputs.items() if name not in row.grams}
        return all(
            abs(grams - run.weigh_g.get(name, 0)) <= most for name, grams in row.grams.items()
        ) and same_inputs(self.state.settings.space, settings, self.state.inputs(run), SAME)

    def _unclaimed_like(self, row: Row) -> list[Experiment]:
        first, second, *labels = self._bucket(row.inputs or {})
        keys = ((first + i, second + j, *labels) for i, j in product((-1, 0, 1), repeat=2))
        near = {run.id: run for key in keys for run in self.buckets.get(key, ())}
        return [
            run
            for id, run in sorted(near.items())
            if id not in self.claimed and self.is_like(run, row, SAME)
        ]

    def holds(self, run: Experiment, row: Row) -> bool:
        """Whether the row repeats what the run has, or once had, perhaps with further outcomes."""
        if row.status == "failed":
            return "failed" in run.past_statuses
        shared = [e for e in row.entries if any(name == e.outcome for name, _ in run.past_values)]
        return bool(shared) and all(self.has_had(run, entry) for entry in shared)

    def alike(self, row: Row) -> list[Experiment]:
        """The runs, not yet matched, that this row's formulation could be."""
        sheets = (run for run in self.sheets if row.grams and run.id not in self.claimed)
        weighed = [run for run in sheets if self.was_weighed_as(run, row, WEIGHED)]
        return [*self._unclaimed_like(row), *weighed]

    def twin(self, row: Row) -> Experiment | None:
        return next((run for run in self.alike(row) if self.holds(run, row)), None)

    def has_had(self, run: Experiment, entry: Entry) -> bool:
        return any(n == entry.outcome and equal(v, entry.mean) for n, v in run.past_values)
