"""Comparing a row with a run, at the precision that either was written with."""

import math
from collections.abc import Collection, Sequence
from enum import Enum, auto
from functools import cache, cached_property
from typing import Any
from zlib import crc32

from campaign.domain import Experiment, Inputs, Observation
from campaign.exchange.results import Row
from campaign.ledger import State

NEAR_MISS_GAP = 0.05
"""Inputs that differ by at most this fraction of their scale are nearly the same."""
NAMED_DOSE_TOLERANCE = 0.05
"""A row that names a run is its sheet if each dose is within this fraction of the plan."""
SAME_DIGITS = 5e-6
"""The relative difference up to which numbers are equal: a spreadsheet keeps six digits."""


class Fit(Enum):
    """How a row's formulation compares with a run's."""

    SAME = auto()
    NEAR_MISS = auto()
    OTHER = auto()


def _slack(one: Observation, other: Observation, value: float) -> float:
    return max(one.rounding, other.rounding, SAME_DIGITS * abs(value)) * (1 + 1e-9)


def is_same_result(one: Observation, other: Observation) -> bool:
    """Whether two observations agree, as rounded. A mean equals the specimens behind it."""
    if not (one.specimens and other.specimens):
        return one.as_value == other.as_value
    return one.sign == other.sign and abs(one.mean - other.mean) <= _slack(one, other, one.mean)


def has_further_specimens(longer: Observation, shorter: Observation) -> bool:
    """Whether `longer` starts with the specimens of `shorter`, as rounded, and has more."""
    pairs = zip(longer.specimens, shorter.specimens, strict=False)
    return (
        len(longer.specimen_texts) > len(shorter.specimen_texts) > 0
        and all(abs(a - b) <= _slack(longer, shorter, a) for a, b in pairs)
        and longer.ratings[: len(shorter.ratings)] == shorter.ratings
    )


def has_had_result(run: Experiment, name: str, observation: Observation) -> bool:
    """Whether the run has this result for the outcome `name`, or had it before a correction."""
    return any(n == name and is_same_result(past, observation) for n, past in run.past_results)


class Likeness:
    """Compares the formulations of rows with those of a state's runs.

    Every input that is chosen counts, and so does every fixed amount. Observed variables do not.
    """

    def __init__(self, state: State) -> None:
        self.state, self.space = state, state.settings.space
        self.held = {name: part.span[0] for name, part in self.space.amounts.items()}
        observed = self.space.observed
        self.names = [
            n for n in dict.fromkeys([*self.space.inputs, *self.held]) if n not in observed
        ]
        self.versions = cache(self._versions)
        """From a run's ID to its inputs as made, and then as planned if that differs."""

    def _versions(self, id: int) -> list[Inputs]:
        run = self.state.experiments[id]
        ways = (False,) if run.inputs is run.planned and not run.actual else (False, True)
        return [self.held | self.state.inputs(run, planned=way) for way in ways]

    def gaps(
        self, row: Row, run: Experiment, version: Inputs, *, rounded: bool = True
    ) -> dict[str, float]:
        """The inputs in which a row differs from one of the run's `versions`, each with its gap.

        A gap is a fraction of the input's scale, and infinite between two words. With `rounded`,
        what the rounding of the row or the run can explain is no gap.
        """
        said = self.held | (row.inputs or {})

        def gap(name: str) -> float:
            if isinstance(other := version[name], str):
                return 0.0 if said[name] == other else math.inf
            slack = max(row.rounding.get(name, 0), run.rounding.get(name, 0)) if rounded else 0
            return (abs(said[name] - other) - slack) / self.space.scale(name)

        return {name: size for name in self.names if (size := gap(name)) > 1e-8}

    def differences(
        self,
        row: Row,
        run: Experiment,
        *,
        rounded: bool = True,
        names: Collection[str] | None = None,
    ) -> dict[str, float]:
        """The `gaps` to the run as made or as planned, whichever is nearer; empty if none.

        `names` limits the comparison to those inputs.
        """
        found = [self.gaps(row, run, each, rounded=rounded) for each in self.versions(run.id)]
        if names is not None:
            found = [{name: gap for name, gap in each.items() if name in names} for each in found]
        return min(found, key=lambda gaps: sum(gaps.values()))

    def is_other_setting(self, name: str, said: Any, had: Any, row: Row) -> bool:
        """Whether the row's value of a variable (`said`) differs from the one on record (`had`)."""
        if had is None or isinstance(had, str):
            return said != had
        return abs(said - had) > max(row.rounding.get(name, 0), SAME_DIGITS * abs(had))

    def fit(self, row: Row, run: Experiment) -> Fit:
        """How well a row fits the run that it names. A row with no formulation fits any run."""
        if not row.inputs:
            return Fit.SAME
        gaps = self.differences(row, run)
        if not gaps or self.matches_sheet(row, run, NAMED_DOSE_TOLERANCE):
            return Fit.SAME
        # One setting or choice apart, in a formulation that is otherwise too alike to be chance.
        numbers = sum(isinstance(value, float) and value > 0 for value in row.inputs.values())
        if max(gaps.values()) <= NEAR_MISS_GAP or (len(gaps) == 1 and numbers > 2):
            return Fit.NEAR_MISS
        return Fit.OTHER

    def matches_sheet(self, row: Row, run: Experiment, tolerance: float) -> bool:
        """Whether the row's grams and settings are those of the run's weigh sheet.

        Each dose may be off by the fraction `tolerance`. It is False for a run that was imported or
        whose weighed grams are on record already.
        """
        if not (row.grams and run.weigh_g) or run.weighed_g or run.strategy == "imported":
            return False
        allowed = self.state.settings.bench.tolerance_g
        doses = ((grams, run.weigh_g.get(name, 0.0)) for name, grams in row.grams.items())
        is_close = all(abs(g - dose) <= allowed(dose, tolerance) + 1e-9 for g, dose in doses)
        return is_close and not self.differences(row, run, names=self.space.variables)


