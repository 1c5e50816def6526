"""Viscosity: a mixing rule for the liquids, times Krieger and Dougherty's factor for the solids."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from campaign.laws.constituents import Constituent, Constituents, Role, solid
from campaign.laws.law import Coefficient, Coefficients, Law
from campaign.spaces.space import Space

THINNEST = math.log(0.1)  # mPa·s: the zero of the mixing rule's scale
SHEET_SD = 0.35  # of the logarithm: a data sheet's range, its lots, and a few kelvin
USUAL: dict[Role, tuple[float, float]] = {
    "resin": (2000, 2.3),
    "amine": (60, 2.0),
    "anhydride": (100, 1.0),
    "polyol": (800, 1.6),
    "isocyanate": (300, 1.8),
    "other": (150, 2.6),
}
"""By role: mPa·s, and the standard deviation of its logarithm."""
JAMMED = 0.95  # of the maximum packing: past it the factor grows along its tangent


class Packing(NamedTuple):
    """How particles of one shape thicken a liquid."""

    intrinsic: float
    """The intrinsic viscosity, [η]."""
    maximum: float
    sd: float
    """Of the logarithm of the maximum."""


PACKING = {
    "sphere": Packing(2.5, 0.63, 0.08),
    "ground": Packing(3.3, 0.56, 0.13),
    "platelet": Packing(5.5, 0.40, 0.25),
    "fibre": Packing(7.0, 0.32, 0.35),
    "fumed": Packing(25.0, 0.13, 0.45),
    None: Packing(3.0, 0.58, 0.18),
}


def blended(shares: Tensor, log_viscosity: Tensor, power: Tensor) -> Tensor:
    """The liquids' ln(mPa·s), where ln(η / 0.1 mPa·s) to this power mixes by mass."""
    power = torch.where(power.abs() < 1e-6, power + 2e-6, power)
    logs = (log_viscosity - THINNEST).clamp(min=0.1).log()
    mixed = (shares * torch.expm1(power[..., None] * logs)).sum(-1)
    return (torch.log1p(mixed) / power).exp() + THINNEST


def thickening(volumes: Tensor, intrinsic: Tensor, crowding: Tensor) -> Tensor:
    """The logarithm of Krieger and Dougherty's factor. `crowding` is φ over its maximum."""
    inside = crowding.clamp(1e-9, JAMMED)
    log_gap = -torch.log1p(-inside) + (crowding - JAMMED).clamp(min=0) / (1 - JAMMED)
    return (volumes * intrinsic).sum(-1) * log_gap / crowding.clamp(min=1e-9)


def _size_spread(solids: list[Constituent], volumes: np.ndarray) -> np.ndarray:
    """(rows, 1): from 0 for one size, towards 1 where fine particles fill the coarse ones' gaps."""
    sizes = np.array([each.sheet.particle_um or np.nan for each in solids], dtype=float)
    apart = np.nan_to_num(np.abs(np.log(sizes[:, None] / sizes)))
    shares = volumes / volumes.sum(axis=1, keepdims=True).clip(1e-9)
    return 2 * ((shares @ -np.expm1(-((apart / 1.5) ** 2))) * shares).sum(axis=1, keepdims=True)


def _liquid(each: Constituent) -> Coefficient:
    """A liquid's viscosity. That of a filled premix is taken back to its liquid's."""
    found = each.figure("viscosity", SHEET_SD, *USUAL[each.role])
    premix = each.material
    if found.basis == "missing" or not premix.solids:
        return found
    solids = list(map(solid, premix.solids.values()))
    grams = np.array([premix.shares[powder.material.name] for powder in solids])
    volumes = grams / [powder.density for powder in solids]
    filled = torch.from_numpy(volumes / (volumes.sum() + (1 - grams.sum()) / each.density))
    intrinsic, maximum, _ = torch.tensor([PACKING[powder.sheet.shape] for powder in solids]).T
    factor = float(thickening(filled, intrinsic, (filled / maximum).sum()))
    return replace(found, key="viscosity without its solids", mean=found.mean - factor, sd=0.6)


def viscosity(space: Space, side: str = "") -> Law | None:
    """The law for ln(mPa·s) of the mixture, or of its side A or B."""
    made_of = Constituents(space, "viscosity")
    liquids, solids = made_of.liquids, made_of.solids
    if not liquids or not (made_of.is_stated.any() or solids):
        return None
    shapes = [(each, PACKING[each.sheet.shape]) for each in solids]
    prior = Coefficients()
    own = prior.add(map(_liquid, liquids))
    power = prior.own("mixing power", 0.6, 0.4)
    intrinsic = prior.add(
        each.coefficient("intrinsic viscosity", math.log(shape.intrinsic), 0.12 + shape.sd)
        for each, shape in shapes
    )
    maximum = prior.add(
        each.coefficient("maximum packing", math.log(shape.maximum), shape.sd)
        for each, shape in shapes
    )
    gain = prior.own("closer packing of mixed sizes", 0.13, 0.07)

    def inputs(rows: np.ndarray) -> np.ndarray:
        grams = made_of.grams(rows, side)
        volumes = made_of.solid_volumes(grams)
        return np.hstack([made_of.by_mass(grams), volumes, _size_spread(solids, volumes)])

    def value(x: Tensor, theta: Tensor) -> Tensor:
        shares, volumes, spread = x.split([len(liquids), len(solids), 1], -1)
        packing = theta[..., maximum] + theta[..., gain, None] * spread
        crowding = (volumes / packing.exp()).sum(-1)
        liquid = blended(shares, theta[..., own], theta[..., power])
        return liquid + thickening(volumes, theta[..., intrinsic].exp(), crowding)

    name = "the mixing rule for viscosity" + (" with Krieger-Dougherty for solids" * bool(solids))
    return Law(name, "log", prior, len(liquids) + len(solids) + 1, inputs, value, 0.3, 0.2)
