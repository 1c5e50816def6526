"""The command on tables of pairs."""

import csv
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from rdkit import Chem
from scipy.integrate import trapezoid

from campaign.plugin import CampaignError
from campaign.plugin.tables import write_table
from campaign_tg.plots import draw_histograms
from campaign_tg.tables.columns import Layout
from campaign_tg.tables.reading import read_results

from .molecules import (
    DDS,
    DETA,
    DGEBA,
    DGEBA_RESPELT,
    MEASURED,
    UNMEASURED,
    simulated_tg_c,
)
from .tables import PAIRS_HEADER, pair_lines, write

NEW_RESIN, NEW_HARDENER = "CC(C)(COCC1CO1)COCC1CO1", "NCc1cccc(CN)c1"


@pytest.fixture
def analyze(cli):
    """Write t.csv with 20 simulated pairs, and give a function that runs the command."""
    write("t.csv", PAIRS_HEADER, *pair_lines())
    return lambda *more, **how: cli("analyze", "tg-ensemble", *more, "--repeats", 1, **how)


def test_every_unmeasured_pair_is_predicted_and_written(analyze):
    found = analyze("t.csv", "--json", "--target", "398 K", "--top", 2, "--csv", "p.csv").json
    by_pair = {(p["resin"], p["hardener"]): p for p in found["predictions"]}
    assert set(by_pair) == set(UNMEASURED)
    for pair, each in by_pair.items():
        assert each["low"] < simulated_tg_c(*pair) < each["high"]
        assert each["case"] == "new_pair"
    assert [pair for pair, each in by_pair.items() if each["outside_range"]] == [
        ("BDDGE", "HMDA"),
        ("TGPAP", "DDS"),
    ]
    assert {p["resin"] for p in found["nearest"]} <= {"DGEBA", "RDGE", "DGEBF"}
    assert found["validation"]["new_pair"]["r2"] > 0.8
    with Path("p.csv").open(encoding="utf-8") as file:
        written = [float(row["tg_c"]) for row in csv.DictReader(file)]
    assert written == [p["tg_c"] for p in found["predictions"]]


def test_asked_pairs_come_in_order_each_in_its_case(analyze):
    asked = [
        (NEW_RESIN, NEW_HARDENER, "new_both"),
        (DGEBA, DETA, "new_pair"),
        (DGEBA_RESPELT, DETA, "new_pair"),
        ("DGEBA", NEW_HARDENER, "new_hardener"),
        (NEW_RESIN, "DETA", "new_resin"),
        ("DGEBA", DDS, "measured"),
    ]
    write("ask.csv", "resin,hardener", *(f"{r},{h}" for r, h, _ in asked))
    found = analyze("t.csv", "--predict", "ask.csv", "--json", "--holdout", "--leave-one-out").json
    predictions = found["predictions"]
    assert [(p["resin"], p["hardener"], p["case"]) for p in predictions] == asked
    assert predictions[1] | {"resin": DGEBA_RESPELT} == predictions[2]
    both, pair, _, hardener, resin, measured = (p["high"] - p["low"] for p in predictions)
    assert measured < pair < min(hardener, resin) and pair < both
    tested = {scheme: score["pairs"] for scheme, score in found["validation"].items()}
    assert (tested["holdout"], tested["leave_one_out"], tested["new_both"]) == (6, 20, 20)


def test_later_measurements_are_compared_and_not_learnt_from(analyze):
    first = analyze("t.csv", "--json", "--csv", "p.csv").json["predictions"]
    # The predictions' own file can come back as ideas: its tg_c is no measurement.
    assert analyze("t.csv", "--predict", "p.csv", "--json").json["comparison"] is None
    shifts_k = [2, -1, 200]
    lines = [
        f"{each['resin']},{each['hardener']},{each['tg_c'] + shift_k + 273.15}"
        for each, shift_k in zip(first[:3], shifts_k, strict=True)
    ]
    header = "resin,hardener,Measured Tg (K)"
    write("later.csv", header, *lines, "TGPAP,DDS,", "DGEBA,DDS,300", "DGEBA,C1CC,400")
    found = analyze("t.csv", "--predict", "later.csv", "--json", "--html", "p.html").json
    assert [p["tg_c"] for p in found["predictions"][:3]] == [p["tg_c"] for p in first[:3]]
    assert found["comparison"] == pytest.approx(
        {"count": 3, "mae": 203 / 3, "mean_error": -201 / 3, "coverage": 2 / 3}
    )
    assert "Not compared: 1 row" in Path("p.html").read_text(encoding="utf-8")
    write("later.csv", header, "TGPAP,DDS,4000")
    assert "is outside" in analyze("t.csv", "--predict", "later.csv", code=2).text


