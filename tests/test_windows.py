"""What Windows does differently, imitated on any system. See the `windows` fixture."""

import errno
import io
import json
import mimetypes
import os
import subprocess
import sys
from pathlib import Path
from threading import Timer

import pytest

from campaign import Campaign, files
from campaign.cli import main
from tests.lab import MINIMAL, fill, write, write_csv
from tests.md.simulated import density

RANDOM = MINIMAL + "phases: [{strategy: random}]\n"
# Checked against ntpath.isreserved below, where Python has it.
RESERVED = [
    *("CON", "nul.csv", "Aux.tar.gz", "prn .txt", "COM1", "lpt9.csv", "COM².csv", "conin$"),
    *("ends.", "ends ", "bell\a.csv"),
    *(f"a{character}b.csv" for character in '<>:"|?*'),
]
ALLOWED = ["console.csv", "com10.csv", "a.con", ".hidden", "γ 5% (2) [b].csv", "nul_1"]


@pytest.fixture
def lab(windows):
    (lab := write(RANDOM)).next()
    return lab


def drafts():
    return list(Path().glob(".*.tmp"))


def write_scan(name, tg_k):
    rows = [(kelvin, density(kelvin + 400 - tg_k)) for kelvin in range(600, 200, -5)]
    write_csv(name, ["Temperature (K)", "Density"], rows)


def test_a_wildcard_means_what_a_unix_shell_makes_of_it(cli, windows):
    Path("run [2]").mkdir()
    names = [str(Path("run [2]", name)) for name in ("a.csv", "b.csv")]
    for name, tg_k in zip(names, (380, 420), strict=True):
        write_scan(name, tg_k)
    Path("run [2]/~$a.csv").write_bytes(b"Excel's lock file")
    listed = cli("analyze", "md-tg", *names, "--json").json
    assert cli("analyze", "md-tg", "run [2]/*.csv", "--json").json == listed
    assert cli("analyze", "md-tg", "run*/?.csv", "--json").json == listed
    assert "No file matches" in cli("analyze", "md-tg", "*.txt", code=2).text


