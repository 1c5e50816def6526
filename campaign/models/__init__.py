"""Models of an outcome behind one interface. Each library is imported when its model is fitted."""

from campaign.domain.outcome import FEWEST_RESULTS
from campaign.models.base import FittedModel, Predictive, Results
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
AS_PUBLISHED = ("paper_gp", "paper_kernel_ridge", "paper_knn")
"""The other five of PAPER_MODELS have the paper's settings as they are."""
BASELINE = "mean"
BUILT_IN = (*PAPER_MODELS, *AS_PUBLISHED, BASELINE)

__all__ = [
    "AS_PUBLISHED",
    "BASELINE",
    "BUILT_IN",
    "FEWEST_RESULTS",
    "PAPER_MODELS",
    "FittedModel",
    "Predictive",
    "Results",
    "fit",
]


def fit(name: str, space: Sampler, results: Results) -> FittedModel:
    """Fit the model called `name` to one outcome's results.

    `name` is one of BUILT_IN, or a plugin's model. All scaling and hyperparameters come from these
    results alone, so a caller can hold results out and test on them.
    """
    if name == "gp":
        from campaign.models.selection import fit_gp

        return fit_gp(space, results)
    if name in AS_PUBLISHED:
        from campaign.models.published import PublishedModel

        return PublishedModel(name, space, results)
    if name == BASELINE:
        from campaign.models.classic import MeanModel

        return MeanModel(results)
    if name in BUILT_IN:
        from campaign.models.classic import ClassicModel

        return ClassicModel(name, space, results)
    from campaign.models.external import PluginModel

    return PluginModel(name, space, results)
