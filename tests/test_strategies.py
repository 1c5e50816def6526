from itertools import combinations

import numpy as np
import pytest
from sklearn.preprocessing import scale

from campaign.fitted_campaign import FittedCampaign
from campaign.models import PAPER_MODELS
from campaign.strategies.explore import Disagreement
from campaign.strategies.optimize import Improvement
from campaign.strategies.search import best_row
from campaign.validation.blind import closing_check
from tests.lab import MINIMAL, abc_tg, edit, example, fill, run_to_the_end, true_tg, write

PRICED = MINIMAL.replace("[a, b, c]", "{a: {price: 10}, b: {price: 2}, c: {price: 1}}")


def fitted_campaign_of(lab):
    return FittedCampaign(lab.state(), lab.space(lab.state()))


def shares(run):
    return np.array(list(run.inputs.values()))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_example_runs_its_forty_experiments_in_a_simulated_lab(seed):
    lab = example()
    edit(lab, "seed: 1", f"seed: {seed}")
    table = run_to_the_end(lab, np.random.default_rng(seed)).table()
    assert len(table) == 40
    assert table["tg"].max() > table["tg"][:5].max() + 5
    assert table["tg"].min() < table["tg"][:5].min() - 5
    assert table[table["strategy"] == "steer"]["tg"].between(80, 100).sum() >= 5
    analysis = lab.report().outcomes["tg"]
    fitted = fitted_campaign_of(lab)
    assert analysis.trust.beats_mean
    assert len(closing_check(lab.state(), fitted, "tg", PAPER_MODELS)) == 9
    assert analysis.blind_record[-1].n == 35


def test_the_default_search_scores_at_least_as_well_as_a_million_draws(monkeypatch):
    monkeypatch.setattr("campaign.strategies.search.TRACE", 0)  # dropping one costs a little
    fitted = fitted_campaign_of(fill(example(), 20, true_tg))
    score, rng = Improvement(fitted, {"tg": "max"}), np.random.default_rng(0)
    default, pooled = score(np.array([best_row(fitted, score, n, rng) for n in (None, 10**6)]))
    assert default >= pooled


def test_explore_agrees_with_an_independent_bootstrap():
    lab = fill(example(), 25, true_tg)
    fitted, rng = fitted_campaign_of(lab), np.random.default_rng(5)
    results, (run,) = fitted.results["tg"], lab.next(strategy="explore")
    pool = np.vstack([shares(run), fitted.space.sample(500, rng)])
    x, new = scale(results.rows), (pool - results.rows.mean(0)) / results.rows.std(0)
    y = scale(results.y)

    def spread(resamples):
        kernel = lambda a, b: np.exp(-((a[:, None] - b) ** 2).sum(axis=2) / 28)  # noqa: E731
        ridge = 0.1 * np.eye(18)
        fits = [
            kernel(new, x[i]) @ np.linalg.solve(kernel(x[i], x[i]) + ridge, y[i]) for i in resamples
        ]
        return results.y.std() * np.std(fits, axis=0)

    ours = Disagreement(fitted.space, results, "rbf", np.random.default_rng(1))(pool)
    assert ours == pytest.approx(spread(np.random.default_rng(1).integers(25, size=(10, 18))))
    with_other_resamples = spread(rng.integers(25, size=(200, 18)))
    assert with_other_resamples[0] > np.quantile(with_other_resamples, 0.9)


@pytest.mark.parametrize(
    "asked", [{"goal": {"tg": "max"}}, {"strategy": "explore"}, {"goal": {"tg": [95, 105]}}]
)
def test_a_batch_is_varied_and_avoids_waiting_runs(asked):
    lab = fill(example(), 20, true_tg)
    runs = [*lab.next(**asked), *lab.next(4, more=True, **asked)]
    assert min(np.abs(shares(a) - shares(b)).max() for a, b in combinations(runs, 2)) > 0.07


def test_steering_lands_in_the_window():
    runs = fill(write(), 20).next(3, goal={"tg": [105, 115]})
    assert all(105 < abc_tg(run.inputs) < 115 for run in runs)


def test_the_papers_filter_keeps_what_kernel_ridge_puts_in_the_window():
    plan = "phases: [{strategy: steer, goal: {tg: [105, 115]}, filter: kernel_ridge}]"
    lab = fill(write(MINIMAL + plan), 20)
    rows = np.array(list(map(shares, lab.next(3))))
    predicted = fitted_campaign_of(lab).model("tg", "kernel_ridge").predict(rows).mean
    assert ((predicted >= 105) & (predicted <= 115)).all()


def test_steering_says_when_nothing_is_likely(cli):
    fill(write(), 15)
    assert "Nothing is likely" in cli("next", "--goal", "tg=200..210").text


