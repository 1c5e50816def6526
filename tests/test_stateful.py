"""Random sequences of commands, against a model of the ledger that keeps whole snapshots."""

import copy
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from campaign import Campaign, CampaignError
from tests.lab import MINIMAL, write_csv

VALUES = st.integers(50, 200)
IDS = st.integers(1, 6)


class Loop(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name) / "lab.yaml"
        self.text = MINIMAL + "phases: [{strategy: random}]\n"
        self.path.write_text(self.text)
        self.lab = Campaign.open(self.path, warn=lambda _: None)
        self.runs, self.history, self.events, self.broken = {}, [], [], False

    def teardown(self):
        self.folder.cleanup()

    def attempt(self, allowed, command, changes):
        if not allowed:
            with pytest.raises(CampaignError):
                command()
            return
        command()
        if changes:
            self.history.append(copy.deepcopy(self.runs))
            self.runs |= changes

    def status(self, id):
        return self.runs.get(id, [None])[0]

    def is_open(self, id):
        """A discarded run that had a result comes back only by undoing its discard."""
        return self.status(id) in ("waiting", "discarded", "undone") and not self.runs[id][1]

    @rule(batch=st.integers(1, 3))
    def next(self, batch):
        missing = batch - sum(status == "waiting" for status, _ in self.runs.values())
        new = {len(self.runs) + 1 + i: ("waiting", []) for i in range(missing)}
        self.attempt(not self.broken, lambda: self.lab.next(batch), new)

    @rule(id=IDS, value=VALUES)
    def record(self, id, value):
        allowed = self.is_open(id)
        self.attempt(
            allowed, lambda: self.lab.record(id, {"tg": value}), {id: ("measured", [value])}
        )

    @rule(id=IDS, value=VALUES)
    def add_specimen(self, id, value):
        after = {id: ("measured", [*self.runs.get(id, (None, []))[1], value])}
        allowed = self.is_open(id) or self.status(id) == "measured"
        self.attempt(
            allowed, lambda: self.lab.record(id, {"tg": value}, add=True, confirm=True), after
        )

    @rule(id=IDS, value=VALUES)
    def correct(self, id, value):
        allowed, after = self.status(id) in ("measured", "failed"), {id: ("measured", [value])}
        self.attempt(
            allowed,
            lambda: self.lab.record(id, {"tg": value}, correct="slip", specimen="all"),
            after,
        )

    @rule(id=IDS)
    def fail(self, id):
        allowed = self.is_open(id)
        self.attempt(allowed, lambda: self.lab.record(id, failed="porous"), {id: ("failed", [])})

    @rule(id=IDS)
    def discard(self, id):
        allowed = self.status(id) in ("waiting", "measured", "failed")
        kept = self.runs.get(id, (None, []))[1]
        self.attempt(allowed, lambda: self.lab.discard(id, "spilt"), {id: ("discarded", kept)})

    @rule()
    def undo(self):
        self.attempt(bool(self.history), self.lab.undo, None)
        if self.history:
            self.runs = dict.fromkeys(self.runs, ("undone", [])) | self.history.pop()

    @precondition(lambda self: not self.broken)
    @rule(value=VALUES)
    def import_twice(self, value):
        id = len(self.runs) + 1
        a = (10 * id + 1) / 1000  # always three decimals, so that no row is another one rounded
        table = write_csv(
            self.path.with_suffix(".csv"),
            ["a", "b", "c", "tg"],
            [[a, round(1 - a, 3), 0, value]],
        )
        self.attempt(True, lambda: self.lab.import_table(table), {id: ("measured", [value])})
        assert self.lab.import_table(table).known == 1

    @precondition(lambda self: self.runs)
    @rule(seed=st.integers(0, 9), wider=st.booleans(), broken=st.booleans())
    def edit(self, seed, wider, broken):
        self.text = self.text.replace("c]", "c, extra]") if wider else self.text
        self.path.write_text(f"{self.text}seed: {seed}" + "\n: [" * broken)
        self.broken = broken

    @invariant()
    def agrees_and_only_appends(self):
        found = Campaign.open(self.path, warn=lambda _: None).logged().experiments
        assert found == self.lab.logged().experiments  # which is replayed step by step
        specimens = {
            id: run.results["tg"].specimens if run.results else [] for id, run in found.items()
        }
        assert {id: (run.status, specimens[id]) for id, run in found.items()} == self.runs
        if self.runs:
            events = json.loads(self.lab.ledger_path.read_text())["events"]
            assert events[: len(self.events)] == self.events
            self.events = events


TestLoop = Loop.TestCase
TestLoop.settings = settings(max_examples=25, stateful_step_count=25)
