"""Choosing the next formulation. Nothing here prints or knows the ledger."""

import numpy as np

from campaign.domain import directions
from campaign.fitted_campaign import FittedCampaign
from campaign.models import FEWEST_RESULTS
from campaign.models.molecules import molecule_choices
from campaign.spec import Phase
from campaign.strategies.explore import explore
from campaign.strategies.head_start import head_start
from campaign.strategies.optimize import optimize
from campaign.strategies.random import at_random, covering
from campaign.strategies.search import Choice, UsedUp
from campaign.strategies.spread import spread
from campaign.strategies.steer import steer

__all__ = ["Choice", "UsedUp", "choose"]


def _is_molecules_alone(fitted: FittedCampaign) -> bool:
    return not fitted.space.blends and bool(molecule_choices(fitted.space))


def choose(
    fitted: FittedCampaign, phase: Phase, rng: np.random.Generator, *, opening: bool = False
) -> Choice:
    """Choose one run by the phase's strategy. `opening` says that it is the plan's first phase.

    `phase.goal` is the goal for this one run, so `extremes` has become max or min. Raises UsedUp if
    nothing is left to make.
    """
    known = {name: aim for name, aim in phase.goal.items() if fitted.has_sources(name)}
    untested = [
        n for n in fitted.settings.modelled(phase.goal) if fitted.own_count(n) < FEWEST_RESULTS
    ]
    if known and phase.spread and not untested:  # its own results now say how far to trust them
        return (optimize if directions(phase.goal) else steer)(fitted, phase, rng)
    is_ours = phase.strategy == "optimize" and phase.engine != "ax"
    if (known and phase.spread) or (is_ours and known.keys() & set(untested)):
        return head_start(fitted, known, rng)
    if (opening or phase.spread) and phase.strategy == "random" and _is_molecules_alone(fitted):
        return covering(fitted, rng)
    if phase.spread:
        return spread(fitted, rng)
    if phase.engine == "ax":
        from campaign.strategies.ax_engine import optimize_with_ax

        return optimize_with_ax(fitted, phase, rng)
    strategies = {"random": at_random, "optimize": optimize, "explore": explore, "steer": steer}
    return strategies[phase.strategy](fitted, phase, rng)
