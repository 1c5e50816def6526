"""The GP about a law: no results, wrong laws, slips, like materials and ratings. All simulated."""

from dataclasses import replace

import numpy as np
import pytest

from campaign import Campaign
from campaign.domain import Prediction
from campaign.laws import Coefficient, Law
from campaign.models import Results, fit
from campaign.models.gp import GaussianProcess
from campaign.models.knowledge import Knowledge
from campaign.models.scales import Scale
from tests.lab import abc, blends, bring, edit, write

RESIN = """
materials:
  DGEBA: {viscosity: 12000}
  DGEBF: {viscosity: 3500}
  BDDGE: {viscosity: 15}
  tough: {viscosity: 80000}
space:
  kind: formulation
  parts: {resin: {of: {DGEBA: {}, DGEBF: {}, BDDGE: {max: 0.3}, tough: {max: 0.4}}}}
outcomes: {viscosity: {unit: mPa·s}, strength: {}}
goal: {viscosity: ..3000, strength: max}
"""
TRUE_MPA_S = {"DGEBA": 13000, "DGEBF": 3200, "BDDGE": 9, "tough": 70000, "HDDGE": 11}


def true_viscosity(run, values=TRUE_MPA_S):
    """Refutas's blending index, which is not the product's rule."""
    index = sum(share * np.log(np.log(values[name] + 0.8)) for name, share in run.items())
    return float(np.exp(np.exp(index)))


def resins(count, seed):
    shares = np.random.default_rng(seed).dirichlet([3, 2, 1, 1], 20 * count).round(2)
    shares[:, 0] = (1 - shares[:, 1:].sum(axis=1)).round(2)
    kept = shares[(shares[:, 2] <= 0.3) & (shares[:, 3] <= 0.4) & (shares[:, 0] >= 0)][:count]
    return [dict(zip(TRUE_MPA_S, row.tolist(), strict=False)) for row in kept]


def measured(lab, runs, seed=0, truth=true_viscosity):
    rng = np.random.default_rng(seed)
    values = [float(f"{truth(run) * np.exp(rng.normal(0, 0.04)):.3g}") for run in runs]
    space = lab.space(lab.state())
    outcome = lab.state().settings.outcomes["viscosity"]
    return space, Results.plain(space.rows(runs), np.array(values), outcome)


def fitted_to(space, results):
    return fit("gp", space, results)


def log_errors(gp, runs, truth=true_viscosity):
    return np.abs(np.log(gp.predict(gp.space.rows(runs)).mean / [truth(run) for run in runs]))


@pytest.fixture
def simplex():
    lab = abc("[y]", "{y: max}")
    return lab.space(lab.state())


def straight_law(level):
    """`level` + 40 a, whose slope is known to 4, its level to 10 and the rest to 3."""
    slope = [Coefficient("a", "y", 40.0, 4.0, "data sheet")]
    value = lambda x, theta: level + theta[..., 0] * x[..., 0]  # noqa: E731
    return Knowledge(Law("a line", "linear", slope, 1, lambda r: r[:, :1], value, 10.0, 3.0))


def about_law(space, level, truth, count, seed=0):
    rng = np.random.default_rng(seed)
    rows = space.sample(count + 100, rng)
    y = truth(rows) + rng.normal(0, 0.5, len(rows))
    gp = GaussianProcess(space, Results.plain(rows, y)[:count], Scale(), straight_law(level))
    return gp, gp.predict(rows[count:]), y[count:]


def test_with_no_results_a_law_keeps_its_level_and_its_uncertainty(simplex):
    rows = simplex.rows([{"a": 0.5, "b": 0.25, "c": 0.25}])
    low, high = (about_law(simplex, at, lambda r: r[:, 0], 0)[0].predict(rows) for at in (0, 500))
    assert (low.mean[0], high.mean[0]) == pytest.approx((20, 520))
    assert 1 < high.sd_measured[0] / np.sqrt(10**2 + 2**2 + 3**2) < 1.6


def test_one_result_fixes_a_laws_level(simplex):
    _, predicted, y = about_law(simplex, 100, lambda r: 112 + 41 * r[:, 0], 1)
    assert np.abs(predicted.mean - y).max() < 3
    assert np.median(predicted.sd_measured) < 7


@pytest.mark.parametrize(
    "truth",
    [lambda r: 600 + 40 * r[:, 0], lambda r: 100 - 40 * r[:, 0], lambda r: 100 + 90 * r[:, 1] ** 2],
    ids=["far higher", "reversed", "unrelated"],
)
def test_a_wrong_law_soon_does_no_harm(simplex, truth):
    errors, held = [], []
    for seed in range(4):
        gp, predicted, y = about_law(simplex, 100, truth, 8, seed)
        alone = GaussianProcess(simplex, gp.results, Scale())
        rows = simplex.sample(108, np.random.default_rng(seed))[8:]
        errors.append([np.abs(each.mean - y).mean() for each in (predicted, alone.predict(rows))])
        held.append(np.mean((predicted.low <= y) & (y <= predicted.high)))
    with_law, without = np.mean(errors, axis=0)
    assert with_law < 1.2 * without
    assert np.mean(held) > 0.88


