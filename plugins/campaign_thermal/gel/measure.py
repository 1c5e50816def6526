"""`campaign record ID --gel FILE`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from campaign.plugin import CampaignError, Message, Remedy
from campaign.plugin.analyses import read_inputs
from campaign.plugin.protocols import Reading
from campaign_thermal.gel.analysis import CRITERIA, Gel, cautions, find_gels
from campaign_thermal.gel.inputs import GelInputs
from campaign_thermal.readers import read_run


def measure(
    paths: Sequence[Path], methods: Sequence[str], options: Mapping[str, str]
) -> list[Reading]:
    """A gel time in s for each specimen and method.

    Each file is a specimen, unless each holds one frequency of the same sample. Raises
    CampaignError if a method finds no gel point.
    """
    reading = read_inputs(GelInputs, options, {"files": paths}).reading
    gels = find_gels([read_run(path, "rheometer", reading) for path in paths])
    files = [[path] for path in paths] if len(gels) == len(paths) else [list(paths)]
    return [
        _reading(gel, method, own)
        for gel, own in zip(gels, files, strict=True)
        for method in methods
    ]


def _reading(gel: Gel, method: str, paths: Sequence[Path]) -> Reading:
    criterion = method.removeprefix("gel_")
    if (time_s := gel.times_s[criterion]) is None:
        raise CampaignError(
            f"The {CRITERIA[criterion]} criterion finds no gel point.",
            Message(
                "To look at the run, ",
                Remedy("html", example="gel.html FILE", command="analyze gel"),
                ".",
            ),
            gel.name,
        )
    used = {"crossover": [gel.traces[gel.main_trace]], "viscosity": gel.traces[:1]}
    details = {"frequencies_hz": [trace.frequency_hz for trace in used.get(criterion, gel.traces)]}
    return Reading(method, float(f"{time_s:.4g}"), "s", paths, details, cautions([gel]))
