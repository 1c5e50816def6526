"""Workbooks as they are seen on screen, units, and other scripts."""

from pathlib import Path

import openpyxl
import pytest
import xlwt
from xlsxwriter import Workbook

from campaign import CampaignError
from campaign.document import Plot
from campaign.document.figures import render
from campaign.domain.units import convert
from campaign.tables import read_sheets
from tests.lab import MINIMAL, write
from tests.test_import_sheets import imported

HEADER = ["a", "b", "c", "tg"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "old" else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets) - 1
    book.save("t.xlsx")
    return "t.xlsx"


def test_two_sheets_of_results_are_read_one_at_a_time():
    lab = write(MINIMAL.replace("[tg]", "[tg, shear]"))
    path = workbook(March=[HEADER, [1, 0, 0, 90]], April=[[*HEADER, "shear"], [0, 1, 0, 95, 20]])
    with pytest.raises(CampaignError, match=r"March, April.*--sheet"):
        lab.import_table(path)
    assert [lab.import_table(path, sheet=name).added for name in ("march", "April")] == [[1], [2]]


def test_a_hidden_sheet_is_read_only_by_name():
    lab = write(MINIMAL.replace("[tg]", "[tg, shear]"))
    path = workbook(old=[[*HEADER, "shear"], [1, 0, 0, 10, 1]], now=[HEADER, [0, 1, 0, 95]])
    assert "old (hidden)" in " ".join(lab.import_table(path).notes)
    assert lab.table()["tg"].tolist() == [95]
    assert [sheet.name for sheet in read_sheets(Path(path))] == ["now"]
    assert lab.import_table(path, sheet="old").added == [2]


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls"])
@pytest.mark.parametrize("outcome", ["{unit: '%'}", "{}"])
@pytest.mark.parametrize(("stored", "shown_as"), [(0.045, "0.0%"), (4.5, '0.0"%"')])
def test_a_per_cent_cell_is_what_it_shows(name, outcome, stored, shown_as):
    cells = [(0.5, "0%"), (0.25, "0%"), (0.25, "0%"), (stored, shown_as)]
    book = xlwt.Workbook() if name == "t.xls" else Workbook(name)
    sheet = book.add_sheet("s") if name == "t.xls" else book.add_worksheet()
    for column, (title, (value, form)) in enumerate(
        zip(["a", "b", "c", "strain"], cells, strict=True)
    ):
        style = (
            xlwt.easyxf(num_format_str=form)
            if name == "t.xls"
            else book.add_format({"num_format": form})
        )
        sheet.write(0, column, title)
        sheet.write(1, column, value, style)
    if name == "t.xls":
        book.save(name)
    else:
        book.close()
    lab = write(MINIMAL.replace("[tg]", f"{{strain: {outcome}}}").replace("tg", "strain"))
    lab.import_table(name)
    assert lab.table()[["a", "strain"]].to_numpy().tolist() == [[0.5, 4.5]]


def test_a_formula_with_no_stored_value_is_refused_with_its_cell():
    grams = ["a (g)", "b (g)", "c (g)", "tg", "remark"]
    lab = write()
    with pytest.raises(CampaignError, match=r"row 2.*C2 is a formula"):
        lab.import_table(workbook(s=[grams, [5, 3, "=10-A2-B2", 100]]))
    for stored in (None, 2):  # this writer stores 0 where it is given no value
        with Workbook("t.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, grams)
            sheet.write_row(1, 0, [5, 3, 0, 100, "=A2&B2"])
            sheet.write_formula(1, 2, "=10-A2-B2", None, stored or 0)
        if stored is None:
            with pytest.raises(CampaignError, match="C2 is a formula"):
                lab.import_table("t.xlsx")
    lab.import_table("t.xlsx")
    assert lab.table()["c"].tolist() == [0.2]


@pytest.mark.parametrize(
    ("value", "unit", "wanted", "expected"),
    [
        (1500, "cP", "Pa·s", 1.5),
        (1.5, "Pa.s", "mPa s", 1500),
        (12, "P", "mPa*s", 1200),
        (1000, "psi", "MPa", 6.894757),
        (3, "N/mm²", "kPa", 3000),
        (2, "days", "h", 48),
        (1160, "kg/m³", "g/cc", 1.16),
        (1, "kcal/mol", "kJ/mol", 4.184),
        (2, "MJ/m3", "kJ/m³", 2000),
        (2, "mJ", "J", 0.002),
        (0.8, "kJ/m²", "J/m2", 800),
        (10, "mil", "µm", 254),
    ],
)
def test_a_formulators_units(value, unit, wanted, expected):
    assert convert(value, unit, wanted) == pytest.approx(expected)


def test_viscosities_in_three_units_are_one_outcome():
    lab = write(MINIMAL.replace("[tg]", "{eta: {unit: mPa·s}}").replace("tg", "eta"))
    imported(lab, "a,b,c,Eta (cP)", "1,0,0,800")
    imported(lab, "a,b,c,eta [Pa·s]", "0,1,0,1.2", "0,0,1,950 mPa·s", name="other.csv")
    assert lab.table()["eta"].tolist() == [800, 1200, 950]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("shift_jis", "樹脂,硬化剤"), ("gbk", "树脂,固化剂"), ("cp1251", "смола,отвердитель")],
)
def test_a_file_in_a_national_code_page_is_told_to_be_saved_as_utf_8(encoding, names):
    lab = write(MINIMAL.replace("a, b, c", names))
    Path("t.csv").write_bytes(f"{names},tg\n0.5,0.5,100\n".encode(encoding))
    with pytest.raises(CampaignError, match="UTF-8"):
        lab.import_table("t.csv")
    assert imported(lab, f"{names},tg", "0.5,0.5,100").added == [1]


def test_a_page_leaves_letters_that_no_font_here_has_to_the_browser(monkeypatch):
    monkeypatch.setattr("campaign.document.figures._fonts", lambda: ["DejaVu Sans"])
    plot = Plot("p", "", lambda figure: figure.subplots().set_xlabel("硬化剤 <b>"))
    assert ">硬化剤 &lt;b&gt;</text>" in render(plot, "svg").decode()
