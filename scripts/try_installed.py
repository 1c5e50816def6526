"""Use an installed `campaign` in a temporary folder: its commands, its plugins and its page.

Usage: python scripts/try_installed.py PATH/TO/campaign

It needs only Python's standard library. All the data that it gives the program are simulated.
"""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import chdir
from pathlib import Path
from urllib.parse import urljoin

CAMPAIGN_FILE = """
space: {kind: mixture, components: [a, b]}
outcomes: {tg: {unit: °C}}
goal: {tg: max}
"""
PAGES = ("", "runs", "runs/1", "sheets", "report", "data", "history", "setup")


def call(program: str, *words: str) -> str:
    """Run one command and return its output. It must succeed with no warning from a library."""
    print("campaign", *words, flush=True)
    done = subprocess.run([program, *words], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    assert not re.search(r"\wWarning: ", done.stderr), done.stderr
    return done.stdout


def write_csv(name: str, header: str, rows: list[tuple[float, ...]]) -> str:
    """Write a table, and return its name."""
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


def try_commands(program: str) -> None:
    """Take a campaign round the loop, on a blend whose Tg peaks at 62 % of a."""
    Path("lab.yaml").write_text(CAMPAIGN_FILE, encoding="utf-8")
    rows = [(a / 10, 1 - a / 10, 150 - 200 * (a / 10 - 0.62) ** 2) for a in range(11)]
    call(program, "import", write_csv("old.csv", "a,b,tg", rows))
    (run,) = json.loads(call(program, "next", "--json"))["experiments"]
    assert abs(run["inputs"]["a"] - 0.62) < 0.1, run
    call(program, "record", str(run["id"]), "--tg", "150")
    call(program, "report", "--html", "report.html")
    assert "<img" in Path("report.html").read_text(encoding="utf-8")
    call(program, "export", "--to", "runs.xlsx")
    call(program, "import", "runs.xlsx")


def try_plugins(program: str) -> None:
    """Run each of the three plugins once, with the data files that they ship."""
    assert "broken" not in call(program, "analyze", "--help")
    (run,) = json.loads(call(program, "next", "resin_hardener", "--json"))["experiments"]
    assert sum(run["weigh_g"].values()) > 0
    sweep = [
        (c, 20 + 2500 / (1 + math.exp((c - 110) / 4)), 0.02 + math.exp(-(((c - 120) / 10) ** 2)))
        for c in range(30, 200)
    ]
    write_csv("dma.csv", "Temperature (°C),Storage Modulus (MPa),Tan Delta", sweep)
    assert "120.0" in call(program, "analyze", "dma", "dma.csv")
    assert "Estimated CPU time" in call(program, "md", "run", "epoxy", "--estimate")


def visit(link: str) -> None:
    """Open a campaign's pages, and every static file that they name."""
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )

    def fetch(address: str) -> str:
        for _ in range(1500):
            with browser.open(urljoin(link, address), timeout=300) as response:
                if response.status == 200:
                    return str(response.read().decode())
                # 202: the model is being fitted, and the page says where to ask again.
                address = response.headers["Refresh"].partition("url=")[2]
            time.sleep(0.2)
        raise TimeoutError(address)

    pages = [fetch(link), fetch("/new"), *(fetch(f"/c/lab/{page}") for page in PAGES)]
    assert "resin_hardener" in pages[0]
    static = set(re.findall(r'"(/static/[^"]+)"', "".join(pages)))
    assert {Path(address).suffix for address in static} >= {".css", ".js", ".svg"}, static
    assert all(map(fetch, static))


def try_page(program: str) -> None:
    """Serve the folder on this computer alone, and visit it."""
    print("campaign serve", flush=True)
    command = [program, "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            visit(json.loads(server.stdout.readline())["url"])
        finally:
            server.terminate()


def main() -> None:
    """Try the program that the command line names."""
    found = shutil.which(sys.argv[1]) if len(sys.argv) == 2 else None
    if not found:
        sys.exit(__doc__)
    program = str(Path(found).absolute())
    for variable in ("PYTHONPATH", "CAMPAIGN"):
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        os.environ["CAMPAIGN_CACHE"] = str(Path(folder, "cache"))
        try_commands(program)
        try_plugins(program)
        try_page(program)
    print("It works.")


if __name__ == "__main__":
    main()
