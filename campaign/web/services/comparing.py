"""Runs side by side, and how far each result differs from a control's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, variance
from typing import NamedTuple

from campaign.document import number, same_digits
from campaign.domain import Observation
from campaign.ledger import State
from campaign.report.runs import Run
from campaign.report.words import rough


class Scatter(NamedTuple):
    """The standard error of a difference, its degrees of freedom, and what it was judged by."""

    error: float
    freedom: float
    basis: str

    @property
    def half_width(self) -> float:
        """Half of the 95 % interval, by Student's t."""
        from scipy.special import stdtrit

        return float(stdtrit(self.freedom, 0.975)) * self.error


@dataclass(frozen=True)
class Cell:
    """One run's value, with its specimens' scatter and its difference from the control, as text.

    `is_clear` says that the difference lies beyond its 95 % interval.
    """

    value: str
    specimens: str = ""
    difference: str = ""
    is_clear: bool = False


@dataclass(frozen=True)
class Row:
    """A cell for each run, the control's first. `basis` says what the intervals come from."""

    title: str
    cells: list[Cell]
    basis: str = ""

    @property
    def differs(self) -> bool:
        """Whether the runs are not all alike in it."""
        return len({cell.value for cell in self.cells}) > 1


def _exact(run: Run, name: str) -> float | None:
    """The value if it is a plain number, and no limit or rating."""
    value = run.reported(name)
    return value if isinstance(value, float | int) else None


def _of_specimens(pair: Sequence[Observation]) -> Scatter | None:
    """Welch's, or if only one of the two has a scatter, as if the other's were the same."""
    if not (known := [(sd, each.specimen_count) for each in pair if (sd := each.specimen_sd)]):
        return None
    if len(known) == 1:
        (sd, count), weight = known[0], sum(1 / each.specimen_count for each in pair)
        return Scatter(sd * math.sqrt(weight), max(count - 1, 1), "specimens")
    variances = [(sd**2 / count, max(count - 1, 1)) for sd, count in known]
    total = sum(each for each, _ in variances)
    return Scatter(math.sqrt(total), total**2 / sum(v**2 / f for v, f in variances), "specimens")


def _of_batches(
    repeats: Sequence[Sequence[Run]], name: str, values: Sequence[float], may_scale: bool
) -> Scatter | None:
    """Pooled over the campaign's repeats, and in proportion to the value where it `may_scale`."""
    groups = [[v for run in group if (v := _exact(run, name)) is not None] for group in repeats]
    if not (groups := [group for group in groups if group[1:]]):
        return None
    if may_scale and min(*values, *map(min, groups)) > 0:
        groups, size = [[v / fmean(g) for v in g] for g in groups], math.hypot(*values)
    else:
        size = math.sqrt(2)
    freedom = sum(len(group) - 1 for group in groups)
    pooled = sum(variance(group) * (len(group) - 1) for group in groups) / freedom
    return Scatter(size * math.sqrt(pooled), freedom, "repeats") if pooled else None


def _like(text: str, value: float, sign: str = "") -> str:
    """A value with the digits of the number in `text`; empty if that leaves nothing of it."""
    decimals = len(text.partition(".")[2])
    if "e" in text:
        return f"{value:{sign}.2g}" if value else ""
    return f"{value:{sign}.{decimals}f}".replace("-", "−") if round(value, decimals) else ""


def _numbers(title: str, values: Sequence[float | str | None]) -> Row:
    """A row of what was set or computed, whose differences are exact."""
    cells, control = [], values[0]
    for value, text in zip(values, same_digits(values), strict=True):
        difference = ""
        if isinstance(value, float | int) and isinstance(control, float | int):
            difference = _like(text, value - control, "+")
        cells.append(Cell(text, difference=difference))
    return Row(title, cells)


def _specimens(result: Observation | None) -> str:
    if not result or result.specimen_sd is None:
        return ""
    count = f", n = {result.stated_count}" if result.stated_count else ""
    return f"SD {rough(result.specimen_sd)}{count}"


def _results(state: State, name: str, runs: Sequence[Run], repeats: Sequence[Sequence[Run]]) -> Row:
    """A row of an outcome, whose differences have an interval wherever a scatter is known."""
    outcome, control = state.settings.outcomes[name], _exact(runs[0], name)
    may_scale = not outcome.is_temperature and outcome.scale != "linear"
    results = [state.experiments[run.id].results for run in runs]
    texts, cells, bases = same_digits(run.reported(name) for run in runs), [], set()
    for run, own, text in zip(runs, results, texts, strict=True):
        cell, value = Cell(text, _specimens(own.get(name))), _exact(run, name)
        if run is not runs[0] and value is not None and control is not None:
            cell = replace(cell, difference=_like(text, value - control, "+") or "0")
            of_specimens = _of_specimens([results[0][name], own[name]])
            of_batches = _of_batches(repeats, name, [control, value], may_scale)
            # Batches differ by at least their specimens' error, which a few repeats may hide.
            if scatter := max(filter(None, [of_specimens, of_batches]), default=None):
                bases.add(scatter.basis)
                width = scatter.half_width
                difference = f"{cell.difference} ± {_like(text, width) or rough(width)}"
                cell = replace(cell, difference=difference, is_clear=abs(value - control) > width)
        cells.append(cell)
    return Row(state.settings.title(name), cells, " and ".join(sorted(bases)))


def comparison(
    state: State, runs: Sequence[Run], repeats: Sequence[Sequence[Run]]
) -> Mapping[str, list[Row]]:
    """Tabulate runs against the first of them, the control: rows by heading, none of them empty.

    `repeats` are the campaign's runs of each formulation that was made more than once.
    """
    settings, space = state.settings, state.settings.space
    recipes = [state.recipe(state.experiments[run.id]) for run in runs]

    def texts(title: str, values: Sequence[str]) -> Row:
        return Row(title, [Cell(value or "-") for value in values])

    def given(name: str) -> Row:
        values = [run.inputs.get(name) for run in runs]
        if name not in space.materials or any(isinstance(value, str) for value in values):
            return _numbers(settings.title(name), values)
        return _numbers(f"{name} (%)", [round(100 * float(value or 0), 1) for value in values])

    def grams(name: str) -> Row:
        masses = [recipe.grams.get(name) if recipe else None for recipe in recipes]
        return texts(name, [number(mass or None, settings.bench.decimals) for mass in masses])

    computed = [name for name in settings.reported if name not in space.inputs]
    groups = {
        "Results": [
            *(_results(state, name, runs, repeats) for name in settings.outcomes),
            *(_numbers(settings.title(n), [run.reported(n) for run in runs]) for n in computed),
        ],
        "Formulation": list(map(given, space.inputs)),
        "Grams": list(map(grams, space.materials)),
        "Lots": [texts(name, [run.lots.get(name, "") for run in runs]) for name in space.materials],
        "Record": [
            texts("Status", [state.experiments[run.id].status for run in runs]),
            texts("Notes", ["; ".join(run.notes) for run in runs]),
        ],
    }
    return {
        heading: [
            row
            for row in rows
            if {cell.value for cell in row.cells} - ({"-"} if heading == "Results" else {"-", "0"})
        ]
        for heading, rows in groups.items()
    }
