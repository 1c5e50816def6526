"""Scales, limits, ratings, unmeasurable outcomes and wrong values, against simulated truths."""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from campaign import CampaignError
from campaign.fitted_campaign import FittedCampaign
from campaign.models.censoring import pseudo_observations
from campaign.simulation import simulate
from campaign.validation.replay import replay
from tests.lab import abc, abc_tg, blends, bring, write, write_csv

KINDS = "{tg: {}, gel: {unit: min}, tack: {levels: [wet, tacky, dry]}, shear: {unit: MPa}}"


def viscosity(run, rng=None):
    noise = rng.normal(0, 0.05) if rng else 0
    return float(np.exp(2 + 7 * run["a"] + 3 * run["b"] + noise))


def test_a_viscosity_over_three_decades_is_as_good_as_its_logarithm(cli):
    rng = np.random.default_rng(0)
    lab = bring(
        abc("{v: {unit: mPa·s}}", "{v: min}"), blends(20), lambda r: {"v": viscosity(r, rng)}
    )
    ideas = blends(60, 1)
    predicted = [
        each.predicted["v"]
        for each in lab.predict_table(write_csv("i.csv", "abc", [r.values() for r in ideas]))
    ]
    assert min(each["low"] for each in predicted) > 0
    assert (
        np.abs(
            np.log([p["mean"] / viscosity(r) for p, r in zip(predicted, ideas, strict=True)])
        ).mean()
        < 0.08
    )
    report = cli("report", "--json").json
    assert (report["scale"], report["suspects"]) == ({"v": "log"}, {"v": []})
    effects = {each["input"]: each for each in report["effect_sizes"]["v"]}
    assert effects["a"]["low"] > 0 > effects["c"]["high"]
    assert "log scale" in cli("report").text


def test_steering_a_viscosity_lands_in_its_window():
    rng = np.random.default_rng(0)
    lab = bring(abc("[v]", "{v: 100..160}"), blends(20), lambda r: {"v": viscosity(r, rng)})
    landed = [100 <= viscosity(run.inputs) <= 160 for run in lab.next(10, strategy="steer")]
    assert sum(landed) >= 9


def test_a_temperature_and_a_declared_scale_are_left_alone(cli):
    lab = abc("{tg: {}, v: {scale: linear, plausible: [0, 9000]}}", "{v: max}")
    bring(lab, blends(15), lambda r: {"tg": np.exp(1 + 4 * r["a"]), "v": viscosity(r)})
    assert cli("report", "--json").json["scale"] == {"tg": "linear", "v": "linear"}
    assert lab.predict({"c": 1}).predicted["v"]["low"] >= 0


@pytest.mark.parametrize(
    ("low", "high"), [(1.0, np.inf), (-np.inf, -2.0), (-0.5, 0.7), (6.0, np.inf)]
)
def test_a_stand_in_gives_the_moments_of_the_truncated_normal(low, high):
    mean, variance = np.array([0.3]), np.array([1.7])
    value, added_variance = pseudo_observations(mean, variance, np.array([low]), np.array([high]))
    truth = stats.truncnorm((low - 0.3) / 1.7**0.5, (high - 0.3) / 1.7**0.5, 0.3, 1.7**0.5)
    after = 1 / (1 / variance + 1 / added_variance)
    assert after[0] == pytest.approx(truth.var(), rel=1e-3)
    assert (after * (mean / variance + value / added_variance))[0] == pytest.approx(
        truth.mean(), rel=1e-3
    )


def test_a_limit_is_not_taken_for_the_value():
    def gel(run):
        return 100 + 400 * run["a"]

    lab = bring(
        abc("{gel: {scale: linear}}", "{gel: max}"),
        blends(30),
        lambda r: {"gel": ">240" if gel(r) > 240 else gel(r)},
    )
    assert lab.predict({"a": 0.7, "b": 0.3}).predicted["gel"]["mean"] == pytest.approx(380, abs=60)
    assert lab.status().best["gel"].value == ">240"


