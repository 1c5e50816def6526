"""The default model: a GP of the lab's own results, helped by a model of each other source."""

import hashlib
from dataclasses import replace

import numpy as np

from campaign.domain.outcome import FEWEST_RESULTS
from campaign.models.base import Fitted, Results
from campaign.models.lenders import Borrowed, Lender, SourceLender
from campaign.models.priors import prior_lenders
from campaign.models.selection import select
from campaign.spaces.sampler import Sampler


def _source_lender(space: Sampler, name: str, results: Results) -> SourceLender:
    """The model of one source. It is cached with the space, since a replay asks for it often."""
    outcome = replace(results.outcome, scale="auto", plausible=None)
    key = name, outcome, hashlib.sha256(results.fingerprint).digest(), space.fingerprint
    if key not in space.lenders:
        space.lenders[key] = SourceLender(name, select(space, replace(results, outcome=outcome)))
    return space.lenders[key]


def fit_with_lenders(space: Sampler, results: Results) -> Fitted:
    """Fit the default model to results that may come from several sources.

    Each other source, and the built-in prior, gets a model of its own. Their predictions are inputs
    to the GP of the lab's results, which learns how far to follow each. Until the lab has results,
    they are averaged.
    """
    names, counts = np.unique(results.sources[~results.is_own], return_counts=True)
    lenders: list[Lender] = [
        _source_lender(space, str(names[i]), results[results.sources == names[i]])
        for i in np.argsort(-counts, kind="stable")
        if counts[i] >= FEWEST_RESULTS
    ]
    lenders += prior_lenders(space, results.outcome)
    if results.is_own.sum() >= FEWEST_RESULTS:
        return select(space, results[results.is_own], lenders)
    # One result from each of several sources is all that there is to go by.
    return Borrowed(lenders) if lenders else select(space, results)
