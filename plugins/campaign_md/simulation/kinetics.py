"""The shape of the cure rate: the simulation's, and that of a model fitted to DSC runs."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator
from scipy.constants import R, zero_Celsius
from scipy.special import logsumexp

from campaign.plugin import CampaignError
from campaign.plugin.tables import read_text
from campaign_md.simulation.network import Floats

_MOST_MODEL_BYTES = 5_000_000
_RATE_STEP = 0.1


class _RateLaw(BaseModel):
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
        with np.errstate(divide="ignore"):
            logs = np.log([self.a1_per_s, self.a2_per_s])
        logs -= np.array([self.e1_kj_mol, self.e2_kj_mol]) / _rt_kj_mol(temperature_c)
        k1, k2 = np.exp(logs - logsumexp(logs))
        rate = (k1 + k2 * cure**self.m) * (1 - cure) ** self.n
        return np.asarray(rate / rate.max())


class _ModelFree(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal[1]
    kind: Literal["cure-kinetics-model-free"]
    alpha: list[Annotated[float, Field(ge=0, lt=1)]] = Field(min_length=2)
    ea_kj_mol: list[float]
    log_a_per_s: list[float]
    end_order: float = Field(default=1.0, gt=0)
    adequate: bool = True

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if not len(self.alpha) == len(self.ea_kj_mol) == len(self.log_a_per_s):
            raise ValueError("its columns differ in length")
        return self

    def relative_rate(self, cure: Floats, temperature_c: float) -> Floats:
        """exp(ln A(α) - E(α)/RT) at one temperature, over its largest value."""
        logs = np.array(self.log_a_per_s) - np.array(self.ea_kj_mol) / _rt_kj_mol(temperature_c)
        fading = np.minimum((1 - cure) / (1 - self.alpha[-1]), 1.0) ** self.end_order
        rate = np.exp(np.interp(cure, self.alpha, logs - logs.max())) * fading
        return np.asarray(rate / rate.max())


# The part of a file saved by `analyze kinetics` that gives the rate.
KineticModel = _RateLaw | _ModelFree
_READER: TypeAdapter[KineticModel] = TypeAdapter(
    Annotated[KineticModel, Field(discriminator="kind")]
)


def _rt_kj_mol(temperature_c: float) -> float:
    return float(R * (temperature_c + zero_Celsius) / 1e3)


def read_model(path: Path) -> KineticModel:
    """A saved kinetic model."""
    hint = "Give the file that `campaign analyze kinetics --save` wrote."
    try:
        model = _READER.validate_json(read_text(path, _MOST_MODEL_BYTES))
    except ValidationError as errors:
        error = errors.errors()[0]
        reason = ": ".join([*map(str, error["loc"][1:]), error["msg"][:200]])
        raise CampaignError(f"This is not a kinetic model ({reason}).", hint, path) from None
    if isinstance(model, _RateLaw) and not model.a1_per_s + model.a2_per_s:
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
