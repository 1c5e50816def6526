"""A Tripos .mol2 file, read by its elements, hydrogens and bonds alone.

RDKit's reader infers charges from the atom types, which programs assign loosely: they type every
guanidine as a cation, which would turn dicyandiamide into another molecule.
"""

from rdkit import Chem

BOND_TYPES = {
    "1": Chem.BondType.SINGLE,
    "am": Chem.BondType.SINGLE,
    "2": Chem.BondType.DOUBLE,
    "3": Chem.BondType.TRIPLE,
    "ar": Chem.BondType.AROMATIC,
}


def read(text: str) -> Chem.Mol | None:
    """The molecule in the text of a .mol2 file; None if the file is damaged.

    Every atom is neutral and the valences are not yet checked. No hydrogen is added, so a file that
    lacks some gives a radical.
    """
    records = {}
    for record in text.split("@<TRIPOS>")[1:]:
        name, _, body = record.partition("\n")
        records[name.strip()] = [line.split() for line in body.splitlines()]
    try:
        atoms, bonds = (
            [line for line in records[name] if line and not line[0].startswith("#")]
            for name in ("ATOM", "BOND")
        )
        if list(map(int, records["MOLECULE"][1][:2])) != [len(atoms), len(bonds)]:
            return None
        return _molecule(atoms, bonds)
    except (LookupError, ValueError, RuntimeError):
        return None


def _molecule(atoms: list[list[str]], bonds: list[list[str]]) -> Chem.Mol:
    molecule, conformer, index = Chem.RWMol(), Chem.Conformer(), {}
    for number, _, x, y, z, sybyl_type, *_ in atoms:
        if sybyl_type != "LP":  # a lone pair
            atom = Chem.Atom(sybyl_type.split(".")[0].capitalize())
            atom.SetNoImplicit(True)
            index[number] = molecule.AddAtom(atom)
            conformer.SetAtomPosition(index[number], (float(x), float(y), float(z)))
    for _, one, other, order, *_ in bonds:
        if one in index and other in index:
            molecule.AddBond(index[one], index[other], BOND_TYPES[order.lower()])
    molecule.AddConformer(conformer)
    # Try a copy first: a failure leaves it half changed, and the caller explains what is wrong.
    failed_step = Chem.SanitizeMol(Chem.Mol(molecule), catchErrors=True)
    if not failed_step:
        Chem.SanitizeMol(molecule)
        Chem.AssignStereochemistryFrom3D(molecule)
    return molecule.GetMol()
