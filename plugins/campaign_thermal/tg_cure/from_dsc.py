"""DSC exports of the uncured resin and of partial cures, as points of Tg against conversion."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from campaign.plugin import CampaignError
from campaign_thermal.dsc.analysis import ASK_TO_PLOT, analyse
from campaign_thermal.dsc.degree import degree_of_cure, lacks_mass
from campaign_thermal.notes import merged_notes
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import read_run, read_runs
from campaign_thermal.tg_cure.points import Point

_FULL_CURE_SLACK_K = 5.0  # how far below Tg∞ a fully cured sample may read
_ALPHA_ERROR = 0.02  # as much of the full heat as `analyze dsc` lets a residual heat be off by


@dataclass(frozen=True)
class UncuredScan:
    """What one scan of the fresh resin gives: its heat of cure, and the ends of the Tg curve."""

    total_j_g: float
    points: Sequence[Point]  # at α = 0 and 1, where the scan shows them
    notes: Sequence[str]


def read_uncured(path: Path, options: ReadOptions, total_j_g: float | None) -> UncuredScan:
    """Take Tg0 from before the cure exotherm, and Tg∞ from a later heating, or else a cooling.

    The heat is `total_j_g`, or with None the exotherm's. Raises CampaignError if the run has no
    exotherm, or if its heat is needed and unknown.
    """
    analysis = analyse(read_run(path, "dsc", options.for_another_sample()))
    if total_j_g is None and not analysis.per_mass:
        raise lacks_mass(path)
    heat_j_g = total_j_g or analysis.enthalpy_j_g()
    if (curing := analysis.cure_leg) is None:
        raise CampaignError("This run shows no cure.", "Give a scan of the fresh resin.", path)
    points, notes = [], [f"{path}: " + note for note in analysis.reading_notes]
    exotherm = curing.exotherms[0]
    if curing.glass and curing.glass.midpoint_c < exotherm.onset_c:
        points.append(Point(0.0, curing.glass.midpoint_c))
    later = list(analysis.legs[analysis.legs.index(curing) + 1 :])
    later.sort(key=lambda leg: leg.curve.segment.kind != "heating")
    cured = [leg.glass for leg in later if leg.glass and not leg.exotherms]
    if cured and exotherm.ends_on_baseline:
        points.append(Point(1.0, cured[0].midpoint_c))
    return UncuredScan(heat_j_g, points, notes)


def partial_cure_points(
    paths: Sequence[Path], total_j_g: float, options: ReadOptions, tg_inf_c: float | None
) -> tuple[list[Point], list[str]]:
    """A point from the reheating of each run (hold, cool, reheat), and notes on those left out.

    The last few per cent of a cure release too little heat to see, yet move Tg by tens of kelvin.
    So a run with no residual heat counts as fully cured only if its Tg is near `tg_inf_c`, or with
    None, near the highest Tg of these runs.

    `total_j_g` is the uncured resin's heat, and `options` say how to read the `paths`.
    """
    found: list[tuple[str, Point]] = []
    left_out: list[str] = []
    reading_notes = []
    for run in (run for path in paths for run in read_runs(path, "dsc", options)):
        analysis = analyse(run)
        degree = degree_of_cure(analysis, total_j_g)
        reading_notes.append((run.label, analysis.reading_notes))
        if degree.value is not None and degree.tg_c is not None:
            error = _ALPHA_ERROR if degree.value < 1 else 0.0
            found.append((run.label, Point(degree.value, degree.tg_c, alpha_error=error)))
        else:
            why = degree.note if degree.value is None else "Its reheating shows no clear Tg."
            left_out.append(f"{run.label} is left out. {why} " + ASK_TO_PLOT)
    if tg_inf_c is None:
        tg_inf_c = max((point.tg_c for _, point in found), default=0.0)
    points = []
    for label, point in found:
        if point.alpha == 1 and point.tg_c < tg_inf_c - _FULL_CURE_SLACK_K:
            left_out.append(
                f"{label} is left out. Its Tg is {tg_inf_c - point.tg_c:.0f} K short of full cure, "
                "but its residual heat is too faint to measure."
            )
        else:
            points.append(point)
    return points, left_out + merged_notes(reading_notes)


def is_dsc_export(path: Path, options: ReadOptions) -> bool:
    """Whether the file can be read as a DSC run."""
    try:
        return bool(read_runs(path, "dsc", options))
    except CampaignError:
        return False
