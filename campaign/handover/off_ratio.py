"""What becomes of a two-part product when too little or too much of side B is mixed in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from campaign.composition import Recipe
from campaign.composition.lines import lines, with_grams
from campaign.composition.recipe import values_of
from campaign.domain import Inputs, Prediction, numeric, windows
from campaign.domain.search_space import HELD_WITHIN
from campaign.fitted_campaign import FittedCampaign
from campaign.handover.measured import Measured, measured, runs_like
from campaign.ledger import State
from campaign.spaces.sampler import Sampler
from campaign.strategies.limits import Limits

ERRORS = (-0.10, -0.05, 0.05, 0.10)
LEAST_VARIED = 0.25
"""Results say nothing of a change in an amount unless they span this fraction of it."""


@dataclass(frozen=True)
class Expected:
    """What the models expect of one mix, by outcome. Those that they cannot predict are left out.

    `chances` are those of a new result meeting each limit, and `chance` that of the batch not
    failing and meeting them all. It is None unless there are such limits, each with a prediction.
    """

    predicted: dict[str, Prediction]
    chances: dict[str, float]
    chance: float | None


@dataclass(frozen=True)
class OffRatio(Expected):
    """The mix with side B off by the fraction `error`: -0.1 is 10 % short.

    `inputs` are what `Campaign.add` takes for a run that would confirm it. `runs` are the IDs of
    such runs so far, and `measured` has their results.
    """

    error: float
    inputs: Inputs
    index: float | None
    b_per_100_a: dict[str, float | None]
    quantities: dict[str, float]
    extrapolated: list[str]
    """The predicted outcomes that have no result with amounts as far out as these."""
    runs: list[int]
    measured: dict[str, Measured]


def _with_chance(
    fitted: FittedCampaign,
    inputs: Inputs,
    predicted: dict[str, Prediction],
    chances: dict[str, float],
) -> Expected:
    limited = fitted.settings.modelled(windows(fitted.settings.main_goal))
    if not limited or set(limited) - chances.keys():
        return Expected(predicted, chances, None)
    working = fitted.chance_of_working(fitted.space.rows([inputs]))[0]
    return Expected(predicted, chances, float(working * np.prod([*chances.values()])))


def expected(fitted: FittedCampaign, inputs: Inputs, outcomes: Sequence[str]) -> Expected:
    """What the models expect of these outcomes, as far as they have results or a law to go by."""
    rows, unknown = fitted.space.rows([inputs]), fitted.outcomes_without_model(outcomes)
    predicted = {n: fitted.intervals(n, rows)[0] for n in outcomes if n not in unknown}
    return against_the_limits(fitted, inputs, predicted)


def against_the_limits(
    fitted: FittedCampaign, inputs: Inputs, predicted: dict[str, Prediction]
) -> Expected:
    """A formulation's predictions, with their chances to meet the goal's limits."""
    limits = {n: w for n, w in windows(fitted.settings.main_goal).items() if n in predicted}
    logs = Limits(fitted, limits).log_chances(fitted.space.rows([inputs]))
    return _with_chance(
        fitted, inputs, predicted, {n: float(np.exp(each[0])) for n, each in logs.items()}
    )


def _mixed(exact: Recipe, error: float) -> Recipe:
    """The recipe with every dose of side B changed by this fraction, and its inputs to match."""
    side_b = {line.key: (1 + error) * line.grams for line in lines(exact) if line.side == "B"}
    mix, space = with_grams(exact, side_b), exact.space
    kept = {name: exact.given[name] for name in space.variables if name not in space.observed}
    inputs = space.ordered(space.inputs_of(mix.portions) | kept)
    return Recipe(space, mix.grams, inputs, mix.in_b)


def _coverage(
    fitted: FittedCampaign, outcome: str, start: Inputs, mix: Inputs
) -> tuple[bool, bool]:
    """Whether the outcome's results vary the amounts that the error moves, and reach that far."""
    space, rows = fitted.space, fitted.results[outcome].rows
    is_varied = is_reached = bool(len(rows))
    for name in mix.keys() & space.spec.amounts.keys() if len(rows) else ():
        before, after = numeric(start[name]), numeric(mix[name])
        if (move := abs(after - before)) > HELD_WITHIN * before:
            seen, slack = rows[:, space.names.index(name)], LEAST_VARIED * move
            is_varied &= bool(np.ptp(seen) > slack)
            is_reached &= bool(seen.min() - slack <= after <= seen.max() + slack)
    return is_varied, is_reached


def off_ratio(
    state: State, fitted: FittedCampaign, exact: Recipe, on_ratio: Expected
) -> list[OffRatio]:
    """Each of the ERRORS in side B of the unrounded recipe, whose `given` are its inputs."""
    settings, mixes = state.settings, [_mixed(exact, error) for error in ERRORS]
    if held := {name for mix in mixes for name in mix.given} - set(settings.space.inputs):
        # The error moves an amount that the campaign holds, so the models need it as an input.
        wider = state.with_settings(replace(settings, space=settings.space.varying(held)))
        fitted = FittedCampaign(wider, Sampler(wider.settings))
    fixed = {name: part.span[0] for name, part in fitted.space.spec.amounts.items()}
    start, found = fixed | dict(exact.given), []
    of_sides = [name for name, each in settings.outcomes.items() if each.side]
    of_mix = [name for name in settings.outcomes if name not in of_sides]
    for error, mix in zip(ERRORS, mixes, strict=True):
        inputs = start | dict(mix.given)
        covered = {name: _coverage(fitted, name, start, inputs) for name in of_mix}
        # A model that has only ever seen one ratio would say that the ratio does not matter.
        known = [
            name
            for name in of_mix
            if covered[name][0] or (fitted.has_law(name) and not settings.outcomes[name].levels)
        ]
        own = expected(fitted, inputs, known)
        whole = _with_chance(
            fitted,
            inputs,
            own.predicted | {n: p for n, p in on_ratio.predicted.items() if n in of_sides},
            own.chances | {n: c for n, c in on_ratio.chances.items() if n in of_sides},
        )
        runs = runs_like(state, inputs)
        found.append(
            OffRatio(
                **vars(whole),
                error=error,
                inputs=dict(mix.given),
                index=mix.index,
                b_per_100_a={
                    "mass": mix.mixing_ratio(),
                    "volume": mix.mixing_ratio(by_volume=True),
                },
                quantities=values_of(mix.space, inputs, mix, settings.reported),
                extrapolated=[name for name in own.predicted if not covered[name][1]],
                runs=[run.id for run in runs],
                measured={n: each for n, each in measured(state, runs).items() if n in of_mix},
            )
        )
    return found
