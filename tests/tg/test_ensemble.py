"""The models and their validation, against independent answers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.metrics import mean_absolute_error, r2_score

from campaign.plugin import CampaignError
from campaign.plugin.protocols import Formulations
from campaign_tg.campaign_model import TgEnsembleModel
from campaign_tg.ensemble import folds as schemes
from campaign_tg.ensemble.default import DefaultEnsemble
from campaign_tg.ensemble.gaussian_process import LEVEL_VARIANCE, Groups, SumOfTerms
from campaign_tg.ensemble.paper import PaperEnsemble
from campaign_tg.ensemble.ranking import rank_descriptors
from campaign_tg.ensemble.rows import Estimate, Rows
from campaign_tg.ensemble.selection import loading_order
from campaign_tg.ensemble.validation import HeldOut, Validation, hold_out
from campaign_tg.ensemble.weights import least_mae_weights
from campaign_tg.tables.reading import read_results

from .molecules import HARDENERS, MEASURED, RESINS, UNMEASURED, simulated_tg_c


def pairs_of(names):
    """Return the Rows of these (resin, hardener) names."""
    return Rows.of_pairs([RESINS[r] for r, _ in names], [HARDENERS[h] for _, h in names])


def tg_of(names):
    """Return the simulated Tg of these (resin, hardener) names."""
    return np.array([simulated_tg_c(*pair) for pair in names])


@pytest.fixture(scope="module")
def literature(shared_data):
    """The 87 published pairs as Rows, and their Tg in °C."""
    results = read_results(shared_data / "campaigns" / "epoxy_tg_pairs.csv").results
    pairs = Rows.of([result.mixture for result in results])
    return pairs, np.array([r.tg_c for r in results])


def validate(pairs, tg_c, case):
    """Score the default ensemble on one split of a case."""
    some = schemes.folds(pairs, case, np.random.default_rng(0))
    held_out = [hold_out(DefaultEnsemble, pairs, tg_c, (case, fold)) for fold in some]
    return Validation(case, held_out, pairs, tg_c).score()


def test_gaussian_process_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x, new = rng.uniform(0, 8, (150, 1)), rng.uniform(0, 8, (5, 1))
    y = np.sin(2 * x[:, 0]) + rng.normal(0, 0.2, 150)
    shape = RBF(1.0, "fixed")
    kernel = ConstantKernel() * shape + ConstantKernel(LEVEL_VARIANCE, "fixed") + WhiteKernel()
    reference = GaussianProcessRegressor(kernel).fit(x, y)
    # With the prior centred on the likelihood's peak, the two have the same optimum.
    signal, noise = np.exp(reference.kernel_.theta)

    def terms(i, j):
        return shape(x[i], x[j])[None]

    ours = SumOfTerms(terms, y, [signal], noise, np.arange(150))
    mean, variance = ours.predict(shape(new, x)[None], np.ones((1, 5)))
    assert np.stack([mean, np.sqrt(variance)]) == pytest.approx(
        np.stack(reference.predict(new, return_std=True)), abs=1e-3
    )
    misled = SumOfTerms(terms, y, [signal], 20 * noise, np.arange(150))
    _, variance = misled.predict(shape(new, x)[None], np.ones((1, 5)))
    assert np.sqrt(variance) == pytest.approx(reference.predict(new, return_std=True)[1], rel=0.05)


def test_one_wild_group_does_not_tilt_the_trend_and_groups_are_left_out_exactly():
    rng = np.random.default_rng(0)
    x, labels = np.repeat(np.linspace(-1, 1, 30), 2), np.repeat(np.arange(30), 2)
    y = x + rng.normal(0, 0.1, 30)[labels] + rng.normal(0, 0.05, 60) - 4 * (labels == 29)
    terms = np.stack([np.outer(x, x), labels[:, None] == labels])

    def fitted(groups):
        return SumOfTerms(
            lambda i, j: terms[:, i[:, None], j], y, [1, 0.01], 0.01, np.arange(60), groups=groups
        )

    plain, robust = fitted(None), fitted(Groups(labels, np.array([False, True])))
    slopes = [each.variances[0] * x @ each.posterior.weights for each in (plain, robust)]
    assert slopes[0] < 0.7 and slopes[1] == pytest.approx(1, abs=0.1)
    covariance = np.tensordot(plain.variances, terms, 1) + LEVEL_VARIANCE + plain.noise * np.eye(60)
    without_first = covariance[:2, 2:] @ np.linalg.solve(covariance[2:, 2:], y[2:])
    assert plain.posterior.groups_left_out(labels)[:2] == pytest.approx(without_first)


@settings(max_examples=25)
@given(st.integers(0, 10_000))
def test_weights_are_as_good_as_any_on_the_simplex(seed):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=12)
    predictions = y[:, None] + rng.normal(size=(12, 1)) * [1, 2, 0.5] + rng.normal(0, 0.3, (12, 3))
    weights = least_mae_weights(predictions, y)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    others = abs(rng.dirichlet([0.5] * 3, 2000) @ predictions.T - y).mean(axis=1)
    assert abs(predictions @ weights - y).mean() <= others.min() + 1e-7


def test_descriptors_are_ordered_by_their_largest_leading_loading():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(15, 4)) @ rng.normal(size=(4, 40)) + rng.normal(0, 0.2, (15, 40))
    loadings = abs(PCA(0.95).fit(x).components_).max(axis=0)
    assert list(loading_order(x - x.mean(axis=0))) == list(np.argsort(-loadings))


@pytest.mark.parametrize("scheme", [*schemes.CASES, schemes.LEAVE_ONE_OUT, schemes.HOLDOUT])
def test_folds_keep_repeats_and_new_molecules_out_of_training(scheme):
    names = MEASURED + MEASURED[::3]
    folds = schemes.folds(pairs_of(names), scheme, np.random.default_rng(0))
    hidden = {schemes.NEW_RESIN: [0], schemes.NEW_HARDENER: [1], schemes.NEW_BOTH: [0, 1]}
    for fold in folds:
        train, test = ({names[row] for row in rows} for rows in (fold.train, fold.test))
        assert not train & test
        for side in hidden.get(scheme, []):
            assert not {pair[side] for pair in train} & {pair[side] for pair in test}
    if scheme == schemes.HOLDOUT:
        assert (len(folds), len(train), len(test)) == (1, 14, 6)
    else:
        assert sorted(row for fold in folds for row in fold.test) == list(range(len(names)))
    assert scheme != schemes.LEAVE_ONE_OUT or len(folds) == len(MEASURED)


def test_scores_and_interval_match_a_calculation_on_paper():
    alone_c = {"svr": np.array([100.0, 200, 340, 400])}
    estimate = Estimate(np.array([110.0, 180, 300, 430]), np.full(4, 10.0), alone_c)
    held_out = [HeldOut(np.arange(4), estimate, 250.0)]
    tg_c = np.array([100.0, 200, 300, 400])
    validation = Validation(schemes.NEW_PAIR, held_out, pairs_of(MEASURED[:4]), tg_c)
    score = validation.score()
    assert (score.mae, score.mae_of_mean, score.pairs) == (15, 100, 4)
    assert (score.mape, score.r2) == pytest.approx((6.875, 1 - 1400 / 50_000))
    assert validation.member_score("svr") == pytest.approx((10, 1 - 1600 / 50_000))
    # Squared errors of 1, 4, 0 and 9 standard deviations, three of 1 beforehand; t(7) = 2.365.
    assert validation.interval_factor() == pytest.approx(2.365 * (17 / 7) ** 0.5, rel=1e-3)


def test_a_prediction_does_not_depend_on_what_else_is_asked():
    known = [(r, h) for r, h in MEASURED if r != "TGPAP" and h != "DETA"]
    model = DefaultEnsemble(pairs_of(known), tg_of(known))
    together = model.predict(pairs_of(UNMEASURED))
    for row, pair in enumerate(UNMEASURED):
        alone = model.predict(pairs_of([pair]))
        assert (*alone.tg_c, *alone.sd_k) == pytest.approx((together.tg_c[row], together.sd_k[row]))


def test_the_paper_pipeline_screens_tunes_and_learns():
    model = PaperEnsemble(pairs_of(MEASURED), tg_of(MEASURED))
    screened = {trial.model: trial.mae_k for trial in model.screened}
    assert len(screened) == 7
    assert all(trial.mae_k <= screened[trial.model] for trial in model.tuned)
    found = model.predict(pairs_of(UNMEASURED))
    assert found.tg_c == pytest.approx(tg_of(UNMEASURED), abs=3)
    assert set(found.members_c) == set(screened)
    # The simulated parts add up, so least squares alone is exact.
    assert found.members_c["least_squares"] == pytest.approx(tg_of(UNMEASURED), abs=0.01)
    inner = schemes.folds(pairs_of(MEASURED), schemes.NEW_PAIR, np.random.default_rng(0))
    tg_c = tg_of(MEASURED)
    hidden_c = np.concatenate([tg_c[fold.test] for fold in inner])
    for trial in model.screened:
        predicted_c = tg_c.mean() + tg_c.std() * trial.out_of_fold
        expected = mean_absolute_error(hidden_c, predicted_c), r2_score(hidden_c, predicted_c)
        assert (trial.mae_k, trial.r2) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("case", schemes.CASES[:3])
def test_measured_pairs_are_predicted_well_within_honest_intervals(literature, case):
    score = validate(*literature, case)
    assert score.mae < 0.6 * score.mae_of_mean
    assert 0.88 <= score.coverage <= 0.99


@pytest.mark.parametrize("case", schemes.CASES[:3])
def test_shuffled_values_cannot_be_predicted(literature, case):
    pairs, tg_c = literature
    assert validate(pairs, np.random.default_rng(0).permutation(tg_c), case).r2 < 0.05


def test_the_ranking_finds_a_planted_descriptor_and_doubts_noise():
    rng = np.random.default_rng(0)
    pairs = pairs_of(MEASURED)
    count = 30
    made_up = replace(
        pairs.resins,
        identities=np.arange(count).astype(str),
        descriptors=rng.normal(size=(count, 10)),
        segments=np.ones((count, 9)),
        shares=sparse.csr_array(np.tile(np.eye(count), (3, 1))),
        molecule_of_row=np.arange(3 * count) % count,
    )
    rows = pairs.take(rng.integers(len(pairs), size=3 * count))
    tg_c = 150 - 20 * made_up.descriptors[made_up.molecule_of_row, 7] + rng.normal(0, 10, 3 * count)
    first, *others = rank_descriptors(replace(rows, resins=made_up), tg_c, rng)
    assert (first.role, first.column, first.selected) == ("resin", 7, 1)
    assert first.k_per_sd == pytest.approx(-20, abs=5)
    assert all(effect.selected < 0.9 for effect in others)


def formulations(names, unit="°C", sources=None, settings=None):
    """Return these pairs as the core hands them to a plugin's model."""
    return Formulations(
        np.empty((len(names), 0)),
        np.empty((len(names), 0)) if settings is None else np.array(settings)[:, None],
        sources or [""] * len(names),
        [RESINS[r] for r, _ in names],
        [HARDENERS[h] for _, h in names],
        unit,
    )


