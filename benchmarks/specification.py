"""Runs needed to meet a specification in nine simulated labs, beside BayBE.

python benchmarks/specification.py run KEEP campaign [--labs ...] [--settings ...] [--seeds N]
python benchmarks/specification.py run KEEP baybe --peers PYTHON [--labs ...] [--seeds N]
python benchmarks/specification.py summary KEEP
python benchmarks/specification.py show KEEP NAME LAB SETTING SEED
python benchmarks/specification.py time --peers PYTHON
python benchmarks/specification.py survey
python benchmarks/specification.py file LAB SETTING

A campaign starts from the result of an existing product, and goes in rounds of four. It counts the
runs to the end of the round in which one first meets every limit, as measured and in truth. It
stops at 32, and a failure counts as 40.

Each finished campaign is a line in KEEP/NAME.jsonl, so a stopped run resumes. After changing the
product, give another --name; after changing a lab, take another KEEP.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from labs import LABS, SETTINGS
from labs.contenders import Product, Random
from timing import ONE_THREAD, alternate, measure

ROUND, BUDGET, FAILURE = 4, 32, 40
TIMED_RESULTS = 17
GROUPS = {
    "tuning": [name for name, lab in LABS.items() if not lab.held_out],
    "held-out": [name for name, lab in LABS.items() if lab.held_out],
}


def contender(name):
    if name == "baybe":
        from labs.baybe_contender import Baybe

        return Baybe
    return {"campaign": Product, "random": Random}[name]


def noise(seed, number):
    """Every contender's nth run has the same errors of measurement."""
    return np.random.default_rng([seed, 1, number])


def one_campaign(kind, lab, setting, seed):
    """The first of its runs is the existing product, which is not counted."""
    runs, cpu_s = [lab.make(lab.existing, lab.space.grams(lab.existing), noise(seed, 0))], []
    with tempfile.TemporaryDirectory() as folder:
        chooser = kind(lab, setting, seed, folder)
        chooser.tell(runs[0])
        while len(cpu_s) * ROUND < BUDGET and not any(run["passes"] for run in runs):
            started = time.process_time()
            for inputs, grams in chooser.ask(ROUND):
                runs.append(lab.make(inputs, grams, noise(seed, len(runs))))
                chooser.tell(runs[-1])
            cpu_s.append(time.process_time() - started)
    return {
        **{"lab": lab.name, "setting": setting, "seed": seed},
        "count": len(cpu_s) * ROUND if any(run["passes"] for run in runs) else FAILURE,
        "pastes": sum(not run["results"] for run in runs),
        "cpu_s": cpu_s,
        "runs": runs,
    }


def kept(keep, name):
    """A contender's finished campaigns, by lab, setting and seed."""
    path = keep / f"{name}.jsonl"
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return {(each["lab"], each["setting"], each["seed"]): each for each in map(json.loads, lines)}


def run(options):
    python = options.peers or sys.executable
    if python != sys.executable or not ONE_THREAD.items() <= os.environ.items():
        # The later --peers wins, so that the new process does the work itself.
        os.execvpe(python, [python, *sys.argv, "--peers="], os.environ | ONE_THREAD)
    name, kind = options.name or options.contender, contender(options.contender)
    labs = [lab for word in options.labs for lab in GROUPS.get(word, [word])]
    settings = options.settings if kind is Product else ["neither"]
    options.keep.mkdir(parents=True, exist_ok=True)
    for seed, lab, setting in product(range(options.seeds), labs, settings):
        if (lab, setting, seed) not in kept(options.keep, name):
            done = one_campaign(kind, LABS[lab], setting, seed)
            with (options.keep / f"{name}.jsonl").open("a", encoding="utf-8") as file:
                file.write(json.dumps(done) + "\n")
            print(f"{name}, {lab}, {setting}, seed {seed}: {done['count']} runs", flush=True)


def ratio(pairs):
    """Of mean counts, as a geometric mean over labs, with a 95 % bootstrap interval.

    Each side is resampled alone and with all its seeds, since a seed shares only the noise.
    """
    if not all(len(side) > 1 for pair in pairs for side in pair):
        return ""
    rng = np.random.default_rng(0)

    def resampled(counts):
        return rng.choice(counts, (4000, len(counts))).mean(axis=1)

    middle = np.mean([np.log(np.mean(ours) / np.mean(theirs)) for ours, theirs in pairs])
    draws = np.mean([np.log(resampled(ours) / resampled(theirs)) for ours, theirs in pairs], axis=0)
    return "{:.2f} ({:.2f} to {:.2f})".format(*np.exp([middle, *np.percentile(draws, [2.5, 97.5])]))


