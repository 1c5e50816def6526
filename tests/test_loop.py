"""The commands of the daily loop, as a chemist types them."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from campaign import Campaign
from tests.lab import MINIMAL, edit, example, fill, write

TWO = "space: {kind: mixture, components: {a: {min: 0.3, max: 0.3}, b: {}}}\nbench: {batch_g: 10}\n"
PLAN = (
    MINIMAL
    + """phases:
  - {strategy: random, runs: 3}
  - {strategy: optimize, runs: 4, goal: {tg: extremes}, name: hunt}
"""
)


def ids(finished):
    return [run["id"] for run in finished.json["experiments"]]


def test_an_example_is_copied_and_its_printed_command_records(cli):
    first = cli("next", "amino_acids")
    assert str(Path("campaigns/amino_acids.ledger.json").absolute()) in first.out
    assert "Copied" in first.out
    assert "100.00" in first.out
    command = shlex.split(first.out.splitlines()[-1].replace("VALUE", "130.8"))
    assert "amino_acids" in cli(*command[1:]).out


def test_next_is_safe_to_repeat_and_batches_stop_at_a_phase_end(cli):
    write(PLAN)
    assert ids(cli("next", "--json")) == ids(cli("next", "--json")) == [1]
    assert ids(cli("next", "--more", "--json")) == [2]
    assert ids(cli("next", "--batch", 8, "--json")) == [1, 2, 3]
    assert "too few results" in cli("next", "--more").text
    cli("discard", 2)
    assert ids(cli("next", "--more", "--json")) == [4]


def test_the_plan_runs_to_its_end_with_extremes_in_turn(cli):
    lab = write(PLAN)
    while waiting := lab.next():
        lab.record(waiting[0].id, {"tg": 100 + 30 * waiting[0].inputs["a"]})
    runs = list(lab.logged().experiments.values())
    assert [run.phase for run in runs] == ["1"] * 3 + ["hunt"] * 4
    assert [run.goal["tg"] for run in runs[3:]] == ["max", "min", "max", "min"]
    assert all(run.predicted["tg"]["low"] < run.predicted["tg"]["high"] for run in runs[3:])
    assert "plan is complete" in cli("next").text
    assert (
        cli("next", "--goal", "tg=110..120", "--json").json["experiments"][0]["strategy"] == "steer"
    )


def test_a_requested_run_joins_those_waiting_and_counts_toward_no_phase(cli):
    lab = fill(write(PLAN), 6)
    lab.next()
    for _ in range(2):
        assert ids(cli("next", "--strategy", "explore", "--json")) == [8]
    assert ids(cli("next", "--json")) == [7, 8]
    assert [phase.waiting for phase in lab.status().phases] == [0, 1]


def test_the_same_seed_repeats_a_campaign_and_another_does_not():
    seeds = {"one": 1, "same": 1, "other": 2}
    one, same, other = (write(f"{MINIMAL}seed: {s}", n).next()[0].inputs for n, s in seeds.items())
    assert one == same != other


def test_the_model_uses_what_was_weighed(cli):
    lab = write(TWO + "outcomes: [tg]\ngoal: {tg: max}")
    assert lab.next()[0].weigh_g == {"a": 3.0, "b": 7.0}
    cli("record", 1, "--tg", 100, "--weighed", "a=3.04", "--weighed", "B=6,93 g")
    run = lab.logged().experiments[1]
    assert (run.weigh_g, run.weighed_g) == ({"a": 3.0, "b": 7.0}, {"a": 3.04, "b": 6.93})
    assert lab.table()["a"][0] == pytest.approx(3.04 / 9.97)


def test_weighed_masterbatches_are_converted_with_the_lot_they_were_made_from():
    lab = example()
    (run,) = lab.next()
    edit(lab, "eew: 187", "eew: 250")
    recorded = lab.record(run.id, {"tg": 100}, weighed=run.weigh_g)
    assert recorded.experiment.inputs == pytest.approx(run.inputs, abs=1e-9)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("130,8", 130.8), ("130.8 °C", 130.8), ("-56.3", -56.3), ("400 K", 126.85)],
)
def test_values_as_typed(cli, typed, stored):
    write().next()
    assert cli("record", 1, "--tg", typed, "--json").json["values"] == {"tg": stored}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--tg", "1308"], "Did you mean 130.8"),
        (["--tg", "nan"], "not a number"),
        (["--tg", "130 MPa"], "not °C"),
        (["--tgg", "130"], "Did you mean 'tg'"),
        (["--tg"], "no value"),
        (["--tg", "130", "131"], "not NAME=VALUE"),
        (["--tg", "130", "--correct", "oops"], "no Tg to correct"),
        (["--tg", "130", "--failed", "porous"], "no result"),
        (["--weighed", "z=1"], "not on its weigh sheet"),
        ([], "nothing to record"),
    ],
)
def test_a_mistake_exits_2_and_changes_nothing(cli, words, said):
    lab = write()
    lab.next()
    before = lab.ledger_path.read_bytes()
    assert said in cli("record", 1, *words, code=2).text
    assert lab.ledger_path.read_bytes() == before


def test_a_surprising_value_is_stored_and_flagged(cli):
    lab = fill(write(), 12)
    (run,) = lab.next()
    assert "far from the prediction" in cli("record", run.id, "--tg", 13.0).err
    assert lab.table()["tg"].iloc[-1] == 13.0


def test_a_second_value_needs_add_or_correct(cli):
    lab = write()
    lab.next()
    cli("record", 1, "--tg", 103.8)
    refusal = cli("record", 1, "--tg", 103.8, code=2).text
    assert "--add" in refusal
    assert "--correct" in refusal
    cli("record", 1, "--tg", 130.8, "--correct", "swapped digits")
    assert cli("record", 1, "tg=131.2", "--add", "--json").json["values"] == {"tg": 131.0}
    cli("undo")
    assert "corrected to 130.8" in cli("undo").text
    assert lab.table()["tg"].tolist() == [103.8]
    log = cli("log").text
    assert all(each in log for each in ("= 103.8", "swapped digits", "undid revision 3"))


def test_outcomes_may_arrive_on_different_days_and_clash_with_options(cli):
    write(MINIMAL.replace("[tg]", "[tg, note]"))
    assert "note=VALUE" in cli("next").out
    cli("record", 1, "--tg", 100)
    assert cli("record", 1, "note=4", "--json").json["values"] == {"tg": 100, "note": 4}


@pytest.mark.parametrize("command", [["discard", 1], ["undo"]])
def test_ids_are_never_reused_and_a_late_result_is_kept(cli, command):
    write().next()
    cli(*command)
    assert ids(cli("next", "--json")) == [2]
    assert "counts again" in cli("record", 1, "--tg", 99).err
    assert cli("status", "--json").json["measured"] == 1


def test_an_id_in_two_campaigns_is_refused_naming_both(cli, monkeypatch):
    write(name="one").next(3)
    write(name="two").next(4)
    Campaign.open("one").record(3, {"tg": 50})
    refusal = cli("record", 3, "--tg", 99, code=2).text
    assert all(f"campaign record 3 --tg 99 -c {name}" in refusal for name in ("one", "two"))
    assert "two" in cli("record", 4, "--tg", 99).out
    assert "-c one" in cli("undo", code=2).text
    assert cli("-c", "one", "status", "--json").json["campaign"] == "one"
    monkeypatch.setenv("CAMPAIGN", "two")
    assert "two" in cli("record", 3, "--tg", 99).out


def test_odd_names_stay_text(cli):
    names = ["l-arginine", "γ-GABA", "no", "1", "[bold]", "=A1", "<b>", "$x$"]
    listed = 'l-arginine, γ-GABA, no, 1, "[bold]", =A1, <b>, $x$'
    lab = fill(write(MINIMAL.replace("a, b, c", listed)), 7, lambda x: 100 + 50 * x["no"])
    sheet = cli("next", "--strategy", "random").out
    assert all(name in sheet for name in names)
    cli("record", 8, "--tg", 99, "--weighed", "=A1=3", "--note", "\x1b[31mred")
    assert "\x1b" not in cli("log").out
    assert ",'=A1," in cli("export").out
    assert (
        cli("predict", "=A1=0.5", "[bold]=0.5", "--json").json["predictions"][0]["inputs"]["=A1"]
        == 0.5
    )
    for table in ("out.csv", "out.xlsx"):
        cli("export", "--to", table)
        assert lab.import_table(table).known == 8
    cli("report", "--html", "page.html")
    assert "<b>" not in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "command",
    [["status"], ["log"], ["export"], ["report"], ["undo"], ["discard", 1], ["init", "new"]],
)
def test_json_is_one_value(cli, command):
    write().next()
    assert json.loads(cli(*command, "--json").out)["campaign"] in ("lab", "new")


def test_export_never_overwrites_a_ledger(cli):
    write().next()
    assert "overwrite" in cli("export", "--format", "ax", "--to", "lab.ledger.json", code=2).text


def run(*arguments, **variables):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, check=True, env=os.environ | variables)


@pytest.mark.parametrize("words", [["--help"], ["status"], ["record", "1", "--tg", "99"]])
def test_light_commands_load_no_numerics(words):
    example().next()
    imports = run("-X", "importtime", "-m", "campaign", *words).stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "sklearn", "pandas", "numpy", "rdkit"}


def test_a_legacy_code_page_and_a_pipe():
    write(MINIMAL.replace("a, b", "γ, b")).next()
    sheet = run("-m", "campaign", "next", PYTHONIOENCODING="cp437", NO_COLOR="1").stdout
    assert b"Total" in sheet
    assert b"\x1b" not in sheet
    assert max(map(len, sheet.splitlines())) <= 80
    assert "γ" in run("-m", "campaign", "export", PYTHONIOENCODING="cp437").stdout.decode()


@pytest.mark.parametrize(
    ("typed", "offered"), [("rep", "report"), ("next la", "lab"), ("next --ba", "--batch")]
)
def test_shell_completion(typed, offered):
    write()
    words = {"COMP_WORDS": f"campaign {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert (
        offered
        in run("-m", "campaign", _CAMPAIGN_COMPLETE="complete_bash", **words).stdout.decode()
    )
