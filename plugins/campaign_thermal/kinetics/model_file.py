"""The saved kinetic model: one flat, versioned JSON object."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from campaign.plugin import CampaignError
from campaign_thermal.kinetics.holds import Stall
from campaign_thermal.kinetics.law import TEMPERATURE_BOUNDS_C, ZERO_C_K, RateLaw
from campaign_thermal.kinetics.saved import Celsius, Saved

_Factor = Annotated[float, Field(ge=0, lt=1e250)]
_Energy = Annotated[float, Field(gt=0, le=1000)]


class KineticModel(Saved):
    """The fields of RateLaw, and what is needed to use them with care."""

    kind: Literal["cure-kinetics"] = "cure-kinetics"
    name: str = "kamal-sourour"
    a1_per_s: _Factor
    e1_kj_mol: _Energy
    a2_per_s: _Factor
    e2_kj_mol: _Energy
    m: Annotated[float, Field(ge=0, le=10)]
    n: Annotated[float, Field(gt=0, le=10)]
    alpha0: Annotated[float, Field(ge=0, lt=0.5)] = 0.0
    enthalpy_j_g: Annotated[float, Field(gt=0, lt=1e6)] | None = None
    temperature_range_c: tuple[Celsius, Celsius] | None = None  # in which the runs cured
    adequate: bool = True
    stalls: tuple[Stall, ...] = ()
    files: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _can_start(self) -> Self:
        if self.a1_per_s == 0 and (self.a2_per_s == 0 or (self.m > 0 and self.alpha0 == 0)):
            raise ValueError("its rate at the start is zero, so it never cures")
        if self.law.rate_per_s(0.5, TEMPERATURE_BOUNDS_C[1] + ZERO_C_K) > 1e60:
            raise ValueError("its A values are far too large for its activation energies")
        if any(not (0 < stall.alpha_c <= 1 and stall.steepness >= 1) for stall in self.stalls):
            raise ValueError("a stall needs alpha_c from 0 to 1 and a steepness of 1 or more")
        return self

    @property
    def law(self) -> RateLaw:
        return RateLaw(
            self.a1_per_s,
            self.e1_kj_mol,
            self.a2_per_s,
            self.e2_kj_mol,
            self.m,
            self.n,
            self.alpha0,
        )

    @property
    def warnings(self) -> list[str]:
        poor = "The kinetic model did not describe its own runs, so these figures are rough."
        return [] if self.adequate else [poor]


def read_model(path: Path, allow_poor_fit: bool) -> KineticModel:
    model = KineticModel.read(path, made_by="campaign analyze kinetics FILES --save NAME.json")
    if not (model.adequate or allow_poor_fit):
        raise CampaignError(
            "This model did not describe its own runs, so its predictions may be far off.",
            "For rough figures all the same, add --allow-poor-fit.",
            path,
        )
    return model
