"""The simulation box as one bond graph, and the one rule by which it cures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

HYDROGEN = 1
_NEW_HYDROGEN_BOND_A = 1.0


@dataclass(frozen=True)
class Link:
    """A reaction between one row of `Network.donors` and one of `Network.acceptors`."""

    donor: int
    acceptor: int


@dataclass(frozen=True)
class Network:
    """Atoms in a cubic periodic box. Atoms keep their index through every reaction."""

    elements: Ints  # (atoms,) atomic numbers
    formal_charges: Ints  # (atoms,)
    molecules: Ints  # (atoms,) the monomer molecule that each atom is part of
    bonds: Ints  # (bonds, 3): lower atom, higher atom, Kekulé order
    rings: Ints  # (rings, largest size) the monomers' rings in order, padded with -1
    donors: Ints  # (n, 2) active hydrogens left: X and its H
    acceptors: Ints  # (n, 2) isocyanate or epoxy groups left: C and its N or O, called Y
    links: Ints  # (n, 2) bonds made by the cure: X and C
    positions_a: Floats  # (atoms, 3)
    velocities_a_fs: Floats  # (atoms, 3)
    box_a: float

    @property
    def possible_links(self) -> int:
        """The number of bonds at full cure, set by the scarcer group."""
        return len(self.links) + min(len(self.donors), len(self.acceptors))

    @property
    def cure(self) -> float:
        """The fraction of the scarcer group that has reacted."""
        return len(self.links) / self.possible_links

    @cached_property
    def neighbours(self) -> list[dict[int, int]]:
        """For each atom, the bond order to each atom bonded to it."""
        orders: list[dict[int, int]] = [{} for _ in self.elements]
        for first, second, order in self.bonds.tolist():
            orders[first][second] = orders[second][first] = order
        return orders

    def separation_a(self, start: Ints | int, end: Ints | int) -> Floats:
        """Vectors from atoms to the nearest periodic images of other atoms."""
        step = self.positions_a[end] - self.positions_a[start]
        return np.asarray(step - self.box_a * np.round(step / self.box_a))

    def react(self, links: Sequence[Link]) -> "Network":
        """Form X-C, move H from X to Y and lower the order of C-Y, for each link.

        That makes a urethane of O-H and N=C=O, and opens an epoxide with N-H.
        """
        orders = {(first, second): order for first, second, order in self.bonds.tolist()}
        positions_a, molecules = self.positions_a.copy(), self.molecules.copy()
        made = self.links.tolist()
        for link in links:
            x, hydrogen = self.donors[link.donor].tolist()
            carbon, y = self.acceptors[link.acceptor].tolist()
            for first, second, change in (
                (x, carbon, 1),
                (x, hydrogen, -1),
                (y, hydrogen, 1),
                (carbon, y, -1),
            ):
                pair = (min(first, second), max(first, second))
                orders[pair] = orders.get(pair, 0) + change
            positions_a[hydrogen] = positions_a[y] + _NEW_HYDROGEN_BOND_A * self._free_side(y)
            molecules[hydrogen] = molecules[y]
            made.append([x, carbon])
        return replace(
            self,
            molecules=molecules,
            bonds=np.array([(*pair, order) for pair, order in orders.items() if order]),
            donors=np.delete(self.donors, [link.donor for link in links], axis=0),
            acceptors=np.delete(self.acceptors, [link.acceptor for link in links], axis=0),
            links=np.array(made, dtype=np.int64).reshape(-1, 2),
            positions_a=positions_a,
        )

    def _free_side(self, atom: int) -> Floats:
        """The unit vector that points away from an atom's bonds."""
        bonds = self.separation_a(atom, np.array(list(self.neighbours[atom])))
        away = -(bonds / np.linalg.norm(bonds, axis=1, keepdims=True)).sum(axis=0)
        return np.asarray(away / np.linalg.norm(away))
