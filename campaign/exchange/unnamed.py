"""Which run a row is when it names none: one on record, a waiting sheet, or a new one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from campaign.domain import Experiment
from campaign.exchange.contrast import contrast
from campaign.exchange.identity import Answers, Identity, RowIdentities
from campaign.exchange.likeness import Likeness, Neighbours, has_further_specimens, has_had_result
from campaign.exchange.results import Row

SAME_DOSE_TOLERANCE = 0.02
"""A row is a waiting sheet if each of its doses is within this fraction of the sheet's."""
CLOSE_DOSE_TOLERANCE = 0.1
"""Within this fraction, the user is asked whether it is."""
THREE_DECIMALS = 6e-4
"""The largest gap, as a fraction of an input's scale, that printing three decimals leaves."""


def _exact_key(inputs: Mapping, values: Mapping) -> tuple:
    said = (round(value, 9) if isinstance(value, float) else value for value in inputs.values())
    return *said, *sorted((name, str(value)) for name, value in values.items())


def _has_had_shared_results(row: Row, run: Experiment) -> bool:
    """Whether the run has had every result that the two share."""
    shared = row.results.keys() & {name for name, _ in run.past_results}
    return bool(shared) and all(has_had_result(run, name, row.results[name]) for name in shared)


class UnnamedRows:
    """Identifies the rows that `found` has left unsettled, and settles them there.

    `file` is the table's name. Call `settle_known_rows` first, and then `settle_other_rows`.
    """

    def __init__(
        self, likeness: Likeness, rows: list[Row], found: RowIdentities, file: str
    ) -> None:
        self.likeness, self.state, self.found, self.file = likeness, likeness.state, found, file
        self.rows = found.unsettled(rows)
        self.runs = [run for run in self.state.experiments.values() if run.status != "undone"]
        self.sheets = [run for run in self.state.live if run.weigh_g and run.strategy != "imported"]
        self._by_outcome = cache(lambda outcome: self._neighbours(bool, outcome))

    def _neighbours(self, keep: Callable[[Experiment], object], outcome: str = "") -> Neighbours:
        return Neighbours(self.likeness, self.rows, list(filter(keep, self.runs)), outcome)

    def _unclaimed(self, row: Row, runs: list[Experiment]) -> list[Experiment]:
        """The runs that no row has claimed, each once. A new label rules out labelled runs."""
        free = (r for r in runs if r.id not in self.found.claimed and not (row.label and r.label))
        return list({run.id: run for run in free}.values())

    def _with_same_result(self, row: Row) -> list[Experiment]:
        """The runs with the row's formulation and one of its results."""
        return [run for name in row.results for run in self._by_outcome(name).of(row)]

    def _sheets_within(self, row: Row, tolerance: float) -> list[Experiment]:
        near = self.likeness.matches_sheet
        return [run for run in self.sheets if near(row, run, tolerance)] if row.grams else []

    def settle_known_rows(self) -> None:
        """Settle the rows that the ledger has already, with their formulation and their results.

        Exact matches come first, so that no rounded row takes their run.
        """
        exact = defaultdict(list)
        for run in reversed(self.runs if self.rows else ()):
            if run.id not in self.found.claimed:
                exact[_exact_key(self.state.inputs(run), run.values), bool(run.label)].append(run)
        for row in (row for row in self.rows if row.results):
            key = _exact_key(row.inputs or {}, row.values)
            if matches := exact.get((key, False)) or (not row.label and exact.get((key, True))):
                self.found.settle(row, Identity(matches.pop(), "the ledger has this very row"))
        failed = self._neighbours(lambda run: "failed" in run.past_statuses)
        for row in self.found.unsettled(self.rows):
            matches = [
                r
                for r in self._with_same_result(row) + self._sheets_within(row, SAME_DOSE_TOLERANCE)
                if _has_had_shared_results(row, r)
            ]
            if matches := self._unclaimed(row, matches if row.results else failed.of(row)):
                self.found.settle(row, Identity(matches[0], "the ledger has this row, as rounded"))

    def settle_other_rows(self, answers: Answers) -> None:
        """Settle the remaining rows as a waiting sheet, a run with more results, or a new run.

        A row that only resembles a run is left in doubt, unless `answers` says which it is.
        """
        rows, claimed = self.found.unsettled(self.rows), self.found.claimed
        # Earlier versions of this table are the files that its other rows came from. A run from
        # one of those that no row has claimed may be here still, as a row that was edited.
        earlier_files = {name for id in claimed for name in self.state.experiments[id].tables}
        dropped = [
            r
            for r in self.state.live
            if r.id not in claimed and r.tables & {*earlier_files, self.file}
        ]
        dropped_ids = {run.id for run in dropped}
        among_dropped = self._neighbours(lambda run: run.id in dropped_ids)
        by_values = {
            _exact_key({}, r.values): [r] for r in dropped if r.values and r.tables & earlier_files
        }
        waiting = self._neighbours(lambda run: run.status == "waiting")
        lacking = cache(
            lambda names: self._neighbours(lambda r: r.values and not r.results.keys() & names)
        )
        all_renamed = len(rows) > 1 and all(
            row.label and self._with_same_result(row) for row in rows
        )

        def resemblances(row: Row) -> Iterator[tuple[str, list[Experiment]]]:
            """Each way in which a row can resemble runs, with those runs, the closest way first."""
            close = waiting.of(row) + self._sheets_within(row, CLOSE_DOSE_TOLERANCE)
            yield (
                "is close to the sheet",
                self._unclaimed(row, [r for r in close if r.status == "waiting"]),
            )
            edited = [
                r
                for r in among_dropped.of(row)
                if r.tables & earlier_files or self._agrees_to_three_decimals(row, r)
            ]
            yield "has the formulation, but not the result,", self._unclaimed(row, edited)
            if row.results:
                unmeasured = lacking(frozenset(row.results)).of(row)
                yield "has the formulation, and other outcomes,", self._unclaimed(row, unmeasured)
            matches = [run for run in self._with_same_result(row) if run.id not in claimed]
            renamed = [run for run in matches if all_renamed or run.tables & earlier_files]
            yield "has the formulation and a result", self._unclaimed(row, matches) or renamed
            mended = by_values.get(_exact_key({}, row.values), [])
            yield "has the results, but not the formulation,", self._unclaimed(row, mended)

        for row in rows:
            alike = (
                (how, [r for r in runs if r.source == row.source])
                for how, runs in resemblances(row)
            )
            how, runs = next((each for each in alike if each[1]), ("", []))
            is_mended = bool(runs) and runs[0].id in dropped_ids
            self.found.settle(row, self._identity_among(row, how, runs, answers, is_mended))

    def _is_surely(self, row: Row, run: Experiment) -> bool:
        """Whether the row is that waiting sheet, or that run with further specimens."""
        if run.status != "waiting":
            shared = row.results.keys() & run.results.keys()
            return any(
                has_further_specimens(row.results[name], run.results[name]) for name in shared
            )
        return self._agrees_to_three_decimals(row, run) or run in self._sheets_within(
            row, SAME_DOSE_TOLERANCE
        )

    def _agrees_to_three_decimals(self, row: Row, run: Experiment) -> bool:
        """Whether the formulations agree to three decimals, however the row is rounded."""
        gaps = self.likeness.differences(row, run, rounded=False)
        return max(gaps.values(), default=0) <= THREE_DECIMALS

    def _identity_among(
        self, row: Row, how: str, runs: list[Experiment], answers: Answers, is_mended: bool
    ) -> Identity:
        if len(plain := [run for run in runs if self._is_surely(row, run)]) == 1:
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
        if apart := contrast(self.likeness, row, runs[0]):
            doubt = f"{doubt.removesuffix('.')}: {apart}."
        if is_mended:
            same = "the table was mended, add --correct REASON"
        else:
            same = "it is that run, add --alike same"
        return Identity(runs[0], doubt, f"If {same}; if it is a new run, --alike new.")
