"""Which groups to join next, and whether joining them damaged the network."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from scipy.spatial import KDTree

from campaign_md.simulation.forcefield import ForceField
from campaign_md.simulation.network import Link, Network

_FIRST_REACH_A = 5
_LAST_REACH_A = 10
_SHARE_PER_CYCLE = 0.25  # of the pairs in reach, so that the rate follows the contacts
_FEW_CONTACTS = 0.08  # of the bonds at full cure; below it the reach grows
_STRETCH_A = 0.3  # beyond its rest length, a bond counts as damaged
_RING_SEARCH_A = 6.0  # only a bond that starts this near a ring can pass through it


def longest_reach_a(network: Network) -> float:
    """The greatest distance, in Å, over which a bond may form in this box.

    It stays well under half the box, where LAMMPS would join the wrong periodic images.
    """
    return min(_LAST_REACH_A, network.box_a / 2 - 2)


def choose_links(network: Network, most: int, barred: Collection[Link] = ()) -> list[Link]:
    """The pairs to join in one cycle: the nearest quarter of those in reach, and up to `most`.

    The reach starts at 5 Å, and grows to 10 Å while pairs are few. No atom is used twice, and no
    link in `barred` is chosen.
    """
    pairs = _nearest_pairs(network, barred)
    enough = max(1.0, _FEW_CONTACTS * network.possible_links)
    for reach_a in range(_FIRST_REACH_A, _LAST_REACH_A + 1):
        in_reach = [link for link, distance_a in pairs if distance_a <= reach_a]
        if len(in_reach) >= enough:
            break
    return in_reach[: min(most, math.ceil(_SHARE_PER_CYCLE * len(in_reach)))]


def _nearest_pairs(network: Network, barred: Collection[Link]) -> list[tuple[Link, float]]:
    """The possible links and their lengths in Å, shortest first, with no atom used twice."""
    donors, acceptors = (
        _periodic_tree(network, network.positions_a[groups[:, 0]])
        for groups in (network.donors, network.acceptors)
    )
    near = donors.sparse_distance_matrix(acceptors, longest_reach_a(network), output_type="ndarray")
    used: set[int] = set()
    pairs = []
    for donor, acceptor, distance_a in np.sort(near, order=["v", "i"]).tolist():
        ends = {int(network.donors[donor, 0]), int(network.acceptors[acceptor, 0])}
        if Link(donor, acceptor) not in barred and not ends & used:
            used |= ends
            pairs.append((Link(donor, acceptor), distance_a))
    return pairs


def damaged_atoms(network: Network, field: ForceField) -> list[int]:
    """The index of one atom of each bond that is overstretched or passes through a ring."""
    bonds = field.of_kind("bond")
    first, second = np.array([bond.atoms for bond in bonds]).T
    steps_a = network.separation_a(first, second)
    rest_a = np.array([bond.coefficients[1] for bond in bonds])
    damaged = np.linalg.norm(steps_a, axis=1) > rest_a + _STRETCH_A
    tree = _periodic_tree(network, network.positions_a[first])
    for padded in network.rings:
        ring = padded[padded >= 0]
        corners_a = network.separation_a(ring[0], ring)
        nearby = np.array(tree.query_ball_point(network.positions_a[ring[0]], _RING_SEARCH_A))
        nearby = nearby[~np.isin(first[nearby], ring) & ~np.isin(second[nearby], ring)]
        starts_a = network.separation_a(ring[0], first[nearby])
        damaged[nearby] |= _through_ring(corners_a, starts_a, steps_a[nearby])
    return [int(atom) for atom in first[damaged]]


def _through_ring(corners: np.ndarray, starts: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Whether each segment crosses the ring's mean plane inside the ring."""
    centre = corners.mean(axis=0)
    normal = np.linalg.svd(corners - centre)[2][-1]
    before, after = (starts - centre) @ normal, (starts + steps - centre) @ normal
    crosses = before * after < 0
    at_plane = starts + steps * (before / np.where(crosses, before - after, 1))[:, None]
    radius = np.linalg.norm(corners - centre, axis=1).min()
    return np.asarray(crosses & (np.linalg.norm(at_plane - centre, axis=1) < radius))


def links_at_fault(network: Network, links: Sequence[Link], damaged: Sequence[int]) -> set[Link]:
    """The new links to undo: for each damaged atom, the nearest of `links`.

    `network` is the box as it was before those links were made.
    """
    ends = np.array([(network.donors[k.donor, 0], network.acceptors[k.acceptor, 0]) for k in links])
    distances = (np.linalg.norm(network.separation_a(atom, ends), axis=-1) for atom in damaged)
    return {links[int(np.argmin(each.sum(axis=1)))] for each in distances}


def _periodic_tree(network: Network, positions_a: np.ndarray) -> KDTree:
    # Twice, since a tiny negative number wraps to the box length itself.
    return KDTree(positions_a % network.box_a % network.box_a, boxsize=network.box_a)
