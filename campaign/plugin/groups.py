"""SMARTS patterns for the reactive groups of thermosets, so that all plugins find the same groups.

These are plain strings, so importing them loads no RDKit. Each matches a molecule whether or not
its hydrogens are atoms of their own. The order of a pattern's atoms is part of its meaning, and is
given beside it.
"""

EPOXIDE = "O1CC1"  # O, C, C
ISOCYANATE = "C(=N)=O"  # C, N, O
CYANATE = "C(#N)O"  # C, N, O
# Both start with the central O and a carbonyl C. RDKit takes some cyclic ones to be aromatic.
ANHYDRIDE = "[#8]([#6]=O)[#6]=O"
CYCLIC_ANHYDRIDE = "[#8](@[#6]=O)@[#6]=O"

# Each of these matches one atom: the N, O or S that carries the active hydrogens.
AMINE_H = "[NX3;!H0;!$(N[C,S,P]=[O,S,N])]"  # an amide's N-H is too weak a nucleophile to count
GUANIDINE_H = "[N;!H0;$(N~C(~N)~N)]"  # as in dicyandiamide
ALCOHOL = "[$([OH][CX4])]"
PHENOL = "[$([OH]c)]"
CARBOXYLIC_ACID = "[$([OH]C=O)]"
THIOL = "[$([SX2H][#6])]"
WATER = "[OH2]"


def first_atom_of(*patterns: str) -> str:
    """A SMARTS of one atom, which matches the first atom of any of these `patterns`."""
    alternatives = ",".join(f"$({pattern})" for pattern in patterns)
    return f"[{alternatives}]"
