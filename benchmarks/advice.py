"""How far the advice holds in the simulated labs.

python benchmarks/advice.py run OUT [--labs ...] [--seeds N] [--tests ...]
python benchmarks/advice.py summary OUT

The product chooses its own runs, in rounds of four after the existing product, with data sheets
and a true direction. Each test of each lab and seed adds a line to OUT, so a stopped run resumes.

chance  The chance stated for the recommendation after each of the first four rounds, whether or
        not a run has passed, against the share of simulated batches that pass.
relax   From the start, one limit is 20 % beyond the best that the lab can do within the others.
        After six rounds, are the eased limits met in truth, and how much do they give away?

`chance` then goes on to a first pass, for two more tests:

twin    The passing run's second resin goes, and a twin comes: nine parts of it and one of the
        first resin. Does the next round of four have a pass? Does the swap?
luck    Thirty runs near the passing one are added, and the goal becomes the least cost within the
        limits. Does the best run truly pass, and does the cheapest that passed as measured?
"""

import argparse
import json
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import yaml
from scipy.stats import binomtest

from campaign import Campaign
from labs import LABS
from labs.lab import NEEDED_TO_WEIGH
from specification import BUDGET, GROUPS, ROUND, noise

BATCHES, BEYOND_REACH, OF_THE_FIRST = 200, 0.2, 0.1
ROUNDS_OF_CHANCE, ROUNDS_OF_CONFLICT = 4, 6


def opened(file, runs, folder):
    (path := Path(folder) / "lab.yaml").write_text(yaml.safe_dump(file, sort_keys=False), "utf-8")
    campaign = Campaign.open(path, warn=lambda text: None)
    for run in runs:
        failed = None if run["results"] else "a paste"
        campaign.add(run["inputs"], run["results"], failed=failed, confirm=True)
    return campaign


def values(lab, inputs, rng=None):
    return lab.values(lab.space.grams(inputs), inputs, rng)


def within(found, limits):
    met = [(low <= found[name]) & (found[name] <= high) for name, (low, high) in limits.items()]
    return np.all(met, axis=0) & ~found["paste"]


def share_passing(lab, inputs, limits, rng):
    return float(np.mean([within(values(lab, inputs, rng), limits) for _ in range(BATCHES)]))


def existing(lab, seed):
    return [lab.make(lab.existing, lab.space.grams(lab.existing), noise(seed, 0))]


def one_round(campaign, lab, runs, seed):
    for run in campaign.next(ROUND):
        runs.append(lab.make(run.inputs, run.weigh_g, noise(seed, len(runs))))
        results = runs[-1]["results"]
        campaign.record(run.id, results, failed=None if results else "a paste", confirm=True)


def chance(lab, seed, rng):
    runs = existing(lab, seed)
    with tempfile.TemporaryDirectory() as folder:
        campaign = opened(lab.campaign("direction") | {"seed": seed}, runs, folder)
        for _ in range(ROUNDS_OF_CHANCE):
            one_round(campaign, lab, runs, seed)
            first = campaign.recommend()[0]
            passing = share_passing(lab, first.inputs, lab.limits, rng)
            yield {"stated": first.chance, "passing": passing}
        while len(runs) < BUDGET and not any(run["passes"] for run in runs):
            one_round(campaign, lab, runs, seed)
    yield from twin(lab, runs, rng)
    yield from luck(lab, runs, rng)


def best_within_the_rest(lab, name, sign, rng):
    """The furthest that an outcome truly goes while the other limits hold."""
    rest = {other: ends for other, ends in lab.limits.items() if other != name}
    inputs = lab.space.draw(100_000, rng)
    for spread in [*np.geomspace(0.2, 0.005, 25), 0]:
        found = values(lab, inputs)
        worth = np.where(within(found, rest), sign * found[name], -np.inf)
        leaders = np.argsort(-worth)[: min(40, np.isfinite(worth).sum())]
        parents = {n: each[leaders].repeat(50) for n, each in inputs.items()}
        moved = lab.space.near(parents, spread, rng)
        inputs = {n: np.r_[each[leaders], moved[n]] for n, each in inputs.items()}
    return sign * worth.max()


def relax(lab, seed, rng):
    file, runs = lab.campaign("direction") | {"seed": seed}, existing(lab, seed)
    numbers = [name for name in file["outcomes"] if name not in lab.levels]
    name = numbers[seed % len(numbers)]
    end = int(not np.isfinite(lab.limits[name][0]))
    reach = best_within_the_rest(lab, name, sign := 1 - 2 * end, rng)
    limit = float(f"{reach + sign * BEYOND_REACH * abs(reach):.3g}")
    file["goal"][name] = {("min", "max")[end]: limit}
    limits = lab.limits | {name: (-np.inf, limit) if end else (limit, np.inf)}
    with tempfile.TemporaryDirectory() as folder:
        campaign = opened(file, runs, folder)
        for _ in range(ROUNDS_OF_CONFLICT):
            one_round(campaign, lab, runs, seed)
        advice = campaign.advice()
    yield {"case": name, "offers": len(advice.relax), "blocker": advice.blocker}
    for each in advice.relax:
        old, new = (lab.number(each.outcome, value) for value in (each.limit, each.to))
        eased = limits | {each.outcome: [new if e == old else e for e in limits[each.outcome]]}
        found = {"outcome": each.outcome, "said": each.chance}
        found["met"] = bool(within(values(lab, each.inputs), eased))
        if each.outcome == name:
            found["given"] = float((new - limit) / (reach - limit))
            found["beyond its own"] = float(
                (new - limit) / (values(lab, each.inputs)[name] - limit)
            )
        yield found


