"""The bench page's speed, safety with many writers, and memory. Data are simulated.

python benchmarks/web.py --peers PYTHON [--rounds 3]

A page's CPU seconds are the server's. They are set against whole commands, each on one thread.
"""

import argparse
import json
import os
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psutil

from campaign import Campaign
from speed import ADHESIVE, MIXTURE, prepared, with_random_runs
from timing import ONE_THREAD, alternate, cold_suggestion, measure

COMMAND = [sys.executable, "-m", "campaign"]
PEOPLE, WRITES, REQUESTS = 10, 20, 1000


class Visitor:
    """A browser with no scripts, which gets its cookie from the server's `link`."""

    def __init__(self, link, name="Ana"):
        self.link, self.name, self.root = link, name, link.partition("/?")[0]
        self.browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        self.browser.open(link).read()
        self.start_id = None

    def open(self, path, body=None):
        """Return the finished page, after any progress pages. A refusal raises HTTPError."""
        response = self.browser.open(self.root + path, body)
        if response.status == 202:
            return self.open(response.headers["Refresh"].partition("url=")[2])
        return response.read().decode()

    def send(self, path, **values):
        """Post a form with these fields, and return the page that follows."""
        if self.start_id is None:
            self.start_id = re.search(r'name="once" value="(\w+)', self.open("/name"))[1]
        once = f"{self.start_id}-{secrets.token_hex(8)}"
        return self.open(path, urlencode({"who": self.name, "once": once, **values}).encode())


@contextmanager
def serving(lab):
    """Serve a campaign's folder on loopback, and yield the warm process and a first visitor."""
    command = [*COMMAND, "serve", lab.path.parent, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD) as process:
        try:
            visitor = Visitor(json.loads(process.stdout.readline())["url"])
            visitor.open("/analyses")  # it waits for the numerics to be loaded
            yield psutil.Process(process.pid), visitor
        finally:
            process.terminate()


def timed(server, work, times, before=lambda: None):
    """Return the server's mean CPU seconds and the median wait for `work`, over `times` rounds.

    One more round comes first and is not counted. `before` runs ahead of each, untimed.
    """
    cpu, waited = [], []
    for _ in range(times + 1):
        before()
        start = sum(server.cpu_times()[:2]), time.perf_counter()
        work()
        cpu.append(sum(server.cpu_times()[:2]) - start[0])
        waited.append(time.perf_counter() - start[1])
    return statistics.mean(cpu[1:]), statistics.median(waited[1:])


def print_row(name, used, against, seconds):
    """Print a result of `timed`, with its ratio to the `seconds` that `against` takes."""
    cpu, waited = used
    print(f"| {name} | {cpu:.3f} | {waited:.3f} | {cpu / seconds:.3f} of {against} |", flush=True)


def plain_pages(lab, status_s):
    """Time the pages that need no model."""
    with serving(lab) as (server, ana):
        for path in ("/", *(f"/c/lab/{end}" for end in ("", "runs", "runs/1", "history", "setup"))):
            print_row(path, timed(server, lambda path=path: ana.open(path), 30), "status", status_s)


def model_pages(lab, name, baybe_s):
    """Time a suggestion, a what-if, and the first what-if after a new result."""
    with serving(lab) as (server, ana):

        def change_a_result():
            """So that each model is fitted afresh, to as many results as before."""
            for run in lab.state().with_status("waiting"):
                lab.discard(run.id)
            values = lab.state().experiments[1].values
            lab.record(1, {n: value - 0.01 for n, value in values.items()}, correct="timing")

        def suggest():
            assert "1 new run to make" in ana.send("/c/lab/next", count=1)

        used = timed(server, suggest, 7, change_a_result)
        print_row(f"a suggestion, {name}", used, "BayBE", baybe_s)
        ids = iter(range(1, 35))
        used = timed(server, lambda: ana.open(f"/c/lab/what-if?like={next(ids)}"), 30)
        print_row(f"a what-if, {name}", used, "BayBE", baybe_s)
        used = timed(server, lambda: ana.open("/c/lab/what-if"), 5, change_a_result)
        print_row("the first what-if after a new result", used, "BayBE", baybe_s)


