"""A formulation is one test of the model, however many rows it has. All data are simulated."""

import numpy as np
import pytest

from campaign.fitted_campaign import FittedCampaign
from campaign.report.confidence import confidence
from campaign.validation.blind import blind_record
from campaign.validation.crossval import can_split, cross_validate
from campaign.validation.replay import replay
from campaign.validation.stopping import reason_to_stop
from campaign.validation.unseen import first_of_formulation
from tests.lab import abc, write

EPOXY = """
materials: {DGEBA: {eew: 187}, IPDA: {ahew: 42.6}, silica: {density: 2.2}}
space:
  kind: formulation
  parts:
    resin: {of: [DGEBA]}
    hardener: {of: [IPDA], index: {min: 0.8, max: 1.2}}
    filler: {of: [silica], wt_percent: {min: 40, max: 80}}
  variables: {cure_c: {min: 60, max: 160}, humidity: {min: 0, max: 100, observed: true}}
outcomes: [y]
goal: {y: max}
"""


def triplicates(seed, *, shuffled=False, weighing=0.0, truth=None, recipes=11, more=""):
    """Each recipe has three rows, which share its batch's error."""
    rng, lab = np.random.default_rng(seed), abc("[y]", "{y: max}", more)
    shares = rng.dirichlet(np.ones(3), recipes)
    batches = truth(shares) if truth else rng.normal(3000, 200, recipes)
    rows = np.repeat(np.arange(recipes), 3)
    for i in rng.permutation(rows) if shuffled else rows:
        grams = shares[i] * (1 + rng.uniform(-weighing, weighing, 3))
        inputs = dict(zip("abc", grams / grams.sum(), strict=True))
        lab.add(inputs, {"y": batches[i] + rng.normal(0, 15)})
    return lab


def fitted(lab):
    return FittedCampaign(lab.state(), lab.space(lab.state()))


@pytest.mark.parametrize(
    ("seed", "shuffled", "weighing"), [(0, False, 0), (1, True, 0), (2, True, 0.02)]
)
def test_repeats_do_not_make_a_useless_model_beat_the_mean(seed, shuffled, weighing):
    summary = triplicates(seed, shuffled=shuffled, weighing=weighing).report()
    assert not summary.outcomes["y"].beats_mean
    assert "formulations that it had not seen" in confidence(summary, "y")


def test_a_useful_model_still_beats_the_mean():
    lab = triplicates(0, truth=lambda shares: 2000 + 2000 * shares[:, 0], recipes=14)
    assert lab.report().outcomes["y"].beats_mean


def test_cross_validation_holds_out_every_weighing_of_a_formulation():
    now = fitted(triplicates(3, weighing=0.02))
    results = now.results["y"]
    firsts = results.y[::3]
    others = (firsts.sum() - firsts) / 10
    test = cross_validate("mean", now.space, results, folds=11, repeats=1)
    assert test.mae == pytest.approx(np.abs(others - firsts).mean())
    assert cross_validate("random_forest", now.space, results, folds=3, repeats=1).mae > 100
    assert not can_split(now.space, results[:15])


def test_repeats_end_no_phase():
    until = "{error_below: {y: 60}, no_gain: true}"
    plan = f"phases: [{{strategy: optimize, goal: {{y: max}}, runs: 99, until: {until}}}]"
    now = fitted(triplicates(4, shuffled=True, recipes=6, more=plan))
    assert replay("mean", now.space, now.results["y"]).n == 1
    assert reason_to_stop(now, now.settings.plan[0], 18) is None


def test_the_stored_prediction_of_a_repeat_is_no_blind_test():
    lab = triplicates(5, recipes=3)
    for run in lab.next(more=True, repeat=1)[0], lab.add({"a": 1}):
        assert run.predicted
        lab.record(run.id, {"y": 3000})
    assert blind_record(lab.state(), fitted(lab), "y")[-1].n == 1


def test_weighing_and_weather_make_no_other_formulation_but_a_step_in_a_series_does():
    lab = write(EPOXY)
    for index, filler, cure_c, humidity in [
        (1.00, 70.0, 120, 40),
        (1.03, 70.5, 121, 60),
        (1.05, 72.0, 120, 40),
        (1.10, 72.0, 120, 40),
        (1.00, 70.0, 125, 40),
    ]:
        amounts = dict(zip(lab.state().settings.space.amounts, (index, filler), strict=True))
        lab.add(amounts | {"cure_c": cure_c, "humidity": humidity}, {"y": 1})
    now = fitted(lab)
    assert first_of_formulation(now.space, now.results["y"]).tolist() == [0, 0, 2, 3, 4]
