"""Which groups of a resin or hardener react, how many epoxy groups they take, and what forms."""

from dataclasses import dataclass

from rdkit import Chem
from rdkit.Chem import Descriptors

from campaign.plugin import CampaignError
from campaign.plugin.protocols import Role

EPOXIDE = "O1CC1"
ANHYDRIDE = "[#8](@[#6]=O)@[#6]=O"
AMINE_H = "[NX3;!H0;!$(N[C,S,P]=[O,S,N])]"  # an amide's N-H is too weak a nucleophile to count
ACIDIC_H = "[$([OH]c),$([OH]C=O),$([SX2H][#6])]"  # phenol, carboxylic acid, thiol
CYANATE = "C(#N)O"
ISOCYANATE = "C(=O)=N"
GUANIDINE_H = "[N;!H0;$(N~C(~N)~N)]"  # dicyandiamide
# These make the epoxy polymerise by itself, whatever hydrogens they have.
CATALYSTS = (
    "c1ncnc1",  # imidazole
    "B[F,Cl]",  # boron halide complex
    "[CH3]N([CH3])[CH2]c",  # DMP-30, benzyldimethylamine
)
# These react in several ways at once. So does an amine with an unhindered tertiary nitrogen.
NOT_BY_COUNT = (CYANATE, ISOCYANATE, GUANIDINE_H, "[CH3]N([CH3])[CX4]")
# Each takes about one epoxy group: isocyanate, benzoxazine, ester, alcohol.
OTHER_GROUPS = (ISOCYANATE, "[CH2]1OccCN1", "C(=O)O[#6]", "[OH][CX4]")
# Catalysts are dosed at about 5 parts per hundred of a resin of 190 g/eq.
CATALYST_G_PER_EQUIVALENT = 10.0


@dataclass(frozen=True)
class Cure:
    """One molecule in the fully cured network."""

    equivalents: float
    """Epoxy groups that it has, or takes; only typical where `countable` is false."""
    countable: bool
    links: tuple[int, ...]
    """The atom at each bond that it forms."""
    opened: tuple[tuple[int, int], ...] = ()
    """Ring bonds that break."""
    branches_caused: float = 0.0
    """Epoxy groups that become branch points, because their oxygen reacts too."""


def matches(molecule: Chem.Mol, smarts: str) -> tuple[tuple[int, ...], ...]:
    return tuple(molecule.GetSubstructMatches(Chem.MolFromSmarts(smarts)))


def cure(molecule: Chem.Mol, role: Role) -> Cure:
    """How the molecule reacts in this role. One that cannot is refused."""
    return _cure_resin(molecule) if role == "resin" else _cure_hardener(molecule)


def equivalent_weight(molecule: Chem.Mol, role: Role) -> float | None:
    """Grams per mole of reactive groups in this role; None where counting groups would mislead."""
    if role in ("polyol", "isocyanate"):
        return Descriptors.MolWt(molecule) / _urethane_groups(molecule, role)
    cured = cure(molecule, role)
    return Descriptors.MolWt(molecule) / cured.equivalents if cured.countable else None


def _urethane_groups(molecule: Chem.Mol, role: Role) -> int:
    """NCO groups, or those that take one: an alcohol or an amine takes one, and water two."""
    nco = len(matches(molecule, ISOCYANATE))
    takers = len(matches(molecule, f"[$([OH][#6]),$({AMINE_H})]")) + 2 * len(
        matches(molecule, "[OH2]")
    )
    count = nco if role == "isocyanate" else 0 if nco else takers
    if not count:
        raise CampaignError(
            f"The molecule is no {role}: it lacks those groups.",
            "Check the structure. If it is inert, remove the structure.",
        )
    return count


def _cure_resin(molecule: Chem.Mol) -> Cure:
    opened = [
        (oxygen, min(carbons, key=lambda index: molecule.GetAtomWithIdx(index).GetDegree()))
        for oxygen, *carbons in matches(molecule, EPOXIDE)
    ]
    if not opened:
        looks = ": it is an amine" if matches(molecule, AMINE_H) else ""
        raise CampaignError(
            f"The molecule has no epoxy group, so it is not a resin{looks}.",
            "List it as a hardener, or check the structure.",
        )
    return Cure(len(opened), True, tuple(carbon for _, carbon in opened), tuple(opened))


def _cure_hardener(molecule: Chem.Mol) -> Cure:
    if matches(molecule, EPOXIDE):
        raise CampaignError(
            "The molecule has an epoxy group, so it is not a hardener.",
            "List it as a resin, or check the structure.",
        )
    if not matches(molecule, "[#5,#7,#8,#15,#16]"):
        raise CampaignError(
            "The molecule has no group that could cure an epoxy.", "Check the structure."
        )
    if any(matches(molecule, smarts) for smarts in CATALYSTS):
        return _catalysed_cure(molecule)
    hydrogens = _once_per_hydrogen(molecule, AMINE_H) + _once_per_hydrogen(molecule, ACIDIC_H)
    rings = [(oxygen, carbon) for oxygen, carbon, *_ in matches(molecule, ANHYDRIDE)]
    if hydrogens or rings:
        return Cure(
            len(hydrogens) + len(rings),
            not any(matches(molecule, smarts) for smarts in NOT_BY_COUNT),
            hydrogens + tuple(atom for bond in rings for atom in bond),
            tuple(rings),
            branches_caused=len(rings),
        )
    return _typical_cure(molecule)


def _typical_cure(molecule: Chem.Mol) -> Cure:
    """A rough picture of a cure that cannot be counted: good for a feature, not for weighing."""
    if cyanates := tuple(carbon for carbon, *_ in matches(molecule, CYANATE)):
        return Cure(len(cyanates), False, cyanates, branches_caused=len(cyanates))
    if hydrogens := _once_per_hydrogen(molecule, GUANIDINE_H):
        return Cure(len(hydrogens), False, hydrogens)
    for smarts in OTHER_GROUPS:
        if len(links := tuple(atom for atom, *_ in matches(molecule, smarts))) > 1:
            return Cure(len(links), False, links)
    return _catalysed_cure(molecule)


def _catalysed_cure(molecule: Chem.Mol) -> Cure:
    equivalents = Descriptors.MolWt(molecule) / CATALYST_G_PER_EQUIVALENT
    return Cure(equivalents, False, (), branches_caused=equivalents)


def _once_per_hydrogen(molecule: Chem.Mol, smarts: str) -> tuple[int, ...]:
    return tuple(
        index
        for (index,) in matches(molecule, smarts)
        for _ in range(molecule.GetAtomWithIdx(index).GetTotalNumHs())
    )
