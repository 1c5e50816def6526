import os
import re
import shutil
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from campaign.document import same_digits
from campaign.document.figures import render
from campaign.fitted_campaign import FittedCampaign
from campaign.models import BASELINE, PAPER_MODELS
from campaign.report.sections import report_document
from campaign.validation.crossval import cross_validate
from campaign.validation.lasso import lasso_equation
from campaign.validation.replay import replay
from tests.lab import MINIMAL, abc, abc_tg, blends, bring, example, fill, true_tg, write, write_csv


def arrays(lab):
    fitted = FittedCampaign(lab.state(), lab.space(lab.state()))
    return fitted.space, fitted.results["tg"]


def forget():
    shutil.rmtree(Path(os.environ["CAMPAIGN_CACHE"]) / "replay", ignore_errors=True)


@pytest.mark.parametrize(
    ("model", "count"), [*((name, 9) for name in (*PAPER_MODELS, BASELINE)), ("gp", 60)]
)
def test_a_prediction_never_depends_on_its_own_result_or_a_later_one(model, count):
    space, results = arrays(fill(write(), count))
    forget()
    before = replay(model, space, results).predicted
    changed = replace(results, y=np.r_[results.y[:-3], 500, -500, 0])
    cached = replay(model, space, changed).predicted
    forget()
    after = replay(model, space, changed).predicted
    assert after[:-2].tolist() == before[:-2].tolist()
    assert replay(model, space, replace(results, y=results.y + 1)).predicted[-1] != before[-1]
    assert after.tolist() == cached.tolist()


def test_the_least_squares_replay_equals_numpy():
    space, results = arrays(fill(write(), 15, seed=2))
    x, y = results.rows, results.y
    expected = [x[i] @ np.linalg.lstsq(x[:i], y[:i])[0] for i in range(5, 15)]
    steps = replay("least_squares", space, results)
    assert steps.predicted == pytest.approx(expected)
    assert steps.mae == pytest.approx(np.abs(expected - y[5:]).mean())
    assert steps.moving_mae[-1] == pytest.approx(np.abs(expected - y[5:])[-5:].mean())


def test_leave_one_out_of_the_mean_by_hand():
    space, results = arrays(fill(write(), 8))
    others = (results.y.sum() - results.y) / 7
    test = cross_validate("mean", space, results, folds=8, repeats=2)
    assert test.mae == pytest.approx(np.abs(others - results.y).mean())
    assert test.r2 == pytest.approx(1 - (8 / 7) ** 2)


@pytest.mark.parametrize("seed", range(3))
def test_on_pure_noise_the_model_is_no_better_than_the_mean(cli, seed):
    fill(write(), 25, lambda _: 100, noise=5, seed=seed)
    assert "no better than the mean" in cli("report").text


@pytest.mark.parametrize("count", [0, 1, 6])
def test_few_results_give_a_useful_report(cli, count):
    lab = fill(write(), count) if count else write()
    lab.record(lab.next(2)[0].id, failed="porous")
    text = cli("report", "--full", "--repeats", 1, "--workers", 1, "--html", "page.html").text
    assert "too few" in text
    assert "1 waiting, 1 failed" in text
    assert not re.search(r"\b(nan|None|inf)\b", text)
    assert cli("report", "--json").json["measured"] == count


def test_the_full_report_has_every_model_and_all_views_agree(cli):
    fill(write(), 12)
    words = "report", "--folds", "2..3", "--repeats", 1, "--workers", 1
    data = cli(*words, "--json", "--html", "page.html", "--figures", "figures").json
    text, page = cli(*words).text, Path("page.html").read_text(encoding="utf-8")
    assert set(data["one_step_ahead"]["tg"]) == {*PAPER_MODELS, BASELINE}
    assert 0 <= data["one_step_ahead"]["tg"]["gp"]["coverage"] <= 1
    boosting = data["cross_validation"]["tg"]["gradient_boosting"]
    assert [test["folds"] for test in boosting] == [2, 3]
    assert boosting[0]["train_mae"] < boosting[0]["mae"] / 10
    for line in data["verdict"]:
        assert line in text
        assert line in page
    for error in same_digits((each["mae"] for each in data["one_step_ahead"]["tg"].values()), 3):
        assert f" {error} " in text
        assert f">{error}<" in page
    assert len(list(Path("figures").glob("*.svg"))) == page.count("<figure>") == 9
    assert "A linear fit (LASSO)" in text


