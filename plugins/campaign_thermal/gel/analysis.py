"""The gel point of each sample in a set of rheometer runs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from campaign.plugin import CampaignError, Message, Remedy
from campaign_thermal.gel.criteria import (
    LEAST_ROWS,
    TimeSweep,
    WinterChambon,
    crossover_s,
    viscosity_divergence_s,
    winter_chambon,
)
from campaign_thermal.run import Floats, Run

CRITERIA = {"winter_chambon": "Winter-Chambon", "crossover": "Crossover", "viscosity": "Viscosity"}
_SAME_FREQUENCY = 0.02  # decades
_MOST_FREQUENCIES = 50


@dataclass(frozen=True, eq=False)
class Gel:
    """One sample's gel time by each criterion; None where it finds none."""

    runs: Sequence[Run]  # one, or one for each frequency
    traces: Sequence[TimeSweep]  # by rising frequency
    crossovers_s: Sequence[float | None]  # one for each trace
    winter_chambon: WinterChambon | None
    viscosity_s: float | None  # at the lowest frequency, which is nearest to steady flow

    @property
    def name(self) -> str:
        """The sample's files, for a message."""
        return " + ".join(run.label for run in self.runs)

    @property
    def main_trace(self) -> int:
        """The index of the trace nearest 1 Hz, whose crossover stands for the sample."""
        return int(np.argmin([abs(math.log(trace.frequency_hz or 1)) for trace in self.traces]))

    @property
    def times_s(self) -> dict[str, float | None]:
        """Each criterion's gel time on the file's clock, the most trustworthy first."""
        return {
            "winter_chambon": self.winter_chambon.time_s if self.winter_chambon else None,
            "crossover": self.crossovers_s[self.main_trace],
            "viscosity": self.viscosity_s,
        }


def find_gels(runs: Sequence[Run]) -> list[Gel]:
    """The gel times of each sample in the runs.

    Each run is a sample, except that runs at one frequency each are joined into one if their tan δ
    curves meet. Raises CampaignError if a run gels but the unit of its time is unknown.
    """
    traces = [_traces(run) for run in runs]
    if _is_frequency_series(traces):
        joined = _gel(runs, sorted((each[0] for each in traces), key=lambda t: t.frequency_hz or 0))
        if joined.winter_chambon:
            return [joined]
    return [_gel([run], each) for run, each in zip(runs, traces, strict=True)]


def _is_frequency_series(traces: Sequence[Sequence[TimeSweep]]) -> bool:
    """Whether three or more runs each have a single frequency of their own."""
    single = {each[0].frequency_hz for each in traces if len(each) == 1 and each[0].frequency_hz}
    return len(single) == len(traces) >= 3


def cautions(gels: Sequence[Gel]) -> list[str]:
    """The readers' notes, and what the user should know of how runs were joined."""
    notes = [f"{run.source}: " + note for gel in gels for run in gel.runs for note in run.notes]
    for gel in gels:
        if len(gel.runs) > 1:
            notes.append("Runs at one frequency each agree on a gel point, so they are joined.")
        if all(time_s is None for time_s in (*gel.times_s.values(), *gel.crossovers_s)):
            notes.append(f"{gel.name}: the run shows no clean change from a liquid to a gel.")
    if _is_frequency_series([gel.traces for gel in gels]):
        notes.append("The runs' tan δ curves have no common crossing, so each run stands alone.")
    return list(dict.fromkeys(notes))


def _gel(runs: Sequence[Run], traces: Sequence[TimeSweep]) -> Gel:
    gel = Gel(
        runs=runs,
        traces=traces,
        crossovers_s=[crossover_s(trace) for trace in traces],
        winter_chambon=winter_chambon(traces),
        viscosity_s=viscosity_divergence_s(traces[0]),
    )
    found = any(time_s is not None for time_s in (*gel.times_s.values(), *gel.crossovers_s))
    for run in runs:
        if found and not run.time_unit_known:
            cause = "The file does not say what unit its time is in."
            hint = Message(Remedy("unit", "time=s"), ", or ", Remedy("unit", "time=min"), ".")
            raise CampaignError(cause, hint, run.label, "unit")
    return gel


def _traces(run: Run) -> list[TimeSweep]:
    """A trace for each frequency that was followed over time; a single empty one if none was."""
    time_s = np.asarray(run.time_s)

    def column(values: Floats | None) -> Floats:
        return np.full(len(time_s), np.nan) if values is None else values

    hz, storage, loss = map(column, (run.frequency_hz, run.storage_pa, run.loss_pa))
    tan_delta = column(run.tan_delta) if run.storage_pa is None else None
    hz = np.where(hz > 0, hz, np.nan)
    viscosity = run.viscosity_pa_s
    if viscosity is None:  # with no frequency it is |G*|, which diverges at the same time
        viscosity = np.hypot(storage, loss) / np.nan_to_num(2 * np.pi * hz, nan=1.0)

    values = np.unique(hz[np.isfinite(hz)])
    lowest = values[np.diff(np.log10(values), prepend=-np.inf) > _SAME_FREQUENCY]
    groups = np.where(np.isfinite(hz) | (len(lowest) == 1), np.digitize(hz, lowest), 0)
    if len(lowest) > _MOST_FREQUENCIES:
        groups = np.arange(0)
    traces = []
    for group in np.unique(groups[groups >= min(len(lowest), 1)]):
        rows = np.flatnonzero(groups == group)
        rows = rows[np.unique(time_s[rows], return_index=True)[1]]
        if len(rows) >= LEAST_ROWS:
            known = hz[rows][np.isfinite(hz[rows])]
            frequency = float(f"{np.median(known):.4g}") if len(known) else None
            signals = (time_s[rows], storage[rows], loss[rows], viscosity[rows])
            traces.append(
                TimeSweep(frequency, *signals, None if tan_delta is None else tan_delta[rows])
            )
    nothing = np.empty(0)
    return traces or [TimeSweep(None, nothing, nothing, nothing, nothing)]
