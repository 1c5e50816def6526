"""From an instrument's file to the ledger."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from scipy.stats import norm

from .exports import DMA_HEADER, DSC_HEADER, heat_cool_heat, partly_cured, scan, sweep, table, write

LEDGER = Path("resin.ledger.json")


@pytest.fixture
def start(cli):
    def begin(outcomes):
        space = "space: {kind: mixture, components: [a, b]}"
        write(f"{space}\noutcomes: {outcomes}\ngoal: {{tg: max}}\n", "resin.yaml")
        cli("next", "resin", "--batch", 2)

    return begin


@pytest.fixture
def refused(cli):
    def message(*arguments):
        before = LEDGER.read_bytes()
        text = cli("record", *arguments, code=2).text
        assert LEDGER.read_bytes() == before
        return text

    return message


def dma_file(name, tg_c=120, hz=1):
    return write(table(DMA_HEADER, sweep(tg_c=tg_c, hz=hz)), name)


def dsc_file(name, rows=None):
    rows = partly_cured() if rows is None else rows
    return write(table(DSC_HEADER, rows, above=["Sample mass: 10 mg"]), name)


def results():
    events = json.loads(LEDGER.read_text(encoding="utf-8"))["events"]
    return {event["outcome"]: event for event in events if event["type"] == "result"}


def test_two_specimens_with_method_conditions_and_hashes(cli, start):
    start("{tg: {unit: °C, method: dma_tan_delta}}")
    paths = dma_file("a.txt", 120), dma_file("b.txt", 122)
    assert "Tg = 121 °C (mean of 2)" in cli("record", 1, "--dma", "a.txt", "--dma", "b.txt").text
    logged = results()["tg"]
    assert (logged["method"], logged["specimens"]) == ("dma_tan_delta", [120, 122])
    hashes = [(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths]
    assert [(file["name"], file["sha256"]) for file in logged["files"]] == hashes
    conditions = [(each["frequency_hz"], each["heating_rate_k_min"]) for each in logged["details"]]
    assert conditions == [(1, 2), (1, 2)]


def test_the_declared_method_and_unit_choose_the_value(cli, start):
    start("{tg: {unit: K, method: dma_onset}}")
    cli("record", 1, "--dma", dma_file("a.txt"))
    assert results()["tg"]["specimens"] == pytest.approx([373.15], abs=0.1)


def test_dsc_gives_tg_and_enthalpy(cli, start):
    start("{tg: {unit: °C}, enthalpy: {unit: J/g}}")
    cli("record", 1, "--dsc", dsc_file("a.txt"))
    tg, enthalpy = results()["tg"], results()["enthalpy"]
    assert (tg["method"], enthalpy["method"]) == ("dsc_midpoint", "dsc_enthalpy")
    assert tg["specimens"] + enthalpy["specimens"] == pytest.approx([20, 30], abs=0.3)
    assert tg["details"][0]["heating_rate_k_min"] == 10


def test_another_method_than_the_declared_one_is_refused(start, refused):
    start("{tg: {unit: °C, method: dma_tan_delta}}")
    assert "measured by dma_tan_delta" in refused(1, "--dsc", dsc_file("a.txt"))


def test_without_a_declared_method_the_first_one_holds(cli, start, refused):
    start("[tg]")
    cli("record", 1, "--dsc", dsc_file("a.txt"))
    assert "measured by dsc_midpoint" in refused(2, "--dma", dma_file("b.txt"))


def test_one_file_counts_once_under_any_name(cli, start, refused):
    start("[tg]")
    shutil.copy(dma_file("a.txt"), "copy.txt")
    assert "same file" in refused(1, "--dma", "a.txt", "--dma", "copy.txt")
    cli("record", 1, "--dma", "a.txt")
    assert "run 1" in refused(2, "--dma", "copy.txt")
    assert "run 1" in refused(1, "--dma", "copy.txt", "--add")


def test_a_bad_second_specimen_records_neither(start, refused):
    start("[tg]")
    good = ("--dma", dma_file("a.txt"))
    assert "edge of the scan" in refused(1, *good, "--dma", dma_file("b.txt", 210))
    assert "different frequencies" in refused(1, *good, "--dma", dma_file("b.txt", hz=10))


def test_reading_options_reach_the_reader(cli, start, refused):
    start("[tg]")
    write(table(("x", "y"), sweep(tg_c=120)[:, 1::4] + [273.15, 0]), "a.txt")
    assert "--column" in refused(1, "--dma", "a.txt")
    columns = ("--column", "temperature=x", "--column", "tan_delta=2")
    cli("record", 1, "--dma", "a.txt", *columns, "--unit", "temperature=K")
    assert results()["tg"]["specimens"] == [120]


def test_a_second_heating_is_named_and_can_be_chosen(cli, start):
    start("[tg]")
    path = dsc_file("a.txt", heat_cool_heat(60, 75, 75))
    assert "segment 3 shows a midpoint of 75.0" in cli("record", 1, "--dsc", path).text
    cli("record", 1, "--dsc", path, "--segment", 3, "--correct", "second heating")
    assert results()["tg"]["specimens"] == pytest.approx([75], abs=0.1)


def test_cooling_and_second_heating_are_methods_of_their_own(cli, start):
    start("{tg: {}, again: {method: dsc_second_heating}, cooled: {method: dsc_cooling}}")
    cli("record", 1, "--dsc", dsc_file("a.txt", heat_cool_heat(60, 70, 75)))
    found = {name: each["specimens"][0] for name, each in results().items()}
    assert found == pytest.approx({"tg": 60, "again": 75, "cooled": 70}, abs=0.3)


def test_a_second_heating_does_not_stand_in_for_the_first(start, refused):
    start("[tg]")
    message = refused(1, "--dsc", dsc_file("a.txt", heat_cool_heat(None, 75, 75)))
    assert "By dsc_second_heating, segment 3" in message


def test_a_doubtful_tg_is_stored_only_with_a_window(cli, start, refused):
    start("[tg]")
    path = dsc_file("a.txt", scan(lambda c: -0.12 * norm.cdf(c, 120, 8)))
    assert "--window 104..134" in refused(1, "--dsc", path)
    cli("record", 1, "--dsc", path, "--window", "105..135")
    assert results()["tg"]["specimens"] == pytest.approx([120], abs=2)
    assert results()["tg"]["details"][0]["window"] == [105, 135]


@pytest.mark.parametrize(("unit", "mean"), [("°C", "105"), ("°F", "221")])
def test_an_added_specimen_must_agree_with_those_on_record(cli, start, refused, unit, mean):
    start(f"{{tg: {{unit: {unit}}}}}")
    cli("record", 1, "--dma", dma_file("a.txt", 100))
    assert "disagree" in refused(1, "--dma", dma_file("b.txt", 116), "--add")
    assert "different frequencies" in refused(1, "--dma", dma_file("c.txt", 102, 10), "--add")
    assert f"Tg = {mean} " in cli("record", 1, "--dma", dma_file("d.txt", 110), "--add").text