def test_a_report_as_it_stood(cli):
    lab = fill(write(), 11)
    then = cli("report", "--json").json
    lab.record(3, {"tg": 200}, correct="slip")
    assert cli("report", "--json").json["runs"][2]["values"]["tg"] == 200
    assert cli("report", "--at", 1, "--json").json == then
    assert "no revision 9" in cli("report", "--at", 9, code=2).text


def test_effects_of_a_known_linear_blend():
    lab = fill(write(), 30, lambda x: 100 + 40 * x["a"], noise=0.2)
    analysis = lab.report().outcomes["tg"]
    effects = {effect.input: effect for effect in analysis.effect_sizes}
    assert effects["a"].low < 4 < effects["a"].high
    assert effects["b"].high < 0
    fitted = FittedCampaign(lab.state(), lab.space(lab.state()))
    assert analysis.lasso is None
    assert lasso_equation(fitted.space, fitted.gp("tg")).standardised == pytest.approx(
        {"a": 0.9, "b": 0, "c": 0}, abs=0.01
    )


def test_synergy_needs_more_than_the_noise_and_pure_results():
    lab = fill(write(), 20, noise=0.5)
    assert lab.report().outcomes["tg"].synergy.judged == 0
    for name in "abc":
        lab.add({name: 1}, {"tg": abc_tg(dict.fromkeys("abc", 0) | {name: 1})})
    barely = lab.add({"a": 0.9, "b": 0.1}, {"tg": 130.6})
    assert lab.report().outcomes["tg"].synergy.blends == []
    clearly = lab.add({"a": 0.7, "b": 0.3}, {"tg": 139})
    found = [blend.id for blend in lab.report().outcomes["tg"].synergy.blends]
    assert clearly.id in found
    assert barely.id not in found


def test_swapped_digits_are_found(cli):
    lab = fill(write(), 20)
    assert lab.report().outcomes["tg"].suspects == []
    lab.add({"a": 0.9, "b": 0.1}, {"tg": 103.8})
    assert "Was it 130.8?" in cli("report").text


def test_the_cheapest_run_that_is_as_good_as_the_best():
    lab = write(MINIMAL.replace("[a, b, c]", "{a: {price: 10}, b: {price: 2}, c: {price: 1}}"))
    fill(lab, 12, lambda x: 130 - 60 * x["c"], noise=0.5)
    lab.add({"a": 1}, {"tg": 131})
    cheap = lab.add({"b": 1}, {"tg": 130.5})
    first = lab.report().outcomes["tg"].cheapest[0]
    assert (first.run.id, first.saving) == (cheap.id, pytest.approx(0.8))


def test_the_chance_of_a_gain_is_high_with_room_and_low_on_a_plateau(cli):
    lab = fill(example(), 12, true_tg)
    assert lab.report().outcomes["tg"].outlook[0].chance > 0.7
    lab = fill(write(), 15, noise=0.5)
    for _ in range(8):
        (run,) = lab.next()
        lab.record(run.id, {"tg": abc_tg(run.inputs)})
    assert lab.report().outcomes["tg"].outlook[0].chance < 0.1
    assert "plateau" in cli("report", "lab").text


def test_meeting_the_limits_is_no_reason_to_stop_while_a_cheaper_blend_would(cli):
    priced = MINIMAL.replace("[a, b, c]", "{a: {price: 10}, b: {price: 2}, c: {price: 1}}")
    lab = write(priced.replace("{tg: max}", "{cost: min, tg: {min: 115}}"))
    rng = np.random.default_rng(0)

    def make(a, c):
        blend = {"a": a, "b": 1 - a - c, "c": c}
        lab.add(blend, {"tg": abc_tg(blend) + rng.normal(0, 0.3)})

    make(0.9, 0)
    assert cli("report", "--json").json["verdict"][-1] == "Go on: it is too early to stop."
    # None of these that costs under 6 has a Tg of 115, but a = 0.25 and c = 0 has, and costs 4.
    for a, c in [(0, 1), (1, 0), (0, 0), (0.5, 0), (0.1, 0.1), (0.6, 0.4), (0.3, 0.5)]:
        make(a, c)
    for a, c in [(0, 0.5), (0.8, 0.2), (0.1, 0), (0.7, 0), (0.1, 0.7), (0.7, 0.1), (0.3, 0.3)]:
        make(a, c)
    report = cli("report", "--json").json
    assert report["outlook"]["cost"][0]["chance"] > 0.9
    assert re.search(r"lower cost by at least 0\.2\d? per kg .* Go on\.$", report["verdict"][-1])
    for a in (0.26, 0.24, 0.22):
        make(a, 0)
    report = cli("report", "--json").json
    assert report["outlook"]["cost"][0]["chance"] < 0.1
    assert "plateau" in report["verdict"][-1]


