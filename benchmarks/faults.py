"""Kill a writer many times, and give each of the product's readers damaged files.

    python benchmarks/faults.py [--trials 200] [--only GROUP...] [--keep FOLDER]

A damaged file must give a result or a refusal. Anything else is a fault: a traceback, a hang, a
ledger that a refused command changed, or a campaign that no longer opens after it took the file.
Each fault is printed, and `--keep` saves the folder that caused it. POSIX only.
"""

import argparse
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import time
import traceback
import zlib
from collections import Counter, defaultdict
from contextlib import chdir
from pathlib import Path

import numpy as np

from campaign import Campaign
from fault_inputs import GROUPS, MIXTURE, Fault
from fault_uploads import upload_readers

READERS = GROUPS | {"uploads": upload_readers}
HANG_CPU_S = 30


class Hang(BaseException):
    """A trial used up its time. It is no `Exception`, so that the product cannot catch it."""


def write_for_ever(path, started):
    """Record specimens until killed."""
    lab = Campaign.open(path)
    started.set()
    while True:
        lab.record(1, {"tg": 100}, add=True)


def kills(folder, count):
    """Kill a writer at random moments, and count how often its ledger is whole and writable."""
    path, rng, outcomes = folder / "killed.yaml", np.random.default_rng(0), Counter()
    path.write_text(MIXTURE, encoding="utf-8")
    lab = Campaign.open(path)
    lab.next()
    start = lab.ledger_path.read_bytes()
    for _ in range(count):
        lab.ledger_path.write_bytes(start)
        started = multiprocessing.Event()
        writer = multiprocessing.Process(target=write_for_ever, args=(path, started))
        writer.start()
        started.wait()
        time.sleep(rng.uniform(0, 0.05))
        writer.kill()
        writer.join()
        outcomes["killed in mid-write"] += any(folder.glob(".*.tmp"))
        lab.record(1, note="still writable")
        outcomes["whole and writable"] += lab.ledger_path.read_bytes().startswith(start[:-4])
    return outcomes


def write_all(files, folder):
    """Fill a new folder with these files, by name."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def hang(*_):
    """Stop the trial, when the timer's signal comes."""
    raise Hang(f"no answer in {HANG_CPU_S} CPU seconds")


def trial(reader, content, folder):
    """Whether the reader accepts `content` as its target. A fault raises."""
    write_all(reader.files | {reader.target: content}, folder)
    signal.signal(signal.SIGPROF, hang)
    signal.setitimer(signal.ITIMER_PROF, HANG_CPU_S)
    try:
        with chdir(folder):
            return reader.use()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        shutil.rmtree(folder)


def describe(error):
    """A fault in one line, with the product's last line of code if it is a traceback."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "/campaign" in frame.filename]
    place = (
        "" if isinstance(error, Fault) or not own else f" at {own[-1].filename}:{own[-1].lineno}"
    )
    return f"{type(error).__name__}: {str(error)[:200]}{place}"


def damage(reader, trials, scratch, keep):
    """Count the verdicts on damaged copies of a reader's file. The sound file must be read."""
    if not trial(reader, reader.sound(), scratch / "sound"):
        raise Fault(f"{reader.name}: the sound {reader.target} was refused")
    verdicts, size = Counter(), len(reader.files[reader.target])
    for number in range(max(1, round(trials * reader.share))):
        rng = np.random.default_rng([zlib.crc32(f"{reader.name}{reader.target}".encode()), number])
        content = reader.damaged(rng)
        try:
            verdicts["read" if trial(reader, content, scratch / str(number)) else "refused"] += 1
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            verdicts["faults"] += 1
            label = f"{reader.target}-{size}-{number}"
            print(f"{reader.name} ({label}): {describe(error)}", file=sys.stderr)
            if keep:
                write_all(reader.files | {reader.target: content}, keep / label)
    return verdicts


def main():
    """Print a table of the verdicts, and exit with 1 if there was a fault."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200, help="for each file; fewer if slow")
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--only", nargs="+", choices=["kills", *READERS], metavar="GROUP")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    groups, total = arguments.only or ["kills", *READERS], Counter()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["CAMPAIGN_CACHE"] = str(scratch / "cache")
        if "kills" in groups:
            print(f"Of {arguments.kills} kills: {dict(kills(scratch, arguments.kills))}\n")
        print("| Input | Read | Refused with a message | Faults | CPU s |\n|---|---|---|---|---|")
        for group in (group for group in groups if group in READERS):
            rows = defaultdict(Counter)
            for reader in READERS[group]():
                began_s = time.process_time()
                rows[reader.name].update(damage(reader, arguments.trials, scratch, arguments.keep))
                rows[reader.name]["seconds"] += time.process_time() - began_s
            for label, row in rows.items():
                cells = (f"{row[key]:,.0f}" for key in ("read", "refused", "faults", "seconds"))
                print(f"| {label} | {' | '.join(cells)} |", flush=True)
                total.update(row)
    count = total["read"] + total["refused"] + total["faults"]
    print(f"\n{count:,} damaged files, {total['faults']} faults.")
    sys.exit(1 if total["faults"] else 0)


if __name__ == "__main__":
    main()
