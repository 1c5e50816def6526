"""Fixtures for every test. `--imitate-windows` runs any of them under Windows' rules."""

import errno
import json
import os
import stat
import sys
import weakref
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking a failure can take minutes
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ERROR_PRIVILEGE_NOT_HELD = 1314
DAILY = """
    loop ledger format_2 merge_decisions naming result_check bench_slips balance_lines errors help
    spec titles data_sheets premixes_and_sides laws models counted_once scoring handover
    tables import import_columns import_sheets export_workbook written_results web/run_form
"""
"""The modules that `pytest -m "not slow"` runs, in about a minute. All others are marked slow."""


def pytest_addoption(parser):
    """Declare --imitate-windows."""
    parser.addoption(
        "--imitate-windows", action="store_true", help="Use the `windows` fixture, and no LAMMPS."
    )


def pytest_configure(config):
    """Hide LAMMPS in an imitation of Windows, where the md extra leaves it out."""
    if config.getoption("--imitate-windows"):
        sys.modules["lammps"] = None


def pytest_itemcollected(item):
    """Mark a test as slow unless its module is one of DAILY."""
    module = item.path.relative_to(ROOT / "tests").with_suffix("").as_posix()
    if module.replace("test_", "") not in DAILY.split():
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Skip a test that makes a symbolic link where Windows does not let this user make one."""
    try:
        return (yield)
    except OSError as error:
        if getattr(error, "winerror", None) == ERROR_PRIVILEGE_NOT_HELD:
            pytest.skip("symbolic links need Windows' Developer Mode")
        raise


@pytest.fixture
def windows(monkeypatch):
    """Imitate Windows for files that this process handles through pathlib.

    Text is Windows-1252 with CRLF unless the caller says otherwise. A file that is open or
    read-only can be neither replaced nor deleted. The product is told that it is on Windows.
    """
    opened = weakref.WeakKeyDictionary()
    real_open, real_replace, real_unlink = Path.open, Path.replace, Path.unlink

    def open_file(path, mode="r", buffering=-1, encoding=None, errors=None, newline=None):
        if "b" not in mode:
            encoding = "cp1252" if encoding in (None, "locale") else encoding
            newline = "\r\n" if newline is None and "r" not in mode else newline
        file = real_open(path, mode, buffering, encoding, errors, newline)
        opened[file] = path.resolve()
        return file

    def refuse_if_held(path):
        is_open = any(at == path.resolve() and not file.closed for file, at in [*opened.items()])
        if is_open or (path.exists() and not path.stat().st_mode & stat.S_IWUSR):
            raise PermissionError(errno.EACCES, "Access is denied", str(path))

    def replace(path, target):
        refuse_if_held(Path(target))
        return real_replace(path, target)

    def unlink(path, missing_ok=False):
        refuse_if_held(path)
        real_unlink(path, missing_ok)

    monkeypatch.setattr(Path, "open", open_file)
    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(Path, "unlink", unlink)
    monkeypatch.setattr("campaign.files._IS_WINDOWS", True)


@pytest.fixture(autouse=True)
def _windows_if_asked(request):
    if request.config.getoption("--imitate-windows"):
        request.getfixturevalue("windows")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["CAMPAIGN_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["COLUMNS"] = "80"
    os.environ.pop("CAMPAIGN", None)


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared_data():
    """The public measurements. Tests skip without them, except in CI."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CAMPAIGN_NEEDS_DATA") else pytest.skip)("no shared data")
    return folder


@dataclass
class Finished:
    """A command's exit code, standard output and standard error."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        """Standard output, parsed as JSON."""
        return json.loads(self.out)

    @property
    def text(self):
        """Both streams with line breaks undone, for finding a sentence."""
        return " ".join(f"{self.out} {self.err}".split())


@pytest.fixture
def cli(capsys):
    """`cli("next", "--json")` runs a command in-process and checks its exit code."""
    from campaign.cli import run

    def call(*arguments, code=0):
        capsys.readouterr()
        finished = Finished(run([str(argument) for argument in arguments]), *capsys.readouterr())
        assert code is None or finished.code == code, finished.text
        return finished

    return call
