"""No command replaces a file that it did not write."""

import os
from pathlib import Path

import pytest

from tests.lab import MINIMAL, edit, fill, write, write_csv

SIMULATE = ["simulate", "--truth", "filled_0.csv", "--seeds", 1, "--runs", 3, "--workers", 1]
COMMANDS = {
    "out.csv": ["export", "--to"],
    "out.xlsx": ["predict", "a=1", "--to"],
    "out.json": ["export", "--format", "ax", "--to"],
    "out.html": ["report", "--html"],
    "out.png": [*SIMULATE, "--plot"],
}


@pytest.mark.parametrize(("name", "command"), COMMANDS.items())
def test_only_an_unchanged_output_is_replaced_without_force(cli, name, command):
    lab = fill(write(), 3)
    Path(name).write_text("mine")
    assert "--force" in cli(*command, name, code=2).text
    assert Path(name).read_text() == "mine"
    cli(*command, name, "--force")
    lab.add({"a": 1}, {"tg": 130})
    cli(*command, name)
    Path(name).write_bytes(edited := Path(name).read_bytes() + b" ")
    cli(*command, name, code=2)
    assert Path(name).read_bytes() == edited


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("target", ["lab.ledger.json", "lab.yaml", "allowed.csv", "ideas.csv"])
def test_not_even_force_replaces_a_ledger_or_an_input_through_a_link(cli, link, target):
    lab = fill(write(), 3)
    write_csv("allowed.csv", ["a", "b", "c"], [[1, 0, 0]])
    write_csv("ideas.csv", ["a", "b", "c"], [[0, 1, 0]])
    edit(lab, "c]", "c], candidates: allowed.csv")
    link(target, "out.csv")
    before = Path(target).read_bytes()
    said = cli("predict", "--table", "ideas.csv", "--to", "out.csv", "--force", code=2).text
    assert "would overwrite" in said
    assert Path(target).read_bytes() == before


def test_another_campaigns_ledger_is_never_replaced(cli):
    write(MINIMAL, "other").next()
    fill(write(), 3)
    Path("out.json").symlink_to("other.ledger.json")
    for name in ("out.json", "other.ledger.json", "new.ledger.json"):
        said = cli("export", "lab", "--format", "ax", "--to", name, "--force", code=2).text
        assert "would overwrite" in said


def test_a_plugins_output_goes_through_the_same_door(cli, shared_data):
    export = next((shared_data / "instruments" / "dma-epoxy-trios").iterdir())
    Path("plot.png").write_text("mine")
    assert "--force" in cli("analyze", "dma", export, "--plot", "plot.png", code=2).text
    cli("analyze", "dma", export, "--plot", "plot.png", "--force")
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")
