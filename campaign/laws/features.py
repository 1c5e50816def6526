"""What any outcome may depend on, though it is no input: solids, contents and stoichiometry."""

import numpy as np

from campaign.domain import Outcome
from campaign.laws.constituents import has_data_sheets
from campaign.laws.directions import Amounts, Column, amount_of
from campaign.spaces.sampler import Sampler


def features_for(space: Sampler, outcome: Outcome) -> Amounts | None:
    """Further columns for the outcome's GP; None if no data sheet or content gives any.

    They are the solids' share of the volume, the mass share of each content, and the distance from
    stoichiometry, as far as these are known and vary.
    """
    spec = space.spec
    materials = spec.materials.values()
    contents = [name for each in materials for name in list(each.shares)[1:] if not spec.agents]
    if not outcome.prior or not (contents or has_data_sheets(spec)):
        return None
    names = [*contents, *["solids_vol_percent"] * (not spec.quantities["solids_vol_percent"].lacks)]
    columns: dict[str, Column] = {name: amount_of(space, name) for name in names}
    if not spec.quantities["index"].lacks:
        columns["distance from stoichiometry"] = lambda rows: np.abs(
            np.log(space.quantity("index", rows))
        )
    varying = Amounts(space, columns).varying
    return Amounts(space, {name: columns[name] for name in varying}) if varying else None