def twin(lab, runs, rng):
    if not (passed := [id for id, run in enumerate(runs, 1) if run["passes"]]):
        return
    file = lab.campaign("direction")
    base, shelf = next(iter(file["space"]["parts"].values()))["of"], file["materials"]
    first, *others = base
    old = max(others, key=runs[passed[0] - 1]["inputs"].get)
    if runs[passed[0] - 1]["inputs"][old] < 1e-6:  # it has only the first
        first, old = old, first

    def made(run):
        grams = dict(run.weigh_g)
        of_twin = grams.pop("twin", 0)
        grams[old] = (1 - OF_THE_FIRST) * of_twin
        grams[first] = grams.get(first, 0) + OF_THE_FIRST * of_twin
        return lab.make(run.inputs, grams, rng)

    with tempfile.TemporaryDirectory() as folder:
        campaign = opened(file, runs, folder)
        shelf["twin"] = {"like": old} | {
            key: (1 - OF_THE_FIRST) * shelf[old][key] + OF_THE_FIRST * shelf[first][key]
            for key in NEEDED_TO_WEIGH & shelf[old].keys() & shelf[first].keys()
        }
        shelf[old]["available"], base["twin"] = False, dict(base[old])
        campaign.path.write_text(yaml.safe_dump(file, sort_keys=False), "utf-8")
        next_round = [made(run) for run in campaign.next(ROUND)]
        swap = made(campaign.next(more=True, repeat=passed[0], swap={old: "twin"})[0])
    yield {"round": any(run["passes"] for run in next_round), "swap": swap["passes"]}


def luck(lab, runs, rng):
    if not (passed := [run["inputs"] for run in runs if run["passes"]]):
        return
    nearby = lab.space.near({n: np.full(30, value) for n, value in passed[0].items()}, 0.06, rng)
    each = [{name: float(column[i]) for name, column in nearby.items()} for i in range(30)]
    runs = [*runs, *(lab.make(inputs, lab.space.grams(inputs), rng) for inputs in each)]
    file = lab.campaign("direction")
    file["goal"]["cost"] = "min"
    with tempfile.TemporaryDirectory() as folder:
        best = runs[opened(file, runs, folder).status().best_run.id - 1]
    cheapest = min(
        (run for run in runs if run["results"] and not run["misses"]), key=lambda run: run["cost"]
    )
    yield {
        "best": best["passes"],
        "cheapest": cheapest["passes"],
        "dearer": best["cost"] / cheapest["cost"] - 1,
    }


TESTS = {"chance": chance, "relax": relax}


def lines(path):
    return [*map(json.loads, path.read_text("utf-8").splitlines())] if path.exists() else []


def run(options):
    labs = [lab for word in options.labs for lab in GROUPS.get(word, [word])]
    done = [each["of"] for each in lines(options.out)]
    for seed, lab, test in product(range(options.seeds), labs, options.tests):
        if [test, lab, seed] not in done:
            rng = np.random.default_rng([seed, 3])
            found = list(TESTS[test](LABS[lab], seed, rng))
            with options.out.open("a", encoding="utf-8") as file:
                file.write(json.dumps({"of": [test, lab, seed], "found": found}) + "\n")


def share(successes):
    if not successes:
        return "none"
    low, high = binomtest(sum(successes), len(successes)).proportion_ci(method="wilson")
    return f"{sum(successes)} of {len(successes)} ({low:.0%} to {high:.0%})"


def summary(options):
    found = [each for line in lines(options.out) for each in line["found"]]

    def column(key):
        return [each[key] for each in found if key in each]

    stated, passing = np.array(column("stated")), np.array(column("passing"))
    for low, high in ((0, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)):
        if (inside := (low <= stated) & (stated < high)).any():
            draws = np.random.default_rng(0).choice(passing[inside], (4000, inside.sum()))
            ends = np.percentile(draws.mean(axis=1), [2.5, 97.5])
            print(
                f"Stated {stated[inside].mean():.0%} for {inside.sum()} recommendations: "
                f"{passing[inside].mean():.0%} of batches pass ({ends[0]:.0%} to {ends[1]:.0%})"
            )
    cases = [each for each in found if "case" in each]
    print("The blocker is the tightened limit:", share([c["case"] == c["blocker"] for c in cases]))
    print("Conflicts with an offer:", share([count > 0 for count in column("offers")]))
    stated_for_offers = np.mean(column("said") or [np.nan])
    print(f"Relaxed limits truly met, stated as {stated_for_offers:.0%}:", share(column("met")))
    print("Given over needed, at most 1.5:", share([each <= 1.5 for each in column("given")]))
    for key, need in (
        ("given", "the lab's true best"),
        ("beyond its own", "the formulation offered"),
    ):
        ratios = np.round(sorted(column(key)) or [np.nan], 2)
        print(f"Given over what {need} needs: median {np.median(ratios):.2f} of {ratios}")
    print("A pass in the round after a twin:", share(column("round")))
    print("The swap alone passes:", share(column("swap")))
    print("The best run truly passes:", share(column("best")))
    print("The cheapest measured pass does:", share(column("cheapest")))
    print(f"The best run costs more by {np.mean(column('dearer') or [np.nan]):.1%} on average")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    running, summing = commands.add_parser("run"), commands.add_parser("summary")
    running.add_argument("--labs", nargs="+", choices=[*LABS, *GROUPS], default=["tuning"])
    running.add_argument("--seeds", type=int, default=8)
    running.add_argument("--tests", nargs="+", choices=list(TESTS), default=list(TESTS))
    for command, action in ((running, run), (summing, summary)):
        command.add_argument("out", type=Path)
        command.set_defaults(action=action)
    options = parser.parse_args()
    options.action(options)


if __name__ == "__main__":
    main()
