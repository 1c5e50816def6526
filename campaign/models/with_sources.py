"""The default model: a GP of the lab's own results, helped by a model of each other source."""

import hashlib
from dataclasses import replace

import numpy as np

from campaign.domain.outcome import FEWEST_RESULTS
from campaign.models.base import FittedModel, Results
from campaign.models.priors import prior_sources
from campaign.models.selection import select
from campaign.models.source_models import ResultsSource, SourceAverage, SourceModel
from campaign.spaces.sampler import Sampler


def _source_model(space: Sampler, name: str, results: Results) -> ResultsSource:
    """The model of one source. It is cached with the space, since a replay asks for it often."""
    outcome = replace(results.outcome, scale="auto", plausible=None)
    key = name, outcome, hashlib.sha256(results.fingerprint).digest(), space.fingerprint
    if key not in space.source_models:
        space.source_models[key] = ResultsSource(
            name, select(space, replace(results, outcome=outcome))
        )
    return space.source_models[key]


def fit_with_sources(space: Sampler, results: Results) -> FittedModel:
    """Fit the default model to results that may come from several sources.

    Each other source, and the built-in prior, gets a model of its own. Their predictions are inputs
    to the GP of the lab's results, which learns how far to follow each. Until the lab has results,
    they are averaged.
    """
    names, counts = np.unique(results.sources[~results.is_own], return_counts=True)
    source_models: list[SourceModel] = [
        _source_model(space, str(names[i]), results[results.sources == names[i]])
        for i in np.argsort(-counts, kind="stable")
        if counts[i] >= FEWEST_RESULTS
    ]
    source_models += prior_sources(space, results.outcome)
    if results.is_own.sum() >= FEWEST_RESULTS:
        return select(space, results[results.is_own], source_models)
    # One result from each of several sources is all that there is to go by.
    return SourceAverage(source_models) if source_models else select(space, results)
