"""The simulation box as one bond graph, and the one rule by which it cures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from campaign_md.arrays import Floats, Ints

HYDROGEN = 1
_NEW_HYDROGEN_BOND_A = 1.0


@dataclass(frozen=True)
class Link:
    """A reaction between one row of `Network.donors` and one of `Network.acceptors`."""

    donor: int
    acceptor: int


@dataclass(frozen=True)
class Network:
    """Atoms and bonds in a cubic periodic box. Atoms keep their index through every reaction.

    The suffix `_a` means ångströms, so `box_a` is the edge of the box in Å.
    """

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
        """The number of new bonds at full cure, which the scarcer group sets."""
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
        """Vectors in Å, (..., 3), from the atoms `start` to the nearest images of `end`."""
        step = self.positions_a[end] - self.positions_a[start]
        return np.asarray(step - self.box_a * np.round(step / self.box_a))

    def react(self, links: Sequence[Link]) -> "Network":
        """A new network in which these links have reacted. It still needs relaxing.

        For each link X bonds to C, H moves from X to Y, and the order of C-Y drops by one. That
        makes a urethane of O-H and N=C=O, and opens an epoxide with N-H.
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
