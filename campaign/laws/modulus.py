"""Modulus: Halpin and Tsai's rule, on a matrix that softens as its Tg nears the test's."""

import math
from dataclasses import replace

from torch import Tensor

from campaign.laws.composite import filled, softening_matrix
from campaign.laws.constituents import Constituent, Constituents
from campaign.laws.law import Coefficient, Coefficients, Law
from campaign.spaces.sampler import Sampler

GLASSY_GPA = (2.7, 0.25)
RUBBERY_GPA = {True: (0.005, 1.0), False: (0.001, 1.8)}
"""By whether it is sure to be a network."""
SHAPE_FACTOR = {
    "sphere": 2.0,
    "ground": 2.5,
    "platelet": 6.0,
    "fibre": 12.0,
    "fumed": 3.0,
    None: 2.5,
}
LIGHTEST_MINERAL = 1.5  # g/cm³: a lighter solid is a polymer, or hollow


def _of_solid(each: Constituent) -> Coefficient:
    usual = (70.0, 1.0) if each.density > LIGHTEST_MINERAL else (1.0, 2.0)
    return each.figure("modulus", 0.3, *usual)


def modulus(space: Sampler) -> Law | None:
    """The law for the logarithm of the modulus at room temperature, in GPa."""
    made_of = Constituents(space, "modulus")
    if not (made_of.has_figures or Constituents(space, "tg").is_stated.any()):
        return None
    prior = Coefficients()
    own = prior.add(map(_of_solid, made_of.solids))
    shape = prior.add(
        each.coefficient("shape factor", math.log(SHAPE_FACTOR[each.sheet.shape]), 0.6)
        for each in made_of.solids
    )

    def rule(matrix: Tensor, volumes: Tensor, theta: Tensor) -> Tensor:
        ratio, factor = (theta[..., own] - matrix[..., None]).exp(), theta[..., shape].exp()
        gain = volumes * (ratio - 1) / (ratio + factor)
        stiffer = (1 + (factor * gain).sum(-1)).clamp(min=0.01) / (1 - gain.sum(-1)).clamp(min=0.01)
        return matrix + stiffer.log()

    matrix, soft = softening_matrix(
        space, made_of, GLASSY_GPA, RUBBERY_GPA[made_of.is_network], 0.3
    )
    name = "the matrix's Tg and stiffness" + " with Halpin-Tsai for solids" * bool(made_of.solids)
    law = filled(matrix, made_of, prior, rule)
    return replace(law, name=name, level_sd=0.08 + 0.4 * soft, residual_sd=0.08 + 1.5 * soft)
