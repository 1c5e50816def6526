"""Choosing the next formulation. Nothing here prints or knows the ledger."""

from functools import cached_property

import numpy as np

from campaign.domain import directions
from campaign.fitted_campaign import FittedCampaign
from campaign.models.molecules import molecule_choices
from campaign.spec import Phase
from campaign.spec.plan import Strategy, is_specification, strategy_for
from campaign.strategies import conceding
from campaign.strategies.explore import explore
from campaign.strategies.meet import SpecificationSearch
from campaign.strategies.optimize import Optimizer
from campaign.strategies.random import at_random, covering
from campaign.strategies.search import Choice, UsedUp
from campaign.strategies.spread import spread, spread_over_the_best
from campaign.strategies.steer import steer

__all__ = ["Choice", "Chooser", "UsedUp"]

ENOUGH_HOPE = 0.7  # that a waiting run passes: the rest of the batch goes to the goal's other aims
WHOLE_GOAL_EVERY = 4  # runs, while the limits seem to conflict, as the models may be wrong


def _is_molecules_alone(fitted: FittedCampaign) -> bool:
    return not fitted.space.blends and bool(molecule_choices(fitted.space))


class Chooser:
    """Chooses the runs of one batch by a phase's strategy, toward the phase's goal.

    In that goal, `extremes` has become max or min. `opening` says that it is the plan's first
    phase. `best_id` is the best run for the goal. If it `may_concede`, limits that conflict are
    pushed one at a time. The caller adds each run to `fitted.waiting`.
    """

    def __init__(
        self,
        fitted: FittedCampaign,
        phase: Phase,
        *,
        opening: bool = False,
        best_id: int | None = None,
        may_concede: bool = True,
    ) -> None:
        self.fitted, self.phase, self.opening, self.best_id = fitted, phase, opening, best_id
        self.may_concede = may_concede
        self.strategy: Strategy = phase.strategy
        """The phase's, unless what is known beforehand lets an opening aim at the goal."""
        if phase.spread and any(map(fitted.has_law, phase.goal)):
            self.strategy = strategy_for(phase.goal, fitted.settings.outcomes)
        # An outcome that has no model yet, such as a slow test, holds nothing up.
        self.known = fitted.predictable(phase.goal)

    @cached_property
    def _optimizer(self) -> Optimizer:
        return Optimizer(self.fitted, self.known, self.phase.pool)

    @cached_property
    def _specification(self) -> SpecificationSearch:
        has_aims = self.strategy == "optimize" and directions(self.known)
        preference = self._optimizer.improvement.lead if has_aims else None
        return SpecificationSearch(self.fitted, self.phase.goal, preference, self.best_id)

    @cached_property
    def _conceding(self) -> list["Chooser"]:
        """While the limits seem to conflict, a chooser for each that may have to give."""
        has_no_pass = self.may_concede and self._specification.best is None
        goals = conceding.conceded_goals(self.fitted, self.known) if has_no_pass else []
        phases = (Phase(strategy="optimize").model_copy(update={"goal": goal}) for goal in goals)
        return [Chooser(self.fitted, phase, may_concede=False) for phase in phases]

    def _toward_the_limits(self, rng: np.random.Generator) -> Choice:
        turn = len(self.fitted.own) + len(self.fitted.waiting)
        if not (turn % WHOLE_GOAL_EVERY and self._conceding):
            return self._specification.choose(rng)
        chooser = self._conceding[(turn % WHOLE_GOAL_EVERY - 1) % len(self._conceding)]
        row = chooser.choose(rng).row
        return Choice(row, conceding.reason(self.fitted, chooser.known, row))

    def _limits_come_first(self, rng: np.random.Generator) -> bool:
        if self.phase.pool or not is_specification(self.phase.goal, self.fitted.settings.outcomes):
            return False
        if not directions(self.known):
            return True
        if self._optimizer.has_pass:
            return False
        return self._specification.chance_so_far(rng) < ENOUGH_HOPE

    def choose(self, rng: np.random.Generator) -> Choice:
        """The next run. Raises UsedUp if nothing is left to make."""
        fitted, phase = self.fitted, self.phase.model_copy(update={"goal": self.known})
        if self.strategy == "random":
            if (self.opening or phase.spread) and _is_molecules_alone(fitted):
                return covering(fitted, rng)
            return spread(fitted, rng) if phase.spread else at_random(fitted, rng)
        if self.strategy == "explore":
            return explore(fitted, self.phase, rng)
        if phase.engine == "ax":
            from campaign.strategies.ax_engine import optimize_with_ax

            return optimize_with_ax(fitted, self.phase, rng)
        if self.strategy == "meet" or (
            self.strategy == "optimize" and self._limits_come_first(rng)
        ):
            return self._toward_the_limits(rng)
        if self.strategy == "optimize" and directions(self.known):
            if phase.spread and len(fitted.made) + len(fitted.waiting):
                return spread_over_the_best(fitted, self._optimizer.improvement.promise, rng)
            return self._optimizer.choose(rng)
        return steer(fitted, phase, rng)
