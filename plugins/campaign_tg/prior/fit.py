"""Fit the built-in prior to a table of published formulations, and print its coefficients.

    python -m campaign_tg.prior.fit epoxy_literature.csv > coefficients.json

It is a ridge regression with a random effect for each paper, solved as a Gaussian process. The
penalties are those of the greatest evidence, and the variances come from papers left out whole.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.cluster import KMeans

from campaign.plugin.protocols import Reactant
from campaign_tg.blends import RIGIDITY, fragments_per_kg, profile_of, resin_shape
from campaign_tg.dataset import MeasuredTg
from campaign_tg.ensemble import blend_kernels as kernels
from campaign_tg.ensemble.gaussian_process import LEVEL_VARIANCE, Groups, SumOfTerms
from campaign_tg.ensemble.rows import Rows
from campaign_tg.network import LOG_TG_SPREAD, ZERO_C_IN_K, has_neighbours, matern_3_2
from campaign_tg.prior.model import (
    VIEWS,
    Coefficients,
    EpoxyTgPrior,
    distances,
    error_sources,
    novelty,
    paper_code,
)
from campaign_tg.tables.reading import read_results

Priors = dict[str, tuple[str, np.ndarray]]
"""By term: a block of inputs, and the covariance of its effects before any result is seen."""
CENTRES = 120
# A typical network is a mean of at least this many distinct ones, so none is a row of the table.
LEAST_IN_CENTRE = 3
# Where the search for each error source's variance starts, and what holds it when data are few.
USUAL_VARIANCES = np.array([3e-3, 1e-2, 1e-3, 3e-3])


def papers_with(results: Sequence[MeasuredTg], pairs: Collection[tuple[str, str]]) -> set[str]:
    """Return the papers with a mixture that has both molecules of one of these pairs."""
    return {
        result.source
        for result in results
        if any(set(pair) <= set(result.mixture.molecules) for pair in pairs)
    }


def fit(results: Sequence[MeasuredTg]) -> EpoxyTgPrior:
    """Fit the prior to these results. Each result's source must name its paper."""
    mixtures, papers = [each.mixture for each in results], [each.source for each in results]
    rows = Rows.of(mixtures, papers, with_descriptors=False)
    blends, centres = rows.blends, _centres(rows.features)
    paper_counts = _papers_by_fragment(results)
    log_tg = np.log([each.tg_c + ZERO_C_IN_K for each in results]) + blends.imbalance_loss
    fragment_names, fragments = _by_mass(rows, fragments_per_kg)
    shape_names, shapes = _by_mass(rows, resin_shape)
    distance_by_view = {view: distances(rows.features, centres, view) for view in VIEWS}
    inputs = {
        "features": rows.features,
        "fragments": fragments,
        "shapes": shapes / blends.resin_fraction[:, None],
    } | {view: matern_3_2(each) for view, each in distance_by_view.items()}
    level, effects, errors = _regress(inputs, _terms(inputs, fragment_names, centres), rows, log_tg)

    # As a new paper would find them: its own fragments count one paper less.
    others = {name: count - 1 for name, count in paper_counts.items()}
    novelties = blends.mean_by_mass(np.array([novelty(r, others) for r in rows.reactants]))
    reasons = error_sources(rows.features, novelties, distance_by_view["like network"].min(axis=1))
    variance, variance_within = _variances(errors, reasons, rows.sources)
    hardeners = (each for each in rows.reactants if each.role == "hardener")
    kinds = {kind for each in hardeners for kind in profile_of(each.smiles, each.role).groups}
    of_fragments = zip(fragment_names, _rounded(effects["fragments"]), strict=True)
    return EpoxyTgPrior(
        Coefficients(
            level=round(level, 6),
            features=_rounded(effects["features"]),
            fragments={name: (effect, paper_counts[name]) for name, effect in of_fragments},
            shapes=dict(zip(shape_names, _rounded(effects["shapes"]), strict=True)),
            centres=centres.tolist(),
            centre_effects={view: _rounded(effects[view]) for view in VIEWS},
            variance=_rounded(variance),
            variance_within=_rounded(variance_within),
            hardener_kinds=sorted(kinds),
            papers=sorted(set(map(paper_code, papers))),
        )
    )


def _by_mass(
    rows: Rows, describe: Callable[[Reactant], dict[str, float]]
) -> tuple[list[str], np.ndarray]:
    """All the names that `describe` gives, and each mixture's mean of them."""
    values = list(map(describe, rows.reactants))
    names = sorted({name for each in values for name in each})
    matrix = np.array([[each.get(name, 0.0) for name in names] for each in values])
    return names, rows.blends.mass_fractions @ matrix


