"""Comparing a row with a run by their facts, at the precision that either was written with."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property
from typing import Any
from zlib import crc32

from campaign.composition import Recipe
from campaign.domain import Experiment, Inputs, Observation, numeric
from campaign.domain.search_space import HELD_WITHIN
from campaign.exchange.samples import Row
from campaign.ledger import State

NAMED_DOSE_TOLERANCE = 0.05
"""A row that names a run is its sheet if each dose is within this fraction of the plan."""
SAME_DIGITS = 5e-6
"""The relative difference up to which numbers are equal: a spreadsheet keeps six digits."""
TWO_DECIMALS_G = 0.00501


def is_same_label(row: Row, run: Experiment) -> bool:
    """Whether a row and a run have one label, or either has none.

    A spreadsheet drops zeros in front, and a shared label is numbered on record: 'Control (2)'.
    """
    label = re.sub(r" \(\d+\)$", "", run.label) if row.shares_label else run.label
    return len({each.casefold().lstrip("0") for each in (row.label, label) if each}) < 2


def _slack(one: Observation, other: Observation, value: float) -> float:
    return max(one.rounding, other.rounding, SAME_DIGITS * abs(value)) * (1 + 1e-9)


def is_same_result(one: Observation, other: Observation) -> bool:
    """Whether two observations agree, as rounded. A mean equals the specimens behind it."""
    if not (one.specimens and other.specimens):
        return one.as_value == other.as_value
    are_single = 1 in (len(one.specimens), len(other.specimens))
    ours, theirs = ([each.mean] if are_single else sorted(each.specimens) for each in (one, other))
    return (one.sign, len(ours)) == (other.sign, len(theirs)) and all(
        abs(a - b) <= _slack(one, other, a) for a, b in zip(ours, theirs, strict=True)
    )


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
    Where the rows are `by_mass`, their inputs were derived with today's lots. A run's are then
    derived from its masses in the same way, so that they are equal just where the masses are.
    """

    def __init__(self, state: State, *, by_mass: bool) -> None:
        self.state, self.space, self._by_mass = state, state.settings.space, by_mass
        self.held = {name: part.span[0] for name, part in self.space.amounts.items()}
        self._fixed = [n for n, part in state.declared.space.amounts.items() if not part.is_varied]
        observed = self.space.observed
        self.names = [
            n for n in dict.fromkeys([*self.space.inputs, *self.held]) if n not in observed
        ]
        self._are_todays: dict[int, bool] = {}
        self.versions = cache(self._versions)
        """From a run's ID to its inputs as made, and then as planned if that differs."""

    def _versions(self, id: int) -> list[Inputs]:
        run, found = self.state.experiments[id], []
        for planned in (False,) if run.inputs is run.planned and not run.actual else (False, True):
            found.append(inputs := self.held | self.state.inputs(run, planned=planned))
            if self._by_mass and (masses := self._masses(run, inputs, planned)):
                inputs |= self.held | self.space.inputs_of(Recipe(self.space, masses).portions)
        if not self._by_mass and self.space.indexed:  # a stated index outlasts a lot's correction
            name = self.space.indexed.amount_name
            if (stored := (self.held | run.inputs)[name]) != found[0][name]:
                found.append(found[0] | {name: stored})
        return list(map(self.comparable, found))

    def comparable(self, inputs: Inputs | None) -> Inputs:
        """The inputs with every fixed amount. One that is nearly met is met, as in a new run."""
        found = self.held | (inputs or {})
        for name in self._fixed:
            if abs(numeric(found[name]) - (held := numeric(self.held[name]))) <= HELD_WITHIN * held:
                found[name] = held
        return found

    def _masses(self, run: Experiment, inputs: Inputs, planned: bool) -> Mapping[str, float]:
        """The run's masses; empty if today's lots are sure to give them the inputs that it has."""
        lots = self.state.space_with_lots_of(run)
        if id(lots) not in self._are_todays:
            self._are_todays[id(lots)] = lots.materials == self.space.materials
        if self._are_todays[id(lots)] and inputs == self.held | run.inputs:
            return {}
        if run.parts_by_mass:
            return run.parts_by_mass
        recipe = self.state.as_made(run, planned=planned)
        return recipe.grams if recipe else {}

    def exact_key(self, inputs: Inputs, values: Mapping[str, Any]) -> tuple:
        """A key that is equal for the same inputs and results."""
        said = map(self.comparable(inputs).get, self.names)
        rounded = (round(value, 9) if isinstance(value, float) else value for value in said)
        return *rounded, *sorted((name, str(value)) for name, value in values.items())

    def has_its_grams(self, row: Row, run: Experiment) -> bool:
        """Whether the row has grams, and they are the run's as made or as planned."""
        sheets = (self.state.recipe(run, planned=each) for each in (False, True))
        slack = max(TWO_DECIMALS_G, self.state.settings.bench.balance_g / 2)
        return bool(row.grams) and any(
            sheet and all(abs(g - sheet.grams.get(n, 0)) <= slack for n, g in row.grams.items())
            for sheet in sheets
        )

    def gaps(
        self, row: Row, run: Experiment, version: Inputs, *, rounded: bool = True
    ) -> dict[str, float]:
        """The inputs in which a row differs from one of the run's `versions`, each with its gap.

        A gap is a fraction of the input's scale, and infinite between two words. With `rounded`,
        what the rounding of the row or the run can explain is no gap.
        """
        said = self.comparable(row.inputs)

        def gap(name: str) -> float:
            if isinstance(other := version[name], str):
                return 0.0 if said[name] == other else math.inf
            slack = max(row.rounding.get(name, 0), run.rounding.get(name, 0)) if rounded else 0
            return (abs(numeric(said[name]) - numeric(other)) - slack) / self.space.scale(name)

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
        derived = self.space.indexed and {self.space.indexed.amount_name}
        if derived and found[0].keys() == derived and self.has_its_grams(row, run):
            return {}  # an export's index is out of date once a lot has been corrected
        if names is not None:
            found = [{name: gap for name, gap in each.items() if name in names} for each in found]
        return min(found, key=lambda gaps: sum(gaps.values()))

    def is_other_setting(self, name: str, had: Any, row: Row) -> bool:
        """Whether the row's value of a variable differs from the one on record, which is `had`."""
        said = (row.inputs or {})[name]
        if had is None or isinstance(had, str):
            return said != had
        return abs(said - had) > max(row.rounding.get(name, 0), SAME_DIGITS * abs(had))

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
        point = self._point(self.likeness.comparable(row.inputs), result or 0.0)
        hits = sorted(self._tree.query_ball_point(point, 1 + 1e-6, p=math.inf))
        runs = {self.entries[hit][0].id: self.entries[hit][0] for hit in hits}.values()
        alike = (run for run in runs if not result or has_had_result(run, self.outcome, result))
        return [run for run in alike if not self.likeness.differences(row, run)]