def test_a_histogram_counts_every_value_and_its_line_has_the_same_area():
    figure = Figure()
    spread_c = np.random.default_rng(0).normal(150, 20, 400).tolist()
    draw_histograms({"spread": spread_c, "equal": [100.0] * 5}, figure)
    spread, equal = figure.axes
    assert [sum(bar.get_height() for bar in axes.patches) for axes in figure.axes] == [400, 5]
    tg_c, count = spread.lines[0].get_data()
    assert trapezoid(count, tg_c) == pytest.approx(400 * spread.patches[0].get_width(), rel=0.02)
    assert not equal.lines


def test_the_order_of_rows_changes_no_number(analyze):
    write("back.csv", PAIRS_HEADER, *reversed(pair_lines()))
    one, other = (analyze(name, "--json").json for name in ("t.csv", "back.csv"))
    assert one["validation"] == other["validation"]
    assert all(each in other["predictions"] for each in one["predictions"])


def test_one_resin_works_and_an_untested_case_is_named(analyze):
    write(
        "one.csv",
        PAIRS_HEADER,
        *pair_lines(MEASURED[:4]),
        f"DGEBA,,DETA,{DETA},",
        f"new,{NEW_RESIN},,,",
    )
    found = analyze("one.csv", "--json").json
    assert found["validation"]["new_resin"] is None
    assert len(found["predictions"]) == 6
    assert all(p["high"] - p["low"] > 60 for p in found["predictions"])
    assert any("'new resin' could not be tested" in text for text in found["warnings"])


def test_the_paper_pipeline_runs_from_the_command(analyze):
    write("one.csv", PAIRS_HEADER, *pair_lines(MEASURED[:3] + MEASURED[:1] + MEASURED[4:5]))
    text = analyze("one.csv", "--method", "paper", "--workers", 1).text
    assert "the paper's pipeline" in text
    assert all(model in text for model in ("boosting", "ridge", "forest", "LASSO"))


def test_equal_results_and_a_full_grid_give_a_report(analyze):
    grid = [(r, h) for r in ("DGEBA", "RDGE") for h in ("DETA", "DDS")]
    write("flat.csv", PAIRS_HEADER, *(row.rsplit(",", 1)[0] + ",0" for row in pair_lines(grid)))
    assert "Every pair has a result" in analyze("flat.csv", "--html", "p.html").text


@pytest.mark.parametrize(("column", "own"), [("source", ""), ("method", "DMA")])
def test_another_source_or_method_gets_an_offset(analyze, column, own):
    other = [f"{row},DSC" for row in pair_lines(MEASURED[::2] + UNMEASURED, shift_k=-25)]
    write("two.csv", f"{PAIRS_HEADER},{column}", *(f"{row},{own}" for row in pair_lines()), *other)
    for option, shift in (((), 0), (("--source", "dsc"), -25)):
        found = analyze("two.csv", "--json", *option).json
        assert list(found["source_offsets_k"].values()) == pytest.approx([-25 - 2 * shift], abs=4)
        expected = [simulated_tg_c(p["resin"], p["hardener"]) + shift for p in found["predictions"]]
        assert len(expected) >= 5
        assert [p["tg_c"] for p in found["predictions"]] == pytest.approx(expected, abs=12)


