"""Gel points for the terminal, the page and `--json`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from campaign.plugin.analyses import Answer
from campaign.plugin.output import Block, Document, Grid, Plot, Section, number
from campaign_thermal.cycle.schedule import time_words
from campaign_thermal.gel.analysis import CRITERIA, Gel
from campaign_thermal.gel.conversion import GelConversion
from campaign_thermal.gel.model_file import GelPoint, GelPoints
from campaign_thermal.gel.plots import draw_conversion, draw_criteria

_MOST_PLOTS = 24

GelResult = tuple[Gel, GelConversion | None]


def as_json(results: Sequence[GelResult], warnings: Sequence[str]) -> dict[str, Any]:
    """What `--json` prints: a result for each sample."""
    return {"results": [_result(*result) for result in results], "warnings": list(warnings)}


def as_saved(results: Sequence[GelResult]) -> GelPoints:
    """What `--save` keeps: the gel point of each sample that has one."""
    samples = []
    for gel, alpha in results:
        if found := [(name, time_s) for name, time_s in gel.times_s.items() if time_s is not None]:
            criterion, time_s = found[0]
            best = alpha.best if alpha else None
            samples.append(
                GelPoint(sample=_title(gel), criterion=criterion, time_s=time_s, alpha=best)
            )
    return GelPoints(samples=tuple(samples))


def answers(results: Sequence[GelResult]) -> list[Answer]:
    """Each sample's gel time by its most trustworthy criterion, and the conversion then."""
    found = []
    for each in as_saved(results).samples:
        how = f"{each.sample}: {CRITERIA[each.criterion]}"
        found.append(Answer("Gel time", time_words(each.time_s), how))
        if each.alpha is not None:
            found.append(Answer("Conversion at gel", f"{each.alpha:.0%}", each.sample))
    return found


def document(results: Sequence[GelResult]) -> Document:
    """The table of gel times, and a plot for each sample."""
    rows = [[_title(gel), *(number(s, 1) for s in gel.times_s.values())] for gel, _ in results]
    header = ["Sample", *(f"{name}, s" for name in CRITERIA.values())]
    blocks: list[Block] = [
        Grid(header, rows, "A dash means that the criterion finds no gel point.")
    ]
    if converted := [(gel, alpha) for gel, alpha in results if alpha]:
        rows = [
            [_title(gel), *(number(value, 3) for value in alpha.by_criterion.values())]
            for gel, alpha in converted
        ]
        blocks.append(Grid(["Conversion at gel", *CRITERIA.values()], rows))
    blocks += [_details(gel, alpha) for gel, alpha in results if len(gel.traces) > 1]
    for gel, alpha in [each for each in results if len(each[0].traces[0].time_s)][:_MOST_PLOTS]:
        blocks.append(Plot("gel", _title(gel), partial(draw_criteria, gel), (6.8, 2.8)))
        if alpha:
            caption = f"{_title(gel)}: the gel points on the model's curve of conversion."
            draw = partial(draw_conversion, gel, alpha)
            blocks.append(Plot("conversion-at-gel", caption, draw, (6.8, 2.6)))
    return Document("Gel point", [Section("Gel times", blocks)])


def _result(gel: Gel, alpha: GelConversion | None) -> dict[str, Any]:
    found = gel.winter_chambon
    return {
        "file": gel.runs[0].source,
        "name": gel.runs[0].name,
        "files": [run.source for run in gel.runs],
        "frequency_hz": gel.traces[gel.main_trace].frequency_hz,
        **{f"{name}_s": time_s for name, time_s in gel.times_s.items()},
        "winter_chambon_window_s": found.window_s if found else None,
        "tan_delta": found.tan_delta if found else None,
        "relaxation_exponent": found.exponent if found else None,
        "crossovers": [
            {"frequency_hz": trace.frequency_hz, "crossover_s": time_s}
            for trace, time_s in zip(gel.traces, gel.crossovers_s, strict=True)
        ],
        "gel_alpha": alpha.best if alpha else None,
        "gel_alpha_window": alpha.window if alpha else None,
        "gel_alpha_by_criterion": alpha.by_criterion if alpha else None,
    }


def _title(gel: Gel) -> str:
    return " + ".join(run.name or Path(run.source).name for run in gel.runs)


def _details(gel: Gel, alpha: GelConversion | None) -> str:
    pairs = zip(gel.traces, gel.crossovers_s, strict=True)
    crossings = [f"{s:.1f} s at {number(t.frequency_hz)} Hz" for t, s in pairs if s is not None]
    text = f"{_title(gel)}: G' passes G'' at {', '.join(crossings) or 'no frequency'}."
    if found := gel.winter_chambon:
        text += " The tan δ curves cross from {:.1f} to {:.1f} s".format(*found.window_s)
        if alpha and alpha.window:
            text += " (α = {:.3f} to {:.3f})".format(*alpha.window)
        text += f", at tan δ = {found.tan_delta:.2f}, so n = {found.exponent:.2f}."
    return text
