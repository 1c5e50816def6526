"""Reading and writing tables: numbers, headers, separators and encodings."""

import contextlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from campaign import CampaignError, limits
from campaign.tables import header_unit, parse_number, read_table, write_table

CLEAN = "name,a,Tg (°C)\nµ-one,0.25,130.8\ntwo,0.5,-56.3\nthree,1.125,\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(content, name="t.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return contents(name)


def contents(name):
    table = read_table(Path(name), ["name", "a", "tg"])
    a, tg = table.numbers(table.require("a")), table.numbers(table.require("tg"), "°C")
    return table.texts(table.require("name")), a, tg


EXPECTED = ["µ-one", "two", "three"], [0.25, 0.5, 1.125], [130.8, -56.3, None]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        GERMAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("name,a,Tg", " NAME ,A,TG"),
        CLEAN.replace("Tg (°C)", "tg_C"),
        CLEAN.replace("Tg (°C)\n", "Tg\n,,°C\n"),
        CLEAN.replace("(°C)", "[K]").replace("130.8", "403.95").replace("-56.3", "216.85"),
        CLEAN.replace("-56.3", "−56.3 °C").replace("1.125,", "1.125,n/a"),
        "Results of May\nOperator,me\n\n" + CLEAN,
        CLEAN.replace("Tg (°C)", "Tg（℃）").replace("130.8", "１３０．８"),
        CLEAN.replace("Tg (°C)\n", "Tg\n-,-,°C\n"),
        CLEAN + "\nMean,0.625,37.25\nSD:,0.45,132\n",
        CLEAN.replace("\ntwo", "\n---,-,\ntwo"),
        "sep=;\n" + GERMAN,
        "\n".join(",".join(f'"{c}"' for c in line.split(";")) for line in GERMAN.splitlines()),
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
    ],
)
def test_ordinary_variations_give_the_clean_result(content):
    assert read(content) == EXPECTED


def test_a_workbook_with_a_title_and_another_sheet():
    with Workbook("t.xlsx") as book:
        book.add_worksheet("Read me").write(0, 0, "Nothing here")
        sheet = book.add_worksheet("Data")
        sheet.write(0, 0, "Results")
        for i, row in enumerate([["name", "a", "Tg"], *zip(*EXPECTED, strict=True)]):
            sheet.write_row(3 + i, 1, row)
    assert contents("t.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN.replace("130.8", "50.026.184"), "row 2.*not a number"),
        (CLEAN.replace("130.8", '"1,308"'), "row 2.*could mean 1.308 or 1308"),
        (CLEAN.replace("130.8", "130,8"), "row 2.*4 cells"),
        (CLEAN.replace("130.8", "130.8 MPa"), "row 2.*not °C"),
        (CLEAN.replace("two", '"two'), "row 3.*never closes"),
        (CLEAN.replace("name", "label"), "No column is named 'name'"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 9, "not a text file"),
        (" \n", "empty"),
        ("a," * (limits.TABLE_COLUMNS + 1), "over the limit"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_place(content, said):
    with pytest.raises(CampaignError, match=said):
        read(content)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,234.5", 1234.5),
        ("1,234,567", 1234567),
        ("1,234,567.5", 1234567.5),
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("1,5e-3", 0.0015),
        (".5", 0.5),
    ],
)
def test_number_spellings(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx"])
def test_formulas_stay_text_and_come_back(ending):
    names = ["=A1", "+x", "-y", "@z", "'=q", "γ"]
    write_table(Path(f"t.{ending}"), ["name", "a", "tg"], [[name, 0.1, -1.5] for name in names])
    assert contents(f"t.{ending}") == (names, [0.1] * 6, [-1.5] * 6)
    if ending == "csv":
        lines = Path("t.csv").read_text(encoding="utf-8").splitlines()
        assert not any(line[0] in "=+-@" for line in lines)


@settings(max_examples=200)
@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.binary(max_size=6), st.booleans())
def test_a_mutated_table_gives_an_answer_or_a_clear_error(start, cut, inserted, as_workbook):
    content = CLEAN.encode()[:start] + inserted + CLEAN.encode()[start + cut :]
    with contextlib.suppress(CampaignError):
        names, a, tg = read(content, "t.xlsx" if as_workbook else "t.csv")
        assert len(names) == len(a) == len(tg)


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("hardener MW", ""),
        ("polyol (Mw)", ""),
        ("resin_mw", ""),
        ("heat flow mW", "mW"),
        ("silica PHR", "PHR"),
        ("shear MPa", "MPa"),
    ],
)
def test_a_molecular_weight_is_no_unit(header, unit):
    assert header_unit(header) == unit


def test_a_molecular_weight_is_not_its_materials_column():
    Path("t.csv").write_text("IPDA MW,IPDA (Mw),IPDA (g),PEAK MW\n170,170,9,3", encoding="utf-8")
    table = read_table(Path("t.csv"))
    assert table.require("ipda").header == "IPDA (g)"
    assert table.numbers(table.require("peak", unit="mW"), "mW") == [3]
