"""What a material's structure settles: its one spelling, and its equivalent weight."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from campaign.domain.material import KOH_MG_PER_MOLE, NCO_G_PER_100_MOLES
from campaign.errors import CampaignError, NoFeatures
from campaign.extensions.protocols import MoleculeFeaturizer, Role

EPOXY_ROLES: tuple[Role, ...] = ("resin", "hardener")
URETHANE_ROLES: tuple[Role, ...] = ("isocyanate", "polyol")
WEIGHT_KEYS: dict[Role, tuple[str, ...]] = {
    "resin": ("eew",),
    "hardener": ("ahew", "anhydride_ew", "oh_number"),
    "isocyanate": ("nco_percent",),
    "polyol": ("oh_number", "ahew"),
}


def _weight_entry(role: Role, equivalent_weight: float | None) -> dict[str, float]:
    if equivalent_weight is None:
        return {}
    per_weight = {"isocyanate": NCO_G_PER_100_MOLES, "polyol": KOH_MG_PER_MOLE}.get(role)
    value = per_weight / equivalent_weight if per_weight else equivalent_weight
    return {WEIGHT_KEYS[role][0]: value}


def has_weight(entry: Mapping[str, Any]) -> bool:
    return any(entry.get(key) for keys in WEIGHT_KEYS.values() for key in keys)


def with_structure(
    entry: Mapping[str, Any], roles: Sequence[Role], featurizer: MoleculeFeaturizer, folder: Path
) -> dict[str, Any]:
    """A material's settings, with its canonical SMILES and, if it had none, its weight.

    It is read in the role that its stated weight implies, or else in the first that fits.
    A product that the featurizer cannot describe loses its structure, and is then only a name.
    """
    entry = dict(entry)
    file = entry.pop("structure", None)
    if not (structure := entry.pop("smiles", None) or (file and folder / file.replace("\\", "/"))):
        return entry
    implied = [role for role in roles if any(map(entry.get, WEIGHT_KEYS[role]))]
    refusals = []
    for role in implied[:1] or roles:
        try:
            molecule = featurizer.describe(structure, role)
        except NoFeatures as error:
            if has_weight(entry):
                return entry
            if error.equivalent_weight:
                return entry | _weight_entry(role, error.equivalent_weight)
            by_name = f"Or state its {WEIGHT_KEYS[role][0]}:, and it is used by its name alone."
            refusals.append(CampaignError(error.cause, f"{error.hint} {by_name}"))
        except CampaignError as error:
            refusals.append(error)
        else:
            weight = {} if has_weight(entry) else _weight_entry(role, molecule.equivalent_weight)
            return entry | weight | {"smiles": molecule.identity}
    raise refusals[-1]
