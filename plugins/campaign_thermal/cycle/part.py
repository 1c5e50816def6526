"""A thick part: a slab that conducts the heat of its own cure to its two faces."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from campaign.plugin.tables import convert
from campaign_thermal.run import Floats

_CELLS = 48  # across the thickness
_HELD_CONDUCTANCE_RATIO = 1e6  # a face's conductance over a cell's, at which it is as good as held


@dataclass(frozen=True)
class Part:
    """A slab much wider than it is thick, whose properties do not change as it cures.

    `faces_w_m2k` holds the heat transfer coefficient from the oven to each face: 0 for an
    insulated one, and infinity for one that is held at the oven's temperature.
    """

    thickness_mm: float
    conductivity_w_mk: float
    heat_capacity_j_gk: float
    density_kg_m3: float
    faces_w_m2k: tuple[float, float]

    @property
    def is_symmetric(self) -> bool:
        """Whether both faces are alike, so that only half of the slab needs solving."""
        return self.faces_w_m2k[0] == self.faces_w_m2k[1]

    @cached_property
    def mesh(self) -> Mesh:
        """The slab as evenly spaced nodes, from the first face to the centre or the second."""
        cells = _CELLS // 2 if self.is_symmetric else _CELLS
        step_m = convert(self.thickness_mm, "mm", "m") / _CELLS
        conductance = self.conductivity_w_mk / step_m
        weight = np.ones(cells + 1)
        weight[[0, -1]] = 0.5
        differences = np.diff(np.eye(cells + 1), axis=0)
        loss = differences.T @ differences
        loss[0, 0] += min(self.faces_w_m2k[0] / conductance, _HELD_CONDUCTANCE_RATIO)
        if not self.is_symmetric:
            loss[-1, -1] += min(self.faces_w_m2k[1] / conductance, _HELD_CONDUCTANCE_RATIO)
        capacity = convert(self.density_kg_m3 * step_m, "kg", "g") * self.heat_capacity_j_gk
        root = np.sqrt(weight)
        decay, modes = np.linalg.eigh(loss / np.outer(root, root))
        return Mesh(
            depth_mm=np.arange(cells + 1) * self.thickness_mm / _CELLS,
            share=weight / weight.sum(),
            decay_per_s=np.maximum(decay, 0) * conductance / capacity,
            to_modes=modes * root[:, np.newaxis],
            from_modes=modes.T / root,
        )


@dataclass(frozen=True, eq=False)
class Mesh:
    """Conduction between a slab's nodes, as independent modes that each decay exponentially."""

    depth_mm: Floats  # (nodes,), from the first face
    share: Floats  # (nodes,), of the mass
    decay_per_s: Floats  # (modes,)
    to_modes: Floats  # (nodes, modes): a row of temperatures over the oven's, times this
    from_modes: Floats  # (modes, nodes)