def test_names_stay_text(analyze):
    text = "\n".join(pair_lines()).replace("DGEBA", "=A1").replace("DETA", "<b>[bold]$x$")
    write("odd.csv", PAIRS_HEADER, text)
    assert "<b>[bold]$x$" in analyze("odd.csv", "--csv", "p.csv", "--html", "p.html").out
    assert "\n'=A1," in Path("p.csv").read_text(encoding="utf-8")
    page = Path("p.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;[bold]$x$" in page and page.count("<img") == 3


def test_tables_as_people_save_them_give_the_same_results():
    clean = read_results(write("clean.csv", PAIRS_HEADER, *pair_lines()), Layout()).results
    german = [row.replace(",", ";").replace(".", ",") for row in pair_lines()]
    header = "Resin;Resin SMILES;Curing agent;SMILES curing agent;TG [°C]"
    bare = [",".join(row.split(",")[i] for i in (1, 3, 4)) for row in pair_lines()]
    write_table(Path("t.xlsx"), PAIRS_HEADER.split(","), [row.split(",") for row in pair_lines()])
    Path("dgeba.mol").write_text(Chem.MolToMolBlock(Chem.MolFromSmiles(DGEBA)))
    for path, layout in [
        (write("a.csv", "Epoxy screening", "", header, *german, ";;;;", encoding="cp1252"), {}),
        (write("b.csv", PAIRS_HEADER.replace(" (°C)", "_K"), *pair_lines(shift_k=273.15)), {}),
        (write("c.csv", "resin,hardener,tg", *bare), {}),
        (write("d.csv", "A,B,y", *bare), {"resin": "a", "hardener": "b", "tg": "y"}),
        (write("e.csv", "resin,hardener,tg", *(r.replace(DGEBA, "dgeba.mol") for r in bare)), {}),
        (Path("t.xlsx"), {}),
    ]:
        assert read_results(path, Layout(**layout)).results == clean, path


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"X,{DGEBA},GABA·HCl,NCCCC(=O)O.Cl,90", "The hardener 'GABA·HCl' .* a salt"),
        (f",C1CC,DETA,{DETA},90", "The resin 'C1CC' .* ring is not closed"),
        (f"EDA,NCCN,DETA,{DETA},90", "The resin 'EDA' .* it is an amine"),
        (f"DGEBA,{NEW_RESIN},DETA,{DETA},90", "already stands for another structure"),
        ("DGBA,,DETA,,90", "no SMILES.* Did you mean 'DGEBA'"),
        (f"DGEBA,{DGEBA},,,90", "no hardener"),
        (f"DGEBA,{DGEBA},DETA,{DETA},1308", "1308 °C is outside"),
        (f"DGEBA,{DGEBA},DETA,{DETA},high", "'high' is not a number"),
    ],
)
def test_a_bad_row_is_refused_by_name_and_place(row, message):
    with pytest.raises(CampaignError, match=message) as refusal:
        read_results(write("t.csv", PAIRS_HEADER, *pair_lines(), row), Layout())
    assert " 22" in str(refusal.value.place)


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([PAIRS_HEADER, *pair_lines()[:3] * 2], [], "4 different pairs"),
        ([PAIRS_HEADER, *pair_lines() * 101], [], "2020 results; the limit is 2000"),
        ([PAIRS_HEADER], [], "no rows"),
        ([PAIRS_HEADER.removesuffix(" (°C)"), *pair_lines(shift_k=273.15)], [], "look like kelvin"),
        ([PAIRS_HEADER.replace("Tg", "Onset"), *pair_lines()], [], "--tg-column"),
        (["resin,hardener,tg", "DGEBA,DDS,200"], [], "add a column 'resin_smiles'"),
        ([PAIRS_HEADER, *pair_lines()], ["--csv", "bad.csv"], "overwrite the input"),
        ([PAIRS_HEADER, *pair_lines()], ["--html", "p.pdf"], "End it in .html"),
        ([PAIRS_HEADER, *pair_lines()], ["--target", "nan"], "--target: 'nan' is not a number"),
        ([PAIRS_HEADER, *pair_lines()], ["--source", "book"], "No result has the source 'book'"),
        ([PAIRS_HEADER, *pair_lines()], ["-c", "other"], "Both a table and a campaign"),
    ],
)
def test_mistakes_are_explained(analyze, lines, options, message):
    assert message in analyze(write("bad.csv", *lines), *options, code=2).text


def test_a_file_that_may_not_be_replaced_is_refused_before_any_work(analyze):
    write("mine.html", "notes of my own")
    assert "--force" in analyze("t.csv", "--csv", "p.csv", "--html", "mine.html", code=2).text
    assert not Path("p.csv").exists()
