"""The models on offer: which parameters of the rate law each one frees, and within what bounds."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.kinetics.law import RateLaw
from campaign_thermal.run import Floats

ENERGY_BOUNDS_KJ_MOL = (5.0, 400.0)
# With a lower energy of its own, one path would mimic a baseline and cure the resin in the fridge.
_PATH_BOUNDS_KJ_MOL = (20.0, 400.0)

# Each rate constant is fitted as ln k at a mid-range temperature: ln A and E would be collinear.
_BOUNDS = {
    "log_k1": (-30.0, 8.0),
    "log_k2": (-30.0, 8.0),
    "e": ENERGY_BOUNDS_KJ_MOL,
    "e1": _PATH_BOUNDS_KJ_MOL,
    "e2": _PATH_BOUNDS_KJ_MOL,
    "m": (0.01, 4.0),
    "n": (0.05, 8.0),
    "log_alpha0": (math.log(1e-9), math.log(0.01)),
}
_FREE_PARAMETERS = {
    "nth-order": ("log_k1", "e", "n"),
    "sestak-berggren": ("log_k2", "e", "m", "n", "log_alpha0"),
    "kamal-sourour": ("log_k1", "log_k2", "e", "m", "n"),
    "kamal-sourour-2e": ("log_k1", "log_k2", "e1", "e2", "m", "n"),
}


@dataclass(frozen=True)
class Family:
    """One kind of rate law, and the vector of parameters by which it is fitted.

    The vector holds each rate constant as ln k at the temperature `reference_k`. With
    `fixed_ea_kj_mol`, the activation energy is not among its parameters.
    """

    key: str  # as `--model` takes it
    reference_k: float
    fixed_ea_kj_mol: float | None = None

    @property
    def name(self) -> str:
        """The name in a saved model, which both Kamal-Sourour families share."""
        return self.key.removesuffix("-2e")

    @property
    def free(self) -> tuple[str, ...]:
        """The names of the fitted parameters, in the order of a vector."""
        fixed = () if self.fixed_ea_kj_mol is None else ("e",)
        return tuple(name for name in _FREE_PARAMETERS[self.key] if name not in fixed)

    @property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest value of each parameter, as two vectors."""
        low, high = np.array([_BOUNDS[name] for name in self.free]).T
        return low, high

    @property
    def scales(self) -> Floats:
        """A change in each parameter that matters about as much as any other's."""
        return np.array([20.0 if name.startswith("e") else 1.0 for name in self.free])

    def law(self, vector: Floats) -> RateLaw:
        """The rate law that a vector of the free parameters stands for."""
        logs = self.reported(vector)
        e1 = logs.get("e1_kj_mol") or logs.get("ea_kj_mol") or self.fixed_ea_kj_mol or 0.0
        return RateLaw(
            a1_per_s=math.exp(logs.get("log_a1_per_s", -math.inf)),
            e1_kj_mol=e1,
            a2_per_s=math.exp(logs.get("log_a2_per_s", -math.inf)),
            e2_kj_mol=logs.get("e2_kj_mol", e1),
            m=logs.get("m", 0.0),
            n=logs["n"],
            alpha0=math.exp(logs.get("log_alpha0", -math.inf)),
        )

    def is_at_energy_bound(self, law: RateLaw) -> bool:
        """Whether a fitted activation energy lies within 1 kJ/mol of a bound, and so is suspect."""
        low, high = _PATH_BOUNDS_KJ_MOL if "e1" in self.free else ENERGY_BOUNDS_KJ_MOL
        return not all(low + 1 < energy < high - 1 for energy in (law.e1_kj_mol, law.e2_kj_mol))

    def reported(self, vector: Floats) -> dict[str, float]:
        """A vector's parameters under their public names; A and α0 as natural logarithms."""
        values = dict(zip(self.free, vector.tolist(), strict=True))
        shared = values.get("e", self.fixed_ea_kj_mol or 0.0)
        reported = {"ea_kj_mol": shared} if "e" in values else {}
        for term in "12":
            if f"log_k{term}" in values:
                x = values.get(f"e{term}", shared) / (GAS_CONSTANT_KJ * self.reference_k)
                reported[f"log_a{term}_per_s"] = values[f"log_k{term}"] + x
            if f"e{term}" in values:
                reported[f"e{term}_kj_mol"] = values[f"e{term}"]
        return reported | {key: values[key] for key in ("m", "n", "log_alpha0") if key in values}

    def guess(self, rate_per_s: float, ea_kj_mol: float, rng: np.random.Generator) -> Floats:
        """A random vector to start a fit from, given the rate at half cure at `reference_k`."""
        m, n = rng.uniform(0.3, 1.3), rng.uniform(0.8, 2.2)
        log_k = math.log(rate_per_s) + n * math.log(2)
        values = {
            "log_k1": log_k - (rng.uniform(1, 4) if "log_k2" in self.free else 0),
            "log_k2": log_k + m * math.log(2),
            "e": ea_kj_mol,
            "e1": ea_kj_mol * rng.uniform(0.7, 1.3),
            "e2": ea_kj_mol,
            "m": m,
            "n": n,
            "log_alpha0": math.log(1e-4),
        }
        return np.clip([values[name] for name in self.free], *self.bounds)


def families(key: str | None, reference_k: float, fixed_ea_kj_mol: float | None) -> list[Family]:
    """The family named by `key`; with None, all that allow for the settings, simplest first.

    The rate constants are fitted at `reference_k`, in K. `fixed_ea_kj_mol` holds Ea at that value.
    """
    if key:
        keys = [key]
    elif fixed_ea_kj_mol is None:
        keys = list(_FREE_PARAMETERS)
    else:
        keys = [each for each, free in _FREE_PARAMETERS.items() if "e" in free]
    return [Family(each, reference_k, fixed_ea_kj_mol) for each in keys]
