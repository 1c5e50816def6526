"""The ledger on disk: its format, damage, crashes and several writers."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import get_args

import pytest

from campaign import Campaign, CampaignError
from campaign.api import suggesting
from campaign.ledger.events import AnyEvent
from tests.lab import MINIMAL, fill, write

FIXTURES = Path(__file__).parent / "fixtures"
WRITER = """
import sys
from campaign import Campaign
lab = Campaign.open("lab.yaml")
print(flush=True)
while True:
    lab.record(1, note="x" * 2000)
"""


def test_one_event_a_line_and_one_revision_a_command():
    lab = write()
    lab.next(3)
    lab.record(1, {"tg": 100}, note="fine")
    document = json.loads(text := lab.ledger_path.read_text("utf-8"))
    assert document["format"] == 3
    assert [event["rev"] for event in document["events"]] == [1, 1, 1, 1, 2, 2]
    assert [json.loads(line.rstrip(",")) for line in text.splitlines()[1:-1]] == document["events"]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:-30], "cut short"),
        (lambda text: "", "empty"),
        (lambda text: text.replace("\n{", "\n<<<<<<< HEAD\n{", 1), "merge markers"),
        (lambda text: text.replace('"format": 3', '"format": 4'), "newer"),
        (lambda text: text.replace('"suggested"', '"teleported"'), "unknown type 'teleported'"),
        (lambda text: text.replace("[100.0]", "[NaN]"), "NaN"),
        (lambda text: text.replace("[100.0]", '["x"]'), "specimens"),
        (lambda text: text.replace('"rev": 2', '"rev": 7'), "revision 7 follows"),
        (lambda text: "[" * 100_000, "damaged"),
    ],
)
def test_a_damaged_ledger_is_refused_by_name_and_left_alone(cli, damage, said):
    lab = write()
    lab.next()
    lab.record(1, {"tg": 100})
    lab.ledger_path.write_text(damaged := damage(lab.ledger_path.read_text("utf-8")), "utf-8")
    for command in (["next"], ["record", 1, "--tg", 5, "--add"], ["status"], ["undo"]):
        text = cli(*command, code=2).text
        assert said in text
        assert "lab.ledger.json" in text
    assert lab.ledger_path.read_text("utf-8") == damaged


@pytest.mark.parametrize("indent", [None, 2])
def test_unknown_fields_survive(indent):
    lab = write()
    lab.next()
    document = json.loads(lab.ledger_path.read_text("utf-8")) | {"project": "X"}
    document["events"][1]["oven"] = 3
    lab.ledger_path.write_text(json.dumps(document, indent=indent))
    lab.record(1, {"tg": 100})
    lab.record(1, note="again")
    after = json.loads(lab.ledger_path.read_text("utf-8"))
    assert (after["project"], after["events"][:2]) == ("X", document["events"])


def test_the_manual_has_every_event_and_field():
    manual = (FIXTURES.parents[1] / "docs" / "ledger.md").read_text(encoding="utf-8")
    for kind in get_args(AnyEvent):
        names = [*kind.model_fields, *get_args(kind.model_fields["type"].annotation)]
        assert [name for name in names if f"`{name}`" not in manual] == []


@pytest.mark.slow
def test_twenty_processes_recording_at_once_lose_nothing():
    lab = write(MINIMAL + "phases: [{strategy: random}]")
    lab.next(20)
    commands = [["record", str(id), "--tg", str(100 + id)] for id in range(1, 21)]
    writers = [subprocess.Popen([sys.executable, "-m", "campaign", *each]) for each in commands]
    assert [writer.wait() for writer in writers] == [0] * 20
    assert lab.table()["tg"].tolist() == list(range(101, 121))


@pytest.mark.slow
def test_a_killed_writer_leaves_a_whole_ledger_and_no_lock():
    lab = write()
    lab.next()
    for delay in range(6):
        before = lab.files.events()
        with subprocess.Popen([sys.executable, "-c", WRITER], stdout=subprocess.PIPE) as writer:
            writer.stdout.readline()
            time.sleep(0.05 + delay / 137)
            writer.kill()
        lab.record(1, note="after")
        assert lab.files.events()[: len(before)] == before
    assert not list(Path().glob(".*.tmp"))


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_leaves_the_old_ledger(cli, monkeypatch, code):
    def refuse(descriptor):
        raise OSError(code, os.strerror(code))

    lab = write()
    lab.next()
    before = lab.ledger_path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", refuse)
        assert "Nothing was changed" in cli("record", 1, "--tg", 99, code=2).text
    assert lab.ledger_path.read_bytes() == before
    assert not list(Path().glob(".*.tmp"))
    cli("record", 1, "--tg", 99)


def test_ctrl_c_during_a_fit_changes_nothing(cli, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    lab = fill(write(), 6)
    before = lab.ledger_path.read_bytes()
    monkeypatch.setattr("campaign.models.posterior.scipy_minimize", interrupt)
    assert "Traceback" not in cli("next", code=130).text
    assert lab.ledger_path.read_bytes() == before


def test_a_suggestion_overtaken_by_another_is_not_written_twice(monkeypatch):
    lab, choose = write(), suggesting.Chooser.choose

    def overtaken(*arguments, **options):
        monkeypatch.setattr(suggesting.Chooser, "choose", choose)
        Campaign.open("lab").next()
        return choose(*arguments, **options)

    monkeypatch.setattr(suggesting.Chooser, "choose", overtaken)
    assert [run.id for run in lab.next()] == [1]
    assert len(lab.table()) == 1


def test_no_new_ledger_starts_beside_one_whose_file_was_renamed():
    lab = write()
    lab.next()
    lab.path.rename("renamed.yaml")
    with pytest.raises(CampaignError, match=r"rename the ledger to renamed\.ledger\.json"):
        Campaign.open("renamed").next()


def test_the_stored_ledger_of_format_1_opens_whole(cli):
    shutil.copy(FIXTURES / "format_1.ledger.json", ".")
    events = json.loads(Path("format_1.ledger.json").read_text(encoding="utf-8"))["events"]
    kinds = "settings suggested added result weighed note failed discarded phase_ended undo"
    assert {event["type"] for event in events} == set(kinds.split())
    rows = cli("export", "--json").json["experiments"]
    assert [(row["id"], row["status"], row["tg"]) for row in rows] == [
        (1, "measured", 130.8),
        (2, "failed", None),
        (3, "discarded", None),
        (4, "measured", 101.0),
        (5, "measured", 95.5),
        (6, "waiting", None),
    ]
    assert cli("report", "--json").json["best"]["tg"]["id"] == 1


def test_a_merge_does_not_pool_opposite_limits():
    (ours := write()).next()
    Path("laptop").mkdir()
    for path in (ours.path, ours.ledger_path):
        shutil.copy(path, "laptop")
    theirs = Campaign.open("laptop/lab.yaml")
    ours.record(1, {"tg": ">200"})
    theirs.record(1, {"tg": "<20"})
    with pytest.raises(CampaignError, match=r">200 here, Tg = <20 there, which cannot both"):
        ours.merge(theirs.ledger_path, keep={None: "both"})
    assert ours.logged().experiments[1].values == {"tg": ">200"}
