"""A formulation set against the best run: what differs, and what that should do."""

from collections.abc import Iterator

import numpy as np

from campaign.document import number
from campaign.domain import Goal
from campaign.fitted_campaign import FittedCampaign

MOST_NAMED, WORTH_NAMING = 4, 0.03  # changes; of an input's range


def _change(fitted: FittedCampaign, column: int, before: float, after: float) -> str:
    space = fitted.whole_space
    name = space.names[column]
    term = fitted.settings.term(name)
    if labels := space.labels(column):
        return f"{term} {labels[int(after)]} for {labels[int(before)]}"
    is_share = column not in space.axes and column not in space.doses
    times, unit = (100, "%") if is_share else (1, f" {space.spec.unit(name)}".rstrip())
    old, new = (number(float(f"{times * value:.3g}")) for value in (before, after))
    return f"{term} {'up' if after > before else 'down'} from {old} to {new}{unit}"


def _effects(fitted: FittedCampaign, goal: Goal, rows: np.ndarray) -> Iterator[str]:
    for name in (name for name in goal if not fitted.outcomes_without_model([name])):
        predicted = fitted.model(name).predict(rows)
        outcome, term = fitted.settings.outcomes.get(name), fitted.settings.term(name)
        if outcome and outcome.levels:
            old, new = (outcome.levels[round(v)] for v in predicted.scale.value(predicted.latent))
            yield f"keep {term} {new}" if old == new else f"turn {term} from {old} to {new}"
        elif np.isfinite(change := predicted.mean[1] - predicted.mean[0]):
            size = f"{number(float(f'{abs(change):.2g}'))} {fitted.settings.unit(name)}".strip()
            is_slight = abs(np.diff(predicted.latent)[0]) <= 0.02 * fitted.spread(name)
            verb = "raise" if change > 0 else "lower"
            yield f"leave {term} about the same" if is_slight else f"{verb} {term} by about {size}"


def against_the_best(
    fitted: FittedCampaign, goal: Goal, row: np.ndarray, best: np.ndarray, name: str
) -> str:
    """Sentences on how `row` differs from the best run, and what that should do to the goal.

    `best` is that run's row, and `name` is what to call it.
    """
    space = fitted.whole_space
    rows = space.unobserved(np.vstack([best, row]))
    sizes = (np.abs(rows[1] - rows[0]) / space.widths).clip(max=1)
    order = [
        i for i in np.argsort(-sizes, kind="stable") if sizes[i] >= min(WORTH_NAMING, sizes.max())
    ]
    if not sizes.any():
        return f"It is the formulation of run {name}, the best so far."
    changes = [_change(fitted, i, best[i], row[i]) for i in order[:MOST_NAMED]]
    rest = ", and smaller changes" if len(order) > MOST_NAMED else ""
    effects = ", ".join(_effects(fitted, goal, rows))
    should = f" The model expects that to {effects}." if effects else ""
    return f"Against run {name}, the best so far: {', '.join(changes)}{rest}.{should}"
