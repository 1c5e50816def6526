"""Put rows in the order measured, on one time axis that never runs backwards."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from campaign.plugin import CampaignError
from campaign_thermal.run import Floats
from campaign_thermal.segments import LEAST_RAMP_K

NEIGHBOURS = 4  # steps of time on each side of a row


def measured_order(time_s: Floats, frequency_hz: Floats | None) -> NDArray[np.intp]:
    """The positions of the rows to keep, in the order measured.

    It undoes a table that was sorted newest first or grouped by frequency, and leaves out event
    markers.
    """
    # TA instruments log events as a few rows at time -1, -2 or -3.
    event = (time_s < 0) & (time_s == np.round(time_s))
    rows = np.flatnonzero(~event) if event.mean() < 0.1 else np.arange(len(time_s))
    steps = np.diff(time_s[rows])
    if (steps <= 0).all():
        return rows[::-1]
    if frequency_hz is not None:
        changes = np.diff(frequency_hz[rows]) != 0
        if changes[steps < 0].all() and changes.sum() < len(np.unique(frequency_hz)):
            return rows[np.argsort(time_s[rows], kind="stable")]
    return rows


def unshuffled(temperature_c: Floats) -> NDArray[np.intp]:
    """The row order of a table with no time: as it stands, or by temperature if that jumps."""
    steps = np.diff(temperature_c)
    turns = (steps[1:] * steps[:-1] < 0) & (np.abs(steps[1:]) > 0.1 * np.ptp(temperature_c))
    if np.ptp(temperature_c) > LEAST_RAMP_K and turns.sum() > max(6, 0.2 * len(steps)):
        return np.argsort(temperature_c, kind="stable")
    return np.arange(len(temperature_c))


def continuous(time_s: Floats, place: Callable[[int], str]) -> Floats:
    """The time in s, counting on wherever a new step restarted the clock.

    A step backwards that rounding explains is a tie. Any other raises CampaignError: `place` gives
    a row's place in the file for that.
    """
    steps = np.diff(time_s)
    backwards, forwards = np.flatnonzero(steps < 0), np.flatnonzero(steps > 0)
    if not len(backwards):
        return time_s
    start = min(time_s.min(), 0.0) if time_s.min() < 0.5 * time_s.max() else time_s.min()
    restarts = []
    for row in map(int, backwards):
        following = time_s[min(row + 2, len(time_s) - 1)]
        # Rounding moves a time by up to half the least step that the rows on its side can show.
        at = int(np.searchsorted(forwards, row))
        sides = (forwards[max(0, at - NEIGHBOURS) : at], forwards[at : at + NEIGHBOURS])
        rounding = max((steps[side].min() / 2 for side in sides if len(side)), default=0)
        if time_s[row + 1] - start <= 0.5 * (time_s[row] - start) and following <= time_s[row]:
            restarts.append(row)
        elif -steps[row] > 1.001 * rounding:
            raise CampaignError(
                "Time runs backwards here.",
                "Put the rows in the order measured, or export the file again.",
                place(row + 1),
            )
    steps[restarts] = np.median(steps[steps >= 0])
    return np.maximum.accumulate(time_s[0] + np.concatenate([[0.0], np.cumsum(steps)]))


def spread_ties(time_s: Floats) -> Floats:
    """Space out rows that share a time because it was exported with too few decimals."""
    values, firsts, counts = np.unique(time_s, return_index=True, return_counts=True)
    if len(values) in (1, len(time_s)):
        return time_s
    middles = firsts + (counts - 1) / 2
    middles[[0, -1]] = 0, len(time_s) - 1
    return np.interp(np.arange(len(time_s)), middles, values)
