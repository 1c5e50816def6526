"""Cure cycles for the terminal, the page and `--json`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign.plugin.output import (
    COLOURS,
    GREY,
    Block,
    Document,
    Grid,
    Lines,
    Note,
    Plot,
    Section,
    number,
)
from campaign_thermal.cycle.outcome import Diagram, Outcome
from campaign_thermal.cycle.resin import Resin
from campaign_thermal.cycle.schedule import duration_words, schedule_words

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Cycles:
    resin: Resin
    asked: Outcome | None
    shortest: Outcome | None
    diagram: Diagram
    warnings: Sequence[str]


def as_json(cycles: Cycles) -> dict[str, Any]:
    """The top level describes the schedule that was given, or else the shortest one."""
    resin, glass, diagram = cycles.resin, cycles.resin.glass, cycles.diagram
    main = cycles.asked or cycles.shortest
    return {
        **(_outcome(resin, main) if main else {}),
        "upper_bound": glass is None,
        "diffusion": glass
        and {"lead_k": glass.lead_k, "width_k": glass.width_k, "fitted": glass.is_fitted},
        "shortest": cycles.shortest and _outcome(resin, cycles.shortest),
        "ttt": {
            "temperature_c": diagram.temperature_c,
            "conversion_s": diagram.conversion_s,
            "gel_s": diagram.gel_s,
            "vitrification_s": diagram.vitrification_s,
        },
        "warnings": list(cycles.warnings),
    }


def document(cycles: Cycles) -> Document:
    sections = []
    if cycles.asked:
        sections.append(Section("Your schedule", _blocks(cycles.resin, cycles.asked)))
    if best := cycles.shortest:
        text = Lines(f'--schedule "{schedule_words(best.legs)}" --start {best.legs[0].start_c:g}')
        sections.append(Section("Shortest schedule", [*_blocks(cycles.resin, best), text]))
    caption = "TTT diagram: how long fresh resin takes to each state, held at one temperature."
    plot = Plot("ttt", caption, partial(_draw_diagram, cycles.diagram), (6.8, 4.4))
    sections.append(Section("Holding at one temperature", [_hold_table(cycles.diagram), plot]))
    if cycles.warnings:
        sections.append(Section("Take care", [Note(warning) for warning in cycles.warnings]))
    return Document("Cure cycle", sections)


def _outcome(resin: Resin, outcome: Outcome) -> dict[str, Any]:
    history, peak = outcome.history, float(outcome.rate_per_s.max())
    tg_c = [None] * len(history.time_s) if outcome.tg_c is None else outcome.tg_c.tolist()
    columns = zip(history.time_s, history.temperature_c, history.conversion, tg_c, strict=True)
    return {
        "schedule": schedule_words(outcome.legs),
        "steps": list(outcome.legs),
        "duration_s": history.time_s[-1],
        "final_alpha": history.conversion[-1],
        "final_tg_c": tg_c[-1],
        "gel_s": outcome.gel_s,
        "vitrification_s": outcome.vitrification_s,
        "peak_rate_per_s": peak,
        "peak_heat_w_g": resin.enthalpy_j_g and peak * resin.enthalpy_j_g,
        "curve": [
            dict(zip(("time_s", "temperature_c", "alpha", "tg_c"), row, strict=True))
            for row in columns
        ],
    }


def _blocks(resin: Resin, outcome: Outcome) -> list[Block]:
    history, tg_c = outcome.history, outcome.tg_c
    rows = [
        [
            leg.words,
            number(history.time_s[row] / 60, 1),
            number(history.conversion[row], 3),
            number(None if tg_c is None else tg_c[row], 1),
        ]
        for leg, row in zip(outcome.legs, history.leg_ends, strict=True)
    ]
    final = f"α = {history.conversion[-1]:.3f}"
    reached = f"at most {final}" if tg_c is None else f"{final} and Tg = {tg_c[-1]:.1f} °C"
    text = f"After {duration_words(history.time_s[-1])} the resin reaches {reached}."
    for known, verb, time_s in (
        (resin.gel_alpha, "gel", outcome.gel_s),
        (resin.glass, "turn to glass", outcome.vitrification_s),
    ):
        if known:
            when = "" if time_s is None else f" after {_rounded(time_s)}"
            text += f" It {'will' if when else 'does not'} {verb}{when}."
    if resin.enthalpy_j_g:
        text += f" It releases up to {outcome.rate_per_s.max() * resin.enthalpy_j_g:.3g} W/g."
    caption = "Oven temperature, Tg, conversion and its rate against time."
    return [
        text,
        Grid(["Step", "Ends at, min", "α" if resin.glass else "α, at most", "Tg °C"], rows),
        Plot("cycle", caption, partial(_draw_outcome, resin, outcome), (6.8, 5.2)),
    ]


def _hold_table(diagram: Diagram) -> Grid:
    lines = {f"α = {level}": diagram.conversion_s[level] for level in (0.5, 0.9, 0.99)}
    for name, line in (("Gel", diagram.gel_s), ("Glass", diagram.vitrification_s)):
        if line is not None:
            lines[name] = line
    step_k = 10 * (len(diagram.temperature_c) // 120 + 1)
    rows = [
        [number(diagram.temperature_c[row], 0), *(_rounded(line[row]) for line in lines.values())]
        for row in np.flatnonzero(diagram.temperature_c % step_k == 0)
    ]
    return Grid(["°C", *lines], rows, "A dash means never, or more than 100 days.")


def _rounded(seconds: float) -> str:
    if not np.isfinite(seconds):
        return "-"
    units = ((86400, "d"), (3600, "h"), (60, "min"))
    size, unit = next((each for each in units if seconds >= 2 * each[0]), (1, "s"))
    return f"{seconds / size:.3g} {unit}"


def _draw_outcome(resin: Resin, outcome: Outcome, figure: Figure) -> None:
    history = outcome.history
    size, unit = (3600, "h") if history.time_s[-1] > 6 * 3600 else (60, "min")
    time = history.time_s / size
    top, middle, bottom = figure.subplots(3, sharex=True, height_ratios=(3, 2, 2))
    top.plot(time, history.temperature_c, color="black", label="Oven")
    if outcome.tg_c is not None:
        top.plot(time, outcome.tg_c, label="Tg")
    middle.plot(time, history.conversion)
    bottom.plot(time, outcome.rate_per_s * (resin.enthalpy_j_g or 60))
    events = (("Gel", outcome.gel_s), ("Vitrification", outcome.vitrification_s))
    for colour, (name, time_s) in zip(COLOURS[1:], events, strict=False):
        for axes in (top, middle, bottom) if time_s is not None else ():
            axes.axvline((time_s or 0) / size, color=colour, linestyle=":", label=name)
    top.set_ylabel("°C")
    top.legend(ncols=4, loc="lower left", bbox_to_anchor=(0, 1))
    middle.set(ylabel="Conversion α" if resin.glass else "α, at most", ylim=(0, 1.03))
    bottom.set(xlabel=f"Time, {unit}", ylabel="Heat, W/g" if resin.enthalpy_j_g else "dα/dt, 1/min")


def _draw_diagram(diagram: Diagram, figure: Figure) -> None:
    axes = figure.subplots()
    for level, time_s in diagram.conversion_s.items():
        axes.plot(time_s / 60, diagram.temperature_c, color=GREY, linewidth=0.7)
        if len(shown := np.flatnonzero(np.isfinite(time_s))):
            corner = (time_s[shown[-1]] / 60, diagram.temperature_c[shown[-1]])
            axes.annotate(f" {level:g}", corner, color=GREY, fontsize=7, rotation=90, ha="center")
    axes.plot([], [], color=GREY, linewidth=0.7, label="Conversion")
    lines = (("Gel", diagram.gel_s), ("Vitrification", diagram.vitrification_s))
    for colour, (name, line) in zip(COLOURS[1:], lines, strict=False):
        if line is not None:
            axes.plot(line / 60, diagram.temperature_c, color=colour, linewidth=2, label=name)
    if any(np.isfinite(time_s).any() for time_s in diagram.conversion_s.values()):
        axes.set_xscale("log")
    axes.margins(y=0.08)
    axes.set(xlabel="Time, min", ylabel="Temperature, °C")
    axes.legend(loc="upper right")
