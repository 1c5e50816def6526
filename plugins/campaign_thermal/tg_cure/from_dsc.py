"""Partial cures (hold, cool, reheat) in DSC exports, as points of Tg against conversion."""

from pathlib import Path

from campaign.plugin import CampaignError
from campaign_thermal.dsc.analysis import analyse
from campaign_thermal.dsc.degree import degree_of_cure
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import read_runs


def partial_cures(
    path: Path, total_j_g: float, options: ReadOptions, notes: list[str]
) -> list[tuple[float, float]]:
    """The degree of cure and the Tg in °C of each run. One in doubt is left out, with a note."""
    points = []
    for run in read_runs(path, "dsc", options):
        analysis = analyse(run)
        degree = degree_of_cure(analysis, total_j_g)
        notes += [f"{run.label}: {note}" for note in analysis.reading_notes]
        if degree.value is not None and degree.tg_c is not None:
            points.append((degree.value, degree.tg_c))
        else:
            why = degree.note if degree.value is None else "Its reheating shows no clear Tg."
            notes.append(f"{run.label} is left out. {why} See `campaign analyze dsc`.")
    return points


def is_dsc_export(path: Path, options: ReadOptions) -> bool:
    """Whether the file can be read as a DSC run."""
    try:
        return bool(read_runs(path, "dsc", options))
    except CampaignError:
        return False
