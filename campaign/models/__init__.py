"""Models of an outcome behind one interface. Each library is imported when its model is fitted."""

from campaign.models.base import FEWEST_RESULTS, Fitted, Prediction, Results
from campaign.spaces.sampler import Sampler

PAPER_MODELS = (
    "gp",
    "kernel_ridge",
    "knn",
    "gradient_boosting",
    "svr",
    "least_squares",
    "lasso",
    "random_forest",
)
BASELINE = "mean"

__all__ = ["BASELINE", "FEWEST_RESULTS", "PAPER_MODELS", "Fitted", "Prediction", "Results", "fit"]


def fit(name: str, space: Sampler, results: Results) -> Fitted:
    """A fresh model. All its scaling and hyperparameters come from these results alone."""
    if name == "gp":
        from campaign.models.borrowing import fit_with_lenders

        return fit_with_lenders(space, results)
    if name in (*PAPER_MODELS, BASELINE):
        from campaign.models.classic import ClassicModel

        return ClassicModel(name, space, results)
    from campaign.models.external import PluginModel

    return PluginModel(name, space, results)