def predicted(training, y, asked):
    """Fit the campaign's model, and return its mean and standard deviation for `asked`."""
    model = TgEnsembleModel()
    model.fit(training, y)
    return model.predict(asked)


def test_a_few_own_results_move_the_literature_to_the_labs_scale():
    own = MEASURED[::7]
    rows = formulations(MEASURED + own, sources=["book"] * len(MEASURED) + [""] * len(own))
    y = np.concatenate([tg_of(MEASURED) - 30, tg_of(own)])
    mean, _ = predicted(rows, y, formulations(MEASURED))
    assert mean == pytest.approx(tg_of(MEASURED), abs=8)


def test_a_process_setting_is_learnt():
    cure = np.arange(2 * len(MEASURED)) % 3 / 2
    rows = formulations(MEASURED * 2, settings=cure)
    asked = formulations(UNMEASURED[:1] * 2, settings=[0.0, 1.0])
    (low, high), _ = predicted(rows, tg_of(MEASURED * 2) + 30 * cure, asked)
    assert high - low == pytest.approx(30, abs=6)


def test_kelvin_gives_the_same_model_and_other_outcomes_are_refused():
    y, asked = tg_of(MEASURED), formulations(UNMEASURED)
    mean_c, sd = predicted(formulations(MEASURED), y, asked)
    mean_k, same_sd = predicted(formulations(MEASURED, "K"), y + 273.15, asked)
    assert (*mean_k, *same_sd) == pytest.approx((*(mean_c + 273.15), *sd))
    with pytest.raises(CampaignError, match="not an outcome in MPa"):
        predicted(formulations(MEASURED, "MPa"), y, asked)
    with pytest.raises(CampaignError, match="needs pairs"):
        predicted(replace(asked, resins=(), hardeners=()), y[:5], asked)


def test_two_equal_results_of_one_pair_leave_the_rest_uncertain():
    mean, sd = predicted(formulations(MEASURED[:1] * 2), np.full(2, 100), formulations(MEASURED))
    assert mean[0] == pytest.approx(100)
    assert (sd[1:] > 15).all()