def test_all_kinds_of_result_are_stored_exported_and_read_back_as_said(cli):
    lab = abc(KINDS, "{tg: max, tack: {min: dry}, gel: {min: 200}}")
    lab.next(3)
    said = cli(
        "record",
        1,
        "--tg",
        99,
        "--gel",
        ">4 h",
        "--tack",
        "DRY",
        "--unmeasurable",
        "shear",
        "--json",
    )
    assert said.json["values"] == {"tg": 99, "gel": ">240", "tack": "dry", "shear": "unmeasurable"}
    cli("record", 2, "--gel", "< 0,5", "--tack", "wet", "--tack", "tacky", "--tg", 120)
    assert "gel = >240 min" in cli("log").text
    assert lab.status().best["tg"].id == 1
    for name in ("all.csv", "all.xlsx"):
        lab.export(name)
        assert lab.import_table(name).known == 2
        other = write(lab.path.read_text(), name[4:])
        other.import_table(name)
        assert [r.values for r in other.state().own_measured()] == [
            r.values for r in lab.state().own_measured()
        ]
    rows = list(csv.DictReader(Path("all.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["gel"], row["tack"]) for row in rows[:2]] == [
        (">240", "dry"),
        ("<0.5", "wet; tacky"),
    ]


def test_a_table_may_spell_them_its_own_way():
    lab = abc(KINDS, "{tg: max}")
    Path("t.csv").write_text(
        "a;b;c;Gel (h);Tack;Shear\n1;0;0;> 4;Dry;Unmeasurable\n0;1;0;≤0,5;n/a;12,5\n", "utf-8"
    )
    lab.import_table("t.csv")
    assert [run.values for run in lab.state().own_measured()] == [
        {"gel": ">240", "tack": "dry", "shear": "unmeasurable"},
        {"gel": "<30", "shear": 12.5},
    ]


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["--tack", "sticky"], "wet, tacky, dry"),
        (["--tack", ">wet"], "cannot be a limit"),
        (["--v", "-3"], "such as <0.1"),
        (["--v", ">3", "--v", "<1"], "both above and below"),
        (["--v", "3", "--unmeasurable", "v"], "Keep one"),
        (["--unmeasurable", "vv"], "Did you mean"),
    ],
)
def test_a_bad_result_names_its_remedy_and_writes_nothing(cli, words, remedy):
    lab = abc("{v: {scale: log}, tack: {levels: [wet, tacky, dry]}}", "{v: min}")
    lab.next()
    before = lab.ledger_path.read_bytes()
    assert remedy in cli("record", 1, *words, code=2).text
    assert lab.ledger_path.read_bytes() == before


def test_a_level_that_is_not_listed_is_refused_in_a_table_and_in_a_goal():
    lab = abc(KINDS, "{tg: max}")
    with pytest.raises(CampaignError, match=r"(?s)row 3.*not a level"):
        lab.import_table(
            write_csv("t.csv", [*"abc", "tack"], [[1, 0, 0, "dry"], [0, 1, 0, "damp"]])
        )
    with pytest.raises(CampaignError, match="not one of its levels"):
        lab.next(goal={"tack": "damp"})


def tack(run):
    return "dry" if run["b"] > 0.45 else "tacky" if run["b"] > 0.25 else "wet"


def test_a_limit_on_a_rating_is_kept(cli):
    lab = abc("{tg: {}, tack: {levels: [wet, tacky, dry]}}", "{tg: max, tack: dry}")
    bring(lab, blends(30), lambda r: {"tg": 100 + 50 * r["a"], "tack": tack(r)})
    (run,) = lab.next()
    assert run.inputs["b"] > 0.35
    assert run.inputs["a"] > 0.3
    assert sum(run.predicted["tack"]["chances"].values()) == pytest.approx(1, abs=1e-3)
    assert [lab.predict({name: 1}).predicted["tack"]["mean"] for name in "ab"] == ["wet", "dry"]
    assert tack(lab.recommend()[0].inputs) == "dry"
    lab.record(run.id, {"tg": 120, "tack": "dry"})
    assert "dry" in cli("report", "--full", "--repeats", 1, "--html", "r.html", "--workers", 1).text