def _coordinate(value: Any) -> float:
    """Different words lie far apart."""
    if isinstance(value, Observation):
        value = value.mean if value.specimens else value.as_value
    return 1e6 * crc32(value.encode()) if isinstance(value, str) else value


class Neighbours:
    """Finds the `runs` that have a row's formulation, without comparing it with every one.

    With an `outcome`, they must also have had the row's value of it. `rows` are all that will be
    asked about: their rounding sets how far the search reaches.
    """

    def __init__(
        self, likeness: Likeness, rows: Sequence[Row], runs: Sequence[Experiment], outcome: str
    ) -> None:
        self.likeness, self.outcome = likeness, outcome
        self.entries = [
            (run, version, past)
            for run in runs
            for past in (
                [p for name, p in run.past_results if name == outcome] if outcome else [0.0]
            )
            for version in likeness.versions(run.id)
        ]
        roundings = [each.rounding for side in (rows, runs) for each in side]
        self.reach = [
            max((each.get(name, 0) for each in roundings), default=0)
            + 1e-7 * likeness.space.scale(name)
            for name in likeness.names
        ]
        values = [row.results.get(outcome) for row in rows] + [past for *_, past in self.entries]
        slacks = (
            _slack(v, v, v.mean) for v in values if isinstance(v, Observation) and v.specimens
        )
        self.reach.append(1.01 * max(slacks, default=0) + 1e-9)

    def _point(self, inputs: Inputs, result: Any) -> list[float]:
        values = [*(inputs[name] for name in self.likeness.names), result]
        return [_coordinate(value) / reach for value, reach in zip(values, self.reach, strict=True)]

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree([self._point(version, past) for _, version, past in self.entries])

    def of(self, row: Row) -> list[Experiment]:
        """The runs that have this row's formulation, in the order in which they were given."""
        if not self.entries or row.inputs is None:
            return []
        result = row.results.get(self.outcome)
        point = self._point(self.likeness.held | row.inputs, result or 0.0)
        hits = sorted(self._tree.query_ball_point(point, 1 + 1e-6, p=math.inf))
        runs = {self.entries[hit][0].id: self.entries[hit][0] for hit in hits}.values()
        alike = (run for run in runs if not result or has_had_result(run, self.outcome, result))
        return [run for run in alike if not self.likeness.differences(row, run)]
