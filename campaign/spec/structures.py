"""Completing a material's settings from its structure: canonical SMILES and equivalent weight."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from campaign.domain.material import KOH_MG_PER_MOLE, NCO_G_PER_100_MOLES
from campaign.errors import CampaignError, NoFeatures
from campaign.extensions.protocols import MoleculeFeaturizer, Role
from campaign.files import listed_path
from campaign.remedies import Message

EPOXY_ROLES: tuple[Role, ...] = ("resin", "hardener")
URETHANE_ROLES: tuple[Role, ...] = ("isocyanate", "polyol")
# The settings that can state an equivalent weight in each role. A structure fills in the first.
WEIGHT_KEYS: dict[Role, tuple[str, ...]] = {
    "resin": ("eew",),
    "hardener": ("ahew", "anhydride_ew", "oh_number"),
    "isocyanate": ("nco_percent",),
    "polyol": ("oh_number", "ahew"),
}


def _weight_entry(role: Role, equivalent_weight: float | None) -> dict[str, float]:
    """An equivalent weight in g/mol as the setting that a data sheet would give; {} for None."""
    if equivalent_weight is None:
        return {}
    key = WEIGHT_KEYS[role][0]
    if role == "isocyanate":
        return {key: NCO_G_PER_100_MOLES / equivalent_weight}
    if role == "polyol":
        return {key: KOH_MG_PER_MOLE / equivalent_weight}
    return {key: equivalent_weight}


def has_weight(entry: Mapping[str, Any]) -> bool:
    """Whether a material's settings state an equivalent weight, under any key of WEIGHT_KEYS."""
    return any(entry.get(key) for keys in WEIGHT_KEYS.values() for key in keys)


def with_structure(
    entry: Mapping[str, Any], roles: Sequence[Role], featurizer: MoleculeFeaturizer, folder: Path
) -> dict[str, Any]:
    """A copy of a material's settings, completed from its `smiles` or its `structure` file.

    The copy has the canonical SMILES, and the equivalent weight if none was stated. `folder` is
    where a file's path starts. The structure is read in the role that a stated weight implies, or
    else in the first of `roles` that fits. A product that the featurizer cannot describe, such as a
    salt, loses its structure and is used by name, provided that its weight is known. Otherwise the
    last role's CampaignError is raised.
    """
    entry = dict(entry)
    file = entry.pop("structure", None)
    structure = entry.pop("smiles", None)
    if not structure and file:
        structure = listed_path(folder, file)
    if not structure:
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
            refusals.append(CampaignError(error.cause, Message.joined([error.hint, by_name])))
        except CampaignError as error:
            refusals.append(error)
        else:
            weight = {} if has_weight(entry) else _weight_entry(role, molecule.equivalent_weight)
            return entry | weight | {"smiles": molecule.identity}
    raise refusals[-1]