def test_no_gain_is_promised_below_zero_unless_the_outcome_can_go_there():
    def chance(name, outcome):
        lab = write(
            MINIMAL.replace("[tg]", f"{{loss: {outcome}}}").replace("tg: max", "loss: min"), name
        )
        for a, b in np.random.default_rng(0).uniform(0.2, 0.45, (14, 2)):
            lab.add({"a": a, "b": b, "c": 1 - a - b}, {"loss": a - 0.2})
        return lab.report().outcomes["loss"].outlook[0].chance

    assert chance("unsigned", "{useful_gain: 0.05}") == 0
    assert chance("signed", "{useful_gain: 0.05, plausible: [-1, 1]}") > 0.5


def test_a_measured_ridge_is_not_taken_for_a_typing_error(shared_data):
    lines = (shared_data / "campaigns" / "photo_pce10.csv").read_text().splitlines()
    Path("first.csv").write_text("\n".join(lines[:101]))
    lab = write(
        MINIMAL.replace("a, b, c", "pce10, p3ht, pcbm, oidtbr").replace("tg", "degradation")
    )
    lab.import_table("first.csv")
    assert lab.report().outcomes["degradation"].suspects == []


def test_predict_gives_intervals_and_flags_extrapolation(cli):
    lab = write()
    for a, b in np.random.default_rng(0).uniform(0.2, 0.45, (15, 2)):
        lab.add(x := {"a": a, "b": b, "c": 1 - a - b}, {"tg": abc_tg(x)})
    write_csv("ideas.csv", ["a", "b", "c"], [[0.3, 0.35, 0.35], [1, 0, 0]])
    inside, outside = cli("predict", "--table", "ideas.csv", "--json").json["predictions"]
    assert (
        inside["predicted"]["tg"]["low"]
        < abc_tg(inside["inputs"])
        < inside["predicted"]["tg"]["high"]
    )
    assert (inside["extrapolation"], outside["extrapolation"]) == (False, True)
    assert "Extrapolation" in cli("predict", "a=100%", "--to", "out.csv").text
    assert "add up to 0.5" in cli("predict", "a=0.5", code=2).text


def viscosity(blend):
    """Ten points more of a, taken from b and c alike, multiply it by exp(0.5)."""
    return 100 * np.exp(5 * blend["a"])


def drawn(summary, name):
    """All the axes of one of the report's plots, as it is saved."""
    (plot,) = (each for each in report_document(summary).plots if each.name == name)
    figures = []
    render(replace(plot, draw=lambda figure: (figures.append(figure), plot.draw(figure))), "png")
    return figures[0].axes


def tick_labels(axis):
    low, high = sorted(axis.get_view_interval())
    pairs = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=True)
    return [label for place, label in pairs if low <= place <= high]


def blocks_under(summary, title):
    return next(each.blocks for each in report_document(summary).sections if each.title == title)


