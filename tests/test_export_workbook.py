from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from pytest import approx

from campaign import Campaign, CampaignError

POTTING = """
materials:
  DGEBA:   {eew: 187, density: 1.16, price: 3.8, lot: "007"}
  tough:   {eew: 305, density: 1.09, price: 15, contains: {rubber: 38%}}
  D-230:   {ahew: 60, density: 0.95, price: 6.5, gel_time: 280}
  alumina: {density: 3.9, price: 3.6, particle_um: 40}
space:
  kind: formulation
  mix_ratio: {volume: [4, 2]}
  parts:
    resin:    {of: {DGEBA: {}, tough: {max: 40%}}}
    hardener: {of: [D-230], index: 0.8..1.2}
    filler:   {of: [alumina], phr: 250..350, side: both}
  variables: {cure: {min: 60, max: 120, unit: °C}}
bench: {batch_g: 200}
outcomes:
  k:     {unit: W/(m·K)}
  hard:  {unit: Shore D}
  life:  {unit: min}
  shock: {levels: [fail, pass]}
goal: {k: 1.., cost_per_l: ..12}
"""
USUAL = {"DGEBA": 1, "hardener_index": 1, "filler_phr": 300, "cure": 80}


def write(name, text=POTTING):
    Path(f"{name}.yaml").write_text(text, encoding="utf-8")
    return Campaign.open(name, warn=lambda text: None)


def potting():
    lab = write("lab")
    lab.add(USUAL, label="=1+1", note="@home")
    lab.record(1, {"k": [1.123456789, 1.2], "life": [">240", 200], "shock": ["pass", "fail"]})
    lab.add(USUAL | {"DGEBA": 2 / 3, "tough": 1 / 3}, {"k": 0.9, "hard": "80 ± 2"}, label="007")
    lab.add(USUAL | {"filler_phr": 350}, failed="a paste")
    lab.add(USUAL | {"cure": 100})
    return lab


def test_a_colleague_can_read_it():
    potting().export("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames == ["Runs", "Recipes", "Specimens", "Materials"]
    assert [sheet.freeze_panes for sheet in book] == ["C2", "C3", "C3", "B3"]
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)
    header, first, second, *_ = book["Runs"].values
    assert header[:5] == ("Sample", "ID", "Status", "Judged as", "k (W/(m·K))")
    assert (first[3], second[3]) == ("best run", None)
    assert (first[0], second[0]) == ("=1+1", "007")
    assert (first[4], book["Runs"]["E2"].number_format) == (approx(1.1617283945), "0.000")
    assert isinstance(first[header.index("Issued on")], datetime)
    recipes = {row[:2]: row[2:] for row in book["Recipes"].values}
    assert recipes["Sample", "Unit"] == ("=1+1", "007", "Run 3", "Run 4")
    assert recipes["DGEBA, side A", "g"][0] == approx(200 * 100 / (400 + 6000 / 187), abs=0.01)
    assert recipes["tough, side A", "phr"][:2] == (None, approx(100 / 3, abs=0.02))
    assert list(book["Specimens"].values)[2:] == [
        ("=1+1", 1, 1, 1.123456789, None, ">240", "pass"),
        ("=1+1", 1, 2, 1.2, None, 200, "fail"),
        ("007", 2, 1, 0.9, None, None, None),
    ]
    _, header, resin, *_ = book["Materials"].values
    assert (
        dict(zip(header, resin, strict=True)).items() >= {"Lot": "007", "EEW (g/eq)": 187}.items()
    )


def without_origin(lab):
    header, rows = lab.rows()
    kept = [name for name in header if name not in ("strategy", "phase", "issued_on")]
    return [{name: row[header.index(name)] for name in kept} for row in rows]


@pytest.mark.parametrize("example", ["", "amino_acids", "epoxy_adhesive", "polyurethane"])
def test_it_imports_as_the_csv_does(cli, example):
    if example:
        cli("init", "lab", "--from", example)
        lab = Campaign.open("lab")
        outcomes = lab.state().settings.outcomes.items()
        first, second, _ = lab.next(3)
        values = {
            name: each.levels[0] if each.levels else sum(each.plausible or (20, 60)) / 3
            for name, each in outcomes
        }
        lab.record(first.id, values, label="A-1", confirm=True)
        lab.record(second.id, failed="foamed")
    else:
        lab = potting()
    before, fresh = lab.ledger_path.read_bytes(), []
    for kind in ("csv", "xlsx"):
        lab.export(f"out.{kind}")
        assert lab.import_table(f"out.{kind}").added == []
        fresh.append(write(kind, lab.path.read_text(encoding="utf-8")))
        assert fresh[-1].import_table(f"out.{kind}", confirm=True).added[:2] == [1, 2]
    assert lab.ledger_path.read_bytes() == before
    from_csv = without_origin(fresh[0])
    from_csv[0] |= {} if example else {"life_specimens": 2}  # behind a limit, only a workbook has
    assert without_origin(fresh[1]) == [approx(row) for row in from_csv]


def test_results_are_filled_in_on_the_first_sheet_and_a_sheet_of_ones_own_is_asked_about():
    (lab := potting()).export("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book["Runs"]["E5"] = 1.05
    book.save("filled.xlsx")
    assert lab.import_table("filled.xlsx").recorded == [4]
    assert lab.state().experiments[4].values == {"k": 1.05}
    for row in (["id", "k"], [4, 1.07]):
        (book["Mine"] if "Mine" in book else book.create_sheet("Mine")).append(row)
    book.save("more.xlsx")
    with pytest.raises(CampaignError, match=r"Several sheets could hold the table: Runs, Mine\."):
        lab.import_table("more.xlsx")


def test_a_campaign_with_no_runs_has_its_materials():
    write("lab").export("out.xlsx")
    assert openpyxl.load_workbook("out.xlsx")["Materials"].max_row == 6
