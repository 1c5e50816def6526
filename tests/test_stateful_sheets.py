"""Random days in a lab that keeps spreadsheets, against a model of what it did."""

import os
import random
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from campaign import Campaign, CampaignError
from campaign.tables import write_table
from tests.lab import MINIMAL

TEXT = MINIMAL.replace("[tg]", "[tg, shear]") + "phases: [{strategy: random}]\n"
OUTCOMES = st.sampled_from(["tg", "shear"])
ANY = st.integers(0, 1000)


class InAFolder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        (self.folder / "lab.yaml").write_text(TEXT)
        self.lab, self.count = Campaign.open(self.folder / "lab.yaml"), 0

    def teardown(self):
        shutil.rmtree(self.folder)

    def value(self):
        """No two measurements are equal, so a misfiled one shows."""
        self.count += 1
        return round(50 + 1.37 * self.count, 3)


class Sheets(InAFolder):
    """A sample is what the lab made: its shares, its results, and what it is called."""

    def __init__(self):
        super().__init__()
        self.samples, self.told = [], []

    def made(self, shares, id=None, label=""):
        self.samples.append({"shares": list(shares), "values": {}, "id": id, "label": label})
        self.told.append({} if id else None)

    @initialize(style=st.sampled_from(["", "S-{}", "{}"]))
    def naming(self, style):
        self.style = style

    @rule()
    def suggest(self):
        (run,) = self.lab.next(more=True)
        self.made(run.inputs.values(), run.id)

    @rule(seed=ANY)
    def mix_our_own(self, seed):
        rng = random.Random(seed + len(self.samples))
        weights = [rng.expovariate(1) for _ in range(3)]
        own = [each for each in self.samples if not each["id"]]
        self.made((w / sum(weights) for w in weights), label=self.style.format(len(own) + 1))

    @precondition(lambda self: self.samples)
    @rule(which=ANY, outcome=OUTCOMES, typed=st.booleans())
    def measure(self, which, outcome, typed):
        sample = self.samples[position := which % len(self.samples)]
        if outcome not in sample["values"]:
            sample["values"][outcome] = value = self.value()
            if typed and sample["id"]:
                self.lab.record(sample["id"], {outcome: value})
                self.told[position][outcome] = value

    def bring_in(self, name, header, rows, positions):
        path, before = self.folder / name, self.lab.files.events()
        path.unlink(missing_ok=True)
        write_table(path, header, rows)
        try:
            self.lab.import_table(path)
        except CampaignError:
            assert self.lab.files.events() == before
            return
        for position in positions:
            values = {n: v for n, v in self.samples[position]["values"].items() if n in header}
            if values:
                self.told[position] = (self.told[position] or {}) | values

    @precondition(lambda self: self.samples)
    @rule(
        seed=ANY,
        name=st.sampled_from(["runs.csv", "runs_v2.xlsx", "part.csv"]),
        digits=st.sampled_from([2, 4, 12]),
        outcomes=st.sampled_from([["tg"], ["shear"], ["tg", "shear"]]),
        name_column=st.sampled_from([None, "ID", "Sample"]),
        split=st.booleans(),
    )
    def import_own_sheet(self, seed, name, digits, outcomes, name_column, split):
        positions = list(range(len(self.samples)))
        random.Random(seed).shuffle(positions)
        positions = positions[:: 2 if split else 1]
        header, rows = [name_column or "Operator", "a", "b", "c", *outcomes, "Oven"], []
        for sample in (self.samples[position] for position in positions):
            called = sample["label"] or (sample["id"] if name_column == "ID" else None)
            values = [sample["values"].get(outcome) for outcome in outcomes]
            numbers = [n and round(n, digits) for n in [*sample["shares"], *values]]
            rows.append([called if name_column else "AB", *numbers, "left"])
        self.bring_in(name, header, rows, positions)

    @precondition(lambda self: any(sample["id"] for sample in self.samples))
    @rule(digits=st.sampled_from([3, 12]), backwards=st.booleans())
    def fill_in_an_export(self, digits, backwards):
        header, rows = self.lab.rows()
        ours = {
            sample["id"]: position for position, sample in enumerate(self.samples) if sample["id"]
        }
        for row in (row for row in rows if row[0] in ours):
            for name, value in self.samples[ours[row[0]]]["values"].items():
                row[header.index(name)] = value
        rows = [[round(c, digits) if isinstance(c, float) else c for c in row] for row in rows]
        self.bring_in("export.csv", header, rows[:: -1 if backwards else 1], ours.values())

    @invariant()
    def the_ledger_has_what_it_was_told(self):
        expected = [
            (s, values)
            for s, values in zip(self.samples, self.told, strict=True)
            if values is not None
        ]
        runs = self.lab.logged().live
        assert len(runs) == len(expected)
        for sample, values in expected:
            alike = [
                run
                for run in runs
                if list(run.inputs.values()) == pytest.approx(sample["shares"], abs=0.011)
                and run.values == pytest.approx(values, abs=0.0051)
                and sample["id"] in (None, run.id)
            ]
            assert len(alike) == 1


EXAMPLES = int(os.environ.get("CAMPAIGN_EXAMPLES", 40))
TestSheets = Sheets.TestCase
TestSheets.settings = settings(max_examples=EXAMPLES, stateful_step_count=30)