def long_list(lab):
    """Time the list of runs of a large campaign, also straight after a write."""
    status_s = measure([*COMMAND, "status", lab.path])[0]
    with serving(lab) as (server, ana):
        for name, query in {"": "", ", sorted and filtered": "sort=y&low=90&words=%25"}.items():
            used = timed(server, lambda query=query: ana.open(f"/c/lab/runs?{query}"), 10)
            print_row(f"the list of 5,000 runs{name}", used, "their status", status_s)
        writers = {
            "the page": lambda: ana.send("/c/lab/runs/1", note="x"),
            "a terminal": lambda: lab.record(1, note="x"),
        }
        for name, write in writers.items():
            used = timed(server, lambda: ana.open("/c/lab/runs"), 5, write)
            print_row(f"the same, after a write by {name}", used, "their status", status_s)


def many_writers(lab):
    """Have ten visitors and a terminal write notes at once, and count any lost or doubled."""
    with serving(lab) as (_, ana):

        def write(person):
            visitor = Visitor(ana.link, f"person {person}")
            for i in range(WRITES):
                note = f"{person}.{i}"
                if person == PEOPLE:
                    measure([*COMMAND, "record", 1, "--note", note, "-c", lab.path])
                else:
                    visitor.send("/c/lab/runs/1", note=note)

        with ThreadPoolExecutor(PEOPLE + 1) as pool:
            list(pool.map(write, range(PEOPLE + 1)))
    notes = Campaign.open(lab.path).state().experiments[1].notes
    sent = {f"{person}.{i}" for person in range(PEOPLE + 1) for i in range(WRITES)}
    lost, doubled = len(sent - set(notes)), len(notes) - len(set(notes))
    print(f"Ten people and a terminal: {len(sent)} writes, {lost} lost, {doubled} doubled.")


def memory(lab):
    """Print the server's resident memory after each thousand requests."""
    ends = ["", "runs", "runs/1", "history", "setup", "data", "compare?id=1&id=2", "report"]
    paths = [f"/c/lab/{end}" for end in (*ends, "recommendation", "what-if")]
    with serving(lab) as (server, ana):
        mib = []
        for _ in range(3):
            for i in range(REQUESTS):
                ana.open(paths[i % len(paths)])
            mib.append(server.memory_info().rss / 2**20)
    print(f"Memory after each {REQUESTS} requests (MiB): {', '.join(f'{m:.1f}' for m in mib)}.")


def main():
    """Run every measurement in a temporary folder, and print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="A Python that has BayBE.")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CAMPAIGN_CACHE"] = str((root := Path(folder)) / "cache")
        mixture = prepared(root, "mixture", MIXTURE, 35)
        adhesive = with_random_runs(prepared(root, "glue", ADHESIVE.read_text("utf-8")), 35)
        commands = {
            "BayBE": cold_suggestion(options.peers, root),
            "status": [*COMMAND, "status", adhesive.path],
        }
        seconds = {name: used[0] for name, used in alternate(commands, options.rounds).items()}
        print(
            f"BayBE's cold suggestion: {seconds['BayBE']:.2f} s; status: {seconds['status']:.2f} s"
        )
        print("| Page | CPU (s) | Wait (s) | CPU ratio |\n|---|---|---|---|")
        plain_pages(adhesive, seconds["status"])
        model_pages(mixture, "BayBE's problem", seconds["BayBE"])
        model_pages(adhesive, "the adhesive example", seconds["BayBE"])
        long_list(prepared(root, "long", MIXTURE, 5000))
        many_writers(adhesive)
        memory(mixture)


if __name__ == "__main__":
    main()