def test_each_kind_of_result_is_drawn_in_its_own_terms():
    lab = abc(
        "{visc: {scale: log}, gel: {}, tack: {levels: [wet, tacky, dry]}}",
        "{visc: min, gel: max, tack: max}",
    )

    def measure(x):
        gel, tack = 400 * x["a"] + 100 * x["b"], ["wet", "tacky", "dry"][int(3 * x["b"])]
        return {"visc": viscosity(x), "gel": ">240" if gel > 240 else gel, "tack": tack}

    summary = bring(lab, runs := blends(16), measure).report()
    limits = sum(measure(x)["gel"] == ">240" for x in runs)
    for name in ("gel progress", "pareto"):
        arrows = next(a for a in drawn(summary, name)[0].lines if a.get_label() == "more than this")
        assert list(arrows.get_ydata()) == [240] * limits
    trade_off = drawn(summary, "pareto")[1]
    assert trade_off.get_xscale() == "log"
    assert [each.get_text() for each in tick_labels(trade_off.yaxis)] == ["wet", "tacky", "dry"]
    assert drawn(summary, "tack map")[1].get_ylim() == (0, 2)
    boxes = [t.get_window_extent() for t in tick_labels(drawn(summary, "visc parity")[0].xaxis)]
    assert len(boxes) > 2
    assert not any(left.overlaps(right) for left, right in pairwise(boxes))
    name, _, factor, interval = blocks_under(summary, "Visc: what moves it")[0].rows[0]
    low, high = map(float, interval.split(" to "))
    assert (name, float(factor.removeprefix("× "))) == ("a", pytest.approx(np.exp(0.5), rel=0.05))
    assert 1.4 < low <= high < 1.9


def test_the_compositions_shown_are_those_that_meet_an_upper_limit():
    lab = bring(abc("[visc]", "{visc: {max: 300}}"), blends(12), lambda x: {"visc": viscosity(x)})
    thinnest = np.argsort([x["a"] for x in blends(12)])[:8] + 1
    labels = drawn(lab.report(), "visc composition")[0].get_yticklabels()
    assert [each.get_text().split(":")[0] for each in labels] == [f"Run {id}" for id in thinnest]


def test_a_run_short_of_a_limit_is_not_called_as_good_as_it():
    lab = write(MINIMAL.replace("[a, b, c]", "{a: {price: 10}, b: {price: 2}, c: {price: 1}}"))
    fill(lab, 12, lambda x: 200 + 30 * x["a"], noise=4)
    best = lab.add({"a": 1}, {"tg": ">240"})
    lab.add({"a": 0.9, "b": 0.1}, {"tg": 238})
    also = lab.add({"a": 0.95, "b": 0.05}, {"tg": ">240"})
    assert [each.run.id for each in lab.report().outcomes["tg"].cheapest] == [also.id, best.id]


def test_the_map_of_pairs_keeps_limits_and_levels():
    lab = write(
        "materials: {R1: {eew: 180}, R2: {eew: 170}, H1: {ahew: 40}, H2: {ahew: 60}, "
        "H3: {ahew: 50}}\nspace: {kind: formulation, parts: {resin: {choose: [R1, R2]}, "
        "hardener: {choose: [H1, H2, H3], index: 1}}}\n"
        "outcomes: {gel: {scale: log}, tack: {levels: [wet, dry]}}\ngoal: {gel: min}\n"
    )
    gel = {"R1 H1": "12", "R1 H2": "150", "R1 H3": "1290", "R2 H1": "15.5", "R2 H3": ">1440"}
    for pair, minutes in gel.items():
        inputs = dict(zip(("resin", "hardener"), pair.split(), strict=True))
        lab.add(inputs, {"gel": minutes, "tack": "wet" if "H3" in pair else "dry"})
    cells, colour_bar = drawn(summary := lab.report(), "gel pairs")
    resins, hardeners = (
        [each.get_text() for each in tick_labels(axis)] for axis in (cells.yaxis, cells.xaxis)
    )
    places = {text.get_text(): text.get_position() for text in cells.texts}
    assert {f"{resins[y]} {hardeners[x]}": text for text, (x, y) in places.items()} == gel
    assert colour_bar.get_yscale() == "log"
    assert {text.get_text() for text in drawn(summary, "tack pairs")[0].texts} == {"wet", "dry"}


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(cli):
    from playwright.sync_api import sync_playwright

    note = "<script>alert(1)</script>"
    fill(example(), 12, true_tg).record(1, note=note)
    cli("report", "--html", "page.html")
    requests, messages = [], []
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda message: messages.append(message))
        page.goto(address := Path("page.html").absolute().as_uri())
        widths = page.eval_on_selector_all("img", "images => images.map(i => i.naturalWidth)")
        assert note in page.inner_text("body")
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert messages == []
    assert len(widths) == 7
    assert min(widths) > 300
