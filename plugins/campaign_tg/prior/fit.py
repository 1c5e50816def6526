"""Fit the built-in prior to a table of published formulations, and print its coefficients.

    python -m campaign_tg.prior.fit epoxy_literature.csv > coefficients.json

It is a ridge regression with a random effect for each paper, solved as a Gaussian process. The
penalties are those of the greatest evidence, and the variances come from papers left out whole.
"""

import argparse
import json
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from sklearn.cluster import KMeans

from campaign_tg.blends import RIGIDITY, fragments_per_kg, profile_of
from campaign_tg.dataset import Result
from campaign_tg.ensemble import blend_kernels as kernels
from campaign_tg.ensemble.gaussian_process import SumOfTerms
from campaign_tg.ensemble.rows import Rows
from campaign_tg.network import LOG_TG_SPREAD, ZERO_C_IN_K, matern_3_2
from campaign_tg.prior.model import (
    Coefficients,
    EpoxyTgPrior,
    distances,
    doubts,
    paper_code,
    strangeness,
)
from campaign_tg.tables.reading import read_results

CENTRES = 120
# A typical network is a mean of at least this many distinct ones, so none is a row of the table.
LEAST_IN_CENTRE = 3
# Where the search for each doubt's variance starts, and what holds it when data are few.
USUAL_VARIANCES = np.array([3e-3, 1e-2, 1e-3, 3e-3])


def papers_with(results: Sequence[Result], pairs: Collection[tuple[str, str]]) -> set[str]:
    """The papers in which a mixture holds both molecules of one of these (resin, hardener)."""
    return {
        result.source
        for result in results
        if any(set(pair) <= set(result.mixture.molecules) for pair in pairs)
    }


def fit(results: Sequence[Result]) -> EpoxyTgPrior:
    """The prior that these results give. Each result's source is its paper."""
    mixtures, papers = [each.mixture for each in results], [each.source for each in results]
    rows = Rows.of(mixtures, papers, describe=False)
    blends = rows.blends
    log_tg = np.log([each.tg_c + ZERO_C_IN_K for each in results]) + blends.imbalance_loss
    counts = _papers_by_fragment(results)
    names = sorted(counts)
    moles = [fragments_per_kg(reactant) for reactant in rows.reactants]
    fragments = blends.mass_fractions @ np.array([[m.get(n, 0) for n in names] for m in moles])
    centres = _centres(rows.features)
    away = distances(rows.features, centres)

    # Each term's columns are a linear map of the model's inputs, so its effects map back to them.
    inputs = np.hstack([rows.features, fragments, matern_3_2(away)])
    maps = _maps(rows.features.shape[1], names, centres)
    designs = [(inputs - inputs.mean(axis=0)) @ each for each in maps.values()]
    process = SumOfTerms(
        lambda i, j: np.concatenate(
            [
                [design[i] @ design[j].T for design in designs],
                kernels.blend_terms(kernels.BY_SOURCE, rows.take(i), rows.take(j)),
            ]
        ),
        (log_tg - log_tg.mean()) / LOG_TG_SPREAD,
        [*(kernels.SHARED[name] for name in maps), *kernels.BY_SOURCE.values()],
        kernels.NOISE_SHARE,
        np.arange(len(rows)),
        known_noise=kernels.ratio_noise(blends),
    )
    # The prediction for a new paper is linear in the inputs: ask at their mean, and one step on.
    steps = np.vstack([np.zeros(inputs.shape[1]), np.eye(inputs.shape[1])])
    to_training = np.zeros((len(process.variances), len(steps), len(rows)))
    for term, (each, design) in enumerate(zip(maps.values(), designs, strict=True)):
        to_training[term] = steps @ each @ design.T
    means = LOG_TG_SPREAD * process.predict(to_training, to_training[..., 0])[0]
    effects = means[1:] - means[0]
    of_features, of_fragments, of_centres = np.split(
        effects, np.cumsum([rows.features.shape[1], len(names)])
    )

    left_out = log_tg.mean() + LOG_TG_SPREAD * process.posterior.groups_left_out(rows.sources)
    # As a new paper would find them: its own fragments count one paper less.
    others = {name: count - 1 for name, count in counts.items()}
    strange = blends.mean_by_mass(np.array([strangeness(r, others) for r in rows.reactants]))
    reasons = doubts(rows.features, strange, away.min(axis=1))
    variance, variance_within = _variances(log_tg - left_out, reasons, rows.sources)
    kinds = {
        kind
        for each in rows.reactants
        if each.role == "hardener"
        for kind in profile_of(each.smiles, each.role).groups
    }
    return EpoxyTgPrior(
        Coefficients(
            level=round(float(log_tg.mean() + means[0] - inputs.mean(axis=0) @ effects), 6),
            features=_rounded(of_features),
            fragments={
                name: (effect, counts[name])
                for name, effect in zip(names, _rounded(of_fragments), strict=True)
            },
            centres=centres.tolist(),
            centre_effects=_rounded(of_centres),
            variance=_rounded(variance),
            variance_within=_rounded(variance_within),
            hardener_kinds=sorted(kinds),
            papers=sorted(set(map(paper_code, papers))),
        )
    )


