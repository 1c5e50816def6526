"""Random days in two copies of a ledger, against a model that keeps a snapshot of their last merge.

The model knows nothing of events. A sample is known by its share of `a`, and no two measurements
are equal, so one that is lost, doubled or brought back shows.
"""

import os
import random
import shutil
from copy import deepcopy
from itertools import count
from pathlib import Path

import pytest

from campaign import Campaign, CampaignError
from tests.lab import MINIMAL, write, write_csv

OUTCOMES = ("tg", "shear")
SHEET = {share: 100.0 + share for share in (10, 20, 30, 40)}
SEEDS = int(os.environ.get("CAMPAIGN_EXAMPLES", 25))
SIDES = ("ours", "theirs")
OUT = {"absent", "discarded"}  # an undone run and a discarded one both count for nothing
ABSENT = {"status": "absent", "tg": set(), "shear": set()}


class Copy:
    """One folder, with what its ledger should say, and what was `touched` since the last merge."""

    def __init__(self, lab):
        self.lab, self.samples, self.touched, self.earlier = lab, {}, set(), []

    def runs(self):
        runs = self.lab.logged().experiments.values()
        standing = [run for run in runs if run.status != "undone"]
        by_share = {round(100 * run.inputs["a"]): run for run in standing}
        assert len(by_share) == len(standing), "a run is doubled"
        return by_share

    def read(self):
        samples = {}
        for share, run in self.runs().items():
            status = run.status if run.status in ("failed", "discarded") else "counts"
            samples[share] = deepcopy(ABSENT) | {"status": status}
            for name, result in run.results.items():
                samples[share][name] = set(result.specimens)
                assert len(samples[share][name]) == len(result.specimens), "a specimen is doubled"
        return samples

    def becomes(self, samples):
        self.touched |= {
            (share, key)
            for share in self.samples | samples
            for key in ABSENT
            if self.samples.get(share, ABSENT)[key] != samples.get(share, ABSENT)[key]
        }
        self.samples = samples

    def did(self, changes):
        if changes:
            self.earlier.append(self.samples)
            self.becomes(
                self.samples | {s: self.samples.get(s, ABSENT) | c for s, c in changes.items()}
            )


def expected(base, ours, theirs, both_touched):
    """What a merge must give for one sample without asking; None if it may ask."""
    merged = {}
    for key in ABSENT:
        old, here, there = base[key], ours[key], theirs[key]
        if here == there:
            merged[key] = here
        elif key not in both_touched:
            merged[key] = there if here == old else here
        elif key != "status" and old and old < here and old < there:
            merged[key] = here | there
        else:
            return None
    for one, other in ((ours, theirs), (theirs, ours)):
        is_given_up = one["status"] not in ("counts", base["status"])
        if is_given_up and any(other[name] != base[name] for name in OUTCOMES):
            return None
    return merged


