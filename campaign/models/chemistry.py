"""What the GP sees of a formulation besides its inputs: solids, contents and like materials."""

import numpy as np

from campaign.domain import Part
from campaign.laws import features_for
from campaign.models.base import Results
from campaign.models.encoding import Encoder
from campaign.spaces.sampler import Sampler

TWIN = 0.15  # how far a material is from one that it is like, where any other is 1 away
REDUNDANT = 0.98  # a correlation with an input, past which a derived feature adds nothing


def _families(part: Part, names: list[str]) -> list[list[int]]:
    """The positions among `names` of each set of materials that are like one another."""
    found: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        if name in part.materials:
            found.setdefault(part.materials[name].family, []).append(position)
    return [each for each in found.values() if len(each) > 1]


class ChemistryEncoder(Encoder):
    """An encoder that also knows what the materials are.

    It adds the solids' volume fraction and the contents' shares. Materials of one
    part that are `like` one another count as one, and their differences count for little.
    """

    def __init__(self, space: Sampler, results: Results) -> None:
        super().__init__(space, results)
        self.kept = np.empty(0, dtype=int)
        self.derived = features_for(space, results.outcome)
        if self.derived:
            inputs, derived = self.inputs(space.probe_rows), self.derived(space.probe_rows)
            with np.errstate(invalid="ignore", divide="ignore"):
                alike = np.corrcoef(derived.T, inputs.T)[: derived.shape[1], derived.shape[1] :]
            self.kept = np.flatnonzero(~(np.abs(alike) > REDUNDANT).any(axis=1))

    def _shares(self, rows: np.ndarray) -> list[np.ndarray]:
        found = super()._shares(rows)
        for blend, shares in zip(self.space.blends, found, strict=True):
            widths = self.width[blend.columns]
            for first, *twins in _families(blend.part, list(blend.part.ingredients)):
                widest = widths[[first, *twins]].max()
                shares[:, [first, *twins]] *= widths[[first, *twins]] / widest
                shares[:, first] += shares[:, twins].sum(axis=1)
                shares[:, twins] *= TWIN
        return found

    def _setting(self, rows: np.ndarray, column: int) -> np.ndarray:
        found, name = super()._setting(rows, column), self.space.names[column]
        for part in (p for p in self.space.spec.parts if p.is_choice and p.name == name):
            labels = [self.space.labels(column)[int(each)] for each in self.levels[column]]
            for first, *twins in _families(part, labels):
                found[:, first] += found[:, twins].sum(axis=1)
                found[:, twins] *= TWIN
        return found

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        """(rows, features): those of any encoder, and then the derived ones."""
        if not (self.derived and len(self.kept)):
            return super().inputs(rows)
        return np.hstack([super().inputs(rows), 0.5 + self.derived(rows)[:, self.kept]])
