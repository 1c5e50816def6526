"""Whether a formulation can be mixed at all, judged from its materials alone."""

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr

from campaign.spaces.space import Space

if TYPE_CHECKING:
    from torch import Tensor

PASTE_MPA_S = 400_000.0
LEAST_THICKENING = 10.0  # times: a thick liquid with few solids is warmed, and is no paste
MIXER_SD = 0.04  # of the logarithm of the loading: what can be mixed depends on the mixer


def _overload(liquid: "Tensor", dilute: "Tensor", crowding: "Tensor") -> "Tensor":
    """The logarithm of the loading, over that at which Krieger and Dougherty give a paste."""
    allowed = (math.log(PASTE_MPA_S) - liquid).clamp(min=math.log(LEAST_THICKENING))
    crowding, dilute = crowding.clamp(min=1e-9), dilute.clamp(min=1e-9)
    return crowding.log() - (-(-allowed * crowding / dilute).expm1()).log()


def chance_mixable(space: Space, rows: np.ndarray) -> np.ndarray:
    """(rows,): the chance that the solids make neither the mixture nor one of its sides a paste.

    It is 1 where there are no solids, and if the viscosity, or every outcome, has `prior: none`.
    """
    chance, outcomes = np.ones(len(rows)), space.settings.outcomes
    is_off = [name.casefold() for name, each in outcomes.items() if not each.prior]
    has_solids = any(each.solids for each in space.spec.materials.values())
    if not has_solids or "viscosity" in is_off or len(is_off) == len(outcomes):
        return chance
    from campaign.laws.viscosity import Suspension

    is_two_part = any(part.side == "B" for part in space.spec.parts)
    for side in ("", "A", "B") if is_two_part else ("",):
        suspension = Suspension(space, side)
        if not (liquids := len(suspension.made_of.liquids)):
            break
        law = suspension.law("", _overload)
        mean, sd = law.unaided(x := law.tensor(rows))
        # A side of powder alone is stirred into the other, and is no paste.
        is_powder = x[:, liquids:-1].sum(-1).numpy() > 1 - 1e-9
        chance = np.minimum(chance, np.where(is_powder, 1, ndtr(-mean / np.hypot(sd, MIXER_SD))))
    return chance
