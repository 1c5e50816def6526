"""Go where models fitted to resamples of the results disagree most."""

import numpy as np

from campaign.models import Results
from campaign.models.classic import Standardised
from campaign.models.encoding import Encoder
from campaign.situation import Situation
from campaign.spaces.space import Space
from campaign.spec import Phase
from campaign.strategies.search import Choice, best_row

RESAMPLES, RESAMPLE_PART = 10, 0.7
REACH_OF_WAITING = 0.5


class Disagreement:
    """The standard deviation of kernel ridge predictions over bootstrap resamples."""

    def __init__(self, space: Space, results: Results, kernel: str, rng: np.random.Generator):
        self.encoder = Encoder(space, results)
        x = self.encoder.flat(results.rows, results.sources)
        size = max(2, round(RESAMPLE_PART * len(results)))
        name = "kernel_ridge" if kernel == "rbf" else "linear_ridge"
        draws = rng.integers(len(results), size=(RESAMPLES, size))
        self.models = [Standardised(name, x[drawn], results.y[drawn]) for drawn in draws]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        x = self.encoder.flat(rows)
        return np.std([model.predict(x) for model in self.models], axis=0)


def explore(situation: Situation, phase: Phase, rng: np.random.Generator) -> Choice:
    space = situation.space
    names = [name for name in phase.goal if name != "cost"] or list(situation.results)
    usable = {name: situation.results[name] for name in names if not situation.lacking([name])}
    spreads = {name: Disagreement(space, each, phase.kernel, rng) for name, each in usable.items()}

    def score(rows: np.ndarray) -> np.ndarray:
        spread = sum(spreads[name](rows) / (each.y.std() or 1) for name, each in usable.items())
        # Where all agree (equal results), distance from earlier runs decides.
        worth = spread + 1e-6 * space.gap(rows, situation.made)
        # A waiting run will settle the doubt around it.
        return np.log(worth * np.minimum(space.gap(rows, situation.waiting), REACH_OF_WAITING))

    row = best_row(situation, score, phase.pool, rng)
    sizes = [
        f"{name} by {spread(row[None])[0]:.2g} {usable[name].unit}".strip()
        for name, spread in spreads.items()
    ]
    return Choice(row, f"Models fitted to resamples disagree most here ({', '.join(sizes)}).")
