"""Counting what a molecule brings to the cured network."""

from rdkit import Chem
from rdkit.Chem import Descriptors

from campaign.plugin.groups import CYANATE, EPOXIDE, first_atom_of
from campaign.plugin.protocols import Role
from campaign_tg.molecules.curing import Cure, cure, matches
from campaign_tg.network import Segment

# Round values for the Tg, in kelvin, of a linear chain made of one kind of atom, in the manner of
# van Krevelen's group sums: polyethylene and polyethers freeze near 200, polyphenylene ethers
# near 450, and sulfone groups push higher still. The first match counts. They only rank chains:
# the scale is learnt from the user's results.
CHAIN_TG_K = (
    ("[$([SX4]),$(O=[SX4])]", 750.0),
    ("a", 450.0),
    (first_atom_of(EPOXIDE, "C1OC1"), 350.0),  # an epoxide, which becomes a hydroxypropyl link
    ("[D2;!R;!$(*=,#*)]", 200.0),
    ("*", 400.0),  # rings, branches, double bonds and small side groups
)
ROTOR = "[!D1;!$(*#*)]-&!@[!D1;!$(*#*)]"  # a single bond that can turn
PLANAR = "[$(C=O)]-&!@[O,N;!D1]"  # esters and amides
HINDERED = "[$(a:[aD3])]-&!@[!D1]"  # beside an ortho group or a fused ring; it counts half
# The two bonds of a para-phenylene lie on one axis, so they bend the chain only once.
PARA_RING = "[$(c-&!@[!D1])]1aa[$(c-&!@[!D1])]aa1"
DIPOLE = "[$(O=*),$(N#*)]"  # as in a carbonyl, sulfone or nitrile


def segment(molecule: Chem.Mol, role: Role) -> Segment:
    """What the molecule adds to the cured network, per mole of epoxy groups that it has or takes.

    Raises CampaignError if the molecule cannot cure in this role.
    """
    cured = cure(molecule, role)
    linked = _cured_graph(molecule, cured)
    # Two of its links continue a chain; each further one is a branch.
    branches = len(cured.links) - 2 if cured.links else 0
    # Cyanates join in threes into aromatic triazine rings.
    cyanates = len(matches(molecule, CYANATE))
    hydroxyls = cured.equivalents - cured.branches_caused if role == "hardener" else 0.0
    counts = Segment(
        mass_g=Descriptors.MolWt(molecule),
        chain_tg_k_g=_chain_tg_times_mass(molecule),
        flexible_bonds=_flexible_bonds(linked) + cyanates,
        crosslinks=branches + cured.branches_caused,
        aromatic_atoms=len(matches(molecule, "a")) + 2 * cyanates,
        aliphatic_ring_atoms=len(matches(linked, "[A;R]")),
        para_rings=len(matches(linked, PARA_RING)),
        dipoles=len(matches(molecule, DIPOLE)) - cyanates,
        hydroxyls=hydroxyls,
    )
    return Segment(*(count / cured.equivalents for count in counts))


def _cured_graph(molecule: Chem.Mol, cured: Cure) -> Chem.Mol:
    """The bond graph after cure, with a dummy atom for each neighbour in the network."""
    linked = Chem.RWMol(molecule)
    for bond in cured.opened:
        linked.RemoveBond(*bond)
    for atom in cured.links:
        linked.AddBond(atom, linked.AddAtom(Chem.Atom(0)), Chem.BondType.SINGLE)
    linked.ClearComputedProps()
    linked.UpdatePropertyCache(strict=False)
    Chem.GetSymmSSSR(linked)
    return linked


def _flexible_bonds(linked: Chem.Mol) -> float:
    """The number of bonds that can turn, less those that are planar, hindered or in line."""
    # A bond to a neighbour in the network is shared with it.
    weights = {ROTOR: 1, "[#0]": 0.5, PLANAR: -1, HINDERED: -0.5, PARA_RING: -1}
    return sum(weight * len(matches(linked, smarts)) for smarts, weight in weights.items())


def _chain_tg_times_mass(molecule: Chem.Mol) -> float:
    """The sum over atoms of CHAIN_TG_K times the atom's mass with its hydrogens, in K·g/mol."""
    tg_k = {
        index: value
        for smarts, value in reversed(CHAIN_TG_K)
        for (index,) in matches(molecule, smarts)
    }
    return float(
        sum(
            tg_k[atom.GetIdx()] * (atom.GetMass() + 1.008 * atom.GetTotalNumHs())
            for atom in molecule.GetAtoms()
        )
    )