def summary(options):
    found = defaultdict(list)
    for path in sorted(options.keep.glob("*.jsonl")):
        for (lab, setting, _), each in kept(options.keep, path.stem).items():
            found[path.stem, setting, lab].append(each)
    contenders, rows = list(dict.fromkeys(key[:2] for key in found)), []
    for title, labs in [*((lab, [lab]) for lab in LABS), *GROUPS.items()]:
        for name, setting in contenders:
            ours = [pd.DataFrame(found[name, setting, lab]) for lab in labs]
            if any(each.empty for each in ours):
                continue
            theirs = [[each["count"] for each in found["baybe", "neither", lab]] for lab in labs]
            pairs = list(zip((each["count"] for each in ours), theirs, strict=True))
            together = pd.concat(ours)
            rows.append(
                {
                    **{"Lab": title, "Contender": name, "Setting": setting},
                    "Campaigns": len(together),
                    "Mean runs": np.mean([each["count"].mean() for each in ours]),
                    "Never passed": (together["count"] == FAILURE).sum(),
                    "Pastes": together["pastes"].mean(),
                    "CPU s a round": together["cpu_s"].explode().astype(float).median(),
                    "Over BayBE's": "" if name == "baybe" else ratio(pairs),
                }
            )
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.1f}".format))


def show(options):
    """One campaign, run by run."""
    runs = kept(options.keep, options.name)[options.lab, options.setting, options.seed]["runs"]
    inputs = pd.DataFrame(each["inputs"] for each in runs)
    results = pd.DataFrame(
        (each["results"] or {})
        | {"cost": each["cost"]}
        | {key: " ".join(each.get(key, ["paste"])) for key in ("misses", "truly_misses")}
        for each in runs
    )
    print("Limits:", LABS[options.lab].campaign("neither")["goal"])
    for table in (inputs, results):
        print(table.to_string(float_format=lambda value: f"{round(value, 2):g}", na_rep=""))


def cold_baybe(options):
    """What `time` runs in the peers' environment."""
    chooser = contender("baybe")(LABS[options.lab], "neither", 0, None)
    for each in json.loads(options.runs.read_text("utf-8")):
        chooser.tell(each)
    print(chooser.ask(ROUND))


def time_round(options):
    """One cold round of four, from the same random runs: six measured outcomes and the cost."""
    lab = LABS[options.lab]
    drawn = Random(lab, "neither", 0, None).ask(TIMED_RESULTS)
    runs = [lab.make(*each, noise(0, number)) for number, each in enumerate(drawn)]

    def ours():
        with tempfile.TemporaryDirectory() as folder:
            chooser = Product(lab, options.setting, 0, folder)
            for each in runs:
                chooser.tell(each)
            command = [sys.executable, "-m", "campaign", "next", lab.name, "--batch", ROUND]
            return measure(command, cwd=folder)

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "runs.json").write_text(json.dumps(runs), "utf-8")
        theirs = [options.peers, __file__, "cold-baybe", lab.name, path]
        times = alternate({"campaign": ours, "BayBE": theirs}, options.rounds)
    table = pd.DataFrame(times, index=["CPU s", "Peak MiB"])
    print(table.assign(ratio=table["campaign"] / table["BayBE"]).round(2))


def survey(options):
    """Per cent of each space that is paste, that passes, and that meets each limit."""
    for name, lab in LABS.items():
        shares = lab.survey(options.draws, np.random.default_rng(0))
        print(f"{name}:", ", ".join(f"{key} {100 * each:.3g} %" for key, each in shares.items()))


def file(options):
    print(LABS[options.lab].campaign_yaml(options.setting), end="")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    positional = {
        "keep": {"type": Path},
        "runs": {"type": Path},
        "contender": {"choices": ["campaign", "baybe", "random"]},
        "lab": {"choices": list(LABS)},
        "setting": {"choices": SETTINGS},
        "seed": {"type": int},
    }

    def command(name, action, *arguments):
        each = commands.add_parser(name, description=action.__doc__)
        each.set_defaults(action=action)
        for argument in arguments:
            each.add_argument(argument, **positional.get(argument, {}))
        return each.add_argument

    peers = "a Python with BayBE and PyYAML installed"
    option = command("run", run, "keep", "contender")
    option("--labs", nargs="+", choices=[*LABS, *GROUPS], default=["tuning"])
    option("--settings", nargs="+", choices=SETTINGS, default=SETTINGS)
    option("--seeds", type=int, default=8)
    option("--name", help="what to call the results; by default, the contender")
    option("--peers", help=peers)
    option = command("time", time_round)
    option("--peers", required=True, help=peers)
    option("--lab", choices=list(LABS), default="casting")
    option("--setting", choices=SETTINGS, default="direction")
    option("--rounds", type=int, default=3)
    command("summary", summary, "keep")
    command("show", show, "keep", "name", "lab", "setting", "seed")
    command("survey", survey)("--draws", type=int, default=400_000)
    command("file", file, "lab", "setting")
    command("cold-baybe", cold_baybe, "lab", "runs")
    options = parser.parse_args()
    options.action(options)


if __name__ == "__main__":
    main()
