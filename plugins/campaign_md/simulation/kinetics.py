"""The shape of the cure rate: the simulation's, and that of a model fitted to DSC runs."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from scipy.constants import R, zero_Celsius
from scipy.special import logsumexp

from campaign.plugin import CampaignError
from campaign.plugin.tables import read_text
from campaign_md.simulation.network import Floats

_MOST_MODEL_BYTES = 5_000_000
_RATE_STEP = 0.1


class KineticModel(BaseModel):
    """The part of a file saved by `analyze kinetics` that gives the rate."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal[1]
    kind: Literal["cure-kinetics"]
    a1_per_s: float = Field(ge=0)
    e1_kj_mol: float
    a2_per_s: float = Field(ge=0)
    e2_kj_mol: float
    m: float = Field(ge=0)
    n: float = Field(ge=0)
    adequate: bool = True

    def relative_rate(self, cure: Floats, temperature_c: float) -> Floats:
        """(k1 + k2 α^m)(1 - α)^n at one temperature, over its largest value."""
        kj_mol = R * (temperature_c + zero_Celsius) / 1e3
        with np.errstate(divide="ignore"):
            logs = np.log([self.a1_per_s, self.a2_per_s])
        logs -= np.array([self.e1_kj_mol, self.e2_kj_mol]) / kj_mol
        k1, k2 = np.exp(logs - logsumexp(logs))
        rate = (k1 + k2 * cure**self.m) * (1 - cure) ** self.n
        return np.asarray(rate / rate.max())


def read_model(path: Path) -> KineticModel:
    """A saved kinetic model."""
    hint = "Give the file that `campaign analyze kinetics --save` wrote."
    try:
        model = KineticModel.model_validate_json(read_text(path, _MOST_MODEL_BYTES))
    except ValidationError as errors:
        error = errors.errors()[0]
        reason = ": ".join([*map(str, error["loc"]), error["msg"]])
        raise CampaignError(f"This is not a kinetic model ({reason}).", hint, path) from None
    if not model.a1_per_s + model.a2_per_s:
        raise CampaignError("The model's rate is zero.", hint, path)
    if not model.adequate:
        raise CampaignError(
            "This model did not describe its own runs, so it is no yardstick.",
            "Leave out --kinetics.",
            path,
        )
    return model


def relative_rate(time_ps: Floats, cure: Floats) -> tuple[Floats, Floats]:
    """Cure, and the rate over its largest value, in steps of about 0.1 in cure.

    Bonds form in whole numbers, so the rate of a single cycle is mostly noise.
    """
    first = np.unique(np.floor(cure / _RATE_STEP), return_index=True)[1]
    rate = np.diff(cure[first]) / np.diff(time_ps[first])
    return (cure[first][1:] + cure[first][:-1]) / 2, rate / rate.max(initial=1e-30)