def _papers_by_fragment(results: Sequence[Result]) -> Counter[str]:
    seen = {
        (result.source, name)
        for result in results
        for each in result.mixture.components
        for name in fragments_per_kg(each.reactant)
    }
    return Counter(name for _, name in seen)


def _centres(features: np.ndarray) -> np.ndarray:
    distinct = np.unique(features.round(2), axis=0)
    count = min(CENTRES, len(distinct) // LEAST_IN_CENTRE)
    clusters = KMeans(count, n_init=3, random_state=0).fit(distinct)
    is_large = np.bincount(clusters.labels_) >= LEAST_IN_CENTRE
    return clusters.cluster_centers_[is_large].round(1) + 0.0


def _maps(features: int, fragments: list[str], centres: np.ndarray) -> dict[str, np.ndarray]:
    """For each shared term, (inputs, its columns). The last is Nyström's approximation."""
    every = np.eye(features + len(fragments) + len(centres))
    of_features, of_fragments, of_centres = np.split(
        every, [features, features + len(fragments)], axis=1
    )
    is_atom = np.array([":" not in name for name in fragments])
    among = matern_3_2(distances(centres, centres)) + 1e-6 * np.eye(len(centres))
    return {
        "rigidity": of_features[:, RIGIDITY],
        "trend": of_features / np.sqrt(kernels.FEATURE_VARIANCE),
        "atoms": of_fragments[:, is_atom] / np.sqrt(kernels.FRAGMENT_VARIANCE),
        "fragments": of_fragments[:, ~is_atom] / np.sqrt(kernels.FRAGMENT_VARIANCE),
        "like network": solve_triangular(np.linalg.cholesky(among), of_centres.T, lower=True).T,
    }


def _variances(
    errors: np.ndarray, reasons: np.ndarray, papers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What each reason adds to the variance of the errors, and of those about a paper's mean."""
    _, paper, sizes = np.unique(papers, return_inverse=True, return_counts=True)
    size, about_mean = sizes[paper], errors - (np.bincount(paper, errors) / sizes)[paper]
    several = size > 1
    within = about_mean[several] * np.sqrt(size[several] / (size[several] - 1))
    variance = _likeliest(errors, reasons)
    return variance, np.minimum(_likeliest(within, reasons[several]), variance)


def _likeliest(errors: np.ndarray, reasons: np.ndarray) -> np.ndarray:
    def surprise(shifts: np.ndarray) -> float:
        variance = reasons @ (USUAL_VARIANCES * np.exp(shifts))
        return float(np.sum(errors**2 / variance + np.log(variance)) + shifts @ shifts)

    return USUAL_VARIANCES * np.exp(minimize(surprise, np.zeros(len(USUAL_VARIANCES))).x)


def _rounded(values: np.ndarray) -> list[float]:
    return [float(f"{value:.5g}") for value in values]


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
