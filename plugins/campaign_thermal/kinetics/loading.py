"""From instrument files and conversion tables to the runs of a kinetic analysis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.kinetics.from_dsc import from_cut_scan, from_exotherm
from campaign_thermal.kinetics.from_table import curing_rows, from_table
from campaign_thermal.kinetics.inputs import KineticsInputs
from campaign_thermal.kinetics.layouts import read_cures
from campaign_thermal.notes import merged_notes
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import read_run
from campaign_thermal.run import Floats, Run

MOST_RUNS = 30
_MOST_ROWS = 10_000  # more are averaged in blocks

_Value = TypeVar("_Value")


def load_runs(inputs: KineticsInputs) -> tuple[list[CureRun], list[str]]:
    """The files' runs, slowest ramp first and holds last, and notes on what was assumed.

    Raises CampaignError for a file that is given twice or shows no cure, and for too many runs.
    """
    paths = inputs.files
    _check_count(len(paths))
    for index, path in enumerate(paths):
        if path.resolve() in [other.resolve() for other in paths[:index]]:
            raise CampaignError("This file is given twice.", "Name each run once.", path)
    runs: list[CureRun] = []
    notes_by_run = []
    for index, path in enumerate(paths):
        options = ReadOptions(
            inputs.column or (),
            inputs.unit or (),
            exotherm=inputs.exotherm,
            sheet=inputs.sheet,
            mass_mg=_for_file(inputs.mass, index, paths, "mass"),
            rate_k_min=_for_file(inputs.rate, index, paths, "rate"),
            hold_c=_for_file(inputs.hold, index, paths, "hold"),
        )
        blank = _for_file(inputs.blank, index, paths, "blank")
        for run in read_cures(path, options):
            loaded, notes = _load(run, inputs, blank, options)
            runs.append(_checked(_thinned(loaded)))
            notes_by_run.append((run.label, notes))
            _check_count(len(runs))
    runs, heat_notes = _on_full_heat(runs, inputs.full_heat)
    runs.sort(key=lambda run: (not run.is_ramp, run.heating_rate_k_min or run.hold_c))
    return runs, merged_notes(notes_by_run) + heat_notes


def _check_count(count: int) -> None:
    if count > MOST_RUNS:
        raise CampaignError(f"At most {MOST_RUNS} runs can be fitted together.", "Choose fewer.")


def _for_file(
    values: Sequence[_Value] | None, index: int, paths: Sequence[Path], option: str
) -> _Value | None:
    """One file's value of an option that is given never, once for all, or once for each."""
    if values and len(values) not in (1, len(paths)):
        raise CampaignError(
            Message(Field(option), f" is given {len(values)} times for {len(paths)} files."),
            "Give it once for all, or once for each file in the same order.",
            field=option,
        )
    return values[index % len(values)] if values else None


def _load(
    run: Run, inputs: KineticsInputs, blank_path: Path | None, options: ReadOptions
) -> tuple[CureRun, Sequence[str]]:
    if run.conversion is not None or run.conversion_rate_per_s is not None:
        return from_table(run), run.notes
    blank = read_run(blank_path, "dsc", options.for_another_sample()) if blank_path else None
    baseline = None if inputs.baseline == "fitted" else inputs.baseline
    try:
        return from_exotherm(run, inputs.segment, baseline, inputs.limits, blank)
    except CampaignError:
        if baseline or inputs.limits or not (guess := from_cut_scan(run, inputs.segment, blank)):
            raise
        return guess


def _checked(run: CureRun) -> CureRun:
    curing_rows(run.conversion[run.rows], run.name)
    if not 100 < run.temperature_k.min() <= run.temperature_k.max() < 1800:
        raise CampaignError("The temperatures are not plausible.", "Check their unit.", run.name)
    return run


def _thinned(run: CureRun) -> CureRun:
    """With rows averaged in blocks, so that there are not too many and time rises strictly."""
    size = len(run.time_s) // (_MOST_ROWS + 1) + 1
    starts = np.unique(run.time_s, return_index=True)[1][::size]
    counts = np.diff(starts, append=len(run.time_s))

    def mean(signal: Floats) -> Floats:
        return np.add.reduceat(signal, starts) / counts

    return replace(
        run,
        time_s=mean(run.time_s),
        temperature_k=mean(run.temperature_k),
        conversion=mean(run.conversion),
        rate_per_s=mean(run.rate_per_s),
        heat_flow=None if run.heat_flow is None else mean(run.heat_flow),
        rows=slice(*np.searchsorted(starts, [run.rows.start, run.rows.stop]).tolist()),
    )


def _on_full_heat(runs: list[CureRun], stated_j_g: float | None) -> tuple[list[CureRun], list[str]]:
    """The runs with each hold divided by the heat of full cure, not by its own; and notes."""
    holds = [run for run in runs if run.heat_flow is not None and not run.is_ramp]
    if not holds:
        return runs, []
    on_common_heat = [run for run in holds if stated_j_g or run.later_heat is None]
    if unweighed := [run.name for run in on_common_heat if not run.per_mass]:
        raise CampaignError(
            "An isotherm's conversion depends on the sample's mass, which the file does not give.",
            Message(Remedy("mass", example="MG"), ", once for each file."),
            unweighed[0],
            "mass",
        )
    totals = [
        run.full_heat + (run.later_heat or 0.0)
        for run in runs
        if run.per_mass and (run.later_heat or (run.is_ramp and run.ends_on_baseline))
    ]
    common_j_g = stated_j_g or float(np.median(totals or [max(run.full_heat for run in holds)]))
    notes: list[str] = []
    if on_common_heat and not stated_j_g and not totals:
        notes.append(
            Message(
                "No ramp gives the heat of full cure, so it is estimated from the isotherms. If "
                "none of them cured fully, every conversion is too high: add a ramp, or ",
                Remedy("full-heat", example="J_G"),
                ".",
            )
        )

    def rescaled(run: CureRun) -> CureRun:
        full = common_j_g if run in on_common_heat else run.full_heat + (run.later_heat or 0.0)
        share = min(run.full_heat / full, 1.0)
        if run.full_heat > 1.3 * full:
            notes.append(f"{run.name}: it gave {run.full_heat:.0f} J/g, more than full cure does.")
        conversion, rate = share * run.conversion, share * run.rate_per_s
        return replace(run, conversion=conversion, rate_per_s=rate, full_heat=run.full_heat / share)

    return [rescaled(run) if run in holds else run for run in runs], notes