def test_a_pattern_for_one_file_must_match_one(cli, lab, monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    write_csv("old 1.csv", [*"abc", "tg"], [[1, 0, 0, 120]])
    cli("import", "~/old*.csv")
    assert lab.status().measured == 1
    write_csv("old 2.csv", [*"abc", "tg"], [[0, 1, 0, 90]])
    assert "2 files match" in cli("import", "old*.csv", code=2).text


def test_text_is_never_expanded(cli, lab):
    for note in ("*", "lab.*", "~", "%PATH%", "$PATH"):
        cli("record", 1, "--note", note)
        assert json.dumps(note).encode() in lab.ledger_path.read_bytes().splitlines()[-2]


@pytest.mark.skipif(os.name == "nt", reason="no such name can exist")
def test_elsewhere_a_star_is_a_letter_like_any_other(monkeypatch):
    monkeypatch.setattr(files, "_IS_WINDOWS", False)
    Path("a.csv").touch()
    assert files.expand_wildcards(Path("*.csv")) == [Path("*.csv")]


def test_a_result_waits_for_a_reader_of_the_ledger(cli, lab, monkeypatch):
    monkeypatch.setattr(files, "IN_USE_WAIT_S", 60)
    with lab.ledger_path.open("rb") as reader:
        monkeypatch.setattr(os, "fsync", lambda _: Timer(0.1, reader.close).start())
        cli("record", 1, "--tg", 99)
    assert lab.status().measured == 1


def test_a_reader_waits_while_the_ledger_is_replaced(cli, lab, monkeypatch):
    refusals, opener = [PermissionError(errno.EACCES, "Access is denied")] * 2, Path.open

    def open_file(path, *arguments, **options):
        if path.name == lab.ledger_path.name and refusals:
            raise refusals.pop()
        return opener(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_file)
    cli("record", 1, "--tg", 99)
    assert not refusals


def test_a_workbook_that_stays_open_is_refused_in_words(cli, lab, monkeypatch):
    monkeypatch.setattr(files, "IN_USE_WAIT_S", 0.05)
    cli("export", "--to", "runs.xlsx")
    before = Path("runs.xlsx").read_bytes()
    cli("record", 1, "--tg", 99)
    with Path("runs.xlsx").open("rb"):
        assert "has the file open" in cli("export", "--to", "runs.xlsx", code=2).text
    assert Path("runs.xlsx").read_bytes() == before
    assert not drafts()


def test_a_read_only_ledger_is_refused_and_leaves_no_draft(cli, lab, monkeypatch):
    monkeypatch.setattr(files, "IN_USE_WAIT_S", 0)
    lab.ledger_path.chmod(0o444)
    assert "Nothing was changed" in cli("record", 1, "--tg", 99, code=2).text
    assert not drafts()


def test_a_drive_without_modes_takes_a_result(cli, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    (lab := write(RANDOM)).next()
    monkeypatch.setattr(os, "chmod", refuse)
    monkeypatch.setattr(os, "chown", refuse, raising=False)
    cli("record", 1, "--tg", 99)
    assert lab.status().measured == 1


@pytest.mark.parametrize("name", [*RESERVED, *ALLOWED])
def test_portable_names(name):
    portable = files.portable_name(name)
    assert (portable == name) == (name in ALLOWED)
    assert files.portable_name(portable) == portable
    if sys.version_info >= (3, 13):
        from ntpath import isreserved

        assert isreserved(f"folder/{name}") == (name in RESERVED)
        assert not isreserved(f"folder/{portable}")


@pytest.mark.parametrize(
    "command",
    [("export", "--to", "nul.csv"), ("export", "--to", "run:2.csv"), ("init", "con")],
)
def test_a_reserved_name_is_refused(cli, lab, command):
    assert "cannot name a file" in cli(*command, code=2).text
    assert not [path for path in Path().rglob("*") if path.name.startswith(command[-1])]


def test_a_name_typed_in_other_capitals_gets_the_files_own(monkeypatch):
    Path("Lab.yaml").touch()
    monkeypatch.setattr(Path, "exists", lambda path: path.name.lower() == "lab.yaml")
    assert files.spelled_as_on_disk(Path("LAB.yaml")).name == "Lab.yaml"
    assert files.spelled_as_on_disk(Path("OTHER.yaml")).name == "OTHER.yaml"


def test_files_saved_by_notepad_or_checked_out_by_git(cli, windows):
    lab = fill(write(RANDOM.replace("a, b", "a, γ")), 2, truth=lambda inputs: 100)
    for path in (lab.path, lab.ledger_path):
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    cli("next")
    cli("record", 3, "--tg", 99, "--note", "ΔH ≥ 400")
    assert Campaign.open("lab").status().measured == 3
    assert "ΔH ≥ 400" in lab.ledger_path.read_text(encoding="utf-8")


def test_a_ledger_saved_in_the_local_code_page_is_refused_in_words(cli, lab):
    lab.record(1, note="80 °C")
    lab.ledger_path.write_text(lab.ledger_path.read_text(encoding="utf-8"), encoding="cp1252")
    assert "not saved as UTF-8" in cli("status", code=2).text


def test_redirected_output_keeps_every_letter(windows, monkeypatch):
    write(RANDOM.replace("a, b", "γ, b")).next()
    redirected = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr(sys, "stdout", redirected)
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    monkeypatch.setattr(sys, "argv", ["campaign", "sheet", "1"])
    for tuning in ("gc.freeze", "gc.set_threshold", "campaign.cli._hide_torch_notice"):
        monkeypatch.setattr(tuning, lambda *_: None)
    with pytest.raises(SystemExit, match="0"):
        main()
    assert "γ" in redirected.buffer.getvalue().decode("utf-8")


INTO_A_CLOSED_PIPE = """
import errno, io, os, sys
from campaign import cli, files

class Pipe(io.FileIO):
    def write(self, content):
        try:
            return super().write(content)
        except BrokenPipeError:
            raise OSError(errno.EINVAL, "Invalid argument") from None

files._IS_WINDOWS = True
reading, writing = os.pipe()
os.close(reading)
sys.stdout = io.TextIOWrapper(io.BufferedWriter(Pipe(writing, "w")))
cli.main()
"""


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_gives_no_traceback(lab, options):
    command = [sys.executable, "-c", INTO_A_CLOSED_PIPE, "log", *options]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")


def test_the_registry_cannot_change_the_type_of_a_script(monkeypatch):
    from campaign.web import server

    apps = []
    monkeypatch.setattr(
        server, "create_server", lambda app, sockets, **_: (apps.append(app), sockets[0].close())
    )
    expected = {"bench.js": "text/javascript", "bench.css": "text/css", "icon.svg": "image/svg+xml"}
    for name in expected:
        mimetypes.add_type("text/plain", Path(name).suffix)
    server.Server(Path(), "127.0.0.1", 0)
    for name, media_type in expected.items():
        with apps[0].test_client().get(f"/static/{name}") as response:
            assert response.mimetype == media_type


def test_an_instrument_file_may_be_a_pattern(cli, windows, shared_data):
    write("space: {kind: mixture, components: [a, b]}\noutcomes: [tg]\ngoal: {tg: max}\n").next()
    folder = shared_data / "instruments" / "dma-epoxy-trios"
    assert 140 < cli("record", 1, "--dma", folder / "*.txt", "--json").json["values"]["tg"] < 180


def test_no_system_starts_a_campaign_that_windows_could_not_open(cli):
    assert "cannot name a file" in cli("init", "aux", code=2).text
