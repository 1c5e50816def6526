"""From instrument files and conversion tables to the runs of a kinetic analysis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np

from campaign.plugin import CampaignError
from campaign_thermal.dsc.cure import Cure, measure_cure
from campaign_thermal.kinetics.cure_run import CureRun, integrate_rate
from campaign_thermal.kinetics.law import ZERO_C_K
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import read_runs
from campaign_thermal.run import Floats, Run

MOST_RUNS = 30
_MOST_ROWS = 10_000  # more are averaged in blocks
_LEAST_ROWS = 8  # while the sample cures
_MARGIN = 0.5  # of the exotherm's width: how much baseline on either side the global fit sees

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Sources:
    """The files, and what the user said about them."""

    paths: Sequence[Path]
    options: ReadOptions = field(default_factory=ReadOptions)
    masses_mg: Sequence[float] = ()  # each of these four: none, one for all files, or one a file
    rates_k_min: Sequence[float] = ()
    holds_c: Sequence[float] = ()
    blanks: Sequence[Path] = ()
    segment: int | None = None
    baseline: Literal["fitted", "conversion", "straight"] = "fitted"
    limits: tuple[float, float] | None = None
    full_heat_j_g: float | None = None


def load_runs(sources: Sources) -> tuple[list[CureRun], list[str]]:
    """The runs, slowest ramp first and isotherms last; and notes on what was assumed."""
    paths = sources.paths
    _check_count(len(paths))
    for index, path in enumerate(paths):
        if path.resolve() in [other.resolve() for other in paths[:index]]:
            raise CampaignError("This file is given twice.", "Name each run once.", path)
    runs, notes = [], []
    for index, path in enumerate(paths):
        options = replace(
            sources.options,
            mass_mg=_for_file(sources.masses_mg, index, paths, "--mass"),
            rate_k_min=_for_file(sources.rates_k_min, index, paths, "--rate"),
            hold_c=_for_file(sources.holds_c, index, paths, "--hold"),
        )
        blank = _for_file(sources.blanks, index, paths, "--blank")
        for run in read_runs(path, "cure", options):
            loaded, said = _load(run, sources, blank, options)
            runs.append(_checked(_thinned(loaded)))
            notes += [f"{run.label}: {note}" for note in dict.fromkeys(said)]
            _check_count(len(runs))
    runs, said = _on_full_heat(runs, sources.full_heat_j_g)
    runs.sort(key=lambda run: (not run.is_ramp, run.heating_rate_k_min or run.hold_c))
    return runs, notes + said


def _check_count(count: int) -> None:
    if count > MOST_RUNS:
        raise CampaignError(f"At most {MOST_RUNS} runs can be fitted together.", "Choose fewer.")


def _for_file(
    values: Sequence[_Value], index: int, paths: Sequence[Path], option: str
) -> _Value | None:
    if len(values) not in (0, 1, len(paths)):
        raise CampaignError(
            f"{option} is given {len(values)} times for {len(paths)} files.",
            "Give it once for all, or once for each file in the same order.",
        )
    return values[index % len(values)] if values else None


def _load(
    run: Run, sources: Sources, blank: Path | None, options: ReadOptions
) -> tuple[CureRun, Sequence[str]]:
    if run.conversion is not None or run.conversion_rate_per_s is not None:
        return _from_table(run), run.notes
    cure = measure_cure(
        run,
        segment=sources.segment,
        baseline="straight" if sources.baseline == "straight" else "conversion",
        limits=sources.limits,
        blank=read_runs(blank, "dsc", options)[0] if blank else None,
    )
    is_given = sources.baseline != "fitted" or sources.limits is not None
    return _from_heat_flow(run.label, cure, is_given), (*run.notes, *cure.notes)


def _from_heat_flow(name: str, cure: Cure, baseline_is_given: bool) -> CureRun:
    curve, exotherm = cure.curve, cure.exotherm
    if cure.segment.kind == "cooling":
        raise CampaignError("Kinetics need a heating ramp or a hold.", "Choose --segment.", name)
    count = len(curve.time_s)
    start, stop, _ = exotherm.rows.indices(count)
    rate, conversion = np.zeros(count), np.zeros(count)
    rate[start:stop], conversion[start:stop] = exotherm.rate_per_s, exotherm.conversion
    conversion[stop:] = 1.0
    is_ramp = cure.segment.kind == "heating"
    margin = 0 if baseline_is_given else int(_MARGIN * (stop - start)) if is_ramp else count
    return CureRun(
        name=name,
        time_s=curve.time_s,
        temperature_k=curve.temperature_c + ZERO_C_K,
        conversion=conversion,
        rate_per_s=rate,
        heating_rate_k_min=cure.segment.rate_k_min if is_ramp else None,
        rows=slice(min(start, max(curve.settled, start - margin)), min(count, stop + margin)),
        heat_flow=curve.heat_flow,
        full_heat=exotherm.heat,
        per_mass=curve.per_mass,
        baseline_is_given=baseline_is_given,
        ends_on_baseline=exotherm.ends_on_baseline,
    )


def _from_table(run: Run) -> CureRun:
    if run.time_s is None or run.temperature_c is None:
        raise CampaignError(
            "A conversion table needs both time and temperature.",
            "Add the column, or give --rate for a ramp or --hold for an isotherm.",
            run.label,
        )
    time_s, rows = np.unique(run.time_s, return_index=True)
    given = None if run.conversion_rate_per_s is None else run.conversion_rate_per_s[rows]
    if run.conversion is not None:
        conversion = run.conversion[rows]
    else:
        conversion = integrate_rate(time_s, np.nan_to_num(np.asarray(given)))
    curing = _curing_rows(conversion, run.label)
    if conversion.max() > 1.1:
        raise CampaignError("The rates add up to more than full cure.", "Check units.", run.label)
    # A column of rates in another unit than the clock's would silently scale both A values.
    gained = float(conversion[-1] - conversion[0])
    if given is not None and not abs(np.trapezoid(given, time_s) / gained - 1) < 0.1:
        given = None
    temperature_c = run.temperature_c[rows]
    slope_k_s = float(np.polyfit(time_s[curing], temperature_c[curing], 1)[0])
    rise_k = slope_k_s * np.ptp(time_s[curing])
    wander_k = np.std(temperature_c[curing] - slope_k_s * time_s[curing])
    return CureRun(
        name=run.label,
        time_s=time_s,
        temperature_k=temperature_c + ZERO_C_K,
        conversion=conversion,
        rate_per_s=np.gradient(conversion, time_s) if given is None else given,
        heating_rate_k_min=60 * slope_k_s if rise_k > max(3.0, 15 * wander_k) else None,
        rows=slice(0, len(time_s)),
        rate_is_given=given is not None and run.conversion is not None,
    )


def _curing_rows(conversion: Floats, name: str) -> np.typing.NDArray[np.intp]:
    gained = conversion[-1] - conversion[0]
    if gained < 0.05:
        raise CampaignError("Conversion hardly rises in this run.", "Leave the file out.", name)
    rows = np.flatnonzero(np.abs((conversion - conversion[0]) / gained - 0.5) < 0.48)
    if len(rows) < _LEAST_ROWS:
        raise CampaignError(
            f"Only {len(rows)} rows show the cure, and {_LEAST_ROWS} are needed.",
            "Export the run with more points.",
            name,
        )
    return rows


def _checked(run: CureRun) -> CureRun:
    _curing_rows(run.conversion[run.rows], run.name)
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
    """Isotherms divided by the heat of full cure, not by their own: few of them finish."""
    holds = [run for run in runs if run.heat_flow is not None and not run.is_ramp]
    if not holds:
        return runs, []
    if unweighed := [run.name for run in holds if not run.per_mass]:
        raise CampaignError(
            "An isotherm's conversion depends on the sample's mass, which the file does not give.",
            "Give --mass in mg, once for each file.",
            unweighed[0],
        )
    ramps = [run.full_heat for run in runs if run.is_ramp and run.per_mass and run.ends_on_baseline]
    full = stated_j_g or (float(np.median(ramps)) if ramps else max(r.full_heat for r in holds))
    notes = []
    if not stated_j_g and not ramps:
        notes.append(
            "No ramp gives the heat of full cure, so it is estimated from the isotherms. If none of "
            "them cured fully, every conversion is too high: add a ramp, or give --full-heat."
        )

    def rescaled(run: CureRun) -> CureRun:
        share = min(run.full_heat / full, 1.0)
        if run.full_heat > 1.3 * full:
            notes.append(f"{run.name}: it gave {run.full_heat:.0f} J/g, more than full cure does.")
        conversion, rate = share * run.conversion, share * run.rate_per_s
        return replace(run, conversion=conversion, rate_per_s=rate, full_heat=run.full_heat / share)

    return [rescaled(run) if run in holds else run for run in runs], notes
