"""Naming a run where IDs and labels are both numbers, and naming a method."""

import shlex

import pytest

from campaign.errors import CampaignError
from tests.lab import MINIMAL, abc, edit, write


@pytest.fixture
def lab():
    """Runs 1, 2 and 3 are the samples 2, 3 and 007."""
    lab = write()
    for label, material in zip(("2", "3", "007"), "abc", strict=True):
        lab.add({material: 1}, label=label)
    return lab


@pytest.mark.parametrize(
    "words", ["record 3 --tg 99", "discard 3", "sheet 3", "next --repeat 3", "record 2 --note x"]
)
def test_a_number_that_could_be_two_runs_is_refused(cli, lab, words):
    before = lab.ledger_path.read_bytes()
    text = cli(*words.split(), code=2).text
    assert "id:" in text and "label:" in text
    assert lab.ledger_path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "id"), [("id:3", 3), ("label:3", 2), ("ID: 2", 2), ("007", 3), ("1", 1), (3, 3)]
)
def test_each_run_can_be_named(lab, name, id):
    assert lab.record(name, {"tg": 99}).experiment.id == id


def test_a_label_without_its_zeros_is_not_taken_for_the_id(lab):
    lab.next(7)
    assert lab.state().find("007").id == 3
    with pytest.raises(CampaignError, match=r"id:7 .* label:007"):
        lab.state().find("7")


def test_printed_commands_name_their_own_runs(cli, lab):
    for sheet in cli("sheet", "--json").json["experiments"]:
        words = shlex.split(sheet["record"].replace("VALUE", "99"))[1:]
        assert cli(*words, "--json").json["id"] == sheet["id"]
    assert "--repeat id:3" in " ".join(cli("sheet", "007").text.split())


def test_a_numbered_label_finds_its_campaign(cli, lab):
    write(MINIMAL, "other").next()
    assert cli("record", "007", "--tg", 99, "--json").json["campaign"] == "lab"


@pytest.mark.parametrize(
    ("method", "meant"),
    [
        ("dma_tandelta", "dma_tan_delta"),
        ("tan delta", "dma_tan_delta"),
        ("DSC", "dsc_midpoint"),
        ("dma_peak", "dma_loss_peak"),
        ("midpoint", "dsc_midpoint"),
    ],
)
def test_a_method_that_resembles_an_instruments_is_refused_at_its_line(method, meant):
    with pytest.raises(CampaignError, match=f"line 4.*{meant}"):
        abc(f"\n  tg:\n    method: {method}", "{tg: max}")


@pytest.mark.parametrize("method", ["ISO 4587", "tma", "DSC at 20 K/min", "shore_d", "gel timer"])
def test_a_lab_may_name_a_method_of_its_own(method):
    run = abc(f"{{tg: {{method: {method}}}}}", "{tg: max}").add({"a": 1}, {"tg": 99})
    assert run.results["tg"].method == method.lower().replace(" ", "_")


def test_a_started_campaign_keeps_its_method(monkeypatch):
    with monkeypatch.context() as before:
        before.setattr("campaign.spec.questions._unknown_method", lambda *_: ())
        lab = abc("{tg: {method: dsc}}", "{tg: max}")
        lab.add({"a": 1}, {"tg": 99})
    edit(lab, "tg: max", "tg: min")
    assert lab.add({"b": 1}, {"tg": 98}).id == 2
