import numpy as np
import pytest
from scipy.stats import ks_2samp

from campaign import CampaignError
from campaign.composition import Recipe
from tests.lab import ACIDS, MINIMAL, edit, example, fill, write, write_csv


def mixture(space, rest=""):
    return write(f"space: {{kind: mixture, {space}}}\noutcomes: [tg]\ngoal: {{tg: max}}\n{rest}")


def draws(lab, count=10_000):
    return lab.space(lab.state()).sample(count, np.random.default_rng(0))


def test_the_weighing_reference():
    lab = example()
    edit(lab, "balance_g: 0.01", "balance_g: 0.0001")
    shares = dict(zip(ACIDS, [0.5, 0.4, 0.1, 0, 0, 0, 0], strict=True))
    settings = lab.state().settings
    grams = Recipe.of(settings.space, shares).rounded(settings.bench).grams
    assert list(grams.values()) == [48.8832, 39.9024, 10.2144, 0, 0, 0, 0, 1.0]


def test_cost_by_hand():
    shares = dict.fromkeys(ACIDS, 0) | {"gaba": 0.5, "tyrosine": 0.5}
    gaba_g, tyrosine_g = 0.5 * 103.121 / 3, 0.5 * 181.191 / 3
    agents = gaba_g * 25 + tyrosine_g * 35
    recipe = Recipe.of(example().state().settings.space, shares)
    assert recipe.agent_cost == pytest.approx(agents / (gaba_g + tyrosine_g))
    whole = (agents + 187 * 6) / (gaba_g + tyrosine_g + 187)
    assert recipe.cost == pytest.approx(0.99 * whole + 0.01 * 30)


def test_a_small_batch_is_on_the_grid_and_stores_the_shares_of_its_grams():
    lab = example()
    edit(lab, "batch_g: 100", "batch_g: 10")
    edit(lab, "price: 35}\n\n", "price: 35, min: 0.1, max: 0.1}\n\n")
    agents = lab.state().settings.file.space.components.values()
    weights = np.array([187 + each.molar_mass / each.active_h for each in agents])
    for run in lab.next(40, strategy="random"):
        grams = np.array([run.weigh_g[name] for name in ACIDS])
        assert sum(round(100 * g) for g in run.weigh_g.values()) == 1000
        assert np.allclose(100 * grams, (100 * grams).round())
        assert ((grams == 0) | (grams >= 0.2)).all()
        assert list(run.inputs.values()) == pytest.approx(grams / weights / (grams / weights).sum())
        assert run.inputs["proline"] <= 0.5
        assert run.inputs["tyrosine"] == pytest.approx(0.1, abs=0.00102)


def test_random_blends_are_uniform_on_the_simplex():
    rows = draws(mixture("components: [a, b, c, d, e, f, g]"))
    assert (rows.max(axis=1) > 0.5).mean() == pytest.approx(7 / 2**6, abs=0.01)


def test_tight_bounds_are_sampled_uniformly():
    low, high = np.array([[52.9, 0.1, 3.6, 1, 1], [96.3, 0.5, 6.6, 5, 35]]) / 100
    parts = ", ".join(f"c{i}: {{min: {low[i]:g}, max: {high[i]:g}}}" for i in range(5))
    rows = draws(mixture(f"components: {{{parts}}}", "bench: {balance_g: 0.0001}"))
    assert len(rows) == 10_000
    assert ((rows >= low - 1e-9) & (rows <= high + 1e-9)).all()
    # Independently: four shares uniform in their box, and the first makes up the rest.
    box = np.random.default_rng(1).uniform(low[1:], high[1:], (10_000, 4))
    exact = np.column_stack([1 - box.sum(axis=1), box])
    exact = exact[(exact[:, 0] >= low[0]) & (exact[:, 0] <= high[0])]
    assert all(ks_2samp(rows[:, i], exact[:, i]).statistic < 0.03 for i in range(5))


