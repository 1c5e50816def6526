"""The conversion that a kinetic model gives for a moment of a rheometer run."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from campaign.plugin import CampaignError, Message, Remedy
from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.gel.analysis import Gel
from campaign_thermal.kinetics.law import CureLaw
from campaign_thermal.run import Floats


@dataclass(frozen=True)
class SampleHistory:
    """What the file does not say about the sample's history."""

    delay_s: float = 0.0  # from mixing to time zero
    delay_c: float | None = None  # during the delay; by default the run's first temperature
    temperature_c: float | None = None  # of the run, in place of the file's


@dataclass(frozen=True, eq=False)
class GelConversion:
    """The conversion at each criterion's gel time; None where the criterion found none."""

    by_criterion: dict[str, float | None]
    window: tuple[float, float] | None  # of Winter-Chambon
    time_s: Floats  # (rows,), through the whole run, on the file's clock
    alpha: Floats  # (rows,), at those times

    @property
    def best(self) -> float | None:
        """The conversion by the most trustworthy criterion that found a gel point, if any did."""
        return next((alpha for alpha in self.by_criterion.values() if alpha is not None), None)


def gel_conversion(gel: Gel, law: CureLaw, history: SampleHistory) -> GelConversion:
    """Integrate the law from mixing to each gel time, along the run's temperatures.

    Raises CampaignError if neither the file nor `history` gives the temperature.
    """
    run = gel.runs[0]
    measured_s = np.asarray(run.time_s)
    if history.temperature_c is not None:
        measured_c = np.full(len(measured_s), history.temperature_c)
    elif run.temperature_c is not None:
        measured_c = run.temperature_c
    else:
        cause = "The conversion depends on the temperature, which the file does not give."
        raise CampaignError(cause, Message(Remedy("hold", example="C"), "."), run.label, "hold")
    delay_c = measured_c[0] if history.delay_c is None else history.delay_c

    def until(moment_s: float) -> tuple[Floats, Floats]:
        run_s = np.linspace(min(0.0, measured_s[0]), moment_s, 2000)
        time_s = np.concatenate([run_s[0] - np.array([history.delay_s, 0]), run_s])
        history_c = np.concatenate([[delay_c] * 2, np.interp(run_s, measured_s, measured_c)])
        return run_s, law.conversion_along(time_s, history_c + ZERO_C_K)[2:]

    def at(moment_s: float) -> float:
        return float(until(moment_s)[1][-1])

    found = gel.winter_chambon
    time_s, alpha = until(max(np.asarray(each.time_s)[-1] for each in gel.runs))
    return GelConversion(
        by_criterion={name: None if s is None else at(s) for name, s in gel.times_s.items()},
        window=(at(found.window_s[0]), at(found.window_s[1])) if found else None,
        time_s=time_s,
        alpha=alpha,
    )
