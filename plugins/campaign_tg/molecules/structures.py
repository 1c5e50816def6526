"""Reading a SMILES or a structure file as one checked molecule, and its canonical spelling."""

from rdkit import Chem, rdBase

from campaign.plugin import CampaignError, NoFeatures
from campaign.plugin.groups import EPOXIDE
from campaign_tg import limits
from campaign_tg.molecules import mol2

ONE_MOLECULE = "Give the one neutral molecule that cures, such as the free amine or acid."


def from_smiles(smiles: str) -> Chem.Mol:
    """The one neutral molecule that a SMILES describes, with its hydrogens implicit.

    Raises CampaignError if it is not a valid molecule. Raises NoFeatures for a real product that
    has no descriptors: a salt, a mixture, a repeat unit, or a molecule over the size limits.
    """
    # RDKit would stop at a blank or an unknown letter, and keep the part before it.
    if not smiles or not all("!" <= character <= "~" for character in smiles):
        raise CampaignError(
            "The SMILES is empty, or has a blank or a special character in it.",
            "Copy it again from the drawing program or the data sheet.",
        )
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles, sanitize=False)
    if molecule is None:
        raise CampaignError(
            f"This is not a valid SMILES: {_syntax_fault(smiles)}.",
            "Copy it again from the drawing program or the data sheet.",
        )
    return _checked(molecule)


def from_file_text(text: str, suffix: str) -> Chem.Mol:
    """The molecule in the text of a structure file, checked as by `from_smiles`.

    `suffix` is ".mol2", ".mol" or ".sdf". The stereocentres of a 3D model are left unspecified.
    """
    is_mol2 = suffix == ".mol2"
    if text.count("@<TRIPOS>MOLECULE" if is_mol2 else "\nM  END") > 1:
        raise CampaignError("The file holds several molecules.", "Save each in a file of its own.")
    with rdBase.BlockLogs():
        molecule = mol2.read(text) if is_mol2 else Chem.MolFromMolBlock(text, sanitize=False)
    if molecule is None or not molecule.GetNumAtoms():
        raise CampaignError(
            f"No valid molecule could be read from this {suffix} file.",
            "Save it again with its hydrogens, or give the SMILES.",
        )
    if molecule.GetConformer().Is3D():
        # A 3D model has to pick one isomer at each centre, whether or not the product is pure.
        for atom in molecule.GetAtoms():
            atom.SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
    return _checked(molecule)


def long_chain(smiles: str) -> Chem.Mol | None:
    """The molecule, if it is whole and neutral but has too many atoms for descriptors; else None.

    Its groups can still be counted, which gives an oligomer its equivalent weight.
    """
    if set(".*+-") & set(smiles):  # the signs of a mixture, a repeat unit or an ion
        return None
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
    if molecule is None or molecule.GetNumHeavyAtoms() <= limits.HEAVY_ATOMS:
        return None
    return molecule


def identity(molecule: Chem.Mol) -> str:
    """The canonical SMILES. Epoxides are taken as racemic, as resins are sold."""
    plain = Chem.Mol(molecule)
    for atom in plain.GetAtoms():
        atom.SetAtomMapNum(0)
    for ring in plain.GetSubstructMatches(Chem.MolFromSmarts(EPOXIDE)):
        for index in ring:
            plain.GetAtomWithIdx(index).SetChiralTag(Chem.ChiralType.CHI_UNSPECIFIED)
    return str(Chem.CanonSmiles(Chem.MolToSmiles(plain)))


def _syntax_fault(smiles: str) -> str:
    """A guess, in plain words, at why RDKit could not parse this SMILES."""
    if smiles.count("(") != smiles.count(")") or smiles.count("[") != smiles.count("]"):
        return "a bracket is not closed"
    if "[" not in smiles and any(smiles.count(digit) % 2 for digit in "123456789"):
        return "a ring is not closed (each ring number must come twice)"
    return "it has an unknown atom or symbol, or a ring that is not closed"


def _checked(molecule: Chem.Mol) -> Chem.Mol:
    """The molecule with its hydrogens made implicit, or the errors that `from_smiles` lists."""
    _check_size(molecule)
    if any(atom.GetAtomicNum() == 0 for atom in molecule.GetAtoms()):
        raise NoFeatures(
            "The structure has an open end (* or R), so it is a repeat unit, not a molecule.",
            "Write out a typical whole molecule, with its end groups.",
        )
    if (parts := len(Chem.GetMolFrags(molecule))) > 1:
        raise NoFeatures(
            f"The structure is a salt or a mixture: it has {parts} separate parts.", ONE_MOLECULE
        )
    hydrogens = Chem.RemoveHsParameters()
    hydrogens.removeDefiningBondStereo = True  # which way an imine's N-H points is no isomer
    try:
        with rdBase.BlockLogs():
            molecule = Chem.RemoveHs(molecule, hydrogens)
    except RuntimeError as error:  # RDKit's own checks, as on an impossible charge in a .mol file
        raise CampaignError(
            "The structure is not a valid molecule.", "Check it in a drawing program."
        ) from error
    except Chem.MolSanitizeException as error:
        fault = (
            "an atom has too many bonds"
            if isinstance(error, Chem.AtomValenceException)
            else "atoms written as aromatic form no aromatic ring"
        )
        raise CampaignError(
            f"The structure is not a valid molecule: {fault}.",
            "Check it in a drawing program. An aromatic N-H is written [nH].",
        ) from error
    if Chem.GetFormalCharge(molecule):
        raise NoFeatures("The structure is an ion, one half of a salt.", ONE_MOLECULE)
    if any(atom.GetNumRadicalElectrons() for atom in molecule.GetAtoms()):
        raise CampaignError(
            "The structure is a radical: an atom lacks a hydrogen.", "Add the missing hydrogens."
        )
    _check_ring_systems(molecule)
    return molecule


def _check_size(molecule: Chem.Mol) -> None:
    atoms = molecule.GetNumHeavyAtoms()
    rings = molecule.GetNumBonds() - molecule.GetNumAtoms() + 1
    for count, limit, what in (
        (atoms, limits.HEAVY_ATOMS, "atoms besides hydrogen"),
        (rings, limits.RINGS, "rings"),
    ):
        if count > limit:
            raise NoFeatures(
                f"The molecule has {count} {what}; the limit is {limit}.",
                "Give a shorter oligomer, and the product's own equivalent weight.",
            )


def _check_ring_systems(molecule: Chem.Mol) -> None:
    """Refuse large fused ring systems, whose descriptors take too long."""
    systems = Chem.RWMol(molecule)
    for bond in molecule.GetBonds():
        if not bond.IsInRing():
            systems.RemoveBond(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())
    for system in Chem.GetMolFrags(systems, asMols=True, sanitizeFrags=False):
        if (rings := system.GetNumBonds() - system.GetNumAtoms() + 1) > limits.RINGS_IN_ONE_SYSTEM:
            raise NoFeatures(
                f"The molecule has {rings} rings fused together; "
                f"the limit is {limits.RINGS_IN_ONE_SYSTEM}.",
                "Leave it out: its descriptors would take too long.",
            )
