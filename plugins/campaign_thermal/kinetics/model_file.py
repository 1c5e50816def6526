"""The saved kinetic model: a rate law or a model-free table, as versioned JSON."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from campaign.plugin import CampaignError
from campaign_thermal.cure_units import ZERO_C_K
from campaign_thermal.kinetics.holds import Stall
from campaign_thermal.kinetics.law import TEMPERATURE_BOUNDS_C, RateLaw
from campaign_thermal.kinetics.model_free import ModelFreeLaw
from campaign_thermal.kinetics.saved import Celsius, Saved, read_saved

_Factor = Annotated[float, Field(ge=0, lt=1e250)]
_Energy = Annotated[float, Field(gt=0, le=1000)]
_HOTTEST_K = TEMPERATURE_BOUNDS_C[1] + ZERO_C_K
_STRONGEST_RATE_PER_S = 1e60


class _CureModel(Saved):
    """What is needed to use a law with care."""

    enthalpy_j_g: Annotated[float, Field(gt=0, lt=1e6)] | None = None
    temperature_range_c: tuple[Celsius, Celsius] | None = None  # in which the runs cured
    adequate: bool = True
    stalls: tuple[Stall, ...] = ()
    files: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _stalls_are_possible(self) -> Self:
        if any(not (0 < stall.alpha_c <= 1 and stall.steepness >= 1) for stall in self.stalls):
            raise ValueError("a stall needs alpha_c from 0 to 1 and a steepness of 1 or more")
        return self

    @property
    def warnings(self) -> list[str]:
        """What any result from this model must be shown with."""
        poor = "The kinetic model did not describe its own runs, so these figures are rough."
        return [] if self.adequate else [poor]


class RateLawModel(_CureModel):
    """The fields of RateLaw."""

    kind: Literal["cure-kinetics"] = "cure-kinetics"
    name: str = "kamal-sourour"
    a1_per_s: _Factor
    e1_kj_mol: _Energy
    a2_per_s: _Factor
    e2_kj_mol: _Energy
    m: Annotated[float, Field(ge=0, le=10)]
    n: Annotated[float, Field(gt=0, le=10)]
    alpha0: Annotated[float, Field(ge=0, lt=0.5)] = 0.0

    @model_validator(mode="after")
    def _can_start(self) -> Self:
        if self.a1_per_s == 0 and (self.a2_per_s == 0 or (self.m > 0 and self.alpha0 == 0)):
            raise ValueError("its rate at the start is zero, so it never cures")
        if self.law.rate_per_s(0.5, _HOTTEST_K) > _STRONGEST_RATE_PER_S:
            raise ValueError("its A values are far too large for its activation energies")
        return self

    @property
    def law(self) -> RateLaw:
        """The law that these fields describe."""
        return RateLaw(
            self.a1_per_s,
            self.e1_kj_mol,
            self.a2_per_s,
            self.e2_kj_mol,
            self.m,
            self.n,
            self.alpha0,
        )


class ModelFreeModel(_CureModel):
    """The fields of ModelFreeLaw, and the factor by which it missed the times of unseen runs."""

    kind: Literal["cure-kinetics-model-free"] = "cure-kinetics-model-free"
    time_factor: Annotated[float, Field(ge=1)] | None = None
    end_order: Annotated[float, Field(gt=0, le=10)] = 1.0
    alpha: Annotated[
        tuple[Annotated[float, Field(ge=0, lt=1)], ...], Field(min_length=2, max_length=1000)
    ]
    ea_kj_mol: tuple[_Energy, ...]
    log_a_per_s: tuple[Annotated[float, Field(gt=-100, lt=500)], ...]

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        lengths = {len(self.alpha), len(self.ea_kj_mol), len(self.log_a_per_s)}
        if len(lengths) > 1 or np.diff(self.alpha).min() <= 0:
            raise ValueError("alpha must rise, with one ea_kj_mol and log_a_per_s for each")
        if self.law.rate_per_s(self.alpha, _HOTTEST_K).max() > _STRONGEST_RATE_PER_S:
            raise ValueError("its log_a_per_s is far too large for its activation energies")
        return self

    @property
    def law(self) -> ModelFreeLaw:
        """The law that these fields describe."""
        columns = (self.alpha, self.ea_kj_mol, self.log_a_per_s)
        alpha, ea_kj_mol, log_a_per_s = map(np.array, columns)
        return ModelFreeLaw(alpha, ea_kj_mol, log_a_per_s, self.end_order)


KineticModel = RateLawModel | ModelFreeModel


def read_model(path: Path, allow_poor_fit: bool) -> KineticModel:
    """A saved model of either kind. One marked as a poor fit is refused, unless allowed."""
    kinds: list[type[KineticModel]] = [RateLawModel, ModelFreeModel]
    model = read_saved(path, "campaign analyze kinetics FILES --save NAME.json", kinds)
    if not (model.adequate or allow_poor_fit):
        raise CampaignError(
            "This model did not describe its own runs, so its predictions may be far off.",
            "For rough figures all the same, add --allow-poor-fit.",
            path,
        )
    return model
