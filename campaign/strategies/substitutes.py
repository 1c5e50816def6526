"""Earlier runs carried over to today's shelf, as places for a search to start from."""

from itertools import islice, product

import numpy as np

from campaign.composition.swapping import gone, swapped, twins
from campaign.fitted_campaign import FittedCampaign

MOST_RUNS, MOST_EACH = 100, 6  # the latest runs; ways to carry one over


def with_substitutes(fitted: FittedCampaign) -> np.ndarray:
    """Allowed rows: the runs that have a material which has gone, with another in its place.

    That is a twin if it has one, and else each of its part's other materials.
    """
    space, spec, found = fitted.space, fitted.space.spec, []
    for row in fitted.succeeded[~space.allows(fitted.succeeded)][-MOST_RUNS:]:
        if names := gone(spec, inputs := space.inputs(row)):
            choices = product(*(twins(spec, name) or spec.part_of[name].offered for name in names))
            for new in islice(choices, MOST_EACH):
                found.append(swapped(spec, inputs, dict(zip(names, new, strict=True))))
    rows = space.unobserved(space.rows(found))
    return space.settle(rows) if found and not space.listed else rows[:0]
