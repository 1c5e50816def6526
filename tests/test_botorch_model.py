"""`Campaign.model`: the product's predictions, as a BoTorch model. The results are simulated."""

import numpy as np
import pytest
import torch
from botorch.acquisition import LogExpectedImprovement, qLogNoisyExpectedImprovement
from botorch.acquisition.logei import qLogProbabilityOfFeasibility
from botorch.models.model import Model
from botorch.optim import optimize_acqf, optimize_acqf_discrete

from campaign import CampaignError
from tests.lab import abc, blends, bring, write
from tests.test_law_model import RESIN, resins, true_viscosity


def both(run):
    return {"viscosity": true_viscosity(run), "strength": 80 - 150 * run["BDDGE"]}


@pytest.mark.parametrize(("count", "outcomes"), [(0, 1), (1, 1), (9, 2)])
def test_its_posterior_is_what_predict_gives(count, outcomes):
    lab, ideas = write(RESIN), resins(3, 1)
    for run in resins(count, 0):
        lab.add(run, both(run))
    model = lab.model()
    assert isinstance(model, Model)
    assert model.outcomes == ["viscosity", "strength"][:outcomes]
    posterior = model.posterior(model.inputs(ideas), observation_noise=True)
    ends = posterior.mean + 1.959964 * posterior.variance.sqrt() * torch.tensor([[[0]], [[-1]]])
    for column, (name, scale) in enumerate(zip(model.outcomes, model.scales, strict=True)):
        values = ends[..., column].exp() if scale == "log" else ends[..., column]
        ours = [lab.predict(idea).predicted[name] for idea in ideas]
        assert values.T.numpy() == pytest.approx(np.array([(p.mean, p.low) for p in ours]))


def test_botorch_finds_a_blends_peak_by_its_gradients():
    lab = bring(abc("[y]", "{y: max}"), blends(20), lambda r: {"y": 90 - 80 * (r["a"] - 0.4) ** 2})
    model = lab.model("y")
    best, _ = optimize_acqf(
        LogExpectedImprovement(model, best_f=80),
        torch.tensor([[0.0] * 3, [1.0] * 3], dtype=torch.double),
        q=1,
        num_restarts=2,
        equality_constraints=[(torch.arange(3), torch.ones(3, dtype=torch.double), 1.0)],
        batch_initial_conditions=model.inputs([{"a": 0.9, "b": 0.1}, {"a": 0.1, "c": 0.9}])[
            :, None
        ],
    )
    assert model.formulation(best)["a"] == pytest.approx(0.4, abs=0.05)


def test_monte_carlo_acquisitions_take_it():
    lab = bring(write(RESIN), resins(9, 0), both)
    model, strength = lab.model(), lab.model("strength")
    limits = [lambda y: y[..., 0] - np.log(2000), lambda y: 55 - y[..., 1]]
    feasible = qLogProbabilityOfFeasibility(model, limits)
    found = both(model.formulation(optimize_acqf_discrete(feasible, 1, model.candidates(200))[0]))
    assert found["viscosity"] < 2000 and found["strength"] > 55
    gain = qLogNoisyExpectedImprovement(strength, model.inputs(resins(9, 0)), cache_root=False)
    batch, _ = optimize_acqf_discrete(gain, 2, model.candidates(100))
    assert strength.formulation(batch[0])["BDDGE"] < 0.03


@pytest.mark.parametrize(("outcome", "field"), [("tg", "outcome"), ("strength", "strength")])
def test_an_unknown_outcome_or_one_with_nothing_to_go_by_is_refused(outcome, field):
    with pytest.raises(CampaignError) as refusal:
        write(RESIN).model(outcome)
    assert refusal.value.field == field
