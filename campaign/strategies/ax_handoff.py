"""A campaign as an Ax `Client`: its space, its goal and every run."""

import logging
import math
import re
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from campaign.domain import Goal, SearchSpace, directions, windows
from campaign.errors import CampaignError, missing_extra
from campaign.fitted_campaign import FittedCampaign
from campaign.spaces.axes import Labels
from campaign.spaces.blend import Blend

try:
    from ax import core
    from ax.api.client import Client
except ImportError as error:
    raise missing_extra("Ax", "ax") from error


@contextmanager
def quietly() -> Iterator[None]:
    """Silence Ax's warnings and log lines, which a chemist cannot act on."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)


def _aliases(letter: str, names: list[str]) -> list[str]:
    """Ax parses names as algebra, so `gamma` or `l-arginine` cannot stand as they are."""
    return [f"{letter}{i}_{re.sub('[^A-Za-z0-9]+', '_', name)}" for i, name in enumerate(names)]


def _beyond_ax(space: SearchSpace) -> Iterator[str]:
    """Each reason why Ax cannot state this space.

    Its inputs are independent of one another, but for linear constraints.
    """
    for part in space.parts:
        if len(part.doses) > 1:
            yield f"the amount of {part.name} depends on the choice"
        is_gapless = part.span[0] == 0 or not any(dose.is_continuous for dose in part.doses)
        if part.optional and (part.composition_inputs or not is_gapless):
            yield f"{part.name} is optional"
    if space.at_most:
        yield "a constraint has at_most"
    if any(limit.per_gram for limit in space.limits):
        yield "a constraint sums in phr or wt_percent"
    if space.mix_ratio:
        yield "it has a mix ratio"


class AxHandoff:
    """An Ax `client` that holds the campaign's space, the goal and all the lab's runs.

    Raises CampaignError, with the reasons, for a space or goal that Ax cannot state.
    """

    def __init__(self, fitted: FittedCampaign, goal: Goal, seed: int) -> None:
        self.fitted, self.space = fitted, fitted.space
        if reasons := list(_beyond_ax(self.space.spec)):
            raise CampaignError(
                f"Ax cannot state this space: {'; '.join(reasons)}.",
                "Remove those, or use the built-in engine and export a table.",
            )
        self.aliases = _aliases("x", self.space.names)
        self.columns = [i for i in range(len(self.aliases)) if i not in self.space.observed]
        outcomes = list(dict.fromkeys([*fitted.results, *goal]))
        self.metrics = dict(zip(outcomes, _aliases("y", outcomes), strict=True))
        with quietly():
            parameters = list(map(self._parameter, self.columns))
            self.client = Client(random_seed=seed)
            rules = [rule for blend in self.space.blends for rule in self._constraints(blend)]
            search_space = core.SearchSpace(parameters, rules)
            self.client.set_experiment(core.Experiment(search_space, name="campaign"))
            self._set_goal(goal)
            # Otherwise Ax starts afresh, from the centre and a Sobol sequence.
            self.client.configure_generation_strategy(
                initialize_with_center=False,
                initialization_budget=max(1, min(len(fitted.own), 5)),
                min_observed_initialization_trials=1,
            )
            self._attach_runs()

    def _offered(self, column: int) -> tuple[list[Any], bool]:
        """An input's values, and whether they are the two ends of a range."""
        name, spec = self.space.names[column], self.space.spec
        if not (axis := self.space.axes.get(column) or self.space.doses.get(column)):
            share = spec.part_of[name].ingredients[name]
            return sorted({share.least, share.most}), True
        if isinstance(axis, Labels):
            return list(map(axis.to_value, axis.levels)), False
        if axis.levels is None or len(axis.levels) > 100:
            return list((spec.variables.get(name) or spec.amounts[name]).span), True
        return [float(f"{level:.12g}") for level in axis.levels], False

    def _parameter(self, column: int) -> Any:
        name, (values, is_range) = self.aliases[column], self._offered(column)
        ordered = not self.space.labels(column)
        kind = core.ParameterType.FLOAT if ordered else core.ParameterType.STRING
        if len(values) == 1:
            return core.FixedParameter(name, kind, values[0])
        if is_range:
            return core.RangeParameter(name, kind, *values)
        return core.ChoiceParameter(name, kind, values, is_ordered=ordered, sort_values=ordered)

    def _constraints(self, blend: Blend) -> list[Any]:
        region, aliases, found = blend.region, self.aliases[blend.columns], []
        free = region.high > region.low
        rules = [
            (np.ones(len(free)), 1, 1),
            *zip(region.weights, region.floor, region.ceiling, strict=True),
        ]
        for weights, floor, ceiling in rules:
            terms = " + ".join(
                f"{weights[i]:.12f}*{aliases[i]}" for i in np.flatnonzero(free * weights)
            )
            fixed = weights[~free] @ region.low[~free]
            if terms and floor == ceiling:
                found.append(core.ParameterConstraint(equality=f"{terms} == {floor - fixed:.12f}"))
            elif terms:
                found += [
                    core.ParameterConstraint(f"{terms} {sign} {bound - fixed:.12f}")
                    for sign, bound in ((">=", floor), ("<=", ceiling))
                    if math.isfinite(bound)
                ]
        return found

    def _set_goal(self, goal: Goal) -> None:
        if not directions(goal):
            raise CampaignError(
                "Ax needs an outcome to raise or lower.", "Add a goal: of max or min."
            )
        aims = [{"min": "-"}.get(way, "") + self.metrics[n] for n, way in directions(goal).items()]
        limits = [
            f"{self.metrics[name]} {sign} {bound}"
            for name, window in windows(goal).items()
            for sign, bound in ((">=", window.low), ("<=", window.high))
            if math.isfinite(bound)
        ]
        self.client.configure_optimization(", ".join(aims), limits)
        self.client.configure_tracking_metrics(
            [m for n, m in self.metrics.items() if n not in goal]
        )

    def _attach(self, row: np.ndarray) -> int:
        inputs = self.space.inputs(row)
        values = {self.aliases[i]: inputs[self.space.names[i]] for i in self.columns}
        # Not `attach_trial`, which refuses an old run that breaks a later constraint.
        trial = self.client._experiment.new_trial().add_arm(core.Arm(values))
        return trial.mark_running(no_runner_required=True).index

    def _attach_runs(self) -> None:
        """Ax has no offset between sources, so only the lab's own results go. A limit
        such as >240 goes as its number, and a rating as its position."""
        fitted = self.fitted
        for run, row in zip(fitted.own, fitted.succeeded, strict=True):
            values = fitted.settings.numbers(run.results)
            for name in self.metrics.keys() - fitted.results.keys():
                if math.isfinite(value := self.space.quantity(name, row[None])[0]):
                    values[name] = float(value)
            if not values:
                self.client.mark_trial_abandoned(self._attach(row))
                continue
            self.client.complete_trial(
                self._attach(row), {self.metrics[n]: v for n, v in values.items()}
            )
        for row in fitted.failed:
            self.client.mark_trial_abandoned(self._attach(row))
        for row in fitted.waiting:
            self._attach(row)

    def next_row(self) -> np.ndarray:
        """Ax's next suggestion as a row of the space, not yet rounded to the balance."""
        with quietly():
            (values,) = self.client.get_next_trials(1).values()
        named = {self.space.names[i]: values[self.aliases[i]] for i in self.columns}
        return self.space.rows([named])[0]

    def snapshot(self) -> str:
        """The client as JSON text, for Ax's `Client.load_from_json_file`."""
        with tempfile.TemporaryDirectory() as folder, quietly():
            path = Path(folder) / "client.json"
            self.client.save_to_json_file(str(path))
            return path.read_text(encoding="ascii")
