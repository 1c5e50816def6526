"""Whether a phase's `until:` is met."""

import math

from campaign.document import number
from campaign.domain import Window, directions, windows
from campaign.fitted_campaign import FittedCampaign
from campaign.spec import Phase
from campaign.validation.outlook import chance_of_gain, outlooks
from campaign.validation.replay import FIRST_FIT_RESULTS, WINDOW, replay
from campaign.validation.unseen import is_unseen

UNLIKELY = 0.1
# With fewer formulations, a model cannot know that there is nothing more to find.
FEWEST_TO_STOP, FEWEST_IN_PHASE = 10, 3


def reason_to_stop(fitted: FittedCampaign, phase: Phase, runs_in_phase: int) -> str | None:
    """Why the phase should end now by its `until:`, in words; None if it goes on."""
    if not (until := phase.until):
        return None
    if until.reached and (reason := _reached(fitted, phase, until.reached)):
        return reason
    if until.error_below and (reason := _accurate(fitted, until.error_below)):
        return reason
    if until.no_gain and runs_in_phase >= FEWEST_IN_PHASE:
        return _exhausted(fitted, phase)
    return None


def _reached(fitted: FittedCampaign, phase: Phase, targets: dict[str, float]) -> str | None:
    """One run must reach every target, within the goal's limits."""
    wanted = windows(phase.goal) | {
        name: Window(target, math.inf) if phase.goal[name] == "max" else Window(-math.inf, target)
        for name, target in targets.items()
    }
    for run, row in zip(fitted.own, fitted.succeeded, strict=True):
        values, outcomes = fitted.settings.numbers(run.results), fitted.settings.outcomes
        spans = {name: outcomes[name].span(run.results[name]) for name in values}
        for name in wanted.keys() - outcomes.keys():
            values[name] = float(fitted.space.quantity(name, row[None])[0])
            spans[name] = values[name], values[name]
        is_met = all(n in spans and window.contains(*spans[n]) for n, window in wanted.items())
        if is_met and not any(doubt.id == run.id for n in wanted for doubt in fitted.doubts(n)):
            reached = ", ".join(f"{fitted.settings.term(n)} {number(values[n])}" for n in targets)
            return f"run {run.id} reached the target, with {reached}"
    return None


def _accurate(fitted: FittedCampaign, wanted: dict[str, float]) -> str | None:
    errors = []
    for name, most in wanted.items():
        results = fitted.results[name]
        if len(results) < FIRST_FIT_RESULTS + WINDOW:
            return None
        steps = replay(fitted.settings.outcomes[name].model, fitted.space, results)
        if steps.n < WINDOW or steps.moving_mae[-1] >= most:
            return None
        errors.append(
            f"{fitted.settings.term(name)} by {steps.moving_mae[-1]:.2g} (below {most:g})"
        )
    return f"the last {WINDOW} predictions missed {', '.join(errors)} on average"


def _exhausted(fitted: FittedCampaign, phase: Phase) -> str | None:
    goal, aims = phase.goal, list(directions(phase.goal))
    modelled = fitted.settings.modelled(aims) or fitted.settings.modelled(goal)
    if any(is_unseen(fitted.space, fitted.results[n]).sum() < FEWEST_TO_STOP for n in modelled):
        return None
    if len(aims) > 1:
        chance = chance_of_gain(fitted, goal)
    else:
        chance = max(each.chance for each in outlooks(fitted, aims[0], goal))
    if chance >= UNLIKELY:
        return None
    return f"no useful gain is expected (a {chance:.0%} chance in ten more runs)"
