"""One outcome's sections of the report."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from campaign.document import Block, Grid, Lines, Note, Plot, Section, number
from campaign.domain import windows
from campaign.models import BASELINE
from campaign.report import map_plots, plots
from campaign.report.chart import progress_chart
from campaign.report.summary import Summary
from campaign.report.verdict import MOST_IN_SENTENCES, confidence
from campaign.report.words import amount, counted, doubt_in_words, rough, shown
from campaign.validation.effects import Effect

MOST_EFFECTS, MOST_TERMS, MOST_DOUBTS, BEST_RUNS = 12, 10, 40, 8
EFFECTS_IN_BRIEF = 4
MOST_LOT_PANELS = 4


def _percent(part: float | None) -> str:
    return "-" if part is None else f"{part:.0%}"


def _error(value: float | None) -> str:
    return "-" if value is None else number(float(f"{value:.3g}"))


def _effect(effect: Effect, unit: str = "") -> str:
    return (
        f"× {rough(effect.factor)}"
        if effect.factor
        else f"{'+' * (effect.mean > 0)}{_error(effect.mean)} {unit}".strip()
    )


class OutcomeView:
    def __init__(self, summary: Summary, name: str) -> None:
        self.summary, self.name, self.analysis = summary, name, summary.outcomes[name]
        self.unit, self.title = summary.error_unit(name), summary.titles[name]
        self.declared = summary.declared[name]
        self.axis = plots.Axis(self.title, self.analysis.scale == "log", self.declared.levels)
        self.runs = [run for run in summary.runs if name in run.numbers]
        window = windows(summary.aims).get(name)
        self.limits = list(filter(math.isfinite, (window.low, window.high))) if window else []
        self.mae = f"Mean error ({self.unit})" if self.unit else "Mean error"

    def plot(
        self, key: str, caption: str, draw: Callable, *given: Any, height: float = 3.6
    ) -> Plot:
        return Plot(
            f"{self.name} {key}", caption, lambda figure: draw(figure, *given), (6.8, height)
        )

    def about(self) -> Iterator[Block]:
        analysis, name = self.analysis, self.name
        if name not in self.summary.leading[:MOST_IN_SENTENCES]:
            yield confidence(self.summary, name)
        said = (
            [f"{name} is modelled on a {analysis.scale} scale."]
            if analysis.scale == "linear" or (analysis.scale == "log" and not analysis.trust)
            else []
        )
        if limits := sum(
            isinstance(run.values[name], str) for run in self.runs if not self.declared.levels
        ):
            said.append(f"Known only as a limit: {counted(limits, 'result')}.")
        if analysis.unmeasurable:
            said.append(f"It could not be measured on {counted(analysis.unmeasurable, 'run')}.")
        if said:
            yield " ".join(said)

    def _in_brief(self) -> Iterator[Block]:
        yield from self.about()
        clear = [e for e in self.analysis.effect_sizes if e.low * e.high > 0]
        largest = sorted(clear, key=lambda e: -abs(e.mean))[:EFFECTS_IN_BRIEF]
        if largest and self.analysis.trust and self.analysis.trust.beats_mean:
            listed = "; ".join(f"{e.input} {e.change}: {_effect(e, self.unit)}" for e in largest)
            yield f"What moves it most: {listed}."
        yield from (block for block in self.checks() if isinstance(block, Note))

    def sections(self) -> list[Section]:
        if not self.summary.is_detailed(self.name):
            return [Section(self.name, list(self._in_brief()))]
        parts = {
            "results": self.results(),
            "how good the model is": self.validation(),
            "the blind record": self.blind(),
            "what moves it": self.effects(),
            "scatter and checks": self.checks(),
            "cost": self.cost(),
        }
        return [Section(f"{self.name}: {title}", list(blocks)) for title, blocks in parts.items()]

    def results(self) -> Iterator[Block]:
        name, analysis = self.name, self.analysis
        yield from self.about()
        if len(self.runs) > 1 and not self.declared.levels:
            yield Lines(progress_chart([run.numbers[name] for run in self.runs]))
        if self.runs:
            caption = f"Measured {name} by phase, with the highest and lowest so far."
            yield self.plot(
                "progress",
                caption,
                plots.progress,
                self.runs,
                name,
                self.axis,
                self.limits,
                height=3,
            )
        if self.runs and any(part.is_blend for part in self.summary.space.parts):
            ranked = sorted(
                self.runs, key=lambda r: r.numbers[name], reverse=analysis.direction != "min"
            )
            picked, word = (
                ranked[:BEST_RUNS],
                "lowest" if analysis.direction == "min" else "highest",
            )
            if analysis.direction == "extremes" and len(ranked) > BEST_RUNS:
                picked, word = ranked[:5] + ranked[-3:], "highest and lowest"
            labels = [f"ID {run.id}: {amount(run.values[name], self.unit)}" for run in picked]
            caption = f"Composition of the runs with the {word} {name}."
            given = picked, self.summary.space, labels
            yield self.plot("composition", caption, plots.composition, *given, height=2.4)
        for key, cut in zip(("map", "second map", "third map"), analysis.slices, strict=False):
            caption = "The model around the best run (star), with all else as in that run."
            if cut.kind == "ternary":
                caption += " Ticks run anticlockwise toward each corner."
            if any(map(math.isnan, cut.predicted)):
                caption += " Blank is not allowed."
            given_map = cut, self.axis, self.summary.titles
            yield self.plot(key, caption, map_plots.slice_map, *given_map, height=3.4)
        if grid := analysis.pair_map:
            caption = "Cells with a number are measured; the others are predicted."
            yield self.plot("pairs", caption, map_plots.pair_map, grid, self.title, height=5.6)

    def validation(self) -> Iterator[Block]:
        analysis, replays = self.analysis, self.analysis.one_step_ahead
        own = next(iter(replays.values()))
        if own.n:
            rows = [
                [m, _error(r.mae), number(r.r2, 2), _percent(r.coverage)]
                for m, r in replays.items()
            ]
            caption = (
                f"One step ahead: {counted(own.n, 'result')}, each predicted from those before it."
            )
            yield Grid(["Model", self.mae, "R²", "In 95% interval"], rows, caption)
            caption = "Each result against its prediction from earlier results alone."
            yield self.plot("parity", caption, plots.parity, self.runs, own, self.axis, height=3.2)
            caption = "One-step-ahead errors as results came in."
            given = self.runs, own, replays[BASELINE], self.title
            yield self.plot("errors", caption, plots.errors, *given, height=2.4)
        if tests := analysis.cross_validation:
            first = next(iter(tests.values()))
            yield Grid(
                ["Model", "Folds", "Test error", "Spread", "Training error", "R²"],
                [
                    [
                        model,
                        str(t.folds),
                        _error(t.mae),
                        rough(t.mae_sd),
                        _error(t.train_mae),
                        number(t.r2, 2),
                    ]
                    for model, each in tests.items()
                    for t in each
                ],
                f"Cross-validation, {first[0].repeats} repeats. A training error far below the "
                "test error is overfitting.",
            )
            if len(first) > 1:
                yield self.plot(
                    "folds", "Test error by number of folds.", plots.sweep, analysis, self.title
                )
        if own.n and self.summary.is_full:
            caption = "The models compared. The dotted line is guessing the mean."
            height = 1.2 + 0.35 * len(replays)
            yield self.plot(
                "models", caption, plots.comparison, analysis, self.title, height=height
            )

    def blind(self) -> Iterator[Block]:
        if records := self.analysis.blind_record:
            yield Grid(
                ["Phase", "Runs", self.mae, "In 95% interval", "In window"],
                [
                    [
                        r.phase,
                        str(r.n),
                        _error(r.mae),
                        _percent(r.coverage),
                        f"{r.in_window}/{r.steered}" if r.steered else "",
                    ]
                    for r in records
                ],
                "Predictions that were stored before their results were known.",
            )
        if scores := self.analysis.closing_check:
            rows = [[model, _error(s.mae), number(s.r2, 2)] for model, s in scores.items()]
            caption = (
                "Models frozen before the closing random phase, on its "
                f"{counted(scores['gp'].n, 'run')}."
            )
            yield Grid(["Model", self.mae, "R²"], rows, caption)

    def effects(self) -> Iterator[Block]:
        analysis = self.analysis
        if analysis.lasso and not (analysis.trust and analysis.trust.beats_mean):
            yield Note("The model has not beaten the mean yet, so take these as hints at most.")
        yield from self._lasso()
        if analysis.effect_sizes:
            largest = sorted(analysis.effect_sizes, key=lambda e: -abs(e.mean))[:MOST_EFFECTS]
            found = sorted(largest, key=lambda effect: -effect.mean)
            caption = (
                "The GP's effects with 95% intervals. A share is taken from the others in "
                "proportion; a label is set against the average of its kind."
            ) + (" Amounts are from the median result." if analysis.scale == "log" else "")
            rows = [
                [
                    e.input,
                    e.change,
                    _error(e.mean) + (f" ({_effect(e)})" if e.factor else ""),
                    f"{rough(e.low)} to {rough(e.high)}",
                ]
                for e in found
            ]
            yield Grid(
                ["Input", "Change", f"Effect on {self.title}", "95% interval"], rows, caption
            )
            height = 0.7 + 0.2 * len(found)
            yield self.plot(
                "effects", "The same effects.", plots.effects, found, self.title, height=height
            )
        yield from self._synergy()

    def _lasso(self) -> Iterator[Block]:
        if not (lasso := self.analysis.lasso):
            return
        slopes, weights = {n: s for n, s in lasso.slopes.items() if s}, lasso.standardised
        if len(slopes) > MOST_TERMS:
            largest = sorted(slopes, key=lambda name: -abs(weights[name]))[:MOST_TERMS]
            yield Grid(
                ["Term", "Coefficient", "Standardised"],
                [[n, _error(slopes[n]), f"{weights[n]:+.2f}"] for n in largest],
                f"LASSO{' of the logarithm' * lasso.is_logarithm}: the largest of {len(slopes)} "
                "terms, with an intercept of "
                f"{number(lasso.intercept)}. --json has all.",
            )
            return
        terms = (f" {'-' if s < 0 else '+'} {_error(abs(s))} × {n}" for n, s in slopes.items())
        yield (
            f"LASSO: {f'ln({self.name})' if lasso.is_logarithm else self.name} = "
            f"{number(lasso.intercept)}{''.join(terms)}"
        )
        listed = ", ".join(f"{name} {weights[name]:+.2f}" for name in slopes)
        yield f"Its standardised weights: {listed or 'all 0'}."

    def _synergy(self) -> Iterator[Block]:
        if not (synergy := self.analysis.synergy):
            return
        if not synergy.judged:
            yield (
                "No blend can be set against its pure components: they were not all measured alone."
            )
            return
        above = sum(blend.value > blend.component_value for blend in synergy.blends)
        yield (
            f"Of {counted(synergy.judged, 'blend')} whose components were all measured alone, "
            f"{above} came out higher than any of them and {len(synergy.blends) - above} lower "
            "than "
            "all of them, by more than the noise "
            f"({amount(float(rough(synergy.threshold)), self.unit)})."
        )
        blends = sorted(synergy.blends, key=lambda b: -abs(b.value - b.component_value))[:BEST_RUNS]
        if blends:
            rows = [
                [
                    str(b.id),
                    number(b.value),
                    "above" if b.value > b.component_value else "below",
                    b.component,
                    number(b.component_value),
                ]
                for b in blends
            ]
            yield Grid(["ID", self.title, "Lies", "Nearest pure component", "Alone"], rows)

    def checks(self) -> Iterator[Block]:
        if scatter := self.analysis.scatter:
            if scatter.specimen_sd is not None:
                size = f"{rough(scatter.specimen_sd)} {self.unit}".strip()
                count = scatter.runs_with_specimens
                yield f"Specimens of one batch scatter by {size} (SD, {counted(count, 'run')})."
            if scatter.noise_sd is not None:
                size = f"{rough(scatter.noise_sd)} {self.unit}".strip()
                yield f"The model puts the noise between batches of one formulation at {size} (SD)."
            for id, width in scatter.widest:
                size = amount(width, self.unit)
                yield Note(f"The specimens of experiment {id} differ by {size}. Check them.")
        lots = {(name, lot) for run in self.runs for name, lot in run.lots.items()}
        changed = [
            name for name, count in Counter(name for name, _ in sorted(lots)).items() if count > 1
        ]
        if changed and (steps := next(iter(self.analysis.one_step_ahead.values()))).n:
            caption = "Each result against its prediction from earlier results, by lot."
            given = self.runs, steps, changed[:MOST_LOT_PANELS], self.title
            yield self.plot("lots", caption, plots.by_lot, *given, height=1.4 + 1.6 * len(given[2]))
        for each in self.analysis.suspects[:MOST_DOUBTS]:
            yield Note(doubt_in_words(str(each.id), self.name, each))

    def cost(self) -> Iterator[Block]:
        bargains = self.analysis.cheapest
        if bargains:
            runs = [bargain.run for bargain in bargains]
            columns = {
                "ID": [run.name for run in runs],
                self.title: [shown(run.values[self.name]) for run in runs],
                "Curing agent per kg": [number(run.agent_cost) for run in runs],
                "Mixture per kg": [number(run.cost) for run in runs],
                "Saving": ["" if b.saving is None else f"{b.saving:.1%}" for b in bargains],
                "Formulation": [run.formulation for run in runs],
            }
            if columns["Curing agent per kg"] == columns["Mixture per kg"]:
                del columns["Curing agent per kg"]
            good = "are as good as the best within noise"
            if bargains[0].saving is None:
                good = "meet the limits"
                del columns["Saving"]
            rows = list(map(list, zip(*columns.values(), strict=True)))
            yield Grid(list(columns), rows, f"The cheapest runs that {good}.")
        if priced := [run for run in self.runs if run.agent_cost is not None]:
            given = priced, self.name, self.axis, [bargain.run.id for bargain in bargains]
            yield self.plot(
                "cost", f"Cost against {self.name}.", plots.cost, *given, self.limits, height=3
            )
