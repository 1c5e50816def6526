"""The `mordred` featurizer. Once its molecules are cached it imports neither RDKit nor Mordred."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from campaign.plugin import CampaignError, NoFeatures
from campaign.plugin.jobs import Cache
from campaign.plugin.output import progress
from campaign.plugin.protocols import Molecule, Role
from campaign.plugin.tables import read_text
from campaign_tg import limits
from campaign_tg.network import Profile, pair_features

STRUCTURE_SUFFIXES = (".mol2", ".mol", ".sdf")


@cache
def _library_versions() -> tuple[str, str]:
    return version("rdkit"), version("mordredcommunity")


class MordredFeaturizer:
    """Checks structures, and gives their Mordred descriptors and the counts of their network.

    It implements `MoleculeFeaturizer`. An identity is a canonical SMILES, as `describe` returns it.
    Every answer is cached on disk, by the versions of RDKit and Mordred.
    """

    def __init__(self) -> None:
        self._cache = Cache("molecules-rdkit{}-mordred{}".format(*_library_versions()))

    def describe(self, structure: str | Path, role: Role) -> Molecule:
        """Return the identity and equivalent weight, in g/eq, of a SMILES or a structure file.

        The weight is None where the reactive groups cannot be counted. Raises CampaignError, with
        no place, if the structure cannot be read or cannot have this role.
        """
        text, suffix = _structure_text(structure)
        return Molecule(
            *self._cache.remember(
                ["molecule", text, suffix, role], lambda: _describe(text, suffix, role)
            )
        )

    def molecule_features(self, identities: Sequence[str]) -> np.ndarray:
        """Return (molecules, features): the descriptors that are defined for all of them."""
        values = self.descriptors(identities)
        return values[:, np.isfinite(values).all(axis=0)]

    def pair_features(self, resins: Sequence[str], hardeners: Sequence[str]) -> np.ndarray:
        """Return (resins, hardeners, network.PAIR_FEATURES) for each stoichiometric pair."""
        return pair_features(
            self.segments(resins, "resin")[:, None] + self.segments(hardeners, "hardener")
        )

    def descriptors(self, identities: Sequence[str]) -> np.ndarray:
        """Return (molecules, 1613): Mordred's 2D descriptors, NaN where one is undefined."""
        rows = {smiles: self._cache.get(["descriptors", smiles]) for smiles in identities}
        if missing := [smiles for smiles, row in rows.items() if row is None]:
            from campaign_tg.molecules.descriptors import compute

            with progress("Describing new molecules", len(missing)) as advance:
                for smiles in missing:
                    rows[smiles] = compute(smiles)
                    self._cache.put(["descriptors", smiles], rows[smiles])
                    advance(1)
        return np.array([rows[smiles] for smiles in identities], dtype=float)

    def descriptor_meanings(self) -> dict[str, str]:
        """Return the name and description of each column of `descriptors`, in order."""
        return dict(self._cache.remember("meanings", _descriptor_meanings))

    def segments(self, identities: Sequence[str], role: Role) -> np.ndarray:
        """Return (molecules, fields of network.Segment): what each brings to the network."""
        return np.array([self._segment(smiles, role) for smiles in identities], dtype=float)

    def profile(self, smiles: str, role: Role) -> Profile:
        """Return a molecule's reactive groups and fragments, for the features of a blend.

        Raises CampaignError for a molecule that cannot have this role.
        """
        return Profile(
            **self._cache.remember(["blend profile", smiles, role], lambda: _profile(smiles, role))
        )

    def _segment(self, smiles: str, role: Role) -> list[float]:
        return list(
            self._cache.remember(["counts", smiles, role], lambda: _count_segment(smiles, role))
        )


def _structure_text(structure: str | Path) -> tuple[str, str]:
    """The text to parse and its file ending, which is empty for a SMILES."""
    if isinstance(structure, str):
        if len(structure) > limits.SMILES_CHARACTERS:
            raise NoFeatures(
                f"The SMILES has {len(structure)} characters; "
                f"the limit is {limits.SMILES_CHARACTERS}.",
                "Give a shorter oligomer, and the product's own equivalent weight.",
            )
        return structure.strip(), ""
    if (suffix := structure.suffix.lower()) not in STRUCTURE_SUFFIXES:
        raise CampaignError(
            f"'{structure.name}' is not a kind of structure file that can be read.",
            "Save it as .mol2, .mol or .sdf, or give the SMILES.",
        )
    return read_text(structure, limits.STRUCTURE_FILE_BYTES), suffix


def _describe(text: str, suffix: str, role: Role) -> tuple[str, float | None, bool]:
    from campaign_tg.molecules import curing, structures

    try:
        molecule = (
            structures.from_file_text(text, suffix) if suffix else structures.from_smiles(text)
        )
    except NoFeatures as error:
        if not suffix and (chain := structures.long_chain(text)):
            error.equivalent_weight = curing.equivalent_weight(chain, role)
        raise
    identity = structures.identity(molecule)
    weight = curing.equivalent_weight(molecule := structures.from_smiles(identity), role)
    return identity, weight, weight is None and bool(curing.cure(molecule, role).links)


def _count_segment(smiles: str, role: Role) -> Sequence[float]:
    from campaign_tg.molecules import segments, structures

    return segments.segment(structures.from_smiles(smiles), role)


def _profile(smiles: str, role: Role) -> dict[str, Any]:
    from campaign_tg.molecules import profiles, structures

    return profiles.profile(structures.from_smiles(_structure_text(smiles)[0]), role)


def _descriptor_meanings() -> dict[str, str]:
    from campaign_tg.molecules.descriptors import meanings

    return meanings()
