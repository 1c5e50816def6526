"""Strategies, reports, tables and Ax on a formulation."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ax.api.client import Client

from campaign import CampaignError
from campaign.models import Results
from campaign.models.encoding import Encoder
from campaign.simulation import simulate
from campaign.tables import read_sheets, write_table
from tests.formulations import ADHESIVE, adhesive_tg, formulation, index_of, measured
from tests.lab import MINIMAL, edit, fill, write
from tests.test_import_sheets import imported
from tests.test_pairs import DGEBA, HARDENERS, RESINS, pairs

GRAMS = {"DGEBA": 35, "novolac": 15, "IPDA": 8, "D-230": 5, "rubber": 5, "DMP-30": 1}
GRAMS["silica"] = sum(GRAMS.values()) * 30 / 70
INPUTS = {
    **{"DGEBA": 0.7, "novolac": 0.3, "diluent": 0, "IPDA": 8 / 13, "D-230": 5 / 13},
    **{"hardener_index": index_of(GRAMS), "toughener_phr": 10},
    **{"accelerator": "DMP-30", "accelerator_phr": 2},
}
TOTAL = sum(GRAMS.values())


def test_the_search_finds_the_simulated_best_and_the_report_says_why(cli):
    lab = measured(write(ADHESIVE), 22)
    assert adhesive_tg(lab.status().best["tg"].inputs) > 157  # of 161 at most
    report = cli("report", "--json", "--html", "page.html").json
    effects = {(e["input"], e["change"]): e for e in report["effect_sizes"]["tg"]}
    assert effects["IPDA", "+10 points"]["mean"] == pytest.approx(4.5, abs=1.5)
    assert effects["toughener_phr", "0 to 20"]["high"] < 0
    assert {each["kind"] for each in report["slices"]["tg"]} == {"ternary", "line", "plane"}
    steered = lab.next(3, goal={"tg": [125, 140]})
    assert all(120 < adhesive_tg(run.inputs) < 145 for run in steered)
    cheap = lab.next(goal={"cost": "min", "tg": {"min": 120}})[0]
    assert cli("next", "--json").json["experiments"][-1]["cost"] < lab.table()["cost"][:22].min()
    assert adhesive_tg(cheap.inputs) > 110


def test_predict_fills_in_what_can_be_only_one_thing(cli):
    measured(write(ADHESIVE), 6)
    words = "DGEBA=1", "IPDA=100%", "hardener_index=95%", "accelerator=2e4mi"
    inputs = cli("predict", *words, "--json").json["predictions"][0]["inputs"]
    assert [inputs[n] for n in ("hardener_index", "toughener_phr", "accelerator_phr")] == [
        0.95,
        0,
        0.5,
    ]
    assert "lacks hardener_index" in cli("predict", *words[:2], words[3], code=2).text
    assert "toughener_phr=" in cli("predict", *words, "rubber=5", code=2).text
    assert "holds it at 30" in cli("predict", *words, "filler_wt_percent=10", code=2).text


def test_what_is_left_out_means_nothing_to_the_model():
    lab = formulation(
        "a: {}, b: {}, red: {}, blue: {}, k: {}, m: {}",
        "r: {of: [a, b]}, tint: {of: [red, blue], phr: 1..2, optional: true}, "
        "cat: {choose: [k, m], phr: 1..3, optional: true}",
    )
    one = lab.add({"a": 1, "red": 1, "tint_phr": 0, "cat": "k", "cat_phr": 0}, {"tg": 1})
    other = lab.add({"a": 1, "blue": 1, "tint_phr": 0, "cat": "none"}, {"tg": 2})
    assert one.inputs == other.inputs


def test_blends_with_structures_give_the_model_the_networks_features():
    shelf = ", ".join(f"{n}: {{smiles: '{s}'}}" for n, s in (RESINS | HARDENERS).items())
    lab = formulation(shelf, "r: {of: [DGEBA, BDGE, RDGE]}, h: {of: [DDS, DETA, IPDA], index: 1}")
    space = lab.space(lab.state())
    rows = np.array(
        [[1, 0, 0, 1, 0, 0], [0, 1, 0, 0, 1, 0], [0.5, 0.5, 0, 0.5, 0.5, 0]], dtype=float
    )
    rigid, soft, between = Encoder(space, Results.plain(rows, np.zeros(3))).inputs(rows)[:, 6]
    assert rigid > between > soft


def test_a_rehearsal_beats_random_choice():
    (progress,) = simulate(write(ADHESIVE), adhesive_tg, seeds=2, runs=14, workers=1).progress
    assert progress.plan.median[-1] > progress.random.median[-1] + 5


def test_a_map_colours_only_what_is_allowed():
    rules = "{a: {max: 0.7}, b: {}, c: {}}, constraints: [{sum: {b: 1, c: -1}, max: 0.2}]"
    (cut,) = fill(write(MINIMAL.replace("[a, b, c]", rules)), 12).report().outcomes["tg"].slices
    share = dict(zip(cut.axes, cut.points.T, strict=True))
    allowed = (share["a"] <= 0.7 + 1e-9) & (share["b"] - share["c"] <= 0.2 + 1e-9)
    assert (np.isfinite(cut.predicted) == allowed).all()
    assert 0.3 < allowed.mean() < 0.8


def test_ax_gets_what_it_can_state_and_the_rest_is_refused(cli):
    lab = measured(write(ADHESIVE), 6)
    said = cli("export", "--format", "ax", code=2).text
    assert all(
        each in said for each in ("toughener is optional", "depends on the choice", "at_most")
    )
    edit(lab, ", optional: true", "")
    edit(
        lab, "{DMP-30: {phr: {min: 1, max: 3}}, 2E4MI: {phr: 0.5}}", "[DMP-30, 2E4MI], phr: 0.5..3"
    )
    edit(lab, "at_most: 1, of: [diluent, rubber]", "sum: [novolac, diluent], max: 40%")
    cli("export", "--format", "ax", "--to", "ax.json")
    (trial,) = Client.load_from_json_file("ax.json").get_next_trials(1).values()
    assert trial["x3_IPDA"] + trial["x4_D_230"] == pytest.approx(1)
    assert 0.85 <= trial["x5_hardener_index"] <= 1.1


def columns(unit, scale, **others):
    return {f"{name}{unit}": scale * grams for name, grams in GRAMS.items()} | others


@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        (columns(" (g)", 1), None),
        (columns(" [kg]", 0.001), None),
        (columns("", 1), "grams"),
        (columns(" (phr)", 2), None),
        (columns("", 2), "phr"),
        (columns(" (wt%)", 100 / TOTAL), None),
        (columns(" %", 100 / TOTAL), None),
        (columns("", 100 / TOTAL), None),
        ({n: v for n, v in columns("", 2).items() if n != "silica"}, None),
        (
            {n: v for n, v in columns(" (phr)", 2).items() if "silica" not in n}
            | {"Silica (wt%)": 30},
            None,
        ),
        (INPUTS, None),
        (
            {"DGEBA (%)": 70, "novolac (%)": 30, "IPDA (%)": 800 / 13, "D-230 (%)": 500 / 13}
            | {
                "Hardener (phr)": 26,
                "Toughener (phr)": 10,
                "Accelerator": "dmp-30",
                "Accelerator (phr)": 2,
            },
            None,
        ),
    ],
)
def test_old_sheets_in_any_unit_give_the_same_run(cells, amounts):
    write_table(Path("t.csv"), [*cells, "tg"], [[*cells.values(), 120]])
    (lab := write(ADHESIVE)).import_table("t.csv", amounts=amounts)
    assert lab.logged().experiments[1].inputs == pytest.approx(INPUTS)
    assert lab.import_table("t.csv", amounts=amounts).known == 1


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (columns("", 1.3), "--amounts"),
        (columns("", 2), "could be grams, phr or per cent"),
        (columns(" (g)", 1, **{"2E4MI (g)": 1}), "row 2.*DMP-30 and 2E4MI"),
        (columns(" (g)", 1, **{"talc (g)": 1}), "talc.*no component"),
        (columns(" (g)", 1, **{"IPDA (g)": 0, "D-230 (g)": 0}), "row 2.*no batch with an index"),
        (INPUTS | {"hardener_index": 95}, "row 2.*95%"),
    ],
)
def test_an_old_sheet_that_could_be_misread_is_refused(cells, said):
    write_table(Path("t.csv"), [*cells, "tg"], [[*cells.values(), 120]])
    with pytest.raises(CampaignError, match=said):
        write(ADHESIVE).import_table("t.csv")


def test_an_old_run_at_another_level_of_a_held_part_is_stored_as_made():
    cells = columns(" (g)", 1, **{"silica (g)": 0})
    imported(
        lab := write(ADHESIVE), ",".join([*cells, "tg"]), ",".join(map(str, [*cells.values(), 99]))
    )
    lab.next()
    assert lab.table()["filler_wt_percent"].tolist() == [0, 30]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_an_export_has_grams_dates_lots_and_units_and_comes_back_whole(name):
    lab = measured(write(ADHESIVE), 4)
    lab.export(name)
    table = lab.table()
    assert table["IPDA_g"].tolist() == [run.weigh_g["IPDA"] for run in lab.logged().live]
    assert (table["tg_unit"][0], table["DGEBA_lot"][0]) == ("°C", "A1")
    assert table["measured_on"][0] == lab.log()[1].at[:10]
    assert lab.import_table(name).known == 4
    fresh = write(ADHESIVE.replace("[tg]", "{tg: {unit: K}}"), "fresh")
    fresh.import_table(name)
    assert fresh.table()["tg"].tolist() == pytest.approx((table["tg"] + 273.15).tolist())
    pd.testing.assert_frame_equal(fresh.table()[[*INPUTS, "IPDA_g"]], table[[*INPUTS, "IPDA_g"]])


def test_published_blends_are_not_stored_as_pairs(shared_data):
    (sheet,) = read_sheets(shared_data / "campaigns" / "epoxy_literature_as_published.xlsx")
    write_table(Path("t.xlsx"), sheet.rows[0], sheet.rows[1:61])
    names = {"resin": "monomer1", "hardener": "curing agent1", "tg": "Tg_C"}
    with pytest.raises(CampaignError, match=r"row 4.*monomer2.*blend"):
        pairs({"DGEBA": DGEBA}).import_table("t.xlsx", columns=names)


def test_the_shampoos_import_and_run(shared_data, cli):
    table = pd.read_csv(path := shared_data / "campaigns" / "shampoo.csv")
    names = list(table.columns[1:19])
    lab = write(
        f"materials: [water, {', '.join(names)}]\nspace:\n  kind: formulation\n  parts:\n"
        "    base: {of: [water]}\n"
        f"    surfactant: {{of: [{', '.join(names[:12])}], max_components: 2,"
        " wt_percent: 12..28}\n"
        f"    polymer: {{choose: [{', '.join(names[12:16])}], wt_percent: 1..3}}\n"
        f"    thickener: {{choose: [{', '.join(names[16:])}], wt_percent: 1..5}}\n"
        "outcomes: {stable: {}, turbidity: {unit: NTU}}\ngoal: {turbidity: min, stable: {min: 0.5}}"
    )
    assert len(lab.import_table(path).added) == 822
    ours = lab.table()
    assert ours["surfactant_wt_percent"].tolist() == pytest.approx(
        table[names[:12]].sum(axis=1).tolist()
    )
    assert ours["polymer"].tolist() == table[names[12:16]].idxmax(axis=1).tolist()
    assert lab.import_table(path).known == 822
    grams = lab.next()[0].weigh_g
    assert [sum(grams.get(n, 0) > 0 for n in part) for part in (names[12:16], names[16:])] == [1, 1]
    assert 1 <= sum(grams[name] > 0 for name in names[:12]) <= 2


def test_the_concretes_import_and_run(shared_data):
    table = pd.read_csv(path := shared_data / "campaigns" / "concrete.csv").dropna(
        subset="strength_psi"
    )
    lab = write(
        "materials: [cement, fly_ash, slag, water, hrwr, fine_aggregate, coarse_aggregate]\n"
        "space:\n  kind: formulation\n  parts:\n"
        "    binder: {of: [cement, fly_ash, slag]}\n"
        "    water: {of: [water], phr: 20..50}\n"
        "    plasticiser: {of: [hrwr], phr: 0..3}\n"
        "    sand: {of: [fine_aggregate], phr: 50..500}\n"
        "    stone: {of: [coarse_aggregate], phr: 100..600, optional: true}\n"
        "  variables: {age_days: [1, 3, 5, 14, 28]}\n"
        "bench: {batch_g: 5000, balance_g: 0.1}\n"
        "outcomes: {strength: {unit: MPa}, gwp: {}}\ngoal: {strength: max, gwp: min}"
    )
    others = ["material_source", "hrwr_oz_cwt", "vma_oz_cwt", "ae_oz_cwt", "cure_C", "slump_in"]
    lab.import_table(path, amounts="grams", ignore=others, confirm=True)
    ours = lab.table().dropna(subset="strength")
    binder = table[["cement", "fly_ash", "slag"]].sum(axis=1)
    assert ours["water_phr"].tolist() == pytest.approx((100 * table["water"] / binder).tolist())
    specimens = table[[f"strength{i}_psi" for i in (1, 2, 3)]] / 145.0377
    means = specimens.mean(axis=1).fillna(table["strength_psi"] / 145.0377)
    assert ours["strength"].tolist() == pytest.approx(means.tolist(), rel=1e-6)
    assert ours["strength_sd"].iloc[0] == pytest.approx(specimens.iloc[0].std(), rel=1e-5)
    assert sum(lab.next()[0].weigh_g.values()) == pytest.approx(5000)
