"""Thermal conductivity: its logarithm rises about linearly with each filler's volume."""

import math
from dataclasses import replace

import torch
from torch import Tensor

from campaign.laws.composite import filled, plain_matrix
from campaign.laws.constituents import Constituent, Constituents
from campaign.laws.law import Coefficients, Law, as_tensor
from campaign.spaces.sampler import Sampler

USUAL_UM, USUAL_LOADING = 20.0, 0.35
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
    return math.log(REACH[each.sheet.shape]) + 0.1 * is_best, 0.22 if is_best else 0.15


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
    contact = prior.own("contact between the particles", 0.0, 0.15)
    # Fine particles put more boundaries in the heat's way.
    coarse = prior.own("gain from coarse particles", 0.25, 0.15)
    sizes = as_tensor([each.sheet.particle_um or USUAL_UM for each in made_of.solids])
    coarseness = torch.tanh((sizes / USUAL_UM).log() / 2)
    # The best conductors touch early, and gain less from more.
    has_best = any(map(_is_best, made_of.solids))
    bend = prior.own("bend of conductivity with loading", -1.5 * has_best, 0.55)

    def rule(matrix: Tensor, volumes: Tensor, theta: Tensor) -> Tensor:
        contrast = STEEPEST * torch.tanh((theta[..., own] - matrix[..., None]) / STEEPEST)
        loading = volumes.sum(-1)
        shared = theta[..., contact, None] + theta[..., coarse, None] * coarseness
        rise = (volumes * contrast * (theta[..., reach] + shared).exp()).sum(-1)
        return matrix + rise * torch.exp(theta[..., bend] * (loading - USUAL_LOADING))

    law = filled(plain_matrix(made_of, (0.2, 0.12), 0.1), made_of, prior, rule)
    name = "the rise of conductivity with the fillers' volume"
    return replace(
        law,
        name=name,
        level_sd=0.05,
        residual_sd=0.2 if has_best else 0.08,
    )
