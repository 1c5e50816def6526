"""A ready table of conversion or its rate, as a run to fit."""

from __future__ import annotations

import numpy as np

from campaign.plugin import CampaignError, Field, Message
from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.kinetics.cure_run import CureRun
from campaign_thermal.kinetics.smoothing import differentiate
from campaign_thermal.run import Floats, Run
from campaign_thermal.shapes import integral

_LEAST_ROWS = 8  # while the sample cures


def from_table(run: Run) -> CureRun:
    """The table as a ramp or a hold. Whichever of conversion and rate it lacks is derived.

    Raises CampaignError if it lacks time or temperature, or shows too little of a cure.
    """
    if run.time_s is None or run.temperature_c is None:
        raise CampaignError(
            "A conversion table needs both time and temperature.",
            Message(
                "Add the column, or give ",
                Field("rate"),
                " for a ramp or ",
                Field("hold"),
                " for an isotherm.",
            ),
            run.label,
        )
    time_s, rows = np.unique(run.time_s, return_index=True)
    given_rate = None if run.conversion_rate_per_s is None else run.conversion_rate_per_s[rows]
    if run.conversion is not None:
        conversion = run.conversion[rows]
    else:
        conversion = integral(time_s, np.nan_to_num(np.asarray(given_rate)))
    curing = curing_rows(conversion, run.label)
    if float(conversion.max()) > 1.1:
        raise CampaignError("The rates add up to more than full cure.", "Check units.", run.label)
    # A column of rates in another unit than the clock's would silently scale both A values.
    gained = float(conversion[-1] - conversion[0])
    if given_rate is not None:
        mismatch = abs(integral(time_s, given_rate)[-1] / gained - 1)
        given_rate = given_rate if mismatch < 0.1 else None
    temperature_c = run.temperature_c[rows]
    slope_k_s = float(np.polyfit(time_s[curing], temperature_c[curing], 1)[0])
    rise_k = slope_k_s * float(np.ptp(time_s[curing]))
    wander_k = float(np.std(temperature_c[curing] - slope_k_s * time_s[curing]))
    rate = given_rate
    if rate is None:
        measured_s = time_s
        time_s, conversion, rate = differentiate(time_s, conversion)
        temperature_c = np.interp(time_s, measured_s, temperature_c)
    return CureRun(
        name=run.label,
        time_s=time_s,
        temperature_k=temperature_c + ZERO_C_K,
        conversion=conversion,
        rate_per_s=rate,
        heating_rate_k_min=60 * slope_k_s if rise_k > max(3.0, 15 * wander_k) else None,
        rows=slice(0, len(time_s)),
        rate_is_given=given_rate is not None and run.conversion is not None,
    )


def curing_rows(conversion: Floats, name: str) -> np.typing.NDArray[np.intp]:
    """The rows from 2 to 98 % of a run's cure. Raises CampaignError, at `name`, if too few."""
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