def test_a_rating_can_be_the_goal_and_be_rehearsed():
    lab = abc("{clear: {levels: [fail, pass]}}", "{clear: pass}")

    def truth(inputs):
        return "pass" if inputs["b"] > 0.55 else "fail"

    (progress,) = simulate(lab, truth, seeds=3, runs=16, workers=1).progress
    assert progress.plan.median[-1] >= 2 * progress.random.median[-1]


def test_the_search_stops_at_the_edge_of_what_can_be_measured():
    def measure(run):
        return {
            "tg": abc_tg(run),
            "shear": "unmeasurable" if run["a"] > 0.6 else 10 + 30 * run["a"],
        }

    lab = bring(abc("[tg, shear]", "{shear: max}"), blends(12), measure)
    shares = []
    for _ in range(10):
        (run,) = lab.next()
        lab.record(run.id, measure(run.inputs))
        shares.append(run.inputs["a"])
    assert sum(share > 0.6 for share in shares) <= 4
    assert lab.status().best["shear"].value > 26
    assert len(lab.state().own_measured("tg")) == 22
    assert "could not be measured" in " ".join(lab.predict({"a": 1}).warnings)


def with_a_wrong_value():
    rng, runs = np.random.default_rng(0), [*blends(30), {"a": 0.05, "b": 0.05, "c": 0.9}]
    return bring(
        abc("[tg]", "{tg: max}"),
        runs,
        lambda r: {"tg": 420 if r["c"] == 0.9 else round(abc_tg(r) + rng.normal(), 1)},
    )


def test_one_wrong_value_is_doubted_by_name_and_does_not_steer(cli):
    lab = with_a_wrong_value()
    runs = lab.next()
    assert runs[0].inputs["c"] < 0.1
    assert "Run 31 has Tg = 420" in " ".join(runs.notes)
    assert "420" not in runs[0].why
    assert lab.recommend()[0].inputs["c"] < 0.1
    assert not any("420" in line for line in cli("report", "--json").json["verdict"])


def test_a_jump_is_followed_once_a_repeat_confirms_it():
    lab = with_a_wrong_value()
    lab.record(lab.next(repeat=31)[0].id, {"tg": 415})
    runs = lab.next()
    assert runs.notes == [] or "doubts" not in " ".join(runs.notes)
    assert runs[0].inputs["c"] > 0.7


@pytest.mark.parametrize("strategy", ["optimize", "steer"])
def test_a_limit_far_out_of_reach_still_points_the_right_way(strategy):
    rng = np.random.default_rng(0)
    lab = abc("[tg, shear]", "{tg: max, shear: {min: 60}}")
    bring(
        lab, blends(15), lambda r: {"tg": abc_tg(r), "shear": 10 + 10 * r["b"] + rng.normal(0, 0.3)}
    )
    (run,) = lab.next(strategy=strategy)
    assert run.inputs["b"] > 0.9
    assert "come nearest" in run.why


def test_a_setting_that_takes_a_rating_from_its_lowest_level_to_its_highest_has_that_effect():
    lab = write(
        "space: {variables: {cure_c: {min: 60, max: 140}}}\n"
        "outcomes: {tack: {levels: [wet, tacky, dry]}}\ngoal: {tack: max}\n"
    )
    runs = [{"cure_c": value} for value in np.random.default_rng(0).permutation(range(60, 141, 4))]
    levels = ["wet", "tacky", "dry"]
    bring(lab, runs, lambda run: {"tack": levels[np.digitize(run["cure_c"], [85, 110])]})
    (effect,) = lab.report().outcomes["tack"].effect_sizes
    assert 1 < effect.low < effect.mean <= effect.high <= 2
    assert effect.mean == pytest.approx(2, abs=0.25)


def test_a_model_without_intervals_has_no_coverage_on_a_log_scale():
    lab = bring(
        abc("[visc]", "{visc: min}"), blends(12), lambda r: {"visc": 10 ** (1 + 4 * r["a"])}
    )
    replays = lab.report().outcomes["visc"].one_step_ahead
    fitted = FittedCampaign(lab.state(), lab.space(lab.state()))
    replays["lasso"] = replay("lasso", fitted.space, fitted.results["visc"])
    assert (replays["mean"].coverage, replays["lasso"].coverage) == (None, None)
