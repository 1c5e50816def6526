"""Ledgers that release 0.1.0 wrote, against what that release printed for them."""

import json
import shutil
from pathlib import Path

import pytest

from campaign import Campaign
from tests.old_words import in_todays_words

STORED = Path(__file__).parent / "fixtures" / "format_1"


@pytest.fixture(params=["mixture", "amino_acids", "pairs"])
def expected(request, monkeypatch):
    for ending in (".yaml", ".ledger.json"):
        shutil.copy(STORED / f"{request.param}{ending}", f"old{ending}")
    monkeypatch.setenv("LOGNAME", "lab")
    text = (STORED / f"{request.param}.expected.json").read_text(encoding="utf-8")
    return json.loads(in_todays_words(text))


def old_columns(cli, expected_rows):
    rows = cli("export", "--json").json["experiments"]
    rows = [dict(list(row.items())[: len(expected_rows[0])]) for row in rows]
    # That release costed a run's plan with today's lots, and not the grams that it had.
    return [r | {"cost": pytest.approx(r["cost"], rel=0.01)} if r.get("cost") else r for r in rows]


def test_it_reads_as_it_did_and_stays_as_it_is(cli, expected):
    before = Path("old.ledger.json").read_bytes()
    assert old_columns(cli, expected["export"]) == expected["export"]
    assert cli("log", "--json").json["revisions"] == expected["log"]
    for rev, then in expected["at"].items():
        report = cli("report", "--at", rev, "--json").json
        waiting = [run["id"] for run in report["waiting"]]
        assert [report["measured"], waiting, report["highest"]["tg"]["id"]] == list(then.values())
    assert "before your edit" not in cli("next").text
    assert Path("old.ledger.json").read_bytes() == before
    assert not list(Path().glob("*.bak"))


def test_the_first_write_keeps_the_old_file(cli, expected):
    before = Path("old.ledger.json").read_bytes()
    assert cli("undo", "--json").json == expected["undo"] | {"campaign": "old"}
    assert old_columns(cli, expected["export"]) == expected["export_after_undo"]
    assert cli("log", "--json").json["revisions"][:-1] == [
        each | {"undone": each["undone"] or each["rev"] == expected["undo"]["undid"]}
        for each in expected["log"]
    ]
    cli("next", "--more")
    assert json.loads(Path("old.ledger.json").read_text(encoding="utf-8"))["format"] == 3
    assert [path.read_bytes() for path in Path().glob("*.bak")] == [before]


@pytest.mark.parametrize("expected", ["mixture"], indirect=True)
def test_a_started_campaign_keeps_its_bounds_and_gets_grams_for_its_phr(cli, expected):
    old, new = cli("next", "--batch", 2, "--json").json["experiments"]
    for sheet in (old, new):
        grams = sheet["weigh_g"]
        base = sum(grams[name] for name in ("resin", "rubber", "talc", "clay"))
        assert 100 * grams["accelerator"] / base == pytest.approx(
            sheet["inputs"]["accelerator_phr"], abs=0.011
        )
        assert 0.1 <= sheet["inputs"]["clay"] <= 0.5
    assert sum(new["weigh_g"].values()) == pytest.approx(50)
    Path("old.csv").write_text("resin,rubber,clay,cure_c,accelerator_phr,tg\n60,20,20,150,1,110\n")
    assert Campaign.open("old").import_table("old.csv").known == 1


def test_two_copies_of_an_old_ledger_merge(expected):
    Path("laptop").mkdir()
    for name in ("old.yaml", "old.ledger.json"):
        shutil.copy(name, "laptop")
    ours, theirs = Campaign.open("old"), Campaign.open("laptop/old.yaml")
    ours.record(1, note="here")
    theirs.record(2, note="there")
    assert ours.merge(theirs.ledger_path).changed == [2]


@pytest.mark.parametrize("expected", ["pairs"], indirect=True)
def test_an_old_run_costs_what_its_grams_do(cli, expected):
    prices = {n: m.price for n, m in Campaign.open("old").state().settings.space.materials.items()}
    grams = cli("sheet", 1, "--json").json["experiments"][0]["weigh_g"]
    spent = sum(prices[name] * mass for name, mass in grams.items())
    cost = cli("export", "--json").json["experiments"][0]["cost"]
    assert cost == pytest.approx(spent / sum(grams.values()), rel=1e-5)
