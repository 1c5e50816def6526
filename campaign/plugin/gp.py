"""The core's Gaussian process, for a kernel of a plugin's own. Importing this loads torch."""

from campaign.models.posterior import LogKernel, LogNormal, Posterior, fit_hyperparameters, matern

__all__ = ["LogKernel", "LogNormal", "Posterior", "fit_hyperparameters", "matern"]
