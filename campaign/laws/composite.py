"""What conductivity, modulus and expansion share: a cured matrix, with solids in it."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from scipy.special import ndtr
from torch import Tensor

from campaign.laws.constituents import Constituents
from campaign.laws.law import Coefficients, Law
from campaign.laws.tg import glass_transition
from campaign.spaces.sampler import Sampler

TEST_C = 23.0
Usual = tuple[float, float]
"""A figure, and the standard deviation of its logarithm."""


def _stated_weights(made_of: Constituents, rows: np.ndarray) -> np.ndarray:
    """The cured shares, scaled so that a resin's and a hardener's figures are not added."""
    shares = made_of.cured_shares(made_of.grams(rows))
    return shares / (shares @ made_of.is_stated[:, None]).clip(1)


def _with_own_figures(
    usual: Law,
    made_of: Constituents,
    sheet_sd: float,
    own_value: Callable[[Tensor, Tensor], Tensor],
) -> Law:
    """The logarithm of a usual matrix's figure, moved by each liquid's own.

    `own_value` gives what `usual` takes each liquid's figure for, from its value and θ.
    """
    prior, count = Coefficients(usual.coefficients), len(usual.coefficients)
    # One that is missing is held as its ratio to the usual.
    own = prior.add(
        each.figure(made_of.key, sheet_sd, 1.0, sheet_sd * (2 if each.is_minor else 0.7))
        for each in made_of.liquids
    )
    is_stated = torch.from_numpy(made_of.is_stated)

    def value(x: Tensor, theta: Tensor) -> Tensor:
        start = usual.value(x[..., : usual.width], theta[..., :count])
        moves = theta[..., own] - is_stated * own_value(start, theta[..., :count])
        return start + (x[..., usual.width :] * moves).sum(-1)

    return replace(
        usual,
        coefficients=prior,
        width=usual.width + len(made_of.liquids),
        inputs=lambda rows: np.hstack([usual.inputs(rows), _stated_weights(made_of, rows)]),
        value=value,
    )


def plain_matrix(made_of: Constituents, usual: Usual, sheet_sd: float) -> Law:
    """The logarithm of a figure of the matrix that does not depend on its Tg."""
    prior = Coefficients()
    prior.own(f"usual {made_of.key} of a matrix", math.log(usual[0]), usual[1])
    constant = Law("", "log", prior, 0, lambda rows: rows[:, :0], lambda _, theta: theta[..., 0])
    law = _with_own_figures(constant, made_of, sheet_sd, lambda start, _: start[..., None])
    # Polymers differ so little in such a figure that nobody need look one up.
    unasked = [replace(c, basis="law") if c.basis == "missing" else c for c in law.coefficients]
    return replace(law, coefficients=unasked)


def softening_matrix(
    space: Sampler, made_of: Constituents, glassy: Usual, rubbery: Usual, sheet_sd: float
) -> tuple[Law, float]:
    """The logarithm of a figure that goes from `glassy` to `rubbery` as Tg passes the test's
    temperature; and the share of the space in which the matrix may not be a glass."""
    glass = glass_transition(Constituents(space, "tg"))
    prior, count = Coefficients(glass.coefficients), len(glass.coefficients)
    high = prior.own(f"{made_of.key} of the glass", math.log(glassy[0]), glassy[1])
    low = prior.own(f"{made_of.key} of the rubber", math.log(rubbery[0]), rubbery[1])
    # A loose or undercured glass packs closer, and may well be the stiffer one.
    drift = prior.own(f"{made_of.key} of the glass for 100 K of Tg", 0.0, 0.2)
    middle = prior.own("Tg at which the matrix is half soft", TEST_C - 6, 12.0)
    width = prior.own("width of the transition", math.log(9.0 if made_of.is_epoxy else 22.0), 0.4)
    # A cross-linker changes a rubber far more than it does a glass.
    links = prior.add(
        c.coefficient("effect on the rubber", 0.0, rubbery[1]) for c in made_of.liquids
    )
    tgs = torch.tensor([np.nan if c.sheet.tg is None else c.sheet.tg for c in made_of.liquids])

    def at(tg_c: Tensor, linking: Tensor, theta: Tensor) -> Tensor:
        hard = torch.special.ndtr((tg_c - theta[..., middle, None]) / theta[..., width, None].exp())
        as_glass = theta[..., high, None] + theta[..., drift, None] * (tg_c / 100 - 1)
        return torch.lerp(theta[..., low, None] + linking, as_glass, hard)

    def value(x: Tensor, theta: Tensor) -> Tensor:
        tg_c = glass.value(x[..., : glass.width], theta[..., :count])[..., None]
        linking = (x[..., glass.width :] * theta[..., links]).sum(-1, keepdim=True)
        return at(tg_c, linking, theta)[..., 0]

    def inputs(rows: np.ndarray) -> np.ndarray:
        return np.hstack([glass.inputs(rows), made_of.by_mass(made_of.grams(rows))])

    def own_value(start: Tensor, theta: Tensor) -> Tensor:
        return torch.where(
            tgs.isnan(), start[..., None], at(tgs.nan_to_num(), theta[..., links], theta)
        )

    usual = Law("", "log", prior, glass.width + len(made_of.liquids), inputs, value)
    probed = glass(glass.tensor(space.probe_rows), glass.mean).numpy()
    soft = float(ndtr((TEST_C + 10 - probed) / (2 * glass.level_sd)).mean())
    return _with_own_figures(usual, made_of, sheet_sd, own_value), soft


def filled(
    matrix: Law,
    made_of: Constituents,
    prior: Coefficients,
    rule: Callable[[Tensor, Tensor, Tensor], Tensor],
) -> Law:
    """The matrix with its solids. `rule` takes the logarithm of the matrix's figure, the solids'
    shares of the volume, and the coefficients of `prior`."""
    count = len(matrix.coefficients)

    def inputs(rows: np.ndarray) -> np.ndarray:
        return np.hstack([matrix.inputs(rows), made_of.solid_volumes(made_of.grams(rows))])

    def value(x: Tensor, theta: Tensor) -> Tensor:
        of_matrix = matrix.value(x[..., : matrix.width], theta[..., :count])
        return rule(of_matrix, x[..., matrix.width :], theta[..., count:])

    coefficients = [*matrix.coefficients, *prior]
    return Law("", "log", coefficients, matrix.width + len(made_of.solids), inputs, value)
