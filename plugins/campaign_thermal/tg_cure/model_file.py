"""The saved curve of Tg against conversion."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from campaign.plugin import Remedy
from campaign_thermal.saved import Celsius, Saved


class TgCurve(Saved):
    """Tg in °C at conversions that rise from 0 to 1, to be read by linear interpolation."""

    kind: Literal["tg-against-cure"] = "tg-against-cure"
    alpha: tuple[float, ...]
    tg_c: tuple[Celsius, ...]

    @model_validator(mode="after")
    def _rises(self) -> Self:
        alpha, tg_c = self.alpha, self.tg_c
        if len(alpha) != len(tg_c) or alpha[:1] + alpha[-1:] != (0, 1) or min(np.diff(alpha)) <= 0:
            raise ValueError("alpha must rise from 0 to 1, with one tg_c for each")
        if min(np.diff(tg_c)) < 0:
            raise ValueError("tg_c must not fall")
        return self


def read_tg_curve(path: Path) -> TgCurve:
    """The curve that `analyze tg-cure --save` wrote. Raises CampaignError for any other file."""
    return TgCurve.read(path, Remedy("save", example="NAME.json", command="analyze tg-cure TABLE"))
