"""Prospective validation: the predictions written down before their results were known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from campaign import models
from campaign.domain import Experiment, Outcome, Window
from campaign.fitted_campaign import FittedCampaign
from campaign.ledger import State
from campaign.models import BASELINE, Results
from campaign.spec.plan import resolve_aim
from campaign.validation.replay import FIRST_FIT_RESULTS
from campaign.validation.scores import HeldOut, coverage, nearest_possible, score
from campaign.validation.unseen import is_unseen, learnt_from


@dataclass(frozen=True)
class BlindRecord:
    """How one phase's `n` stored predictions compared with their results.

    `mae` is in the outcome's unit, and `coverage` is the fraction within the 95 % intervals. Of
    `steered` runs that aimed at a window, `in_window` landed in it.
    """

    phase: str
    n: int
    mae: float | None
    coverage: float | None
    steered: int
    in_window: int


def _record(label: str, runs: list[Experiment], name: str, outcome: Outcome) -> BlindRecord:
    said = Results.of(np.empty(0), [run.results[name] for run in runs], [], [], outcome)
    as_number: Any = outcome.levels.index if outcome.levels else float
    mean, low, high = (
        np.array([as_number(run.predicted[name][key]) for run in runs])
        for key in ("mean", "low", "high")
    )
    measured = nearest_possible(said.y, said.signs, mean)
    hits = [
        aim.contains(*outcome.span(run.results[name]))
        for run in runs
        if run.strategy in ("steer", "meet")
        and isinstance(aim := resolve_aim(outcome, run.goal.get(name, "max")), Window)
    ]
    mae = score(measured, mean).mae
    return BlindRecord(label, len(runs), mae, coverage(measured, low, high), len(hits), sum(hits))


def blind_record(state: State, fitted: FittedCampaign, outcome: str) -> list[BlindRecord]:
    """Score the stored predictions of formulations that were new: by phase, then all together."""
    declared, results = state.settings.outcomes[outcome], fitted.results[outcome]
    unseen = results.ids[is_unseen(fitted.space, results) & results.is_own]

    def can_be_scored(run: Experiment) -> bool:
        """Its levels may have been renamed since."""
        if not (predicted := run.predicted.get(outcome)):
            return False
        levels = set(predicted.chances or ())
        return levels <= set(declared.levels) and bool(levels) == bool(declared.levels)

    runs = list(filter(can_be_scored, (state.experiments[id] for id in unseen)))
    groups: dict[str, list[Experiment]] = {}
    for run in runs:
        groups.setdefault(run.origin, []).append(run)
    return [
        _record(label, each, outcome, declared)
        for label, each in (groups | {"all": runs}).items()
        if each
    ]


def closing_check(
    state: State, fitted: FittedCampaign, outcome: str, compared: Sequence[str]
) -> dict[str, HeldOut]:
    """Score each model on a closing random phase, as the amino-acid paper does.

    The models are the outcome's own, those `compared`, and the baseline. They are fitted only to
    results from before that phase. The answer is empty if the plan has no such phase with results.
    """
    plan = state.settings.plan
    last = max((i for i, phase in enumerate(plan) if phase.strategy == "random"), default=0)
    tested = state.runs_of(last) if last else []
    results = fitted.results[outcome]
    is_first = is_unseen(fitted.space, results)
    is_test = is_first & np.isin(results.ids, [run.id for run in tested])
    if not is_test.any():
        return {}
    began = min(run.order for run in tested)
    before = np.array(
        [id < 0 or state.experiments[id].result_orders[outcome] < began for id in results.ids]
    )
    if (before & is_first).sum() < FIRST_FIT_RESULTS:
        return {}
    names = dict.fromkeys([state.settings.outcomes[outcome].model, *compared, BASELINE])
    frozen = {
        name: models.fit(name, fitted.space, learnt_from(name, results[before], is_first[before]))
        for name in names
    }
    test = results[is_test]
    means = {name: model.predict(test.rows).mean for name, model in frozen.items()}
    return {
        name: HeldOut.of(nearest_possible(test.y, test.signs, mean), mean)
        for name, mean in means.items()
    }
