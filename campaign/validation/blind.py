"""The predictions that were written down before their results were known."""

from dataclasses import dataclass

import numpy as np

from campaign import models
from campaign.domain import Experiment, windows
from campaign.ledger import State
from campaign.models import BASELINE, PAPER_MODELS
from campaign.situation import Situation
from campaign.validation.replay import FIRST
from campaign.validation.scores import Score, coverage, score


@dataclass(frozen=True)
class BlindRecord:
    phase: str
    n: int
    mae: float | None
    coverage: float | None
    steered: int
    in_window: int


def _record(label: str, runs: list[Experiment], outcome: str) -> BlindRecord:
    measured = np.array([run.values[outcome] for run in runs])
    mean, low, high = (
        np.array([run.predicted[outcome][key] for run in runs]) for key in ("mean", "low", "high")
    )
    hits = [
        window.contains(run.values[outcome])
        for run in runs
        if run.strategy == "steer" and (window := windows(run.goal).get(outcome))
    ]
    mae = score(measured, mean).mae
    return BlindRecord(label, len(runs), mae, coverage(measured, low, high), len(hits), sum(hits))


def blind_record(state: State, outcome: str) -> list[BlindRecord]:
    """By phase, then for all together."""
    runs = [run for run in state.own(outcome) if outcome in run.predicted]
    groups: dict[str, list[Experiment]] = {}
    for run in runs:
        groups.setdefault(run.origin, []).append(run)
    return [
        _record(label, each, outcome) for label, each in (groups | {"all": runs}).items() if each
    ]


def closing_check(state: State, situation: Situation, outcome: str) -> dict[str, Score]:
    """All the models, frozen before a closing random phase began, scored on that phase."""
    plan = state.settings.plan
    last = max((i for i, phase in enumerate(plan) if phase.strategy == "random"), default=0)
    tested = state.runs_of(last) if last else []
    results = situation.results[outcome]
    is_test = np.isin(results.ids, [run.id for run in tested])
    if not is_test.any():
        return {}
    began = min(run.order for run in tested)
    before = np.array([state.experiments[i].result_orders[outcome] < began for i in results.ids])
    if before.sum() < FIRST:
        return {}
    names = dict.fromkeys([state.settings.outcomes[outcome].model, *PAPER_MODELS, BASELINE])
    frozen = {name: models.fit(name, situation.space, results[before]) for name in names}
    test = results[is_test]
    return {name: score(test.y, model.predict(test.rows).mean) for name, model in frozen.items()}
