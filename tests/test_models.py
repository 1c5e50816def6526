import numpy as np
import pytest
import torch
from botorch.acquisition import LogExpectedImprovement
from botorch.models import SingleTaskGP
from botorch.utils.multi_objective.hypervolume import Hypervolume
from gpytorch.means import ZeroMean

from campaign.models import Results, fit
from campaign.simulation.compare import hypervolumes
from campaign.strategies.acquisition import HypervolumeGain, log_expected_improvement
from tests.lab import example, true_tg


@pytest.fixture
def space():
    lab = example()
    return lab.space(lab.state())


def simulated(space, count, seed, noise=1.5):
    rng = np.random.default_rng(seed)
    rows = space.sample(count, rng)
    truth = np.array([true_tg(space.inputs(row)) for row in rows])
    return Results.plain(rows, truth + rng.normal(0, noise, count))


@pytest.mark.filterwarnings("ignore:Data .* is not")
def test_the_posterior_and_expected_improvement_equal_botorchs(space):
    results, new = simulated(space, 20, 0), simulated(space, 50, 1)
    gp = fit("gp", space, results)
    (level, x), (new_level, x_new) = (gp.standardised(each.rows) for each in (results, new))
    y = (results.y - level) / gp.unit
    noise = torch.full((20, 1), 1e-4 + gp.batch_variance, dtype=torch.double)
    parts = {"covar_module": gp.kernel, "mean_module": ZeroMean(), "outcome_transform": None}
    model = SingleTaskGP(x, torch.from_numpy(y)[:, None], noise, **parts)
    with torch.no_grad():
        posterior = model.posterior(x_new)
        theirs = LogExpectedImprovement(model, best_f=torch.tensor(y.max()))(x_new[:, None]).numpy()
    mean, sd = posterior.mean.numpy().ravel(), posterior.variance.sqrt().numpy().ravel()
    ours = gp.predict(new.rows)
    assert ours.mean == pytest.approx(new_level + gp.unit * mean, rel=1e-6)
    assert ours.sd == pytest.approx(gp.sd_unit * sd, rel=1e-4)
    assert log_expected_improvement(mean, sd, y.max()) == pytest.approx(theirs, rel=1e-6)


@pytest.mark.parametrize("count", [8, 15, 35])
def test_intervals_cover_new_results(space, count):
    covered = []
    for seed in range(10):
        new = simulated(space, 100, 100 + seed)
        prediction = fit("gp", space, simulated(space, count, seed)).predict(new.rows)
        covered.append((prediction.low <= new.y) & (new.y <= prediction.high))
    assert 0.85 <= np.mean(covered) <= 0.99


def test_agreeing_specimens_do_not_hide_the_noise_between_batches(space):
    results = simulated(space, 40, 0, noise=3)
    twice = Results(**vars(results) | {"specimens": np.full(40, 2), "scatter": np.full(40, 0.01)})
    assert 2 < fit("gp", space, twice).noise_sd < 4.5


def test_an_offset_between_sources_does_not_shift_the_labs_own_predictions(space):
    results, new = simulated(space, 46, 0), simulated(space, 50, 1, noise=0)
    sources = np.array(["paper"] * 40 + [""] * 6)
    shifted = Results(**vars(results) | {"sources": sources, "y": results.y + 25 * (sources != "")})
    assert np.abs(fit("gp", space, shifted).predict(new.rows).mean - new.y).mean() < 2.5


def test_hypervolume_gain_equals_a_monte_carlo_estimate():
    front, reference = np.array([[1.0, 3], [2, 2], [3, 0.5]]), np.zeros(2)
    mean, sd = np.array([[2.2, 2.1]]), np.array([[0.6, 0.9]])
    volume = Hypervolume(torch.from_numpy(reference))

    def dominated(points):
        kept = [p for p in points if not ((points >= p).all(1) & (points > p).any(1)).any()]
        return volume.compute(torch.from_numpy(np.array(kept)))

    draws = np.random.default_rng(0).normal(mean[0], sd[0], (1500, 2))
    estimate = np.mean([dominated(np.vstack([front, draw])) for draw in draws]) - dominated(front)
    assert np.exp(HypervolumeGain(front, reference)(mean, sd)) == pytest.approx(estimate, rel=0.1)


@pytest.mark.parametrize("goals", [2, 3, 4])
def test_a_sure_points_gain_is_the_hypervolume_that_botorch_finds(goals):
    rng, reference = np.random.default_rng(goals), np.zeros(goals)
    front, points = (
        rng.dirichlet(np.ones(goals), 30).round(2),
        rng.uniform(0.3, 0.7, (5, goals)) + 0.2,
    )
    gains = np.exp(HypervolumeGain(front, reference)(points, np.zeros(points.shape)))
    volumes = [hypervolumes(np.vstack([front, point]), reference)[-2:] for point in points]
    assert gains == pytest.approx(np.diff(volumes).ravel(), abs=1e-9)
