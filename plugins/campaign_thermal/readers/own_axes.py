"""Tables in which each signal stands beside its own column of time or temperature."""

from collections.abc import Mapping, Sequence

import numpy as np

from campaign.plugin import CampaignError
from campaign_thermal.readers.blocks import Block
from campaign_thermal.readers.columns import AXES, Column, axis_columns, numbers_of
from campaign_thermal.run import Floats
from campaign_thermal.segments import find_segments

SAME_ROW = 0.01  # of a step between rows: axes that differ by less are one


def on_one_axis(block: Block, chosen: Mapping[str, Column]) -> tuple[dict[str, Floats], list[str]]:
    """The numbers of the `chosen` columns by signal, all on the same rows; and notes on that.

    A signal belongs to the nearest axis on its left, and is interpolated onto the fullest axis.
    Raises CampaignError if the axes follow different programmes, or frequencies take turns.
    """
    repeated = (axis_columns(block, chosen[name]) for name in AXES if name in chosen)
    axes = next(filter(None, repeated), [])
    numbers = numbers_of(block, [*chosen.values(), *axes])
    signals = {signal: numbers[column.index] for signal, column in chosen.items()}
    own = {
        signal: [axis for axis in axes if axis.index < column.index][-1]
        for signal, column in chosen.items()
        if axes and signal not in AXES and column.index > axes[0].index
    }
    if len(set(own.values())) < 2:
        return signals, []
    name = axes[0].heading.signal
    base = chosen[name]
    if not set(AXES) <= set(chosen):  # else the other of the two goes with this one's rows
        base = max(own.values(), key=lambda axis: np.isfinite(numbers[axis.index]).sum())
    signals[name] = x = numbers[base.index]
    reach = SAME_ROW * np.nanmedian(np.abs(np.diff(x)))
    moved = [s for s, axis in own.items() if (np.abs(numbers[axis.index] - x) > reach).any()]
    if not moved:
        return signals, []
    hz = signals.get("frequency", np.ones(1))
    for signal in moved:
        ramps, own_ramps = (_ramps(each, name) for each in (x, numbers[own[signal].index]))
        if [*ramps] != [*own_ramps] or np.nanmax(hz) > 1.2 * np.nanmin(hz):
            raise CampaignError(
                f"Columns {base.index + 1} and {own[signal].index + 1} both hold the {name}, and "
                "their rows cannot be matched.",
                f"Export the signals with one {name} column.",
            )
        pairs = list(zip(ramps.values(), own_ramps.values(), strict=True))
        signals[signal] = _interpolated(x, numbers[own[signal].index], signals[signal], pairs)
    return signals, [f"Each signal has its own {name} column; they were interpolated onto one."]


def _ramps(x: Floats, name: str) -> dict[tuple[int, str], np.ndarray]:
    """The rows of each stretch over which an axis moves one way, by its order and direction."""
    rows = np.flatnonzero(np.isfinite(x))
    if name == "time":
        starts = 1 + np.flatnonzero(np.diff(x[rows]) < 0)
        return {(i, "rising"): each for i, each in enumerate(np.split(rows, starts))}
    legs = [leg for leg in find_segments(None, x[rows]) if leg.kind != "isothermal"]
    return {(i, leg.kind): rows[leg.rows] for i, leg in enumerate(legs)}


def _interpolated(
    x: Floats, own_x: Floats, y: Floats, ramps: Sequence[tuple[np.ndarray, np.ndarray]]
) -> Floats:
    """`y` at each `x`, ramp by ramp; NaN where it was not measured."""
    is_log = not (y <= 0).any()  # a modulus falls by decades
    y, found = np.log(y) if is_log else y, np.full(len(x), np.nan)
    for rows, own_rows in ramps:
        known = own_rows[np.isfinite(y[own_rows])]
        known = known[np.argsort(own_x[known], kind="stable")]
        if len(known):
            found[rows] = np.interp(x[rows], own_x[known], y[known], np.nan, np.nan)
    return np.exp(found) if is_log else found
