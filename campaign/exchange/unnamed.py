"""Which run a row is when it names none: one that the ledger has, a waiting sheet, or a new one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from campaign.domain import Experiment
from campaign.exchange.identity import Answers, Identities, Identity
from campaign.exchange.likeness import Likeness, Neighbours, goes_on_from, has_had
from campaign.exchange.results import Row

# How far grams may be from each dose of a sheet: to be that run, and to be worth a question.
STEADY_HAND, WORTH_ASKING = 0.02, 0.1
THREE_DECIMALS = 6e-4


def _key(inputs: Mapping, values: Mapping) -> tuple:
    said = (round(value, 9) if isinstance(value, float) else value for value in inputs.values())
    return *said, *sorted((name, str(value)) for name, value in values.items())


def _repeats(row: Row, run: Experiment) -> bool:
    """Whether the run has had every result that the two share."""
    shared = row.results.keys() & {name for name, _ in run.past_results}
    return bool(shared) and all(has_had(run, name, row.results[name]) for name in shared)


class Unnamed:
    """Settles the rows that `found` leaves open. `file` is the table's name."""

    def __init__(self, likeness: Likeness, rows: list[Row], found: Identities, file: str) -> None:
        self.likeness, self.state, self.found, self.file = likeness, likeness.state, found, file
        self.rows = found.open(rows)
        self.runs = [run for run in self.state.experiments.values() if run.status != "undone"]
        self.sheets = [run for run in self.state.live if run.weigh_g and run.strategy != "imported"]
        self.with_value = cache(lambda outcome: self._index(bool, outcome))

    def _index(self, keep: Callable[[Experiment], object], outcome: str = "") -> Neighbours:
        return Neighbours(self.likeness, self.rows, list(filter(keep, self.runs)), outcome)

    def _free(self, row: Row, runs: list[Experiment]) -> list[Experiment]:
        """Each once. A row with a new label is no run that has another."""
        free = (r for r in runs if r.id not in self.found.claimed and not (row.label and r.label))
        return list({run.id: run for run in free}.values())

    def _twins(self, row: Row) -> list[Experiment]:
        """The runs with the row's formulation and one of its results."""
        return [run for name in row.results for run in self.with_value(name).of(row)]

    def _sheets(self, row: Row, tolerance: float) -> list[Experiment]:
        near = self.likeness.is_weighed_from
        return [run for run in self.sheets if near(row, run, tolerance)] if row.grams else []

    def settle_known(self) -> None:
        """First the rows that are a run to the digit, so that no rounded row takes their run."""
        exact = defaultdict(list)
        for run in reversed(self.runs if self.rows else ()):
            if run.id not in self.found.claimed:
                exact[_key(self.state.inputs(run), run.values), bool(run.label)].append(run)
        for row in (row for row in self.rows if row.results):
            key = _key(row.inputs or {}, row.values)
            if twins := exact.get((key, False)) or (not row.label and exact.get((key, True))):
                self.found.settle(row, Identity(twins.pop(), "the ledger has this very row"))
        failed = self._index(lambda run: "failed" in run.past_statuses)
        for row in self.found.open(self.rows):
            twins = [
                r for r in self._twins(row) + self._sheets(row, STEADY_HAND) if _repeats(row, r)
            ]
            if twins := self._free(row, twins if row.results else failed.of(row)):
                self.found.settle(row, Identity(twins[0], "the ledger has this row, as rounded"))

    def settle_rest(self, answers: Answers) -> None:
        """A row that only resembles a run may be that run or a new one, and the user must say."""
        rows, claimed = self.found.open(self.rows), self.found.claimed
        # Earlier versions of this table are the files that its other rows came from.
        versions = {name for id in claimed for name in self.state.experiments[id].tables}
        missing = [
            r for r in self.state.live if r.id not in claimed and r.tables & {*versions, self.file}
        ]
        missing_ids = {run.id for run in missing}
        left_behind = self._index(lambda run: run.id in missing_ids)
        by_values = {_key({}, r.values): [r] for r in missing if r.values and r.tables & versions}
        waiting = self._index(lambda run: run.status == "waiting")
        lacking = cache(
            lambda names: self._index(lambda r: r.values and not r.results.keys() & names)
        )
        all_renamed = len(rows) > 1 and all(row.label and self._twins(row) for row in rows)

        def resemblances(row: Row) -> Iterator[tuple[str, list[Experiment]]]:
            close = waiting.of(row) + self._sheets(row, WORTH_ASKING)
            yield (
                "is close to the sheet",
                self._free(row, [r for r in close if r.status == "waiting"]),
            )
            edited = [
                r for r in left_behind.of(row) if r.tables & versions or self._is_printed(row, r)
            ]
            yield "has the formulation, but not the result,", self._free(row, edited)
            if row.results:
                unmeasured = lacking(frozenset(row.results)).of(row)
                yield "has the formulation, and other outcomes,", self._free(row, unmeasured)
            twins = [run for run in self._twins(row) if run.id not in claimed]
            renamed = [run for run in twins if all_renamed or run.tables & versions]
            yield "has the formulation and a result", self._free(row, twins) or renamed
            mended = by_values.get(_key({}, row.values), [])
            yield "has the results, but not the formulation,", self._free(row, mended)

        for row in rows:
            alike = (
                (how, [r for r in runs if r.source == row.source])
                for how, runs in resemblances(row)
            )
            how, runs = next((each for each in alike if each[1]), ("", []))
            is_mended = bool(runs) and runs[0].id in missing_ids
            self.found.settle(row, self._judged(row, how, runs, answers, is_mended))

    def _is_plainly(self, row: Row, run: Experiment) -> bool:
        """Whether the row is that waiting sheet, or that run with further specimens."""
        if run.status != "waiting":
            shared = row.results.keys() & run.results.keys()
            return any(goes_on_from(row.results[name], run.results[name]) for name in shared)
        return self._is_printed(row, run) or run in self._sheets(row, STEADY_HAND)

    def _is_printed(self, row: Row, run: Experiment) -> bool:
        """Whether the formulations agree to three decimals, however the row is rounded."""
        return max(self.likeness.differences(row, run, rounded=False), default=0) <= THREE_DECIMALS

    def _judged(
        self, row: Row, how: str, runs: list[Experiment], answers: Answers, is_mended: bool
    ) -> Identity:
        if len(plain := [run for run in runs if self._is_plainly(row, run)]) == 1:
            return Identity(plain[0], "it has that run's formulation")
        if not runs or answers.alike == "new":
            return Identity(
                None, f"no run is labelled {row.label}" if row.label else "no run is like it"
            )
        doubt = f"This {how} of experiment {' or '.join(str(run.id) for run in runs[:5])}."
        if len(runs) > 1:
            return Identity(None, doubt, "Give it its ID; or if it is a new run, add --alike new.")
        if answers.alike == "same" or (answers.correct and is_mended):
            return Identity(runs[0], "you said that it is that run")
        same = (
            "the table was mended, add --correct REASON"
            if is_mended
            else "it is that run, add --alike same"
        )
        return Identity(runs[0], doubt, f"If {same}; if it is a new run, --alike new.")
