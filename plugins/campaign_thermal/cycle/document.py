"""Cure cycles for the terminal and the page."""

from __future__ import annotations

from functools import partial

import numpy as np

from campaign.plugin import Field
from campaign.plugin.analyses import Answer
from campaign.plugin.output import (
    Block,
    Document,
    Grid,
    Lines,
    Note,
    Plot,
    Section,
    number,
    same_digits,
)
from campaign_thermal.cycle import plots
from campaign_thermal.cycle.cautions import is_outside_fitted_range
from campaign_thermal.cycle.conduction import PartHistory
from campaign_thermal.cycle.prediction import PredictedCure
from campaign_thermal.cycle.resin import Resin
from campaign_thermal.cycle.schedule import duration_words, schedule_words, time_words
from campaign_thermal.cycle.summary import CycleResults
from campaign_thermal.run import Floats

_PROFILE_ROWS = 9


def document(cycles: CycleResults) -> Document:
    """The schedules, and the holds at one temperature."""
    sections = []
    if cycles.asked:
        sections.append(Section("Your schedule", _prediction_blocks(cycles.resin, cycles.asked)))
    if best := cycles.shortest:
        steps, start_c = schedule_words(best.legs), best.legs[0].start_c
        text = Lines(f'{Field("schedule")} "{steps}" {Field("start")} {start_c:g}')
        sections.append(
            Section("Shortest schedule", [*_prediction_blocks(cycles.resin, best), text])
        )
    caption = "TTT diagram: how long fresh resin takes to each state, held at one temperature."
    draw = partial(plots.draw_diagram, cycles.diagram, cycles.model.temperature_range_c)
    holds: list[Block] = [
        _pot_life_words(cycles),
        _hold_table(cycles),
        Plot("ttt", caption, draw, (6.8, 4.4)),
    ]
    if (gel_tg_c := cycles.resin.gel_tg_c) is not None:
        alpha = cycles.resin.gel_alpha
        holds.insert(0, f"The resin gels at α = {alpha:.3f}, where its Tg is {gel_tg_c:.1f} °C.")
    sections.append(Section("Holding a thin layer at one temperature", holds))
    fitted_to = ", ".join(cycles.model.files)
    return Document("Cure cycle", sections, fitted_to and f"By the cure model of {fitted_to}")


def answers(cycles: CycleResults) -> list[Answer]:
    """The shortest schedule; and a thick part's peak, the time, and the cure that is reached."""
    if not (prediction := cycles.asked or cycles.shortest):
        return []
    found, history = [], prediction.history
    if not cycles.asked:
        found.append(Answer("Shortest schedule", ",\n".join(leg.words for leg in prediction.legs)))
    if prediction.part:
        found.append(_peak_answer(prediction, prediction.part))
    time_s = history.time_s[-1]
    found.append(Answer("Time in all", duration_words(60 * round(time_s / 60) or time_s)))
    cure = "Cure, at most" if prediction.tg_c is None else "Degree of cure"
    where = "At the least cured depth" if prediction.part else ""
    found.append(Answer(cure, f"{history.conversion[-1]:.1%}", where))
    if prediction.tg_c is not None:
        found.append(Answer("Tg", f"{prediction.tg_c[-1]:.0f} °C", where))
    return found


def _peak_answer(prediction: PredictedCure, part: PartHistory) -> Answer:
    over_k = (part.temperature_c.max(axis=1) - part.oven_c).max()
    remark = f"Up to {over_k:.0f} K above the oven" if over_k >= 0.5 else "No hotter than the oven"
    if prediction.later_peak_c:
        remark = "After the schedule ends, if it stays in the oven"
    return Answer("Hottest inside the part", f"{prediction.peak_c:.0f} °C", remark)


def _cure_grid(resin: Resin, first: dict[str, list[str]], alpha: Floats, caption: str = "") -> Grid:
    """The `first` columns by title, then the conversions `alpha`, and their Tg if it is known."""
    columns = first | {"α" if resin.glass else "α, at most": [number(each, 3) for each in alpha]}
    if resin.glass:
        columns["Tg °C"] = [number(each, 1) for each in resin.glass.tg_at(alpha)]
    return Grid(list(columns), list(zip(*columns.values(), strict=True)), caption)


