"""Thermal conductivity: its logarithm rises about linearly with each filler's volume."""

import math
from dataclasses import replace

import torch
from torch import Tensor

from campaign.laws.composite import filled, plain_matrix
from campaign.laws.constituents import Constituent, Constituents
from campaign.laws.law import Coefficients, Law, as_tensor
from campaign.spaces.sampler import Sampler

USUAL_UM = 20.0
STEEPEST = 6.0
"""For spheres. A filler a little better than the matrix gives the geometric mean; a far better one
is held back by the matrix between its particles."""
REACH = {"sphere": 1.0, "ground": 1.05, "platelet": 1.45, "fibre": 1.5, "fumed": 0.8, None: 1.1}
"""How much further than spheres the particles of each shape carry heat."""


def _is_best(each: Constituent) -> bool:
    return (each.sheet.conductivity or 0) > 100


def _reach(each: Constituent) -> tuple[float, float]:
    """Its logarithm, and how uncertain. The best conductors depend most on how they touch."""
    is_best = _is_best(each)
    return math.log(REACH[each.sheet.shape]) + 0.1 * is_best, 0.3 if is_best else 0.18


def conductivity(space: Sampler) -> Law | None:
    """The law for the logarithm of the conductivity in W/(m·K)."""
    made_of = Constituents(space, "conductivity")
    if not made_of.has_figures:
        return None
    prior = Coefficients()
    own = prior.add(each.figure("conductivity", 0.5, 10.0, 2.0) for each in made_of.solids)
    reach = prior.add(
        each.coefficient("reach of its particles", *_reach(each)) for each in made_of.solids
    )
    contact = prior.own("contact between the particles", 0.0, 0.2)
    # Fine particles put more boundaries in the heat's way.
    coarse = prior.own("gain from coarse particles", 0.25, 0.15)
    sizes = as_tensor([each.sheet.particle_um or USUAL_UM for each in made_of.solids])
    coarseness = torch.tanh((sizes / USUAL_UM).log() / 2)
    bend = prior.own("bend of conductivity with loading", 0.0, 2.0)

    def rule(matrix: Tensor, volumes: Tensor, theta: Tensor) -> Tensor:
        contrast = STEEPEST * torch.tanh((theta[..., own] - matrix[..., None]) / STEEPEST)
        loading = volumes.sum(-1)
        shared = theta[..., contact, None] + theta[..., coarse, None] * coarseness
        rise = (volumes * contrast * (theta[..., reach] + shared).exp()).sum(-1)
        return matrix + rise + theta[..., bend] * loading * (loading - 0.4)

    law = filled(plain_matrix(made_of, (0.2, 0.12), 0.1), made_of, prior, rule)
    name = "the rise of conductivity with the fillers' volume"
    return replace(
        law,
        name=name,
        level_sd=0.05,
        residual_sd=0.2 if any(map(_is_best, made_of.solids)) else 0.08,
    )
