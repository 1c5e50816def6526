"""Simulated DSC transitions on real baselines: how often the answer is right, withheld or wrong.

    python benchmarks/instrument_hard.py FOLDER [--seeds 80] [--list]

FOLDER holds the public instrument exports, which are not part of this repository. A run is wrong if
either its Tg or its enthalpy is. Seeds below 2000 were used while the method was developed.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from tests.thermal.hard_curves import KINDS, backgrounds, judge, simulate

VERDICTS = ("right", "withheld", "wrong")


def main():
    """Print the table of verdicts for each kind of case, and the overall rates."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=80)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--list", action="store_true", help="name the seeds that are wrong")
    arguments = parser.parse_args()
    grounds = backgrounds(arguments.folder)
    everything, clear = Counter(), Counter()
    print("| Simulated case | Right | Withheld | Wrong |\n|---|---|---|---|")
    for kind in KINDS:
        counts = Counter()
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
            run, case = simulate(kind, seed, grounds)
            verdict = judge(run, case)
            counts[verdict] += 1
            if case.is_clear:
                clear[verdict] += 1
            if arguments.list and verdict == "wrong":
                print(f"{kind}: seed {seed}", file=sys.stderr)
        everything += counts
        print("|", " | ".join([kind, *(str(counts[each]) for each in VERDICTS)]), "|")
    print(f"\nWrong: {everything['wrong'] / everything.total():.1%} of {everything.total()} runs.")
    print(f"Answered rightly: {clear['right'] / clear.total():.1%} of {clear.total()} clear runs.")


if __name__ == "__main__":
    main()
