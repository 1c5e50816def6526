"""From parts to grams."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from campaign import CampaignError
from campaign.composition import Recipe
from campaign.simulation.rehearse import RehearsedCampaign
from campaign.spec import Settings
from tests.formulations import ADHESIVE, AHEW, EEW, formulation, index_of, measured, moles, phr_of
from tests.lab import edit, example, write

FINE = "bench: {balance_g: 0.0001}"
OVEN = "variables: {t: [1, 2]}"


def fixed(**shares):
    return "{" + ", ".join(f"{n}: {{min: {s}, max: {s}}}" for n, s in shares.items()) + "}"


def first_sheet(cli):
    return cli("next", "--json").json["experiments"][0]


def test_the_reference_of_two_blends(cli):
    formulation(
        "a: {eew: 187}, b: {eew: 175}, c: {eew: 130}, x: {ahew: 42.6}, y: {ahew: 60}",
        f"resin: {{of: {fixed(a=0.7, b=0.2, c=0.1)}}}, "
        f"amine: {{of: {fixed(x=0.6, y=0.4)}, index: 0.95}}",
        FINE,
        OVEN,
    )
    resin, amine = first_sheet(cli)["parts"]
    assert resin["equivalent_weights"] == {"EEW": pytest.approx(176.82, abs=0.005)}
    assert amine["equivalent_weights"] == {"AHEW": pytest.approx(48.19, abs=0.005)}
    assert amine["phr"] == pytest.approx(25.89, abs=0.005)
    shown = cli("next").text
    assert all(each in shown for each in ("EEW 176.8", "AHEW 48.19", "0.950", "100:25.9 by mass"))


@pytest.mark.parametrize(
    ("materials", "base", "index", "phr"),
    [
        ("a: {eew: 187}, x: {anhydride_ew: 168.19}", "[a]", "0.85", 76.45),
        (
            "a: {oh_number: 56}, b: {oh_number: 1245}, x: {nco_percent: 31.5%}",
            fixed(a=0.8, b=0.2),
            "105%",
            73.35,
        ),
        # A phenol by its OH number, a thiol, and the hardener as the base.
        ("a: {eew: 187}, x: {oh_number: 534.34}", "[a]", "1", 100 * 105 / 187),
        ("a: {eew: 187}, x: {smiles: 'SCCOCCOCCS'}", "[a]", "1", 100 * 182.31 / 2 / 187),
        ("a: {ahew: 50}, x: {eew: 200}", "[a]", "0.8", 500),
        # Butanediol and MDI by their structures.
        ("a: {smiles: OCCCCO}, x: {smiles: 'O=C=Nc1ccc(Cc2ccc(N=C=O)cc2)cc1'}", "[a]", "1", 277.69),
    ],
)
def test_other_chemistries(cli, materials, base, index, phr):
    formulation(materials, f"base: {{of: {base}}}, cure: {{of: [x], index: {index}}}", FINE, OVEN)
    assert first_sheet(cli)["phr"] == pytest.approx(phr, abs=0.01)


def test_reactive_groups_count_in_whichever_part_they_are():
    lab = formulation(
        "polyol: {oh_number: 56}, water: {ahew: 9.01}, graft: {oh_number: 30}, "
        "mdi: {nco_percent: 31.5}",
        "base: {of: [polyol]}, blowing: {of: [water], phr: 3}, "
        "filled: {of: [graft], wt_percent: 20}, iso: {of: [mdi], index: 1.1}",
        FINE,
        OVEN,
    )
    g = lab.next()[0].weigh_g
    takers = moles(g, {"polyol": 56106 / 56, "water": 9.01, "graft": 56106 / 30})
    assert g["mdi"] * 31.5 / 4202 / takers == pytest.approx(1.1, abs=1e-4)
    assert (g["graft"], g["water"] / g["polyol"]) == pytest.approx((20, 0.03), abs=1e-5)


def test_the_mixing_ratio_by_volume_needs_every_density(cli):
    materials = "a: {eew: 200, density: 1.2}, x: {ahew: 50, density: 0.9}, k: {density: 1}"
    parts = "r: {of: [a]}, h: {of: [x], index: 1}, cat: {of: [k], phr: 5, side: b}"
    lab = formulation(materials, parts, space=OVEN)
    by_volume = 100 * (25 / 0.9 + 5) / (100 / 1.2)
    assert f"100:30.0 by mass, 100:{by_volume:.1f} by volume" in cli("next").text
    lab.record(1, {"tg": 90})
    edit(lab, "k: {density: 1}", "k: {}")
    assert "by volume" not in cli("next").text


def test_the_printed_grams_give_the_stated_index_phr_and_total(cli):
    lab = write(ADHESIVE + "bench: {batch_g: 20, min_dose_g: 0.1}\nphases: [{strategy: random}]")
    sheets = cli("next", "--batch", 40).out.split("Run ")[1:]
    names = "|".join(lab.state().settings.space.materials)
    for sheet, run in zip(sheets, lab.logged().live, strict=True):
        grams = {n: float(g) for n, g in re.findall(rf"(?m)\b({names}) .* ([\d.]+)$", sheet)}
        assert sum(grams.values()) == pytest.approx(20)
        assert float(re.search(r"Index: ([\d.]+)", sheet)[1]) == round(index_of(grams), 3)
        assert run.inputs["hardener_index"] == pytest.approx(index_of(grams), abs=1e-9)
        assert run.inputs["toughener_phr"] == pytest.approx(phr_of(grams, "rubber"), abs=1e-9)
        assert grams["silica"] == 6
        assert not ("diluent" in grams and "rubber" in grams)
        assert ("DMP-30" in grams) != ("2E4MI" in grams)
    assert {run.inputs["toughener_phr"] > 0 for run in lab.logged().live} == {True, False}


@settings(max_examples=30)
@given(
    seed=st.integers(0, 99),
    batch_g=st.sampled_from([10, 25, 200]),
    dose=st.sampled_from([0, 0.05]),
    index=st.sampled_from([(0.8, 1.2), (0.97, 1.0), (1.0, 1.0)]),
    rubber=st.tuples(st.integers(3, 10), st.integers(11, 40)),
    silica=st.tuples(st.integers(3, 20), st.integers(21, 60)),
    reactive_rubber=st.booleans(),
)
def test_every_limit_holds_for_the_rounded_grams(
    seed, batch_g, dose, index, rubber, silica, reactive_rubber
):
    eew = EEW | ({"rubber": 400} if reactive_rubber else {})
    materials = {n: {"eew": w} for n, w in eew.items()} | {n: {"ahew": w} for n, w in AHEW.items()}
    resins = {"DGEBA": {"min": 0.5}, "novolac": {}, "diluent": {"max": 0.2}}
    parts = {
        "resin": {"of": resins},
        "filler": {"of": ["silica", "talc"], "wt_percent": {"min": silica[0], "max": silica[1]}},
        "hardener": {"of": list(AHEW), "index": {"min": index[0], "max": index[1]}},
        "toughener": {
            "of": ["rubber"],
            "phr": {"min": rubber[0], "max": rubber[1]},
            "optional": True,
        },
    }
    limit = {"sum": ["rubber", "silica"], "max": 35, "in": "wt_percent"}
    file = {
        "materials": {"rubber": {}, "silica": {}, "talc": {}} | materials,
        "space": {"kind": "formulation", "parts": parts, "constraints": [limit]},
        "bench": {"batch_g": batch_g, "min_dose_g": dose},
        "outcomes": ["tg"],
        "goal": {"tg": "max"},
    }
    lab = RehearsedCampaign(Settings.of(file), None)
    state = lab.state()
    space = lab.space(state)
    for row in space.sample(200, np.random.default_rng(seed), edges=True)[:40]:
        g = Recipe.of(space.spec, space.inputs(row)).rounded(state.settings.bench).grams
        resin = sum(g[name] for name in EEW)
        assert sum(round(100 * each) for each in g.values()) == 100 * batch_g
        assert all(each == 0 or each >= dose for each in g.values())
        assert g["DGEBA"] / resin >= 0.5 - 1e-9
        assert g["diluent"] / resin <= 0.2 + 1e-9
        assert "rubber" not in g or rubber[0] - 1e-7 <= phr_of(g, "rubber") <= rubber[1] + 1e-7
        assert silica[0] - 1e-7 <= 100 * (g["silica"] + g["talc"]) / batch_g <= silica[1] + 1e-7
        assert 100 * (g.get("rubber", 0) + g["silica"]) / batch_g <= 35 + 1e-7
        one_step = 0.02 / sum(g[name] for name in AHEW) if index[0] == index[1] else 1e-9
        assert index[0] - one_step <= index_of(g, eew) <= index[1] + one_step


@pytest.mark.parametrize("strategy", ["random", "optimize", "explore"])
def test_tight_sums_and_a_cost_ceiling_hold(strategy):
    lab = measured(write(ADHESIVE), 6)
    rule = "{sum: [toughener, accelerator], min: 9, max: 9, in: phr}"
    edit(lab, "constraints:", f"max_cost: 4.9\n  constraints:\n    - {rule}")
    prices = {n: m.price for n, m in lab.state().settings.space.materials.items()}
    for run in lab.next(3, strategy=strategy):
        assert phr_of(run.weigh_g, "rubber", "DMP-30", "2E4MI") == pytest.approx(9, abs=0.021)
        assert sum(g * prices[name] for name, g in run.weigh_g.items()) <= 490 + 1e-6


def test_limits_that_nothing_meets_are_refused():
    lab = write(ADHESIVE.replace("constraints:", "max_cost: 1\n  constraints:"))
    with pytest.raises(CampaignError, match="No formulation has cost at most 1"):
        lab.next()


def test_a_space_that_can_be_listed_offers_each_formulation_once():
    parts = "r: {of: [a]}, cat: {choose: {k: {phr: [1, 2]}, m: {phr: 0.5}}, optional: true}"
    runs = formulation("a: {}, k: {}, m: {}", parts).next(5)
    made = sorted(tuple(run.inputs.values()) for run in runs)
    assert made == [("k", 1), ("k", 2), ("m", 0.5), ("none", 0)]


def test_either_of_two_fillers_and_an_optional_blend():
    lab = formulation(
        "a: {}, b: {}, silica: {}, talc: {}, red: {}, blue: {}",
        "r: {of: [a, b]}, filler: {of: [silica, talc], wt_percent: 10..30}, "
        "tint: {of: [red, blue], phr: {min: 1, max: 2}, optional: yes}",
        space="constraints: [{at_most: 1, of: [silica, talc]}]",
    )
    runs = lab.next(20, strategy="random")
    assert {(run.inputs["silica"], run.inputs["talc"]) for run in runs} == {(0, 1), (1, 0)}
    tints = {(r.inputs["tint_phr"] > 0, round(r.inputs["red"] + r.inputs["blue"], 9)) for r in runs}
    assert tints == {(False, 0), (True, 1)}


def test_weighed_grams_give_the_true_index(cli):
    lab = write(ADHESIVE)
    (run,) = lab.next()
    grams = run.weigh_g | {"IPDA": round(run.weigh_g["IPDA"] + 0.8, 2)}
    said = cli("record", 1, "--tg", 99, "--weighed", f"IPDA={grams['IPDA']}").text
    assert f"index is {index_of(grams):.3f}" in said
    assert lab.table()["hardener_index"][0] == pytest.approx(index_of(grams))


def test_a_held_amount_that_was_missed_becomes_an_input():
    lab = write(ADHESIVE)
    lab.next(2)
    lab.record(1, {"tg": 99}, weighed={"silica": 30.1})
    assert "filler_wt_percent" not in lab.table()
    lab.record(2, {"tg": 99}, weighed={"silica": 20})
    assert lab.table()["filler_wt_percent"].tolist() == pytest.approx([30, 100 * 20 / 90])
    assert lab.next()[0].weigh_g["silica"] == 30


def test_a_new_lot_changes_new_sheets_and_no_old_run(cli):
    lab = measured(write(ADHESIVE), 7)
    (waiting,) = lab.next()
    before = lab.table()
    edit(lab, "eew: 187, price: 4, lot: A1", "eew: 200, price: 4, lot: B2")
    assert "before your edit" in cli("next").text
    kept = lab.record(waiting.id, {"tg": 120}, weighed=waiting.weigh_g).experiment
    assert kept.inputs["hardener_index"] == pytest.approx(index_of(waiting.weigh_g))
    new = measured(lab, 1).logged().experiments[9]
    assert new.inputs["hardener_index"] == pytest.approx(
        index_of(new.weigh_g, EEW | {"DGEBA": 200})
    )
    after = lab.table()
    assert after["DGEBA_lot"].tolist() == ["A1"] * 8 + ["B2"]
    same = ["hardener_index", "index", "DGEBA_g"]
    assert after[same][:8].to_numpy() == pytest.approx(before[same].to_numpy())
    cli("report", "--figures", "plots")
    assert list((lab.path.parent / "plots").glob("*lots*"))


@pytest.mark.parametrize("name", ["epoxy_adhesive", "polyurethane"])
def test_the_examples_start_from_init(cli, name):
    cli("init", "mine", "--from", name)
    sheets = cli("next", "mine", "--batch", 5, "--json").json["experiments"]
    low, high = example(name).state().settings.space.indexed.span
    assert all(low <= sheet["index"] <= high and sheet["b_per_100_a"]["volume"] for sheet in sheets)
    assert len(sheets) == 5