class Days:
    def __init__(self, seed):
        self.rng, self.shares = random.Random(seed), count(41)
        self.values = (100 + step / 100 for step in count(1))
        text = MINIMAL.replace("[tg]", "[tg, shear]")
        write(text).add({"a": 0.05, "b": 0.95}, {"tg": 99})
        Path("laptop").mkdir()
        for name in ("lab.yaml", "lab.ledger.json"):
            shutil.copy(name, "laptop")
        self.copies = [Copy(Campaign.open(path)) for path in ("lab.yaml", "laptop/lab.yaml")]
        self.base = {5: ABSENT | {"status": "counts", "tg": {99}}}
        for copy in self.copies:
            copy.samples = self.base
        self.is_labelled, self.withdrawn_rows = seed % 2, set()

    def value(self, share):
        return round(next(self.values) + (share if share in SHEET else 0), 2)

    def some_sample(self, copy, *statuses):
        shares = [share for share, sample in copy.samples.items() if sample["status"] in statuses]
        return self.rng.choice(sorted(shares)[:3] + sorted(shares)) if shares else None

    def import_sheet(self, copy):
        rows = [
            share
            for share in list(SHEET)[: self.rng.randint(1, len(SHEET))]
            if share not in self.withdrawn_rows and share not in copy.samples
        ]
        if rows:
            cells = [[f"S{s}" * self.is_labelled, s / 100, 1 - s / 100, 0, SHEET[s]] for s in rows]
            copy.lab.import_table(write_csv(f"{rows[0]}.csv", ["Sample", *"abc", "tg"], cells))
            copy.did({share: {"status": "counts", "tg": {SHEET[share]}} for share in rows})

    def add_run(self, copy):
        share = next(self.shares)
        copy.lab.add({"a": share / 100, "b": 1 - share / 100})
        copy.did({share: {"status": "counts"}})

    def measure(self, copy):
        if share := self.some_sample(copy, "counts"):
            name, value = self.rng.choice(("tg", *OUTCOMES)), self.value(share)
            had = copy.samples[share][name]
            copy.lab.record(copy.runs()[share].id, {name: value}, add=bool(had))
            copy.did({share: {name: had | {value}}})

    def correct(self, copy):
        if (share := self.some_sample(copy, "counts")) and (had := copy.samples[share]["tg"]):
            kept = sorted(had)[1:]
            kept += [self.value(share)] if not kept or self.rng.random() < 0.5 else []
            copy.lab.record(copy.runs()[share].id, {"tg": kept}, correct="misread", specimen="all")
            copy.did({share: {"tg": set(kept)}})

    def give_up(self, copy):
        if share := self.some_sample(copy, "counts"):
            id, status = copy.runs()[share].id, self.rng.choice(("discarded", "failed"))
            if status == "failed":
                copy.lab.record(id, failed="porous", correct="on a second look")
            else:
                copy.lab.discard(id, reason="spilt")
            copy.did({share: {"status": status}})

    def undo(self, copy):
        """The latest revision, or else one from before the last merge, if nothing builds on it."""
        if copy.earlier:
            copy.lab.undo()
            copy.becomes(copy.earlier.pop())
        else:
            revisions = [r.rev for r in copy.lab.log() if "merged" not in " ".join(r.changes)]
            try:
                copy.lab.undo(self.rng.choice(revisions[-6:]))
            except CampaignError:
                return
            copy.becomes(copy.read())
        self.withdrawn_rows |= {share for share, _ in copy.touched} - copy.samples.keys()

    def merge(self, ours):
        (theirs,) = (copy for copy in self.copies if copy is not ours)
        both, versions = ours.touched & theirs.touched, (self.base, ours.samples, theirs.samples)
        triples = {
            share: [each.get(share, ABSENT) for each in versions]
            for share in ours.samples | theirs.samples
        }
        for share, (base, here, there) in triples.items():
            if base is ABSENT and (here is ABSENT or there is ABSENT):
                both = {each for each in both if each[0] != share}  # it was undone, unseen
            elif base is ABSENT:  # both imported it
                triples[share][0] = ABSENT | {"status": "counts", "tg": {SHEET[share]}}
        sure = {
            share: expected(*triple, {key for each, key in both if each == share})
            for share, triple in triples.items()
        }
        before, keep = ours.lab.ledger_path.read_bytes(), None
        try:
            ours.lab.merge(theirs.lab.ledger_path)
        except CampaignError as refusal:
            assert ours.lab.ledger_path.read_bytes() == before
            named = {int(line.split()[1].rstrip(":")) for line in refusal.cause.splitlines()[1:]}
            runs = ours.lab.logged().experiments
            asked = {round(100 * runs[id].inputs["a"]) for id in named}
            assert all(not sure[share] or self.has_undone(share) for share in asked), refusal
            ours.lab.merge(theirs.lab.ledger_path, keep=(keep := self.rng.choice(SIDES)))
        now = ours.read()
        for share, (base, here, there) in triples.items():
            merged = now.get(share, ABSENT)
            if keep and share in asked:
                check_choice(merged, base, *((here, there) if keep == "ours" else (there, here)))
            elif sure[share]:
                assert merged == (ABSENT if sure[share]["status"] == "absent" else sure[share])
            else:
                check_decisions_stand(merged, base, here, there)
        assert not ours.lab.merge(theirs.lab.ledger_path).revisions
        ours.becomes(now)
        self.base, theirs.touched, ours.earlier, theirs.earlier = theirs.samples, set(), [], []

    def has_undone(self, share):
        """Whether a copy took an entry back, which the other may have made too."""
        return any(
            was[name] - copy.samples.get(share, ABSENT)[name]
            for copy in self.copies
            for name in OUTCOMES
            if (was := self.base.get(share, ABSENT))
        )

    def spend(self, steps):
        acts = [self.import_sheet, self.add_run, self.measure, self.correct, self.give_up]
        acts += [self.undo, self.merge]
        for act in self.rng.choices(acts, [3, 1, 6, 3, 1, 3, 4], k=steps):
            act(copy := self.rng.choice(self.copies))
            assert copy.read() == copy.samples
        first, second = self.copies
        self.merge(first)
        second.lab.merge(first.lab.ledger_path)
        assert counted(second.read()) == counted(first.samples)


def counted(samples):
    return {share: sample for share, sample in samples.items() if sample["status"] not in OUT}


def check_decisions_stand(merged, base, *sides):
    for side in sides:
        if side["status"] != base["status"]:
            assert merged["status"] == side["status"] or {merged["status"], side["status"]} <= OUT
        for name in OUTCOMES:
            assert side[name] - base[name] <= merged[name], "a specimen is lost"
            assert not (base[name] - side[name]) & merged[name], "a specimen has come back"


def check_choice(merged, base, winner, loser):
    for name in OUTCOMES:
        assert merged[name] <= winner[name] | loser[name]
        if merged["status"] == "counts":
            assert winner[name] - base[name] <= merged[name]
            assert not (base[name] - winner[name]) & merged[name]
    if winner["status"] != base["status"]:
        assert (merged["status"] == "counts") == (winner["status"] == "counts")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_merge_loses_doubles_or_reverses_anything(seed):
    Days(seed).spend(30)