def _part_blocks(resin: Resin, part: PartHistory) -> list[Block]:
    peaks_c, final = part.temperature_c.max(axis=0), part.conversion[-1]
    peak_c, peak_s = part.peak_of(part.centre)
    text = f"The centre peaks at {peak_c:.1f} °C after {time_words(peak_s)}."
    if peaks_c.max() > peak_c + 0.1:
        hottest_c, depth_mm = peaks_c.max(), part.depth_mm[peaks_c.argmax()]
        text += f" The hottest point reaches {hottest_c:.1f} °C, {depth_mm:.3g} mm in."
    shown = np.linspace(0, len(final) - 1, _PROFILE_ROWS).astype(int)
    first = {
        "Depth, mm": same_digits(part.depth_mm[shown].tolist()),
        "Highest °C": [number(each, 1) for each in peaks_c[shown]],
    }
    caption = "Through the part: the highest temperature, and the conversion at four times."
    return [
        Note(text),
        _cure_grid(
            resin, first, final[shown], "From the first face; the cure is at the schedule's end."
        ),
        Plot("part", caption, partial(plots.draw_profiles, part), (6.8, 3.0)),
    ]


def _pot_life_words(cycles: CycleResults) -> str:
    pot = cycles.pot_life
    time = "over ten years" if pot.time_s is None else time_words(pot.time_s)
    text = f"Pot life at {pot.temperature_c:g} °C, taken as the time to α = {pot.alpha:g}: {time}"
    if is_outside_fitted_range(cycles.model, pot.temperature_c):
        text += " (outside the temperatures of the runs)"
    return f"{text}. A full pot heats itself and lasts less."


def _prediction_blocks(resin: Resin, prediction: PredictedCure) -> list[Block]:
    history, tg_c = prediction.history, prediction.tg_c
    ends = list(history.leg_ends)
    first = {
        "Step": [leg.words for leg in prediction.legs],
        "Ends at, min": [number(each / 60, 1) for each in history.time_s[ends]],
    }
    final = f"α = {history.conversion[-1]:.3f}"
    reached = f"at most {final}" if tg_c is None else f"{final} and Tg = {tg_c[-1]:.1f} °C"
    subject, pronoun, gel, glass = "the resin", "It", "gel", "turn to glass"
    if prediction.part:
        subject, pronoun = "the least cured depth", "The part"
        gel, glass = "gel throughout", "begin to turn to glass"
    text = f"After {duration_words(history.time_s[-1])} {subject} reaches {reached}."
    for known, verb, time_s in (
        (resin.gel_alpha, gel, prediction.gel_s),
        (resin.glass, glass, prediction.vitrification_s),
    ):
        if known and time_s is None:
            text += f" {pronoun} does not {verb}."
        elif time_s is not None:
            text += f" {pronoun} will {verb} after {time_words(time_s)}."
    if resin.enthalpy_j_g:
        text += f" It releases up to {prediction.rate_per_s.max() * resin.enthalpy_j_g:.3g} W/g."
    caption = "Temperature, conversion and its rate against time."
    return [
        text,
        _cure_grid(resin, first, history.conversion[ends]),
        Plot("cycle", caption, partial(plots.draw_prediction, resin, prediction), (6.8, 5.2)),
        *(_part_blocks(resin, prediction.part) if prediction.part else ()),
    ]


def _hold_table(cycles: CycleResults) -> Grid:
    diagram = cycles.diagram
    lines = {"Pot life": diagram.pot_life_s}
    lines |= {f"α = {level}": diagram.conversion_s[level] for level in (0.5, 0.9, 0.99)}
    for name, line in (("Gel", diagram.gel_s), ("Glass", diagram.vitrification_s)):
        if line is not None:
            lines[name] = line
    step_k = 10 * (len(diagram.temperature_c) // 120 + 1)
    shown = np.flatnonzero(diagram.temperature_c % step_k == 0)
    header = ["°C", *lines]
    rows = [
        [
            number(diagram.temperature_c[row], 0),
            *(time_words(line[row]) for line in lines.values()),
        ]
        for row in shown
    ]
    if (outside := is_outside_fitted_range(cycles.model, diagram.temperature_c[shown])).any():
        header.append("Runs' range")
        for cells, is_beyond in zip(rows, outside, strict=True):
            cells.append("outside" if is_beyond else "inside")
    return Grid(header, rows, "A dash means never, or more than 100 days.")