def test_data_sheets_halve_the_error_from_three_results():
    sheets, none = write(RESIN), write(RESIN.replace("{unit: mPa·s}", "{prior: none}"), "none")
    errors = [
        [
            log_errors(fitted_to(*measured(lab, resins(3, seed))), resins(50, 99)).mean()
            for lab in (sheets, none)
        ]
        for seed in range(4)
    ]
    with_law, without = np.mean(errors, axis=0)
    assert with_law < 0.5 * without


def test_a_few_results_overturn_a_wrong_data_sheet():
    lab = write(RESIN.replace("3500", "100"))
    gp = fitted_to(*measured(lab, resins(6, 0)))
    (found,) = (each for each in gp.coefficients if each.coefficient.name == "DGEBF viscosity")
    assert 1500 < found.coefficient.figure(found.mean) < 6000
    assert log_errors(gp, resins(50, 99)).mean() < 0.15
    assert gp.doubts == []


def test_a_law_makes_a_tenfold_slip_plain_and_doubts_nothing_else():
    lab, found = write(RESIN), []
    for seed in range(8):
        space, results = measured(lab, resins(8 + seed // 2, seed), seed)
        assert fitted_to(space, results).doubts == []
        results.y[3] /= 10
        found.append([each.id for each in fitted_to(space, results).doubts] == [3])
    assert sum(found) >= 7


@pytest.mark.parametrize("seed", range(3))
def test_one_zero_leaves_a_log_scale_as_it_is(cli, seed):
    def viscosity(run):
        return float(f"{np.exp(4 + 7 * run['a'] + 3 * run['b']):.3g}")

    runs = blends(14, seed)
    lab = bring(abc("[v]", "{v: ..3000}"), runs[1:], lambda run: {"v": viscosity(run)})
    lab.add(runs[0], {"v": 0}, confirm=True)
    report = cli("report", "--json").json
    assert report["scale"] == {"v": "log"}
    assert [each["id"] for each in report["suspects"]["v"]] == [14]
    assert viscosity(lab.recommend()[0].inputs) < 3000


@pytest.mark.parametrize("count", [1, 3])
def test_a_zero_among_the_first_results_leaves_a_law_its_scale(count):
    space, results = measured(write(RESIN), resins(count, 0))
    results.y[0] = 0
    gp = fitted_to(space, results)
    assert (gp.scale.name, [each.id for each in gp.doubts]) == ("log", [0])


def test_a_first_result_of_zero_is_named_as_doubted():
    lab = write(RESIN)
    lab.add(resins(1, 0)[0], {"viscosity": 0}, confirm=True)
    assert any("viscosity = 0" in note for note in lab.next(strategy="steer").notes)


def test_a_limit_such_as_too_thick_corrects_a_law():
    space, results = measured(write(RESIN), resins(4, 0))
    thick = replace(results, y=3 * results.y, signs=np.ones(4))
    assert (fitted_to(space, thick).predict(results.rows).mean > thick.y).all()


def test_true_zeros_keep_a_linear_scale(cli):
    bring(abc("[y]", "{y: max}"), [*blends(13), {"b": 1}], lambda run: {"y": 90 * run.get("a", 0)})
    report = cli("report", "--json").json
    assert (report["scale"], report["suspects"]) == ({"y": "linear"}, {"y": []})


def test_a_near_twin_is_predicted_like_its_sibling():
    def results(run):
        strength = 80 - 150 * run.get("BDDGE", 0) + 10 * run["DGEBF"]
        return {"viscosity": true_viscosity(run), "strength": strength}

    lab = bring(write(RESIN), resins(14, 0), results)
    edit(lab, "  tough: {v", "  HDDGE: {like: BDDGE, viscosity: 18}\n  tough: {v")
    edit(lab, "tough: {max", "HDDGE: {max: 0.3}, tough: {max")
    made = {"DGEBA": 0.5, "DGEBF": 0.2, "tough": 0.1}
    twin = lab.predict(made | {"HDDGE": 0.2}).predicted
    viscosity, strength = twin["viscosity"], twin["strength"]
    assert viscosity["low"] < true_viscosity(made | {"HDDGE": 0.2}) < viscosity["high"]
    assert viscosity["high"] / viscosity["low"] < 2.5
    assert strength["mean"] == pytest.approx(results(made | {"BDDGE": 0.2})["strength"], abs=4)
    assert strength["high"] - strength["low"] < 20


def test_a_twin_shares_the_correction_of_a_figure_that_it_inherits():
    text = RESIN.replace("tough: {max", "HDDGE: {max: 0.3}, tough: {max")
    lab = write(text.replace("15}", "1500}\n  HDDGE: {like: BDDGE}"))
    gp = fitted_to(*measured(lab, [run | {"HDDGE": 0.0} for run in resins(8, 0)]))
    idea = {"DGEBA": 0.6, "DGEBF": 0.2, "BDDGE": 0.0, "HDDGE": 0.2, "tough": 0.0}
    assert log_errors(gp, [idea])[0] < 0.3


def test_the_next_campaign_knows_what_was_learnt_of_a_material_and_its_twin():
    def truth(run):
        return true_viscosity(run, TRUE_MPA_S | {"BDDGE": 200, "HDDGE": 200})

    bring(write(RESIN, "old"), resins(12, 0), lambda run: {"viscosity": truth(run)})
    new = RESIN.replace("BDDGE: {max", "HDDGE: {max").replace(
        "  tough: {v", "  HDDGE: {like: BDDGE}\n  tough: {v"
    )
    idea = {"DGEBA": 0.5, "DGEBF": 0.25, "HDDGE": 0.25}
    alone, taught = (
        write(text, name).predict(idea).predicted["viscosity"]["mean"] / truth(idea)
        for text, name in ((new, "alone"), (new + "learn_from: [old.yaml]", "taught"))
    )
    assert alone < 0.6
    assert taught == pytest.approx(1, abs=0.15)


def chance_of_passing(space, outcome, runs, levels, ideas):
    gp = fitted_to(space, Results.plain(space.rows(runs), np.array(levels, float), outcome))
    predicted = gp.predict(space.rows(ideas))
    return gp.scale.chances(predicted.latent, predicted.sd_measured)[:, -1]


def test_failures_say_only_where_passing_is_not():
    lab = abc("{y: {levels: [fail, pass]}}", "{y: pass}")
    space, outcome = lab.space(lab.state()), lab.state().settings.outcomes["y"]
    tried = [{"a": 0.0, "b": b, "c": 1 - b} for b in np.linspace(0, 1, 14)]
    ideas = [{"a": 0.0, "b": 0.5, "c": 0.5}, {"a": 0.9, "b": 0.05, "c": 0.05}]
    assert chance_of_passing(space, outcome, [], [], ideas) == pytest.approx(0.5)
    there, untried = chance_of_passing(space, outcome, tried, [0] * 14, ideas)
    assert there < 0.05
    assert untried > 0.2


def test_each_failure_moves_a_ratings_boundary():
    lab = abc("{y: {levels: [fail, pass]}}", "{y: pass}")
    space, outcome = lab.space(lab.state()), lab.state().settings.outcomes["y"]
    line = [{"a": a, "b": (1 - a) / 2, "c": (1 - a) / 2} for a in np.linspace(0, 1, 101)]
    runs, levels = [line[0], line[10], line[95], line[100]], [0, 0, 1, 1]
    while not levels[-1] or len(runs) == 4:
        runs.append(line[np.argmax(chance_of_passing(space, outcome, runs, levels, line) > 0.5)])
        levels.append(runs[-1]["a"] > 0.8)
        assert len(runs) <= 4 + 5


def test_results_overturn_a_reversed_direction():
    lab = bring(
        abc("{y: {falls_with: [a]}}", "{y: max}"), blends(5), lambda r: {"y": 50 + 30 * r["a"]}
    )
    low, high = (lab.predict({"a": a, "b": 1 - a}).predicted["y"]["mean"] for a in (0.1, 0.7))
    assert high - low == pytest.approx(18, abs=5)


FILLED = """
materials:
  resin: {viscosity: 12000, density: 1.16}
  silica: {particle_um: 20, shape: sphere, density: 2.2}
space: {kind: formulation, parts: {base: {of: resin}, filler: {of: silica, wt_percent: 10..85}}}
outcomes: [k]
goal: {k: max}
"""


def test_a_paste_is_foreseen_until_one_has_been_mixed():
    lab, thin, thick = write(FILLED), {"filler_wt_percent": 30}, {"filler_wt_percent": 80}
    bring(lab, [thin, {"filler_wt_percent": 40}], lambda run: {"k": run["filler_wt_percent"]})
    is_paste = lambda run: "paste" in " ".join(lab.predict(run).warnings)  # noqa: E731
    assert (is_paste(thin), is_paste(thick)) == (False, True)
    lab.add({"filler_wt_percent": 82}, {"k": 80})
    assert not is_paste(thick)


def test_a_stored_prediction_keeps_its_scale_and_judges_a_result_by_it():
    lab = write(RESIN)
    run, other = lab.next(2)
    stored = Campaign.open("lab.yaml").state().experiments[run.id].predicted["viscosity"]
    assert stored == run.predicted["viscosity"]
    assert (stored.scale, stored["mean"]) == ("log", stored.mean)
    least = stored.mean * (stored.low / stored.mean) ** 1.5
    assert "far from" in " ".join(lab.record(run.id, {"viscosity": 0.9 * least}).notes)
    assert not lab.record(other.id, {"viscosity": other.predicted["viscosity"].low}).notes


def test_an_interval_cut_off_at_its_floor_is_not_taken_for_a_logarithmic_one():
    assert Prediction(10, 1, 30, "linear").widened(1.5) == (-20, 40)
    assert Prediction(10, 1, 100, "log").widened(2) == pytest.approx((0.1, 1000))
