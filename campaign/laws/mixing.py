"""Whether a formulation can be mixed at all, judged from its materials alone."""

import math

import numpy as np
from scipy.special import ndtr

from campaign.laws.constituents import Constituents
from campaign.spaces.space import Space

PASTE_MPA_S = 500_000.0
PASTE_SD = 0.7  # of its logarithm: what can still be mixed depends on the mixer
LEAST_THICKENING = 10.0  # times: a thick liquid with few solids is warmed, and is no paste


def chance_mixable(space: Space, rows: np.ndarray) -> np.ndarray:
    """(rows,): the chance that the solids make neither the mixture nor one of its sides a paste.

    It is 1 where there are no solids, and if the viscosity, or every outcome, has `prior: none`.
    """
    chance, outcomes = np.ones(len(rows)), space.settings.outcomes
    is_off = [name.casefold() for name, each in outcomes.items() if not each.prior]
    has_solids = any(each.solids for each in space.spec.materials.values())
    if not has_solids or "viscosity" in is_off or len(is_off) == len(outcomes):
        return chance
    from campaign.laws.viscosity import viscosity

    liquids = len(Constituents(space, "viscosity").liquids)
    has_sides = any(part.side == "B" for part in space.spec.parts)
    for side in ("", "A", "B") if has_sides else ("",):
        if not (law := viscosity(space, side)):
            break
        x = law.tensor(rows)
        mean, sd = law.unaided(x)
        x[:, liquids:] = 0
        liquid = law(x, law.mean).numpy()
        paste = np.maximum(math.log(PASTE_MPA_S), liquid + math.log(LEAST_THICKENING))
        chance = np.minimum(chance, ndtr((paste - mean) / np.hypot(sd, PASTE_SD)))
    return chance
