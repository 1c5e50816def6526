"""Go where models fitted to resamples of the results disagree most."""

import numpy as np

from campaign.fitted_campaign import FittedCampaign
from campaign.models import FEWEST_RESULTS, Results
from campaign.models.classic import Standardiser, estimator
from campaign.models.encoding import Encoder
from campaign.models.scales import scale_by_range
from campaign.spaces.space import Space
from campaign.spec import Phase
from campaign.strategies.search import Choice, best_row
from campaign.strategies.spread import spread as spread_out

RESAMPLES, RESAMPLE_PART = 10, 0.7
REACH = 0.35  # of a run, as a part of an input's range


class Disagreement:
    """How much kernel ridge models, fitted to bootstrap resamples of the results, disagree.

    This is the amino-acid paper's active learning. `kernel` is rbf or linear.
    """

    def __init__(self, space: Space, results: Results, kernel: str, rng: np.random.Generator):
        self.encoder = Encoder(space, results)
        x = self.encoder.flat(results.rows, results.sources)
        # Once for all: a resample may hardly vary in an input, and would blow it up.
        self.scale = scale_by_range(results)
        latent = self.scale.latent(results.y)
        self.x_scale, self.y_scale = Standardiser(x), Standardiser(latent)
        x, y = self.x_scale(x), self.y_scale(latent)
        name = "kernel_ridge" if kernel == "rbf" else "linear_ridge"
        draws = rng.integers(len(y), size=(RESAMPLES, max(2, round(RESAMPLE_PART * len(y)))))
        self.models = [estimator(name, x.shape).fit(x[drawn], y[drawn]) for drawn in draws]

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The standard deviation of their predictions for each row, on the outcome's scale."""
        x = self.x_scale(self.encoder.flat(rows))
        return self.y_scale.sd * np.std([model.predict(x) for model in self.models], axis=0)

    def in_words(self, row: np.ndarray, unit: str) -> str:
        """The disagreement at one row, in the outcome's unit, or in per cent on a log scale."""
        size = float(self(row[None])[0])
        return f"{np.expm1(size):.0%}" if self.scale.name == "log" else f"{size:.2g} {unit}".strip()


def explore(fitted: FittedCampaign, phase: Phase, rng: np.random.Generator) -> Choice:
    """Choose the run on which the resampled models disagree most, away from earlier runs."""
    space = fitted.space
    names = fitted.settings.modelled(phase.goal) or list(fitted.results)
    usable = {
        name: fitted.results[name] for name in names if len(fitted.results[name]) >= FEWEST_RESULTS
    }
    if not usable:  # a prior is no results to resample
        return spread_out(fitted, rng)
    spreads = {name: Disagreement(space, each, phase.kernel, rng) for name, each in usable.items()}

    def score(rows: np.ndarray) -> np.ndarray:
        spread = sum(each(rows) / each.y_scale.sd for each in spreads.values())
        # Resamples disagree beside a lone result too, by leaving it out; and a waiting run will
        # settle the doubt around it. Where all agree, this distance alone decides.
        news = np.minimum(
            space.distance_to_nearest(rows, np.vstack([fitted.made, fitted.waiting])), REACH
        )
        return np.log((spread + 1e-9) * news)

    row = best_row(fitted, score, phase.pool, rng)
    sizes = [
        f"{fitted.settings.term(name)} by {spread.in_words(row, usable[name].outcome.unit)}"
        for name, spread in spreads.items()
    ]
    return Choice(row, f"Models fitted to resamples disagree most here ({', '.join(sizes)}).")
