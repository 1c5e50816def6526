"""Ledgers that release 0.2.0 wrote, against what that release printed for them.

The results in them are simulated. Later releases may print more keys, and word things otherwise.

formulation: lots and a new lot, weighed and imported grams, sources, a merge and an undo.
masterbatches: shares of epoxy groups, with an additive and an edit of the resin's EEW.
pairs: a varied ratio, and rows from the literature.
mixture: begun in format 1, with an additive and a variable in phr.
"""

import json
import shutil
from pathlib import Path

import pytest

from campaign import Campaign
from tests.old_words import in_todays_words

STORED = Path(__file__).parent / "fixtures" / "format_2"


@pytest.fixture(params=["formulation", "masterbatches", "pairs", "mixture"])
def expected(request, monkeypatch):
    for ending in (".yaml", ".ledger.json"):
        shutil.copy(STORED / f"{request.param}{ending}", f"old{ending}")
    shutil.copy(STORED / "paper.csv", ".")
    monkeypatch.setenv("LOGNAME", "lab")
    text = (STORED / f"{request.param}.expected.json").read_text(encoding="utf-8")
    return json.loads(in_todays_words(text))


def differences(now, then, path=""):
    """Where a JSON value no longer says what it did. New keys are no difference."""
    if isinstance(then, dict) and isinstance(now, dict):
        pairs = [(key, now.get(key, "missing"), value) for key, value in then.items()]
    elif isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        pairs = zip(range(len(then)), now, then, strict=True)
    elif path.endswith("cost") and now and then:
        # That release costed a run's plan with today's lots, and not the grams that it had.
        return differences(now / then == pytest.approx(1, abs=0.01), True, f"{path} ratio")
    else:
        is_same = now == (pytest.approx(then) if isinstance(then, float) else then)
        return [] if is_same else [f"{path} is {now}, and was {then}"]
    return [text for key, a, b in pairs for text in differences(a, b, f"{path}/{key}")]


def test_the_export_is_as_it_was(cli, expected):
    assert differences(cli("export", "--json").json["experiments"], expected["export"]) == []


def test_the_status_is_as_it_was(cli, expected):
    assert differences(cli("status", "--json").json, expected["status"]) == []


def test_the_sheets_are_as_they_were(cli, expected):
    sheets = cli("sheet", *(sheet["id"] for sheet in expected["sheets"]), "--json").json
    assert differences(sheets["experiments"], expected["sheets"]) == []


def test_reading_leaves_it_as_it_is(cli, expected):
    before = Path("old.ledger.json").read_bytes()
    assert differences(cli("log", "--json").json["revisions"], expected["log"]) == []
    cli("status")
    cli("export")
    assert Path("old.ledger.json").read_bytes() == before
    assert not list(Path().glob("*.bak"))


def test_the_first_write_keeps_the_old_file_and_every_event(cli, expected):
    before = Path("old.ledger.json").read_bytes()
    assert differences(cli("undo", "--json").json, expected["undo"]) == []
    rows = cli("export", "--json").json["experiments"]
    assert differences(rows, expected["export_after_undo"]) == []
    cli("record", 1, "--note", "a second write")
    after = json.loads(Path("old.ledger.json").read_text(encoding="utf-8"))
    old_events = json.loads(before)["events"]
    assert (after["format"], after["events"][: len(old_events)]) == (3, old_events)
    backups = {path.name: path.read_bytes() for path in Path().glob("*.bak")}
    assert backups == {"old.ledger.json.format-2.bak": before}


def test_a_copy_that_is_still_in_format_2_merges(expected):
    Path("laptop").mkdir()
    shutil.copy("old.ledger.json", "laptop")
    lines = Path("old.ledger.json").read_text(encoding="utf-8").splitlines()
    last = f'{{"rev": {expected["status"]["rev"]},'
    earlier = "\n".join(line for line in lines[:-1] if not line.startswith(last))
    Path("old.ledger.json").write_text(earlier.rstrip(",") + "\n]}\n", encoding="utf-8")
    ours = Campaign.open("old")
    ours.record(1, note="here")
    assert ours.merge("laptop/old.ledger.json").revisions == 1
    assert len(ours.logged().own_measured("tg")) == sum(
        row["status"] == "measured" and row["tg"] is not None and not row["source"]
        for row in expected["export"]
    )
