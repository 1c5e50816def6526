"""Tables as formulators lay them out: in columns, under two headers, with rows hidden."""

from datetime import time, timedelta
from pathlib import Path

import pytest
import xlwt
from xlsxwriter import Workbook

from campaign import CampaignError
from campaign.tables import read_table

EXPECT = ["name", "sample", "resin", "amine", "shear"]


def table_of(text, expect=EXPECT, **options):
    Path("t.csv").write_text(text.replace("|", "\n"), encoding="utf-8")
    return read_table(Path("t.csv"), expect, **options)


def column(table, name, unit=""):
    return table.numbers(table.require(name), unit)


@pytest.mark.parametrize(
    "text",
    [
        "Material,F1,F2|Resin,100,90|Amine,23,21|Shear (MPa),20,25",
        "Spring trials||,F1,F2|Resin,100,90|Amine,23,21||Shear (kPa),20000,25000",
        "Component,Unit,F1,F2|Resin,g,100,90|Amine,g,23,21|Shear,kPa,20000,25000",
        "Material,F1,F2,Unit|Resin,100,90,g|Amine,23,21,g|Shear,20000,25000,kPa",
        "Adhesive study,F1,F2|Resin,100,90|Amine,23,21|Shear,20,25",
        "Item,,F1,F2|Resin,g,100,90|Amine,g,23,21|Shear,kPa,20000,25000",
        "Name:,F1,F2|Part A|Resin:,100,90|Part B|Amine,23,21|Results|Shear,20,25",
        ",Material,F1,F2|A,Resin,100,90|B,Amine,23,21|Tests,Shear,20,25",
        "Material,EEW,Supplier,F1,F2,Mean|Resin,187,X,100,90,95|Amine,43,Y,23,21,22|Shear,,,20,25,",
        "Material;F1;F2|Resin;100,0;90,0|Amine;23;21|Shear;20,0;25,0",
        ",Amounts,,Results|Name,Resin,Amine,Shear|F1,100,23,20|F2,90,21,25",
        "Name,Amounts,,Shear|,Resin,Amine,kPa|F1,100,23,20000|F2,90,21,25000",
        "Name,Amounts,,Tests|,Resin,Amine,Shear|,g,g,kPa|F1,100,23,20000|F2,90,21,25000",
    ],
)
def test_every_layout_gives_the_same_two_recipes(text):
    table = table_of(text)
    assert table.texts(table.require("name")) == ["F1", "F2"]
    assert (column(table, "resin"), column(table, "amine")) == ([100, 90], [23, 21])
    assert column(table, "shear", "MPa") == [20, 25]


def test_a_fault_in_a_turned_table_is_named_as_the_file_has_it():
    with pytest.raises(CampaignError, match="column C, row 'Amine'"):
        column(table_of("Material,F1,F2|Resin,100,90|Amine,23,x|Shear,20,25"), "amine")
    with pytest.raises(CampaignError, match="row 3: The row has 4 cells"):
        table_of("Material,F1,F2|Resin,100,90|Amine,23,5,21|Shear,20,25")


@pytest.mark.parametrize(
    "text", ["sample,shear|resin,20|amine,21|name,22", "amine,shear|IPDA,20|DDS,21|DETA,22"]
)
def test_names_among_the_values_do_not_turn_a_table(text):
    choices = ["IPDA", "DDS", "DETA"]
    assert column(table_of(text, EXPECT + choices, labels=choices), "shear") == [20, 21, 22]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("Name,Resin,Shear (MPa),|,,1,2|F1,100,20,25", ["Shear 1 (MPa)", "Shear 2 (MPa)"]),
        ("Name,Resin,Shear,|,g,MPa,MPa|,,Mean,SD|F1,9,2,1", ["Shear Mean (MPa)", "Shear SD (MPa)"]),
        (",,Shear,Shear|Name,Resin,dry,wet|F1,100,20,25", ["Shear dry", "Shear wet"]),
        (",F1|Resin,100|Shear (MPa)|1,20|2,25", ["Shear 1 (MPa)", "Shear 2 (MPa)"]),
        ("Name,Resin,Shear,|F1,100,1,2", ["Shear", ""]),
        ("Name,Shear,|F1,>30,cracked", ["Shear", ""]),
    ],
)
def test_a_header_over_several_columns(text, last):
    table = table_of(text)
    assert (table.header[-2:], len(table)) == (last, 1)


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls"])
@pytest.mark.parametrize("turned", [False, True])
def test_what_is_hidden_or_struck_out_is_set_aside_and_named(name, turned):
    rows = [["Name", "Resin", "Shear"], *([f"F{i}", 100, 20 + i] for i in range(1, 5))]
    struck = {(2, 0), (2, 1), (2, 2), (3, 2)}
    book = xlwt.Workbook() if name == "t.xls" else Workbook(name)
    if name == "t.xls":
        sheet, styles = book.add_sheet("s"), [xlwt.easyxf(), xlwt.easyxf("font: struck_out on")]
        (sheet.col if turned else sheet.row)(1).hidden = True
    else:
        sheet, styles = book.add_worksheet(), [None, book.add_format({"font_strikeout": True})]
        hide = {"options": {"hidden": True}}
        sheet.set_column(1, 1, **hide) if turned else sheet.set_row(1, **hide)
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            sheet.write(*((c, r) if turned else (r, c)), cell, styles[(r, c) in struck])
    book.save(name) if name == "t.xls" else book.close()
    table = read_table(Path(name), EXPECT)
    assert column(table, "shear") == [None, 24]
    first, second, third = (
        ("column B", "column C", "column D") if turned else ("row 2", "row 3", "row 4")
    )
    assert f"Left out as hidden: {first}." in table.notes
    assert f"Left out as struck out: 23 in {third} (Shear), {second}." in table.notes


def test_a_cell_merged_across_recipes_holds_for_each():
    with Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for r, row in enumerate(
            [["", "F1", "F2"], ["Resin"], ["Amine", 23, 21], ["Shear", 20, 25]]
        ):
            sheet.write_row(r, 0, row)
        sheet.merge_range(1, 1, 1, 2, 100)
    assert column(read_table(Path("t.xlsx"), EXPECT), "resin") == [100, 100]


@pytest.mark.parametrize(
    ("value", "shown_as", "unit", "expected"),
    [
        (12.5, '0.0 "Pa·s"', "mPa·s", 12500),
        (12.5, "0.0\\ \\P", "mPa·s", 1250),
        (12500, '0.0, "Pa·s"', "mPa·s", 12500),
        (12.5, '0.0 "NTU"', "NTU", 12.5),
    ],
)
def test_a_cells_format_gives_its_unit(value, shown_as, unit, expected):
    with Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["name", "x"])
        sheet.write_row(1, 0, ["F1", value], book.add_format({"num_format": shown_as}))
    assert column(read_table(Path("t.xlsx")), "x", unit) == [pytest.approx(expected)]


def test_a_time_cell_is_text_with_its_seconds():
    with Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["short", "long"])
        sheet.write(1, 0, time(1, 20), book.add_format({"num_format": "h:mm"}))
        sheet.write(1, 1, timedelta(hours=26.5), book.add_format({"num_format": "[h]:mm"}))
    assert read_table(Path("t.xlsx")).rows == [["01:20:00", "26:30:00"]]


def test_blanks_inside_cells_are_no_separator_where_tabs_are_even():
    table = table_of("name\tshear|F1\t20.1 ± 1.2|F2\t20.1 ± 1.2 (n=3)|F3\t21.5 ± 1.2")
    assert table.texts(table.require("name")) == ["F1", "F2", "F3"]
