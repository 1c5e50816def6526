"""One outcome's sections of the report."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from campaign.document import Block, Grid, Lines, Note, Section, number, same_digits
from campaign.domain import windows
from campaign.domain.titles import phase_title, spelt_out
from campaign.models import BASELINE
from campaign.report import map_plots, plots, validation_plots
from campaign.report.axis import Axis
from campaign.report.chart import progress_chart
from campaign.report.confidence import confidence
from campaign.report.effects_view import brief_effects, effect_blocks
from campaign.report.runs import Run, rank_key
from campaign.report.summary import Summary
from campaign.report.words import counted, doubt_in_words, rough, with_unit

MOST_DOUBTS, BEST_RUNS, MOST_LOT_PANELS = 40, 8, 4


def _percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{fraction:.0%}"


def _errors_grid(header: list[str], rows: list[list[Any]], caption: str) -> Grid:
    """A table whose cells that are still numbers get the same digits down each column."""
    columns = (same_digits(column, 3) for column in zip(*rows, strict=True))
    return Grid(header, list(zip(*columns, strict=True)), caption)


class OutcomeView:
    """Lays out what a summary says about the outcome `name`. Plots are not drawn until needed."""

    def __init__(self, summary: Summary, name: str) -> None:
        self.summary, self.name, self.analysis = summary, name, summary.outcomes[name]
        self.unit, self.axis = summary.unit(name), Axis.of(summary, name)
        self.runs = [run for run in summary.runs if name in run.numbers]
        limits = {n: window for n, window in windows(summary.aims).items() if n != name}
        self.breaking = {run.id for run in self.runs if run.breaks(limits)}
        """The IDs of the runs that have a result outside the goal's other limits."""
        self.own_replay = next(iter(self.analysis.one_step_ahead.values()))
        unit = "levels" if self.axis.levels else self.unit
        self.error_heading = f"Mean error ({unit})" if unit else "Mean error"
        self.shows_errors = summary.depth.full or not self.axis.levels
        """A rating's errors are in parts of a level, which serve only to compare models."""
        self.is_one_limit_of_many = not (summary.in_sentences or summary.depth.full)
        """The first page then has its runs in a picture, and how far off its predictions are."""

    def sections(self) -> list[Section]:
        """Return six sections for a leading outcome, some perhaps empty, or one for any other."""
        if not self.runs and not self.analysis.unmeasurable and not self.analysis.effect_sizes:
            return []
        if not self.summary.is_detailed(self.name):
            blocks = [*self._introduction(), *brief_effects(self.summary, self.axis)]
            return [Section(self.axis.heading, [*blocks, *self._wide_specimens(), *self._doubts()])]
        parts = {
            "results": [*self._introduction(), *self._results(), *self._maps()],
            "what moves it": [*effect_blocks(self.summary, self.axis)],
            "how good the model is": [*self._one_step_ahead(), *self._model_comparison()],
            "the blind record": [*self._blind_record()],
            "scatter and checks": [
                *self._scatter(),
                *self._wide_specimens(),
                *self._lots(),
                *self._doubts(),
            ],
            "cost": [*self._bargains(), *self._cost_plot()],
        }
        return [Section(f"{self.axis.heading}: {title}", blocks) for title, blocks in parts.items()]

    def _introduction(self) -> Iterator[Block]:
        analysis, name = self.analysis, self.name
        if name not in self.summary.in_sentences:  # or it is on the first page
            yield confidence(self.summary, name)
        sentences = []
        if analysis.scale == "log" and not analysis.trust:
            sentences.append(f"{self.axis.heading} is modelled on a log scale.")
        if limits := [run for run in self.runs if run.limit_sign(name)]:
            sentences.append(f"Known only as a limit: {counted(len(limits), 'result')}.")
        if analysis.unmeasurable:
            count = counted(analysis.unmeasurable, "run")
            sentences.append(f"It could not be measured on {count}.")
        if sentences:
            yield " ".join(sentences)

    def _best_runs(self) -> tuple[list[Run], str]:
        """Pick the runs that best meet the aim for this outcome, and say which they are."""
        name, aim = self.name, self.summary.aims.get(self.name)
        best = None if aim == "extremes" else self.summary.status.best_run
        limits = [{n: window} for n, window in windows(self.summary.aims).items()]

        def rank(run: Run) -> tuple:
            is_best = bool(best and run.id == best.id)
            return not is_best, sum(map(run.breaks, limits)), rank_key(run, name, aim)

        ranked = sorted(self.runs, key=rank)
        if best:
            return ranked[:BEST_RUNS], f"that do best, by the limits and then by {self.axis.term}"
        if aim == "extremes" and len(ranked) > BEST_RUNS:
            return ranked[:5] + ranked[-3:], f"with the highest and lowest {self.axis.term}"
        return ranked[:BEST_RUNS], f"with the highest {self.axis.term}"

    def _results(self) -> Iterator[Block]:
        if not self.runs:
            return
        axis, space = self.axis, self.summary.space
        if len(self.runs) > 1 and not axis.levels:
            values = [run.numbers[self.name] for run in self.runs]
            yield Lines(progress_chart(values, is_log=axis.is_log))
        caption = f"Each result of {axis.term}, marked by its phase."
        if not self.is_one_limit_of_many:
            given = self.runs, self.breaking
            yield axis.plot("progress", caption, plots.progress, *given, height_in=3)
        if any(part.is_blend for part in space.parts):
            best, which = self._best_runs()
            caption = f"Composition of the runs {which}."
            if self.breaking:
                caption += " Those that break another limit are marked ×."
            yield axis.plot(
                "composition",
                caption,
                plots.composition,
                best,
                space,
                self.unit,
                self.breaking,
                height_in=2.4,
            )

    def _maps(self) -> Iterator[Block]:
        axis, space, settings = self.axis, self.summary.space, self.summary.settings
        for key, cut in zip(("map", "second map", "third map"), self.analysis.slices, strict=False):
            caption = map_plots.slice_caption(cut, settings)
            yield axis.plot(key, caption, map_plots.slice_map, cut, settings, height_in=3.4)
        if grid := self.analysis.pair_map:
            caption = "Cells with a value are measured; the others are predicted."
            yield axis.plot(
                "pairs", caption, map_plots.pair_map, grid, self.runs, space, height_in=5.6
            )

    def _one_step_ahead(self) -> Iterator[Block]:
        axis, own, replays = self.axis, self.own_replay, self.analysis.one_step_ahead
        if not (own.n and self.shows_errors):
            return
        caption = "Each result against its prediction from earlier results alone."
        parity = axis.plot(
            "parity", caption, validation_plots.parity, self.runs, own, height_in=3.2
        )
        count = counted(own.n, "new formulation")
        tests = f"{count}, each predicted from the results before it"
        if not self.summary.depth.full:
            if own.coverage is not None:
                yield f"Of {tests}, {own.coverage:.0%} came out within the 95% interval."
            yield from () if self.is_one_limit_of_many else [parity]
            return
        rows = [
            [spelt_out(model), steps.mae, number(steps.r2, 2), _percent(steps.coverage)]
            for model, steps in replays.items()
        ]
        caption = (
            f"One step ahead: {tests}. "
            f"The first model makes your predictions; '{BASELINE}' always guesses the mean."
        )
        yield _errors_grid(["Model", self.error_heading, "R²", "In 95% interval"], rows, caption)
        yield parity
        caption = "How far those predictions were off, as results came in."
        yield axis.plot(
            "errors",
            caption,
            validation_plots.errors,
            self.runs,
            own,
            replays[BASELINE],
            height_in=2.4,
        )

    def _model_comparison(self) -> Iterator[Block]:
        axis, analysis = self.axis, self.analysis
        if tests := analysis.cross_validation:
            own_tests = next(iter(tests.values()))
            rows = [
                [
                    spelt_out(model),
                    str(test.folds),
                    test.mae,
                    test.mae_sd if test.repeats > 1 else None,
                    test.train_mae if test.train_mae > 1e-5 * test.mae else 0,
                    number(test.r2, 2),
                ]
                for model, each in tests.items()
                for test in each
            ]
            yield _errors_grid(
                ["Model", "Folds", "Test error", "Spread", "Training error", "R²"],
                rows,
                f"Cross-validation, {counted(own_tests[0].repeats, 'repeat')}. A training error "
                "far below the test error is overfitting.",
            )
            if len(own_tests) > 1:
                caption = "Test error by number of folds."
                yield axis.plot("folds", caption, validation_plots.error_by_folds, analysis)
        if self.own_replay.n and self.summary.depth.full:
            caption = (
                "The models compared. Whiskers are one standard deviation over the repeats, and "
                "the dotted line is guessing the mean."
            )
            height_in = 1.2 + 0.35 * len(analysis.one_step_ahead)
            yield axis.plot(
                "models", caption, validation_plots.model_comparison, analysis, height_in=height_in
            )
        if self.own_replay.n and self.summary.depth.as_published:
            caption = "LASSO's predictions, in the tests of the amino-acid paper."
            yield axis.plot(
                "lasso tests", caption, validation_plots.lasso_panels, analysis, height_in=5.6
            )

    def _blind_record(self) -> Iterator[Block]:
        if self.shows_errors and (records := self.analysis.blind_record):
            rows = [
                [
                    phase_title(record.phase),
                    str(record.n),
                    record.mae,
                    _percent(record.coverage),
                    f"{record.in_window}/{record.steered}" if record.steered else "",
                ]
                for record in records
            ]
            header = ["Phase", "Runs", self.error_heading, "In 95% interval", "In window"]
            if not any(record.steered for record in records):
                header, rows = header[:-1], [row[:-1] for row in rows]
            yield _errors_grid(
                header, rows, "Predictions of new formulations, stored before their results came."
            )
        if scores := self.analysis.closing_check:
            rows = [[spelt_out(model), s.mae, number(s.r2, 2)] for model, s in scores.items()]
            caption = (
                "Models frozen before the closing random phase, on its "
                f"{counted(scores['gp'].n, 'run')}."
            )
            yield _errors_grid(["Model", self.error_heading, "R²"], rows, caption)

    def _scatter(self) -> Iterator[Block]:
        if self.axis.levels or not (scatter := self.analysis.scatter):
            return
        where = ", at the median result" if self.axis.is_log else ""
        if scatter.specimen_sd is not None:
            size = f"{rough(scatter.specimen_sd)} {self.unit}".strip()
            count = counted(scatter.runs_with_specimens, "run")
            yield f"Specimens of one batch scatter by {size} (SD, {count}{where})."
        if scatter.noise_sd is not None:
            size = f"{rough(scatter.noise_sd)} {self.unit}".strip()
            yield (
                "The model puts the noise between batches of one formulation at "
                f"{size} (SD{where})."
            )

    def _wide_specimens(self) -> Iterator[Block]:
        if scatter := self.analysis.scatter:
            for id, width in scatter.widest:
                size = (
                    counted(int(width), "level")
                    if self.axis.levels
                    else with_unit(width, self.unit)
                )
                yield Note(f"The specimens of run {id} differ by {size}. Check them.")

    def _lots(self) -> Iterator[Block]:
        lots = sorted({pair for run in self.runs for pair in run.lots.items()})
        lot_counts = Counter(material for material, _ in lots)
        changed = [material for material, count in lot_counts.items() if count > 1]
        if changed and self.own_replay.n:
            changed = changed[:MOST_LOT_PANELS]
            caption = "Each result against its prediction from earlier results, by lot."
            given = self.runs, self.own_replay, changed
            height_in = 1.4 + 1.6 * len(changed)
            yield self.axis.plot(
                "lots", caption, validation_plots.by_lot, *given, height_in=height_in
            )

    def _doubts(self) -> Iterator[Block]:
        references = {run.id: run.reference for run in self.runs}
        for doubt in self.analysis.suspects[:MOST_DOUBTS]:
            reference = references.get(doubt.id, str(doubt.id))
            yield Note(doubt_in_words(str(doubt.id), reference, self.axis.term, doubt))

    def _bargains(self) -> Iterator[Block]:
        if not (bargains := self.analysis.cheapest):
            return
        runs = [bargain.run for bargain in bargains]
        columns = {
            "Run": [run.name for run in runs],
            self.axis.title: same_digits(run.values[self.name] for run in runs),
            "Curing agent per kg": same_digits(run.agent_cost for run in runs),
            "Mixture per kg": same_digits(run.cost for run in runs),
            "Saving": [f"{bargain.saving:.1%}" for bargain in bargains],
            "Formulation": [run.formulation for run in runs],
        }
        if columns["Curing agent per kg"] == columns["Mixture per kg"]:
            del columns["Curing agent per kg"]
        caption = "The cheapest runs that are as good as the best within noise."
        yield Grid(list(columns), list(map(list, zip(*columns.values(), strict=True))), caption)

    def _cost_plot(self) -> Iterator[Block]:
        priced = [run for run in self.runs if run.agent_cost is not None]
        if priced and (self.summary.depth.full or not self.axis.window):
            cheapest = [bargain.run.id for bargain in self.analysis.cheapest]
            caption = f"Cost against {self.axis.term}."
            yield self.axis.plot("cost", caption, plots.cost, priced, cheapest, height_in=3)
