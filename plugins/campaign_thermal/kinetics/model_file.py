"""The saved kinetic model, a rate law or a model-free table, and its one reader.

`analyze kinetics --save` writes it as versioned JSON. `analyze gel`, `analyze cure-cycle` and `md
run --kinetics` read it.
"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from campaign.plugin import CampaignError, Message, Remedy
from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.bounds import TEMPERATURE_BOUNDS_C
from campaign_thermal.kinetics.holds import Stall
from campaign_thermal.kinetics.law import RateLaw
from campaign_thermal.kinetics.model_free import ModelFreeLaw
from campaign_thermal.saved import Celsius, Saved, read_saved

_PreExponential = Annotated[float, Field(ge=0, lt=1e250)]
_Energy = Annotated[float, Field(gt=0, le=1000)]
_HOTTEST_K = TEMPERATURE_BOUNDS_C[1] + ZERO_C_K
_STRONGEST_RATE_PER_S = 1e60


class _CureModel(Saved):
    """What both kinds of model record about the runs that they were fitted to."""

    enthalpy_j_g: Annotated[float, Field(gt=0, lt=1e6)] | None = None  # of the full cure
    temperature_range_c: tuple[Celsius, Celsius] | None = None  # in which the runs cured
    adequate: bool = True  # whether the model described those runs
    stalls: tuple[Stall, ...] = ()  # of the isothermal runs that stopped short of full cure
    files: tuple[str, ...] = ()  # the names of the runs

    @model_validator(mode="after")
    def _stalls_are_possible(self) -> Self:
        if any(not (0 < stall.alpha_c <= 1 and stall.steepness >= 1) for stall in self.stalls):
            raise ValueError("a stall needs alpha_c from 0 to 1 and a steepness of 1 or more")
        return self

    @property
    def warnings(self) -> list[str]:
        """The cautions to show beside any result that is computed from this model."""
        if self.adequate:
            return []
        return ["The kinetic model did not describe its own runs, so these figures are rough."]


class RateLawModel(_CureModel):
    """A saved rate law, dα/dt = (k1 + k2 α^m) (1 - α)^n with k = A exp(-E/RT).

    `name` is the family that was fitted, and `alpha0` the conversion at the start. A law that never
    starts to cure, or whose rate would overflow, fails validation.
    """

    kind: Literal["cure-kinetics"] = "cure-kinetics"
    name: str = "kamal-sourour"
    a1_per_s: _PreExponential
    e1_kj_mol: _Energy
    a2_per_s: _PreExponential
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
        """The rate law itself, for computing rates and conversions."""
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
    """A saved model-free table: an activation energy and ln A at each conversion in `alpha`.

    `time_factor` is the factor by which it missed the cure times of runs that were left out of the
    fit; None if that is not recorded. Beyond the table's last row the rate dies away as (1 -
    α)^`end_order`.
    """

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
        """The table as a law, for computing rates and conversions."""
        columns = (self.alpha, self.ea_kj_mol, self.log_a_per_s)
        alpha, ea_kj_mol, log_a_per_s = map(np.array, columns)
        return ModelFreeLaw(alpha, ea_kj_mol, log_a_per_s, self.end_order)


KineticModel = RateLawModel | ModelFreeModel


def read_model(path: Path, allow_poor_fit: bool) -> KineticModel:
    """The model in a file that `analyze kinetics --save` wrote, of either kind.

    Raises CampaignError if the file is not such a model, is damaged or is of a newer format, and
    for a model marked as a poor fit unless `allow_poor_fit` is set.
    """
    kinds: list[type[KineticModel]] = [RateLawModel, ModelFreeModel]
    made_by = Remedy("save", example="NAME.json", command="analyze kinetics FILES")
    model = read_saved(path, made_by, kinds)
    if not (model.adequate or allow_poor_fit):
        raise CampaignError(
            "This model did not describe its own runs, so its predictions may be far off.",
            Message("For rough figures all the same, ", Remedy("allow-poor-fit"), "."),
            path,
        )
    return model
