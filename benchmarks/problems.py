"""The problems every contender faces. Needs only NumPy and pandas, so the peers can import it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

START, BUDGET = 5, 35
PAIR = ["resin_smiles", "hardener_smiles"]
GOALS = {
    "p3ht_cnt": {"conductivity_S_per_cm": "max"},
    "photo_pce10": {"degradation": "min"},
    "oer_plate_3496": {"overpotential_V": "min"},
    "oer_plate_3851": {"overpotential_V": "min"},
    "epoxy_tg_pairs": {"tg_C": "max"},
    "epoxy_dielectric_pairs": {
        "breakdown_kV_per_mm": "max",
        "permittivity": "min",
        "dielectric_loss": "min",
    },
}
REGRET_POOLS = list(GOALS)[:5]


@dataclass
class Pool:
    """The distinct formulations of a measured table, with repeats averaged."""

    table: pd.DataFrame
    inputs: list[str]
    goals: dict[str, str]

    @classmethod
    def read(cls, folder: Path, name: str) -> "Pool":
        table, goals = pd.read_csv(folder / f"{name}.csv"), GOALS[name]
        inputs = PAIR if PAIR[0] in table else [c for c in table if c not in goals]
        table = table.dropna(subset=list(goals)).groupby(inputs, as_index=False)[list(goals)].mean()
        return cls(table, inputs, goals)

    @property
    def scores(self) -> np.ndarray:
        """Outcomes as (rows, goals), larger is better."""
        signs = [1 if way == "max" else -1 for way in self.goals.values()]
        return self.table[list(self.goals)].to_numpy() * signs

    def finished(self, picks: list[int]) -> bool:
        """Once the best row is found, regret stays 0, so a single-goal replay can stop."""
        found = len(self.goals) == 1 and self.scores[picks].max() == self.scores.max()
        return found or len(picks) >= BUDGET

    def shuffled(self, seed: int) -> list[int]:
        return np.random.default_rng(seed).permutation(len(self.table)).tolist()


class Surface:
    """A simulated random quadratic Scheffé surface on seven components, with noise."""

    names = tuple(f"x{i}" for i in range(7))
    noise = 2.0

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.pure = self.rng.normal(110, 15, 7)
        self.blend = np.triu(self.rng.normal(0, 40, (7, 7)), 1)
        self.start = self.rng.dirichlet(np.ones(7), START)

    def truth(self, x: np.ndarray) -> np.ndarray:
        return x @ self.pure + ((x @ self.blend) * x).sum(-1)

    def measure(self, x: np.ndarray) -> float:
        return float(self.truth(x) + self.rng.normal(0, self.noise))
