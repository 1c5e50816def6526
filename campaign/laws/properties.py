"""The built-in law of each property. Importing this loads PyTorch."""

from collections.abc import Callable

from campaign.laws.conductivity import conductivity
from campaign.laws.expansion import expansion
from campaign.laws.gel_time import gel_time
from campaign.laws.law import Law
from campaign.laws.modulus import modulus
from campaign.laws.tg import tg
from campaign.laws.viscosity import viscosity
from campaign.spaces.sampler import Sampler

LAWS: dict[str, Callable[[Sampler], Law | None]] = {
    "viscosity": viscosity,
    "gel_time": gel_time,
    "pot_life": gel_time,
    "tg": tg,
    "conductivity": conductivity,
    "modulus": modulus,
    "cte": expansion,
}
"""Each works in its unit of `PROPERTY_UNITS`, and gives None if it has nothing to work on."""
