"""Which law an outcome starts from."""

import math
from dataclasses import replace

from campaign.domain import Outcome
from campaign.domain.outcome import PROPERTY_UNITS
from campaign.domain.units import convert, convert_difference
from campaign.laws.directions import stated_directions
from campaign.laws.law import Law
from campaign.laws.viscosity import viscosity
from campaign.spaces.sampler import Sampler

DIRECTION_SPREAD = 2.0  # residuals of a property's law: what a direction on top of it is sized by


def _in_unit(law: Law, unit: str, wanted: str) -> Law:
    step = convert_difference(1, unit, wanted)
    if law.scale == "log":
        return law.times(1, math.log(step))
    return law.times(step, convert(0, unit, wanted))


def _property_law(space: Sampler, outcome: Outcome) -> Law | None:
    if outcome.measures != "viscosity" or not space.spec.parts:
        return None
    law = viscosity(space, outcome.side)
    return law and _in_unit(law, PROPERTY_UNITS[outcome.measures], outcome.unit)


def law_for(space: Sampler, outcome: Outcome) -> Law | None:
    """What is known of an outcome before any result: its property's law and its stated directions.

    It is None if there is neither. With directions alone, its scale is None.
    """
    law, slopes = _property_law(space, outcome), stated_directions(space, outcome)
    if law and slopes:
        return law + replace(slopes.times(DIRECTION_SPREAD * law.residual_sd), scale=law.scale)
    return law or slopes