def _terms(inputs: dict[str, np.ndarray], fragments: list[str], centres: np.ndarray) -> Priors:
    """The shared terms of `blend_kernels`. Those of likeness are Nyström's approximations."""
    features = np.eye(inputs["features"].shape[1])
    is_atom = np.array([not has_neighbours(name) for name in fragments])
    jitter = 1e-4 * np.eye(len(centres))
    return {
        "rigidity": ("features", features[:, RIGIDITY] @ features[RIGIDITY]),
        "trend": ("features", features / kernels.FEATURE_VARIANCE),
        "atoms": ("fragments", np.diag(is_atom) / kernels.FRAGMENT_VARIANCE),
        "fragments": ("fragments", np.diag(~is_atom) / kernels.FRAGMENT_VARIANCE),
        "resin": ("shapes", np.eye(inputs["shapes"].shape[1]) / kernels.SHAPE_VARIANCE),
    } | {
        view: (view, np.linalg.inv(matern_3_2(distances(centres, centres, view)) + jitter))
        for view in VIEWS
    }


def _regress(
    inputs: dict[str, np.ndarray], terms: Priors, rows: Rows, log_tg: np.ndarray
) -> tuple[float, dict[str, np.ndarray], np.ndarray]:
    """The level, the effects of each block of inputs, and the errors with each paper left out."""
    centred = {name: block - block.mean(axis=0) for name, block in inputs.items()}
    # For each term, the covariance of its block's effects with the results.
    links = [covariance @ centred[block].T for block, covariance in terms.values()]
    blocks = [block for block, _ in terms.values()]
    shared = np.array([centred[block] @ link for block, link in zip(blocks, links, strict=True)])
    shares = {name: kernels.SHARED[name] for name in terms} | kernels.BY_SOURCE
    process = SumOfTerms(
        lambda i, j: np.concatenate(
            [
                shared[:, i[:, None], j],
                kernels.blend_terms(kernels.BY_SOURCE, rows.take(i), rows.take(j)),
            ]
        ),
        (log_tg - log_tg.mean()) / LOG_TG_SPREAD,
        shares.values(),
        kernels.NOISE_SHARE,
        np.arange(len(rows)),
        known_noise=kernels.ratio_noise(rows.blends),
        groups=Groups(rows.sources, kernels.is_by_source(shares)),
    )
    weights = LOG_TG_SPREAD * process.posterior.weights
    effects = {name: np.zeros(block.shape[1]) for name, block in inputs.items()}
    for block, link, variance in zip(blocks, links, process.variances, strict=False):
        effects[block] += variance * link @ weights
    level = log_tg.mean() + LEVEL_VARIANCE * weights.sum()
    level -= sum(block.mean(axis=0) @ effects[name] for name, block in inputs.items())
    left_out = log_tg.mean() + LOG_TG_SPREAD * process.posterior.groups_left_out(rows.sources)
    return float(level), effects, log_tg - left_out


def _papers_by_fragment(results: Sequence[MeasuredTg]) -> Counter[str]:
    seen = {
        (result.source, name)
        for result in results
        for each in result.mixture.components
        for name in fragments_per_kg(each.reactant)
    }
    return Counter(name for _, name in seen)


def _centres(features: np.ndarray) -> np.ndarray:
    """The typical networks, (centres, features): the means of the larger k-means clusters."""
    distinct = np.unique(features.round(2), axis=0)
    count = min(CENTRES, len(distinct) // LEAST_IN_CENTRE)
    clusters = KMeans(count, n_init=3, random_state=0).fit(distinct)
    is_large = np.bincount(clusters.labels_) >= LEAST_IN_CENTRE
    return clusters.cluster_centers_[is_large].round(1) + 0.0


def _variances(
    errors: np.ndarray, reasons: np.ndarray, papers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What each reason adds to the variance of the errors, and of those about a paper's mean."""
    _, paper, sizes = np.unique(papers, return_inverse=True, return_counts=True)
    size, about_mean = sizes[paper], errors - (np.bincount(paper, errors) / sizes)[paper]
    several = size > 1
    within = about_mean[several] * np.sqrt(size[several] / (size[several] - 1))
    variance = _likeliest_variances(errors, reasons)
    return variance, np.minimum(_likeliest_variances(within, reasons[several]), variance)


def _likeliest_variances(errors: np.ndarray, reasons: np.ndarray) -> np.ndarray:
    """The variance per unit of each column of `reasons` that best explains the errors."""

    def negative_log_posterior(shifts: np.ndarray) -> float:
        variance = reasons @ (USUAL_VARIANCES * np.exp(shifts))
        return float(np.sum(errors**2 / variance + np.log(variance)) + shifts @ shifts)

    return USUAL_VARIANCES * np.exp(
        minimize(negative_log_posterior, np.zeros(len(USUAL_VARIANCES))).x
    )


def _rounded(values: np.ndarray) -> list[float]:
    # Adding 0.0 turns -0.0 into 0.0.
    return [round(float(value), 5) + 0.0 for value in values]


def main() -> None:
    """Print the coefficients as JSON, one field a line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    arguments = parser.parse_args()
    fields = asdict(fit(read_results(arguments.table).results).coefficients)
    lines = (f'"{name}":{json.dumps(v, separators=(",", ":"))}' for name, v in fields.items())
    print("{", ",\n".join(lines), "}", sep="\n")


if __name__ == "__main__":
    main()
