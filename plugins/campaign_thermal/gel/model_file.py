"""The saved gel points, from which `analyze cure-cycle` takes the conversion at gel."""

from __future__ import annotations

from pathlib import Path
from statistics import mean
from typing import Literal

from pydantic import BaseModel, FiniteFloat

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign_thermal.bounds import GEL_ALPHA_BOUNDS
from campaign_thermal.saved import Saved

_MADE_BY = Remedy("save", example="gel.json", command="analyze gel FILE")
_WIDEST_SPREAD = 0.1  # in conversion, between samples of one resin


class GelPoint(BaseModel):
    """One sample's gel point, by the most trustworthy criterion that found one."""

    sample: str
    criterion: str
    time_s: float  # on the rheometer's clock
    alpha: FiniteFloat | None  # None if no kinetic model was given


class GelPoints(Saved):
    """The samples of one call of `analyze gel` that gelled."""

    kind: Literal["gel-point"] = "gel-point"
    samples: tuple[GelPoint, ...]


def read_gel_alpha(path: Path) -> float:
    """The mean conversion at gel of the samples in a saved file.

    Raises CampaignError if the file is damaged, holds no conversion, or its samples disagree.
    """
    samples = GelPoints.read(path, _MADE_BY).samples
    if not (alphas := [sample.alpha for sample in samples if sample.alpha is not None]):
        hint = Message("Analyse the gel runs again with ", Field("model"), ", and save that.")
        raise CampaignError("This holds no conversion at gel.", hint, path)
    if max(alphas) - min(alphas) > _WIDEST_SPREAD:
        raise CampaignError(
            f"These samples gel at conversions from {min(alphas):.2f} to {max(alphas):.2f}.",
            Message("Save only runs of one resin, or ", Remedy("gel-alpha", example="ALPHA"), "."),
            path,
        )
    if not GEL_ALPHA_BOUNDS[0] <= (alpha := mean(alphas)) <= GEL_ALPHA_BOUNDS[1]:
        cause = f"A conversion of {alpha:.3f} at gel is not plausible."
        raise CampaignError(cause, "Check the model and the run that it came from.", path)
    return alpha
