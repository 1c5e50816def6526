"""A lab's day: own runs, repeats, one oven, printed sheets and the recommendation."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from campaign import Campaign, CampaignError, limits
from tests.lab import abc, abc_tg, blends, bring, edit, example, fill, write, write_csv

OVEN = """
space:
  kind: mixture
  components: [a, b, c]
  variables:
    cure_c: {min: 120, max: 180, unit: °C, per: batch}
    humidity: {min: 20, max: 80, unit: "%", observed: true}
outcomes: [tg]
goal: {tg: max}
"""
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


def oven_lab(count=25):
    rng = np.random.default_rng(0)
    runs = [
        r | {"cure_c": round(rng.uniform(120, 180)), "humidity": round(rng.uniform(20, 80))}
        for r in blends(count)
    ]
    return bring(
        write(OVEN),
        runs,
        lambda r: {"tg": abc_tg(r) + 0.2 * r["cure_c"] - 0.4 * r["humidity"] + rng.normal(0, 0.5)},
    )


def test_runs_that_share_an_oven_share_its_temperature():
    lab = oven_lab()
    assert {run.inputs["cure_c"] > 170 for run in lab.next(2)} == {True}
    batch = lab.next(4)
    assert len({run.inputs["cure_c"] for run in batch}) == 1
    assert len({run.inputs["a"] for run in batch}) > 2
    assert not any("humidity" in run.inputs for run in batch)
    assert len({run.inputs["cure_c"] for run in write(OVEN, "fresh").next(4)}) == 1


def test_what_is_observed_explains_scatter(cli):
    lab, blend = oven_lab(), {"a": 0.4, "b": 0.3, "c": 0.3, "cure_c": 150}
    dry, damp, unknown = (
        lab.predict(blend | more).predicted["tg"]
        for more in ({"humidity": 30}, {"humidity": 70}, {})
    )
    assert dry["mean"] - damp["mean"] == pytest.approx(16, abs=2)
    assert unknown["high"] - unknown["low"] > 3 * (dry["high"] - dry["low"])
    assert cli("report", "--json").json["scatter"]["tg"]["noise_sd"] < 2


def test_actual_settings_are_what_the_model_learns_from(cli):
    lab = write(OVEN)
    lab.next(set={"cure_c": 160})
    made = cli(
        "record", 1, "--tg", 100, "--actual", "cure_c=163 °C", "--actual", "Humidity=55", "--json"
    ).json["inputs"]
    assert (made["cure_c"], made["humidity"]) == (163, 55)
    assert "--correct" in cli("record", 1, "--actual", "cure_c=164", code=2).text
    assert "--weighed" in cli("record", 1, "--actual", "a=0.3", code=2).text
    lab.export("all.csv")
    assert lab.import_table("all.csv").known == 1


def test_a_table_may_fill_in_what_was_observed():
    lab = write(OVEN)
    header = ["sample", *"abc", "cure_c", "humidity", "tg"]
    lab.import_table(write_csv("t.csv", header, [["S1", 1, 0, 0, 150, "", 100]]))
    lab.import_table(write_csv("t.csv", header, [["S1", 1, 0, 0, 150, 40, 100]]))
    assert lab.table()["humidity"].tolist() == [40]


@pytest.mark.parametrize(
    "held",
    [
        {"cure_c": 130},
        {"accelerator": "2E4MI"},
        {"toughener_phr": 0},
        {"toughener_phr": 12},
        {"novolac": 0.2},
    ],
)
def test_an_input_can_be_held(held):
    lab, ((name, value),) = example("epoxy_adhesive"), held.items()
    for i, run in enumerate(lab.next(5)):
        lab.record(run.id, {"shear": 10 + i, "tg": 100 + i})
    runs = lab.next(2, set=held)
    as_weighed = value if isinstance(value, str) else pytest.approx(value, rel=5e-3)
    assert [run.inputs[name] for run in runs] == [as_weighed] * 2
    assert lab.next(2, set=held).new == []


@pytest.mark.parametrize(
    ("word", "remedy"),
    [
        ("cure_c=200", "120 to 180"),
        ("a=1.2", "0 to 1"),
        ("humidity=40", "--actual"),
        ("cure=130", "cure_c"),
    ],
)
def test_a_held_value_outside_the_bounds_is_refused(cli, word, remedy):
    lab = write(OVEN)
    assert remedy in cli("next", "--set", word, code=2).text
    assert not lab.ledger_path.exists()


def test_a_run_of_ones_own_waits_with_a_weigh_sheet(cli):
    lab = fill(write(), 8)
    (run,) = cli("add", "a=25%", "b=0.75", "--label", "control", "--json").json["experiments"]
    assert run["weigh_g"] == {"a": 25, "b": 75, "c": 0}
    assert run["predicted"]["tg"]["low"] < abc_tg(run["inputs"]) < run["predicted"]["tg"]["high"]
    assert [each.name for each in lab.status().waiting] == ["9 (control)"]
    cli("record", "control", "--tg", 115)
    cli("add", "c=1", "--tg", 80, "--tg", 81)
    assert (lab.status().measured, lab.status().waiting) == (10, [])
    assert "too little c" in cli("add", "a=0.9998", "c=0.0002", "-c", small_batch(), code=2).text


def small_batch():
    return abc("[tg]", "{tg: max}", "bench: {batch_g: 5, balance_g: 0.1}").path


def test_repeats_are_shown_together_and_inform_the_noise(cli):
    lab = fill(write(), 12, noise=0.1)
    before = cli("report", "--json").json["scatter"]["tg"]["noise_sd"]
    runs = lab.next(3, repeat=2)
    assert lab.next(repeat=2).new == []
    assert all(run.inputs == lab.state().experiments[2].inputs for run in runs)
    for run, off in zip(runs, (-3, 2.5, 3.5), strict=True):
        lab.record(run.id, {"tg": abc_tg(run.inputs) + off})
    assert "2, 13, 14, 15" in cli("status").text
    assert cli("report", "--json").json["scatter"]["tg"]["noise_sd"] > 1.3 * before


def test_an_attachment_is_copied_beside_the_ledger_and_follows_a_merge(cli, monkeypatch):
    lab = write()
    lab.next()
    shutil.copytree(".", "../laptop_" + Path.cwd().name)
    laptop = Path("../laptop_" + Path.cwd().name)
    Path("my photo.jpg").write_bytes(b"picture")
    (kept,) = cli("record", 1, "--attach", "my photo.jpg", "--json").json["attachments"]
    Path("my photo.jpg").unlink()
    assert Path(kept).read_bytes() == b"picture"
    cli("merge", lab.ledger_path, "-c", laptop / "lab.yaml")
    assert (laptop / kept).read_bytes() == b"picture"
    monkeypatch.setattr(limits, "ATTACHMENT_BYTES", 3)
    assert "smaller copy" in cli("record", 1, "--tg", 100, "--attach", kept, code=2).text
    assert lab.status().measured == 0


def test_the_best_run_is_one_that_is_still_allowed(cli):
    lab = bring(
        write(),
        [{"a": a, "b": 1 - a, "c": 0} for a in (0.2, 0.5, 0.9)],
        lambda r: {"tg": 100 + 50 * r["a"]},
    )
    edit(lab, "[a, b, c]", "{a: {max: 0.6}, b: {}, c: {}}")
    assert (lab.status().best["tg"].id, lab.status().best_outside["tg"].id) == (2, 3)
    for command in ("status", "report"):
        assert "Run 3 gave Tg 145 °C, but it lies outside" in cli(command).text


@pytest.mark.parametrize("seed", range(5))
def test_the_opening_covers_every_level_and_both_ends_of_every_range(seed):
    variables = "{catalyst: {values: [w, x, y, z]}, cure_c: {min: 100, max: 200}}"
    lab = write(
        f"seed: {seed}\nspace: "
        f"{{kind: mixture, components: [a, b, c, d], variables: {variables}}}\noutcomes: "
        f"[tg]\ngoal: {{tg: max}}"
    )
    lab.next(8)
    table = lab.table()
    assert table["catalyst"].value_counts().tolist() == [2] * 4
    assert table["cure_c"].min() < 125 < 175 < table["cure_c"].max()
    assert table[[*"abcd"]].max().min() > 0.4
    assert table[[*"abcd"]].min().max() < 0.15


def test_why_names_what_differs_from_the_best_run_and_what_that_should_do():
    lab = bring(
        write(), [r for r in blends(20) if r["a"] < 0.6], lambda r: {"tg": 100 + 50 * r["a"]}
    )
    why = lab.next()[0].why
    assert f"run {lab.status().best['tg'].id}, the best so far: a up from" in why
    assert "raise Tg by about" in why


def test_a_sheet_at_another_size_keeps_the_formulation(cli):
    lab = example("epoxy_adhesive")
    (run,) = lab.next()
    (large,) = cli("sheet", "--batch-g", 1000, "--json").json["experiments"]
    assert sum(large["weigh_g"].values()) == pytest.approx(1000)
    assert large["weigh_g"] == pytest.approx({n: 20 * g for n, g in run.weigh_g.items()}, abs=0.011)
    assert "Make at least" in cli("sheet", 1, "--batch-g", 1, code=2).text
    dose = f"DGEBA={large['weigh_g']['DGEBA'] + 1}"
    made = cli("record", 1, "--weighed", dose, "--json").json
    assert made["index"] == pytest.approx(large["index"], rel=0.005)


def printed_pages(path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(Path(path).absolute().as_uri())
        whole = page.pdf(format="A4").count(b"/Type /Page\n")
        text = page.inner_text("body")
        page.add_style_tag(content=".ends-page ~ section { display: none }")
        return whole, page.pdf(format="A4").count(b"/Type /Page\n"), text


@needs_chromium
def test_each_run_prints_on_one_page_with_lots_tolerances_and_labels(cli):
    lab = example("epoxy_adhesive")
    edit(lab, "eew: 187,", "eew: 187, lot: L-77,")
    lab.next(3)
    lab.record(2, label="<b>mine</b>")
    cli("sheet", "--html", "sheets.html")
    pages, _, text = printed_pages("sheets.html")
    assert pages == 3
    assert (
        text.count("L-77"),
        text.count("Weighed (g)"),
        text.count("Run 2 (<b>mine</b>) ·"),
    ) == (3, 6, 4)
    assert "± 0.2" in text  # 2 % of 10 g of silica


@needs_chromium
def test_the_reports_first_page_stands_alone(cli):
    rng, names = np.random.default_rng(0), ["tg", "shear", "gel", "haze", "flow"]
    lab = abc(names, "{tg: max, shear: {min: 12}, gel: {max: 19}}")
    bring(
        lab,
        blends(25),
        lambda r: (
            {"tg": abc_tg(r)}
            | {n: 10 + 10 * r["abc"[i % 3]] + rng.normal(0, 0.3) for i, n in enumerate(names) if i}
        ),
    )
    cli("report", "--html", "report.html")
    pages, first, text = printed_pages("report.html")
    assert first == 1
    assert pages <= 7
    front = text[: text.index("Next step") + 9]
    assert all(
        words in front
        for words in (
            "The goal",
            "The best run is",
            "Recommendation",
            "Confidence",
            "Next step",
            "Flow",
        )
    )


def test_the_recommendation_keeps_a_margin_to_its_limit_and_writes_nothing(cli):
    rng = np.random.default_rng(0)
    lab = abc("[tg, shear]", "{tg: max, shear: {min: 15}}")
    bring(
        lab,
        blends(30),
        lambda r: {
            "tg": 100 + 50 * r["a"] + rng.normal(),
            "shear": 10 + 10 * r["b"] + rng.normal(0, 0.3),
        },
    )
    before = lab.ledger_path.read_bytes()
    best, *others = cli("recommend", "--json").json["recommendations"]
    assert 0.52 < best["inputs"]["b"] < 0.62
    assert best["inputs"]["c"] < 0.03
    assert sum(best["weigh_g"].values()) == pytest.approx(100)
    assert 0.8 < best["chance"] < 0.95
    assert best["weighing_tolerance"] >= 0.01
    assert 2 <= best["repeats"] <= 6
    assert others[-1]["made_as"]
    assert "campaign add a=" in cli("recommend").text
    assert lab.ledger_path.read_bytes() == before


def test_a_recommendation_needs_a_goal_and_results():
    with pytest.raises(CampaignError, match="too few results"):
        write().recommend()
    with pytest.raises(CampaignError, match="needs a goal"):
        fill(abc("[tg]", "{}", "phases: [{strategy: explore}]"), 5).recommend()


def two_copies():
    lab = example("epoxy_adhesive")
    lab.next()
    Path("laptop").mkdir()
    for file in (lab.path, lab.ledger_path):
        shutil.copy(file, "laptop")
    return lab, Campaign.open(f"laptop/{lab.path.name}")


def test_an_imported_setting_outlasts_another_copys_weighing():
    lab, laptop = two_copies()
    lab.table().assign(cure_c=93, shear=20).to_csv("t.csv", index=False)
    lab.import_table("t.csv", correct="the oven ran hot")
    laptop.record(1, weighed={"silica": 10.1})
    lab.merge(laptop.ledger_path, keep="theirs")
    assert lab.table()["cure_c"].tolist() == [93]


def test_a_merge_names_another_lot_and_two_numberings():
    lab, laptop = two_copies()
    edit(laptop, "eew: 187", "eew: 190")
    lab.next(more=True), laptop.next(more=True)
    said = " ".join(lab.merge(laptop.ledger_path).notes)
    assert "DGEBA EEW from 187 to 190" in said
    assert "copy this ledger over the other" in said
    assert laptop.merge(lab.ledger_path).has_other_numbers


def test_an_export_with_a_gross_slip_on_record_can_be_imported():
    lab = example("epoxy_adhesive")
    (run,) = lab.next()
    with pytest.raises(CampaignError, match=r"index of 14\.4"):
        lab.record(1, weighed=run.weigh_g | {"IPDA": 90})
    lab.record(1, weighed=run.weigh_g | {"IPDA": 55})
    lab.discard(1)
    lab.export("all.xlsx")
    assert lab.import_table("all.xlsx").conflicts == 0


@pytest.mark.parametrize(("index", "is_judged"), [("1", False), ("{min: 0.8, max: 1.2}", True)])
def test_no_tolerance_is_claimed_for_an_amount_that_was_never_varied(cli, index, is_judged):
    lab = write(f"""
materials: {{a: {{eew: 187}}, b: {{eew: 170}}, amine: {{ahew: 43}}, silica: {{}}}}
space:
  kind: formulation
  parts:
    resin: {{of: [a, b]}}
    hardener: {{of: [amine], index: {index}}}
    filler: {{of: [silica], phr: 20}}
outcomes: [tg]
goal: {{tg: max}}
""")
    for run, noise in zip(lab.next(10), [1, -1, 0.5, -2, 2] * 2, strict=True):
        lab.record(run.id, {"tg": 100 + 20 * run.inputs["b"] + noise})
    text = cli("recommend").text
    assert ("It tolerates" in text) == is_judged
    assert ("not tested for filler" in text) == is_judged
