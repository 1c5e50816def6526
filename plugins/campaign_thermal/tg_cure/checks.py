"""What a set of Tg points can and cannot support, said in the user's words."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign_thermal.bounds import LAMBDA_BOUNDS
from campaign_thermal.tg_cure.fusion import FusedCurve
from campaign_thermal.tg_cure.points import End, Points

_ENDS = Message(Field("tg0"), " and ", Field("tg-inf"))
_FAR_OUTSIDE_K = 20.0  # beyond an end of the curve
_POOR_FIT_SHARE = 0.08  # of Tg∞ - Tg0


def check_points(points: Points, ends: tuple[End, End], place: Path, notes: Sequence[str]) -> None:
    """Raise CampaignError, at `place`, if no curve should be fitted to these points.

    The `notes` from reading the files are quoted where they may explain a lack of points.
    """
    inside = (points.alpha > 0.001) & (points.alpha < 0.999)
    levels = len(np.unique(np.round(points.alpha[inside], 2)))
    unknown_ends = sum(end.repeats == 0 for end in ends)
    if levels < (needed := 2 + unknown_ends):
        cause = f"The curve needs Tg at {needed} or more partial cures, and has {levels}."
        remedy = "Measure more."
        if unknown_ends:
            remedy = Message("Measure more, or give the ends as ", _ENDS, ".")
        raise CampaignError(Message.joined([cause, *notes]), remedy, place)
    # The offset of MD points could fake a slope, so measured points decide where they can.
    lab = ~points.is_md if len(np.unique(points.alpha[~points.is_md])) > 1 else slice(None)
    if ends[0].tg_c >= ends[1].tg_c or np.cov(points.alpha[lab], points.tg_c[lab])[0, 1] <= 0:
        raise CampaignError("Tg does not rise with cure here.", "Check the columns.", place)
    measured_c = points.tg_c[~points.is_md]
    lowest_c, highest_c = ends[0].tg_c - _FAR_OUTSIDE_K, ends[1].tg_c + _FAR_OUTSIDE_K
    if (measured_c < lowest_c).any() or (measured_c > highest_c).any():
        raise CampaignError(
            "Some measured values lie far outside the curve's ends.",
            Message("Check those rows, and that all values, ", _ENDS, " are in °C."),
            place,
        )


def curve_cautions(points: Points, ends: tuple[End, End], curve: FusedCurve) -> list[str]:
    """The warnings that a fitted curve must be shown with."""
    cautions: list[str] = [
        Message(
            f"{name} was not measured, so it is extrapolated. If you know it, ",
            Remedy(option, example="C"),
            ".",
        )
        for end, name, option in zip(ends, ("Tg0", "Tg∞"), ("tg0", "tg-inf"), strict=True)
        if end.repeats == 0
    ]
    if points.is_md.all():
        cautions.append("All points are simulated, and simulation puts Tg tens of kelvin high.")
    at_bound = not 1.05 * LAMBDA_BOUNDS[0] < curve.trend.lambda_ < LAMBDA_BOUNDS[1] / 1.05
    span_k = curve.trend.tg_inf_c - curve.trend.tg0_c
    if at_bound or max(curve.lab_noise_k, curve.cv_rmse_k) > _POOR_FIT_SHARE * span_k:
        cautions.append("The points follow DiBenedetto's curve poorly. Are they of one material?")
    return cautions
