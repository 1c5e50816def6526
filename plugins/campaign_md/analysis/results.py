"""From files to the Tg of each scan, and of each set of replicas."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError, Field, Message
from campaign_md.analysis.glass import Fit, Quantity, Transition, find_transition, fit_scan
from campaign_md.analysis.reading import read_records
from campaign_md.analysis.scan import (
    LEAST_POINTS,
    LEAST_SPAN_K,
    Direction,
    Record,
    Scan,
    split_legs,
)

MOST_SCANS = 2000
SMOKE_REASON = "a smoke run is too small and too fast to have a Tg"


@dataclass(frozen=True)
class GlassFits:
    """The fits to one scan, or to a set of replicas, and where they came from."""

    name: str
    file: Path
    source: Record  # for a set of replicas, the first one
    fits: Sequence[Fit]  # one for each replica

    @property
    def direction(self) -> Direction:
        """Whether the scan cooled or heated. The replicas of a set all ran the same way."""
        return self.fits[0].scan.direction

    @cached_property
    def transition(self) -> Transition:
        """The Tg that the fits give, or why they give none. A smoke run never gives one."""
        found = find_transition(self.fits)
        if not self.source.smoke:
            return found
        return replace(
            found,
            tg_k=None,
            low=None,
            high=None,
            glassy_expansion_per_k=None,
            rubbery_expansion_per_k=None,
            declined=SMOKE_REASON,
        )


def analyze(
    files: Sequence[Path], quantity: Quantity, window_k: tuple[float, float] | None
) -> list[GlassFits]:
    """Fit each leg of each curve in the files, and return one result for each leg.

    `window_k` is the range of temperature to fit; None fits it all. Raises CampaignError if a file
    cannot be read, a curve has no leg long enough, or there are over MOST_SCANS legs.
    """
    records = [(path, record) for path in files for record in read_records(path)]
    legs: list[tuple[str, Path, Record, Scan]] = []
    # Replicas' logs often have one name, in different folders.
    clashing = len({path.name for path in files}) < len(set(files))
    for path, record in records:
        name = str(path.parent / record.name) if clashing else record.name
        scans = [_cut_to_window(scan, window_k, path) for scan in _legs(record, path)]
        repeated = max(Counter(scan.direction for scan in scans).values()) > 1
        for number, scan in enumerate(scans, start=1):
            legs.append((f"{name}, leg {number}" if repeated else name, path, record, scan))
        if len(legs) > MOST_SCANS:
            raise CampaignError(
                f"The files are over the limit of {MOST_SCANS:,} scans.", "Give fewer.", path
            )
    return [
        GlassFits(name, path, record, [fit_scan(scan, quantity)])
        for name, path, record, scan in legs
    ]


def pool_replicas(results: Sequence[GlassFits], count: int | None) -> list[GlassFits]:
    """One result for each set of two or more replicas among these scans.

    With a `count`, that many successive scans of one direction are a set, and CampaignError is
    raised if some are left over. With None, the `replica` columns of the tables make the sets.
    """
    sets: dict[object, list[GlassFits]] = defaultdict(list)
    seen: Counter[Direction] = Counter()
    for result in results:
        if count:
            sets[result.direction, seen[result.direction] // count].append(result)
            seen[result.direction] += 1
        elif result.source.replica_of:
            sets[result.direction, result.file, result.source.replica_of].append(result)
    for direction, scans in seen.items():
        if count and scans % count:
            raise CampaignError(
                f"There are {scans} {direction} scans, which do not make sets of {count}.",
                Message("Give ", Field("replicas"), " the number of scans of each system."),
                field="replicas",
            )
    return [_pooled(members, by_order=bool(count)) for members in sets.values() if len(members) > 1]


def _pooled(members: Sequence[GlassFits], by_order: bool) -> GlassFits:
    first, last = members[0], members[-1]
    name = first.source.replica_of or ""
    if by_order:
        rest = last.name.removeprefix(f"{first.file.name}, ")
        name = f"{first.name} to {rest}"
    smoke = any(member.source.smoke for member in members)
    fits = [fit for member in members for fit in member.fits]
    return GlassFits(name, first.file, replace(first.source, smoke=smoke), fits)


def _legs(record: Record, path: Path) -> list[Scan]:
    if legs := split_legs(record):
        return legs
    raise CampaignError(
        f"{record.name} has no cooling or heating leg of at least {LEAST_POINTS} points "
        f"and {LEAST_SPAN_K:.0f} K.",
        "Scan from about 150 K below Tg to 150 K above it, in kelvin.",
        path,
    )


def _cut_to_window(scan: Scan, window_k: tuple[float, float] | None, path: Path) -> Scan:
    if window_k is None:
        return scan
    kept = (scan.temperature_k >= min(window_k)) & (scan.temperature_k <= max(window_k))
    if kept.sum() < LEAST_POINTS or np.ptp(scan.temperature_k[kept]) < LEAST_SPAN_K:
        raise CampaignError(
            f"The window leaves too little of a scan from {scan.temperature_k.min():.0f} "
            f"to {scan.temperature_k.max():.0f} K.",
            Message(
                "Widen ",
                Field("window"),
                f", in kelvin, to {LEAST_POINTS} points and {LEAST_SPAN_K:.0f} K.",
            ),
            path,
            "window",
        )
    return Scan(scan.direction, scan.temperature_k[kept], scan.density[kept])
