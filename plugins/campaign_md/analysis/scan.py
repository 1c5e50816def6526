"""Scans of density against temperature, and how the rows of a file are split into them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.ndimage import median_filter

from campaign_md.arrays import Floats

Direction = Literal["cooling", "heating", "unordered"]

LEAST_POINTS = 10
LEAST_SPAN_K = 120.0
_MOST_POINTS = 200
_LEAST_TURN_K = 40.0


@dataclass(frozen=True)
class Record:
    """One curve as its file gives it, which may hold several cooling and heating legs."""

    name: str
    temperature_k: Floats
    density: Floats
    in_g_cm3: bool = True  # otherwise it is one over the box volume, in any unit
    replica_of: str | None = None  # the name that it shares with its replicas, if it has any
    direction: Direction | None = None  # where the file states it
    smoke: bool = False  # from a run too small or too fast to have a Tg


@dataclass(frozen=True)
class Scan:
    """One cooling or heating leg, in the order it was run. Both arrays are (points,)."""

    direction: Direction
    temperature_k: Floats
    density: Floats


def split_legs(record: Record) -> list[Scan]:
    """A record's cooling and heating legs, without the holds at their ends.

    A leg needs LEAST_POINTS and LEAST_SPAN_K, and a long one is averaged down to 200 points. Rows
    in no order of temperature give one 'unordered' leg.
    """
    temperature_k, density = record.temperature_k, record.density
    if len(temperature_k) < LEAST_POINTS:
        return []
    # Second differences cancel a ramp; this scales their median to a standard deviation.
    noise_k = float(np.median(np.abs(np.diff(temperature_k, 2)))) / 1.65
    legs: list[tuple[Direction, slice | np.ndarray]]
    if noise_k > np.ptp(temperature_k) / 10:
        if not _evenly_spread(temperature_k):
            return []
        legs = [("unordered", np.argsort(temperature_k))]
    else:
        # Where the file states the direction, only a return for a whole further leg is a turn.
        least_turn_k = LEAST_SPAN_K if record.direction else _LEAST_TURN_K
        legs = list(_monotonic_stretches(temperature_k, noise_k, least_turn_k))
    scans = [
        Scan(
            record.direction or direction,
            _average_down(temperature_k[rows]),
            _average_down(density[rows]),
        )
        for direction, rows in legs
        if len(density[rows]) >= LEAST_POINTS
    ]
    return [scan for scan in scans if _covers_a_range(scan.temperature_k)]


def _covers_a_range(temperature_k: Floats) -> bool:
    """Whether these temperatures are a scan, and not a jump from one hold to another."""
    span_k = np.ptp(temperature_k)
    return bool(span_k >= LEAST_SPAN_K and np.diff(np.sort(temperature_k)).max() < span_k / 3)


def _evenly_spread(temperature_k: Floats) -> bool:
    """Whether these are a scan's shuffled rows, and not the noise of one temperature."""
    low, high = np.percentile(temperature_k, [25, 75])
    return bool(high - low > 0.2 * np.median(temperature_k))


def _monotonic_stretches(
    temperature_k: Floats, noise_k: float, least_turn_k: float
) -> Iterator[tuple[Direction, slice]]:
    """The direction and the rows of each stretch between two turns of the temperature."""
    # A median keeps the jump from the end of one scan to the start of the next.
    width = 1 + 2 * (len(temperature_k) // 600)
    smooth_k = median_filter(temperature_k, width, mode="nearest")
    noise_k *= min(1.0, 1.25 / np.sqrt(width))
    for start, end in pairwise(_turning_points(smooth_k, max(least_turn_k, 8 * noise_k))):
        stretch_k = smooth_k[start : end + 1]
        middle = int(np.argmin(np.abs(stretch_k - (stretch_k[0] + stretch_k[-1]) / 2)))
        # A hold at either end is equilibration. A few rows there are just the ramp's own noise.
        at_start, at_end = (
            np.flatnonzero(np.abs(part_k - part_k[0]) <= 4 * noise_k + 0.5)[-1]
            for part_k in (stretch_k[: middle + 1], stretch_k[middle:][::-1])
        )
        noise_rows = 0 if noise_k < 0.1 else max(3, len(stretch_k) // 20)
        first = start + at_start if at_start > noise_rows else start
        last = end - at_end if at_end > noise_rows else end
        direction: Direction = "heating" if stretch_k[-1] > stretch_k[0] else "cooling"
        yield direction, slice(first, last + 1)


def _turning_points(values: Floats, threshold: float) -> list[int]:
    """The maxima and minima that stand out by more than `threshold`, ends included."""
    turns: list[int] = []
    lowest = highest = 0
    rising: bool | None = None
    for index, value in enumerate(values):
        lowest = index if value < values[lowest] else lowest
        highest = index if value > values[highest] else highest
        if rising is not True and value > values[lowest] + threshold:
            turns.append(lowest)
            rising, highest = True, index
        elif rising is not False and value < values[highest] - threshold:
            turns.append(highest)
            rising, lowest = False, index
    if not turns:
        return []
    # Noise can put an end's extreme a few rows inside the record.
    near = max(3, len(values) // 20)
    last = highest if rising else lowest
    first = 0 if turns[0] <= near and np.ptp(values[: turns[0] + 1]) < threshold / 2 else turns[0]
    if len(values) - last <= near and np.ptp(values[last:]) < threshold / 2:
        last = len(values) - 1
    return [first, *turns[1:], last]


def _average_down(values: Floats) -> Floats:
    """Means of successive rows: an instant's temperature is noisy, which would flatten a fit."""
    return np.array(
        [part.mean() for part in np.array_split(values, min(len(values), _MOST_POINTS))]
    )
