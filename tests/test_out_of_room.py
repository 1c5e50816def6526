"""A ledger at its limit, a full disk, and text that is too long for a cell."""

import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from campaign import limits
from tests.lab import write

ON_A_SMALL_DISK = """
import resource
from campaign.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
main()
"""


def test_a_write_past_the_ledgers_limit_is_refused_and_the_ledger_still_opens(cli, monkeypatch):
    (lab := write()).next()
    before = lab.ledger_path.read_bytes()
    monkeypatch.setattr(limits, "FILE_BYTES", len(before) + 500)
    assert "over its limit" in cli("record", 1, "--note", "x" * 500, code=2).text
    assert lab.ledger_path.read_bytes() == before
    cli("record", 1, "--tg", 100)


@pytest.mark.skipif(os.name != "posix", reason="it limits the size of a file")
@pytest.mark.parametrize(
    ("options", "unbuffered"),
    [([], ""), ([], "1"), (["--json"], "1"), (["--to", "a.csv"], ""), (["--to", "a.xlsx"], "")],
)
def test_an_export_to_a_disk_that_fills_up_says_so(options, unbuffered):
    (lab := write()).next()
    lab.record(1, note="x" * 20_000)
    with Path("output").open("wb") as output:
        finished = subprocess.run(
            [sys.executable, "-B", "-c", ON_A_SMALL_DISK, "export", *options],
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            check=False,
        )
    assert (finished.returncode, "cannot be written" in finished.stderr) == (2, True)
    assert "Traceback" not in finished.stderr
    assert not list(Path().glob("*a.*"))


@pytest.mark.parametrize("note", ["x" * 32_768, "🧪" * 20_000], ids=["letters", "emoji"])
def test_a_note_that_is_too_long_for_excel_is_said_to_be_cut(cli, note):
    (lab := write()).next(2)
    lab.record(1, note="y" * 32_767)
    lab.record(2, note=note)
    assert "were cut: Note in row 3. A .csv" in cli("export", "--to", "runs.xlsx").text
    header, *rows = openpyxl.load_workbook("runs.xlsx").active.values
    whole, cut = (row[header.index("Note")] for row in rows)
    assert (whole, cut[:9], "Cut here" in cut) == ("y" * 32_767, note[:9], True)
    assert len(cut.encode("utf-16-le")) <= 2 * 32_767
    assert not cli("export", "--to", "runs.csv").err
    assert note in Path("runs.csv").read_text(encoding="utf-8-sig")
