"""Mix ratios, volume per cents and quantities, against arithmetic on the sheets' grams."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from campaign import CampaignError
from campaign.api.files import Rehearsal
from campaign.composition import Recipe
from tests.lab import edit, example, write

DENSITY = {"DGEBA": 1.16, "BDDGE": 1.07, "tough": 1.1, "amine": 0.95, "slow": 0.98}
DENSITY |= {"alumina": 3.9, "ATH": 2.42, "oil": 0.93}
PRICE = {"DGEBA": 3.8, "BDDGE": 7, "tough": 16, "amine": 6.5, "slow": 9}
PRICE |= {"alumina": 3.6, "ATH": 1, "oil": 3}
EEW, AHEW = {"DGEBA": 187, "BDDGE": 130, "tough": 311}, {"amine": 60, "slow": 115}
MORE = {name: f"eew: {w}" for name, w in EEW.items()} | {n: f"ahew: {w}" for n, w in AHEW.items()}
MORE |= {"alumina": "shape: sphere", "ATH": "particle_um: 15"}
MORE |= {"oil": "inert: true, properties: {bio_carbon: 98%}"}
MORE["tough"] += ", contains: {rubber: 40%}"
MATERIALS = "materials:\n" + "".join(
    f"  {n}: {{density: {DENSITY[n]}, price: {PRICE[n]}, {MORE[n]}}}\n" for n in DENSITY
)
RESIN = "resin: {of: {DGEBA: {}, BDDGE: {max: 20%}, tough: {max: 40%}}}"
HARDENER = "hardener: {of: [amine, slow], index: 0.9..1.1}"
FILLER = "filler: {of: [alumina, ATH], vol_percent: 40..60, side: both}"


def text(parts=(RESIN, HARDENER, FILLER), ratio="{volume: [4, 2]}", goal="", quantities=""):
    """The ratio is on line 12, the quantities on line 15 and the goal on line 17."""
    return (
        f"{MATERIALS}space:\n  kind: formulation\n  mix_ratio: {ratio}\n"
        f"  parts: {{{', '.join(parts)}}}\n  variables: {{cure_c: 60..120, cure_h: [1, 2, 4]}}\n"
        f"quantities: {{{quantities}}}\noutcomes: [tg]\ngoal: {{tg: max, {goal}}}\n"
    )


def ml(grams, names=DENSITY):
    return sum(mass / DENSITY[name] for name, mass in grams.items() if name in names)


def index(grams):
    amines, epoxies = (sum(grams.get(n, 0) / w for n, w in ew.items()) for ew in (AHEW, EEW))
    return amines / epoxies


def cost_per_l(grams):
    return sum(PRICE[name] * mass for name, mass in grams.items()) / ml(grams)


def sheets(cli, *options):
    return cli("next", *options, "--json").json["experiments"]


@pytest.mark.parametrize(("ratio", "filler_in_b"), [("4", 21.87), ("'2:1'", 124.25)])
def test_the_reference_compound(cli, ratio, filler_in_b):
    parts = "resin: {of: [DGEBA]}", "hardener: {of: [amine], index: 1}"
    write(text([*parts, "filler: {of: [alumina], phr: 300, side: both}"], f"{{volume: {ratio}}}"))
    (sheet,) = cli("add", "cure_c=80", "cure_h=2", "--batch-g", 432.09, "--json").json[
        "experiments"
    ]
    assert sheet["weigh_g"] == {"DGEBA": 100, "amine": 32.09, "alumina": 300}
    assert sheet["sides"]["B"] == pytest.approx({"amine": 32.09, "alumina": filler_in_b}, abs=0.03)
    expected = {"density": 2.194, "solids_vol_percent": 39.07, "cost_per_l": 8.474, "index": 1}
    assert {n: sheet["quantities"][n] for n in expected} == pytest.approx(expected, rel=3e-4)


@settings(max_examples=12)
@given(
    seed=st.integers(0, 99),
    bench=st.sampled_from(["batch_g: 30", "batch_g: 500, balance_g: 0.1, min_dose_g: 2"]),
    by=st.sampled_from(["volume", "mass"]),
    ratios=st.sampled_from([[3], [4, 2.5], [2, 3]]),
    filler=st.sampled_from([FILLER, FILLER.replace("40..60, side: both", "0..25"), ""]),
    goal=st.sampled_from([{}, {"cost_per_l": (0, 7.5), "rub": (0.02, 0.03), "heat": (150, 250)}]),
)
def test_every_sheet_keeps_every_limit_after_rounding(seed, bench, by, ratios, filler, goal):
    assume(filler or not goal)  # unfilled, the ratio leaves too little room for the rubber
    limits = ", ".join(f"{name}: {low}..{high}" for name, (low, high) in goal.items())
    quantities = "rub: by_mass(rubber), heat: cure_c * cure_h"
    file = text([RESIN, HARDENER, filler], f"{{{by}: {ratios}}}", limits, quantities)
    lab = write(f"{file}seed: {seed}\nbench: {{{bench}}}\nphases: [{{strategy: random}}]")
    lab.files = Rehearsal(lab.path, lab.state().settings)
    first = lab.next(3)[0]
    lab.sheets([first.id], batch_g=round(1.37 * first.batch_g))
    for run in lab.state().live:
        grams, step = run.weigh_g, lab.state().settings.bench.balance_g
        b = {n: grams[n] for n in AHEW} | run.side_b_g
        size = ml if by == "volume" else lambda each: sum(each.values())
        assert min(abs((size(grams) / size(b) - 1) / ratio - 1) for ratio in ratios) <= 0.01
        assert all(
            g / step == pytest.approx(round(g / step)) for g in [*grams.values(), *b.values()]
        )
        assert 0.9 - 1e-9 <= index(grams) <= 1.1 + 1e-9
        if "both" in filler:
            assert 0.4 - 1e-9 <= ml(grams, ["alumina", "ATH"]) / ml(grams) <= 0.6 + 1e-9
        found = {"cost_per_l": cost_per_l(grams), "rub": 0.4 * grams["tough"] / sum(grams.values())}
        found["heat"] = run.inputs["cure_c"] * run.inputs["cure_h"]
        assert all(low - 1e-9 <= found[n] <= high + 1e-9 for n, (low, high) in goal.items())


def test_one_run_and_many_are_computed_alike():
    parts = [RESIN, HARDENER, FILLER, "more: {of: [oil], wt_percent: 0..5}"]
    lab = write(text(parts, quantities="bio: by_volume(bio_carbon) / density"))
    space = lab.space(lab.state())
    rows = space.sample(40, np.random.default_rng(0), edges=True)
    recipes = [Recipe.of(space.spec, space.inputs(row)) for row in rows]
    for name in space.settings.quantities:
        assert space.quantity(name, rows) == pytest.approx(
            [r.value(name) for r in recipes], abs=1e-8
        )


def test_the_first_listed_ratio_that_a_run_can_have_is_taken(cli):
    write(text())
    for filler, ratio in ((50, 4), (20, 2)):
        words = f"DGEBA=1 amine=1 hardener_index=1 alumina=1 filler_vol_percent={filler}".split()
        (sheet,) = cli("add", *words, "cure_c=80", "cure_h=1", "--json").json["experiments"]
        assert ml(sheet["sides"]["A"]) / ml(sheet["sides"]["B"]) == pytest.approx(ratio, rel=2e-3)


def test_a_sheet_weighs_a_and_then_b(cli):
    write(text())
    out = cli("next").out
    places = [
        out.index(each) for each in ("resin (A)", "filler (A)", "Side A", "hardener (B)", "Side B")
    ]
    assert places == sorted(places)


def test_the_search_stays_on_a_thin_sheet_and_finds_its_best(cli):
    lab = write(text([RESIN, HARDENER], "{volume: 2}", "cost_per_l: ..7"))
    for _ in range(4):
        for run in lab.next(3):
            grams = run.weigh_g
            assert ml(grams, EEW) / ml(grams, AHEW) == pytest.approx(2, rel=0.01)
            assert cost_per_l(grams) <= 7
            lab.record(run.id, {"tg": 90 - 200 * run.inputs["BDDGE"] + run.inputs["cure_c"] / 5})
    best = cli("recommend", "--json").json["recommendations"][0]
    assert ml(best["sides"]["A"]) / ml(best["sides"]["B"]) == pytest.approx(2, rel=0.01)
    assert best["inputs"]["BDDGE"] < 0.02 and best["quantities"]["cost_per_l"] <= 7


def test_a_material_in_two_parts_is_weighed_twice_and_totalled_once(cli):
    parts = "a: {of: [alumina], phr: 50..100}", "b: {of: [alumina, ATH], phr: 10..40, side: B}"
    lab = write(text([RESIN, HARDENER, *parts], "{mass: 2..4}"))
    (sheet,) = sheets(cli, "--set", "b.alumina=0.5")
    a, b = (sheet["sides"][side]["alumina"] for side in "AB")
    assert (
        sheet["weigh_g"]["alumina"] == pytest.approx(a + b) and "b.alumina" not in sheet["weigh_g"]
    )
    assert "a.alumina or b.alumina" in cli("record", 1, "--weighed", f"alumina={a}", code=2).text
    cli("record", 1, "--tg", 99, "--weighed", f"b.alumina={b + 0.5:.2f}")
    lab.export("runs.csv")
    assert lab.import_table("runs.csv").known == 1
    assert lab.state().recipe(lab.state().experiments[1]).sides["B"]["alumina"] == pytest.approx(
        b + 0.5
    )


def test_quantities_are_shown_and_the_export_still_imports(cli):
    parts = [RESIN, HARDENER, FILLER, "more: {of: [oil], phr: 5..20}"]
    lab = write(text(parts, goal="bio: 2%.., density: min", quantities="bio: by_mass(bio_carbon)"))
    (sheet,) = sheets(cli)
    bio = 0.98 * sheet["weigh_g"]["oil"] / 100
    assert sheet["quantities"]["bio"] == pytest.approx(bio) and bio >= 0.02
    assert f"Bio: {bio:.4g}." in cli("sheet").text
    cli("record", 1, "--tg", 99)
    (row,) = cli("export", "--json").json["experiments"]
    assert (row["bio"], row["density"]) == pytest.approx(
        (bio, 100 / ml(sheet["weigh_g"])), rel=1e-5
    )
    assert cli("status", "--json").json["best"]["density"]["id"] == 1
    assert "Bio" in cli("report").text
    lab.export("runs.xlsx")
    assert lab.import_table("runs.xlsx").known == 1
    copy = write(lab.path.read_text(encoding="utf-8"), "copy")
    copy.import_table("runs.xlsx")
    assert copy.state().inputs(copy.state().live[0]) == pytest.approx(sheet["inputs"])


def test_an_outcome_wins_over_a_quantity_of_its_name():
    lab = write(text(goal="density: 9..").replace("[tg]", "[tg, density]"))
    assert lab.record(lab.next()[0].id, {"density": 2.1}).experiment.values == {"density": 2.1}


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("cure_c * cure_hh", "no input or quantity. Did you mean 'cure_h'"),
        ("by_mass(rubbr)", "Did you mean 'rubber'"),
        ("by_mass(viscosity)", "No material has"),
        ("exp(cure_c)", "a call"),
        ("__import__('os').getcwd()", "a call"),
        ("cure_c.real", "more than arithmetic"),
        ("cure_c +", "not a formula"),
        ("9 ** 9 ** 9 ** 9", "power is limited"),
        ("cure_c ** 1000", "power is limited"),
        ("cure_c ** cure_c", "over the limit of 1e15"),
        ("cure_c / (2 - 2)", "divides by 0"),
        ("cure_c / (cure_h - 2)", "can be 0"),
        ("1 / by_mass(rubber)", "can be 0"),
        ("1 / (cure_c - 90.01)", "can be 0"),
        ("q + 1", "computed from itself"),
        ("1 + " * 200 + "1", "limit of 300"),
    ],
)
def test_a_bad_formula_is_refused_with_its_line(formula, words):
    with pytest.raises(CampaignError, match=f"line 15: .*{words}") as refusal:
        write(text(quantities=f'q: "{formula}"'))
    assert refusal.value.hint


def test_a_formula_reads_as_a_spreadsheet_does(cli):
    file = text(quantities="a: '2 ^ ((cure_c - 60) / 10) * cure_h', b: -a + 10% * D-230")
    write(file.replace("slow", "D-230"))
    (sheet,) = sheets(cli)
    x = sheet["inputs"]
    expected = 0.1 * x["D-230"] - 2 ** ((x["cure_c"] - 60) / 10) * x["cure_h"]
    assert sheet["quantities"]["b"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[4, 2]", "20", r"line 12: No formulation has ratio_volume 20\..*runs from about"),
        ("[4, 2]", "0", "line 12: '0' is no mix ratio"),
        ("density: 2.42, ", "", "line 13: A volume needs a density for ATH"),
        ("mix_ratio: {volume: [4, 2]}", "", "line 13: Only a mix ratio"),
        ("[alumina, ATH]", "[alumina, BDDGE]", "line 13: BDDGE would react"),
        ("40..60", "40..100", "line 13: 100 vol% leaves no room"),
        (
            "cure_h: [1, 2, 4]}",
            "cure_h: [1, 2]}\n  cure: [{c: oven, h: 2}]",
            "line 15: 'oven' is no",
        ),
    ],
)
def test_a_product_that_cannot_be_made_is_refused_with_its_line(old, new, words):
    with pytest.raises(CampaignError, match=words):
        write(text().replace(old, new))


def test_a_missing_price_is_named():
    with pytest.raises(CampaignError, match=r"line 17: cost_per_l needs a price.* for ATH"):
        write(text(goal="cost_per_l: ..9").replace("price: 1, ", ""))


def test_only_the_limits_that_conflict_are_named():
    goal = "heat: ..300, density: 2.5.., cost_per_l: ..6"
    lab = write(text(goal=goal, quantities="heat: cure_c * cure_h"))
    words = "line 17: No formulation has density at least 2.5 together with cost_per_l at most 6"
    with pytest.raises(CampaignError, match=words) as refusal:
        lab.next()
    assert "heat" not in str(refusal.value) and "ratio" not in str(refusal.value)


def test_a_sheet_keeps_its_split_when_the_ratio_is_edited(cli):
    lab = write(text(ratio="{volume: 3}"))
    (before,) = sheets(cli, "--set", "filler_vol_percent=55")
    edit(lab, "volume: 3", "volume: 2")
    (after,) = sheets(cli)
    assert after["sides"] == before["sides"] and after["outdated"]
    (anew,) = cli("sheet", "--reissue", "--json").json["experiments"]
    assert ml(anew["sides"]["A"]) / ml(anew["sides"]["B"]) == pytest.approx(2, rel=0.01)


def test_the_example_meets_its_exact_limits(cli):
    example("potting_compound")
    for sheet in sheets(cli, "--batch", 4):
        assert sheet["quantities"]["cost_per_l"] <= 9
        assert min(abs(sheet["quantities"]["ratio_volume"] / r - 1) for r in (4, 2)) < 0.01