@pytest.mark.parametrize("strategy", ["random", "optimize", "explore"])
def test_all_constraints_hold_after_rounding(strategy):
    parts = "a: {price: 9}, b: {price: 2}, c: {price: 1}, d: {price: 5}, e: {price: 3, min: 0.05}"
    lab = mixture(f"components: {{{parts}}}", "bench: {batch_g: 10, min_dose_g: 0.5}")
    fill(lab, 10)
    rules = "[{sum: [a, b], min: 0.3, max: 0.7}, {sum: {a: 2, b: -1}, max: 0.4}]"
    edit(lab, "mixture,", f"mixture, max_components: 3, max_cost: 3.5, constraints: {rules},")
    for run in lab.next(4, strategy=strategy):
        a, b, c, d, e = grams = np.array(list(run.weigh_g.values()))
        assert (grams > 0).sum() <= 3
        assert grams[grams > 0].min() >= 0.5 <= e
        assert 3 - 1e-9 <= a + b <= 7 + 1e-9
        assert 2 * a - b <= 4 + 1e-9
        assert 9 * a + 2 * b + c + 5 * d + 3 * e <= 35 + 1e-9


def test_an_equality_holds_to_a_balance_step_with_few_components():
    rule = "constraints: [{sum: [a, b], min: 0.4, max: 0.4}], max_components: 3"
    rows = draws(mixture(f"components: [a, b, c, d, e], {rule}"), 300)
    assert rows[:, :2].sum(axis=1) == pytest.approx(0.4, abs=1.01e-4)
    assert (rows > 0).sum(axis=1).max() <= 3
    assert len(np.unique(rows, axis=0)) > 100


@pytest.mark.parametrize(
    ("space", "rest"),
    [
        ("components: [a, b], constraints: [{sum: [a], min: 0.7}, {sum: [b], min: 0.7}]", ""),
        ("components: {a: {min: 0.01, max: 0.02}, b: {}}", "bench: {batch_g: 10, min_dose_g: 1}"),
    ],
)
def test_an_impossible_batch_is_refused(space, rest):
    with pytest.raises(CampaignError, match="No batch can be weighed"):
        mixture(space, rest).next()


@pytest.mark.parametrize(("count", "cap"), [(20, 4), (50, 5)])
def test_many_components_with_a_cap(count, cap):
    names = ", ".join(["a", "b", "c", *(f"x{i}" for i in range(count - 3))])
    lab = fill(mixture(f"components: [{names}], max_components: {cap}"), 15)
    (run,) = lab.next()
    assert run.strategy == "optimize"
    assert sum(share > 0 for share in run.inputs.values()) <= cap


def test_candidates_are_taken_as_listed_until_used_up():
    write_csv("allowed.csv", ["A", "B"], [[33.333, 66.667], [50, 50], [50, 50], [95, 5]])
    lab = mixture("components: {a: {max: 0.9}, b: {}}, candidates: allowed.csv")
    runs = lab.next(5)
    assert sorted(run.inputs["a"] for run in runs) == pytest.approx([0.33333, 0.5])
    assert "used up" in runs.notes[0]


def test_process_variables_alone(cli):
    variables = (
        "t: {min: 120, max: 200, step: 5, unit: °C}, h: {min: 0.5, max: 4}, "
        "mw: [230, 2000], cat: [none, imidazole]"
    )
    lab = write(f"space: {{variables: {{{variables}}}}}\noutcomes: [y]\ngoal: {{y: max}}")
    for _ in range(14):
        (run,) = lab.next()
        t, h, mw, cat = run.inputs.values()
        assert t in range(120, 201, 5)
        assert 0.5 <= h <= 4
        assert mw in (230, 2000)
        lab.record(run.id, {"y": 10 * (cat == "imidazole") - ((t - 170) / 15) ** 2 + h})
    assert lab.status().best["y"].value > 13
    assert "Set t: " in cli("next").out


def test_few_components_within_bounds_are_sampled_uniformly():
    parts = "{a: {min: 50%}, b: {}, c: {max: 10%}, d: {max: 10%}}, max_components: 3"
    lab = write(MINIMAL.replace("[a, b, c]", parts))
    c = lab.space(lab.state()).sample(4000, np.random.default_rng(0))[:, 2]
    # Faces abc and abd have the area 0.045 and a mean of 13/270 for c or d; acd has 0.01 and 0.05.
    assert np.mean(c > 0) == pytest.approx(0.55, abs=0.03)
    assert c[c > 0].mean() == pytest.approx((0.045 * 13 / 270 + 0.01 * 0.05) / 0.055, abs=0.003)
