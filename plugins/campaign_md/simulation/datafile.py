"""A network as the text of a LAMMPS data file, and its state back from a dump."""

from collections.abc import Iterable
from dataclasses import replace
from typing import get_args

import numpy as np

from campaign_md.arrays import Floats
from campaign_md.simulation.forcefield import ForceField, Kind
from campaign_md.simulation.network import HYDROGEN, Network

HYDROGEN_MASS_G_MOL = 3.024
DUMP_COLUMNS = "x y z vx vy vz"


def data_file(network: Network, field: ForceField) -> str:
    """The network as the text of a LAMMPS data file, for `atom_style full` and `units real`."""
    atom_keys = list(zip(field.atom_types, _masses(network, field).round(5).tolist(), strict=True))
    atom_types = {key: number for number, key in enumerate(dict.fromkeys(atom_keys), start=1)}
    header = [f"{len(atom_keys)} atoms", f"{len(atom_types)} atom types"]
    atoms = zip(
        (network.molecules + 1).tolist(),
        [atom_types[key] for key in atom_keys],
        field.charges.tolist(),
        *(network.positions_a % network.box_a).T.tolist(),
        strict=True,
    )
    sections = [
        _section("Masses", ([mass] for _, mass in atom_types)),
        _section("Pair Coeffs", ((each.epsilon_kcal_mol, each.sigma_a) for each, _ in atom_types)),
        _section("Atoms # full", atoms),
        _section("Velocities", network.velocities_a_fs.tolist()),
    ]
    for kind in get_args(Kind):
        terms = field.of_kind(kind)
        distinct = dict.fromkeys(term.coefficients for term in terms)
        types = {coefficients: number for number, coefficients in enumerate(distinct, start=1)}
        header += [f"{len(terms)} {kind}s", f"{len(types)} {kind} types"]
        if terms:
            rows = ((types[t.coefficients], *(atom + 1 for atom in t.atoms)) for t in terms)
            sections += [
                _section(f"{kind.title()} Coeffs", types),
                _section(f"{kind.title()}s", rows),
            ]
    header += [f"0 {network.box_a:.10g} {axis}lo {axis}hi" for axis in "xyz"]
    title = f"GAFF2 with MMFF94 charges and repartitioned hydrogen mass; cure {network.cure:.3f}"
    return "\n\n".join([title, "\n".join(header), *sections]) + "\n"


def with_dump(network: Network, dump: str) -> Network:
    """The network with the positions, velocities and box of a LAMMPS dump.

    `dump` is the text of one frame with the columns DUMP_COLUMNS, sorted by atom.
    """
    lines = dump.splitlines()
    bounds = next(i for i, line in enumerate(lines) if line.startswith("ITEM: BOX BOUNDS"))
    low_a, high_a = map(float, lines[bounds + 1].split())
    state = np.loadtxt(lines[-len(network.elements) :])
    return replace(
        network,
        positions_a=state[:, :3] - low_a,
        velocities_a_fs=state[:, 3:],
        box_a=high_a - low_a,
    )


def _masses(network: Network, field: ForceField) -> Floats:
    """Each atom's mass in g/mol, with some moved to each hydrogen from its neighbour.

    That allows a longer time step, and leaves the density as it is.
    """
    masses = np.array([each.mass_g_mol for each in field.atom_types])
    for hydrogen in np.flatnonzero(network.elements == HYDROGEN):
        (neighbour,) = network.neighbours[hydrogen]
        masses[neighbour] -= HYDROGEN_MASS_G_MOL - masses[hydrogen]
        masses[hydrogen] = HYDROGEN_MASS_G_MOL
    return masses


def _section(title: str, rows: Iterable[Iterable[float]]) -> str:
    lines = (
        " ".join(f"{value:.10g}" for value in (number, *row))
        for number, row in enumerate(rows, start=1)
    )
    return f"{title}\n\n" + "\n".join(lines)