@pytest.mark.parametrize(
    "asked", [{"goal": {"tg": "min"}}, {"strategy": "explore"}, {"goal": {"tg": [70, 95]}}]
)
def test_failures_push_suggestions_away_and_leave_statistics_alone(asked):
    lab = example()
    rng = np.random.default_rng(0)
    for x in rng.dirichlet([1, 1, 1, 1, 0.4, 1, 1], 15):
        inputs = dict(zip(lab.state().settings.space.inputs, x, strict=True))
        lab.add(inputs, {"tg": true_tg(inputs)})
    before = lab.predict({"gaba": 1}).predicted, lab.status().lowest
    for other in ("gaba", "arginine", "tyrosine"):
        lab.add({"proline": 0.45, other: 0.45, "glutamine": 0.1}, failed="porous")
    assert (lab.predict({"gaba": 1}).predicted, lab.status().lowest) == before
    assert all(run.inputs["proline"] < 0.35 for run in lab.next(2, **asked))


@pytest.mark.parametrize("values", [[100], [100] * 7, [0] * 7, [100, 104, 90, 91, 92, 93, 94]])
def test_degenerate_results_still_give_a_suggestion_and_a_report(cli, values):
    lab = write()
    for i, value in enumerate(values):
        lab.add({"a": i // 2 / 5, "b": 1 - i // 2 / 5}, {"tg": value})
    for strategy in ([], ["--strategy", "explore"]):
        for run in cli("next", "--json", *strategy).json["experiments"]:
            assert sum(run["inputs"].values()) == pytest.approx(1)
    assert lab.status().waiting
    assert "nan" not in cli("report", "--html", "page.html").out.lower()


def test_when_every_opening_run_fails_the_loop_goes_on():
    lab = write()
    for run in lab.next(5):
        lab.record(run.id, failed="uncured")
    assert [run.strategy for run in lab.next()] == ["random"]


def test_the_cheapest_with_a_limit_on_tg():
    lab = fill(write(PRICED.replace("{tg: max}", "{cost: min, tg: {min: 115}}")), 8)
    for _ in range(8):
        (run,) = lab.next()
        lab.record(run.id, {"tg": abc_tg(run.inputs)})
    # On the edge c = 0, 100 + 70 a - 40 a² = 115 at a = 0.25, which costs 4.
    best = lab.status().best["cost"]
    assert abc_tg(best.inputs) >= 114
    assert best.value < 4.3


@pytest.mark.parametrize("seed", [0, 1])
def test_the_search_for_the_cheapest_ends_once_no_useful_saving_is_left(cli, seed):
    plan = "phases: [{strategy: random, runs: 5}, {strategy: optimize, runs: 30, until: no_gain}]"
    goal = "{cost: min, tg: {min: 115}}"
    lab = write(f"{PRICED.replace('{tg: max}', goal)}seed: {seed}\n{plan}")
    rng = np.random.default_rng(seed)
    while waiting := lab.next():
        lab.record(waiting[0].id, {"tg": abc_tg(waiting[0].inputs) + rng.normal()})
    assert 10 <= len(lab.table()) < 25
    assert "no useful gain" in cli("log").text
    assert lab.status().best["cost"].value == pytest.approx(4, abs=0.3)


def test_with_no_limit_the_search_for_the_cheapest_ends_at_the_cheapest_material():
    plan = "phases: [{strategy: optimize, runs: 12, until: no_gain}]"
    lab = write(PRICED.replace("{tg: max}", "{cost: min}") + plan)
    while waiting := lab.next():
        lab.record(waiting[0].id, {"tg": abc_tg(waiting[0].inputs)})
    assert len(lab.table()) < 12
    assert lab.status().best["cost"].value == pytest.approx(1, abs=0.01)


def test_two_goals_spread_along_the_front_though_runs_lack_outcomes():
    lab = write(MINIMAL.replace("[tg]", "[tg, loss]").replace("{tg: max}", "{tg: max, loss: min}"))
    for _ in range(16):
        (run,) = lab.next()
        a, _, c = shares(run)
        values = {"tg": 100 + 30 * a - 20 * c, "loss": a * a + c}
        lab.record(run.id, values if run.id % 5 else {"tg": values["tg"]})
    front = lab.report().pareto_front
    on_true_front = [run.inputs["a"] for run in front if run.inputs["c"] < 0.03]
    assert len(on_true_front) >= 6
    assert np.ptp(on_true_front) > 0.7


@pytest.mark.parametrize(
    ("until", "said"),
    [
        ("{reached: {tg: 129}}", "reached the target"),
        ("{error_below: {tg: 2}}", "below 2"),
        ("no_gain", "no useful gain"),
    ],
)
def test_a_phase_ends_on_its_condition_and_logs_why(cli, until, said):
    plan = (
        f"phases: [{{strategy: random, runs: 5}}, {{strategy: optimize, runs: 25, until: {until}}}]"
    )
    lab = write(MINIMAL + plan)
    while waiting := lab.next():
        lab.record(waiting[0].id, {"tg": abc_tg(waiting[0].inputs)})
    assert 5 < len(lab.table()) < 25
    assert said in cli("log").text
