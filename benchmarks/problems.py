"""The problems every contender faces. Needs only NumPy and pandas, so the peers can import it."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd

START, BUDGET = 5, 35
OPENING, SOURCE_RESULTS = 20, 50
PAIR = ["resin_smiles", "hardener_smiles"]
BINDERS = ["cement", "fly_ash", "slag"]
COUPLING = ["base", "ligand", "additive"]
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
    "hydrogel_adhesion": {"adhesion_kPa": "max"},
    "enzyme_gox": {"retained_activity": "max"},
    "concrete": {"strength_psi": "max"},
    "coupling_family": {"yield": "max"},
    "acrylate_printability": {"toughness_MJ_m3": "max"},
}
TUNING_POOLS = [*list(GOALS)[:5], "enzyme_gox", "concrete"]
UNSEEN_POOLS = [
    "hydrogel_adhesion",
    "acrylate_printability",
    "coupling_family.2-bromopyridine",
    "coupling_family.3-chloropyridine",
]


def _concrete(table, kind):
    """At 28 days: the binder's shares, and the rest per part of binder."""
    table = table[(table["age_days"] == 28) & (table["kind"] == (kind or table["kind"]))]
    dosed = ["water", "hrwr", "fine_aggregate", "coarse_aggregate"]
    ratios = table[BINDERS + dosed].div(table[BINDERS].sum(axis=1), axis=0).round(4)
    return table.assign(**ratios), BINDERS, [*dosed, "cure_C", "material_source"]


def _layout(name, part, table):
    """The rows of a pool, the columns that are shares, and the other inputs."""
    if name == "concrete":
        return _concrete(table, part)
    if name == "coupling_family":
        return table[table["aryl_halide"] == part], [], COUPLING
    if name == "hydrogel_adhesion":  # the rows that were chosen before any model ran
        return table[table["chosen_by"] == "Train"], list(table.columns[:6]), []
    if name == "acrylate_printability":
        return table, list(table.columns[1:7]), []
    if name == "enzyme_gox":
        return table, list(table.columns[2:10]), ["DP"]
    if PAIR[0] in table:
        return table, [], PAIR
    return table, [column for column in table if column not in GOALS[name]], []


@dataclass
class Pool:
    """The distinct formulations of a measured table, with repeats averaged."""

    table: pd.DataFrame
    shares: list[str]
    others: list[str]
    goals: dict[str, str]

    @classmethod
    def read(cls, folder: Path, name: str) -> "Pool":
        """`name` is a table, or TABLE.PART for one halide of the couplings or one kind of mix."""
        name, _, part = name.partition(".")
        table, shares, others = _layout(name, part, pd.read_csv(folder / f"{name}.csv"))
        goals = GOALS[name]
        table = table.dropna(subset=list(goals))
        means = table.groupby(shares + others, as_index=False)[list(goals)].mean()
        return cls(means, shares, others, goals)

    @property
    def inputs(self) -> list[str]:
        return self.shares + self.others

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


class Adhesive:
    """A simulated two-part epoxy with eight free inputs. Each seed has other optima.

    Lap shear peaks near stoichiometry and at some level of rubber. It needs enough heat and
    accelerator to cure, and suffers from too much of either.
    """

    budget, noise = 25, 1.0
    blends = (("DGEBA", "novolac", "diluent"), ("IPDA", "D-230"))
    bounds: ClassVar = {
        "DGEBA": (0.5, 1),
        "novolac": (0, 0.5),
        "diluent": (0, 0.2),
        "IPDA": (0, 1),
        "D-230": (0, 1),
        "hardener_index": (0.85, 1.1),
        "toughener_phr": (2, 20),
        "accelerator_phr": (0.3, 3),
        "cure_c": (60, 140),
    }
    accelerators = ("DMP-30", "2E4MI")

    def __init__(self, seed: int) -> None:
        self.rng = rng = np.random.default_rng(seed)
        self.index, self.rubber = rng.uniform(0.92, 1.05), rng.uniform(7, 16)
        self.novolac, self.ipda = rng.uniform(0, 0.5), rng.uniform(0.2, 1)
        self.diluent = rng.normal(0, 12)
        self.activity = dict(zip(self.accelerators, rng.uniform(0.5, 2, 2), strict=True))
        self.quality = dict(zip(self.accelerators, rng.normal(0, 1, 2), strict=True))
        self.start = self.draws(START, rng).to_dict("records")

    @classmethod
    def draws(cls, count: int, rng: np.random.Generator) -> pd.DataFrame:
        x = pd.DataFrame(
            {name: rng.uniform(*ends, 4 * count + 20) for name, ends in cls.bounds.items()}
        )
        x["DGEBA"], x["D-230"] = 1 - x["novolac"] - x["diluent"], 1 - x["IPDA"]
        x["accelerator"] = rng.choice(cls.accelerators, len(x))
        return x[x["DGEBA"] >= 0.5][:count].reset_index(drop=True)

    def truth(self, x: pd.DataFrame) -> np.ndarray:
        rate = (
            x["accelerator"].map(self.activity)
            * x["accelerator_phr"]
            * np.exp((x["cure_c"] - 80) / 25)
        )
        strength = (
            28
            + x["accelerator"].map(self.quality)
            - 200 * (x["hardener_index"] - self.index) ** 2
            - 0.05 * (x["toughener_phr"] - self.rubber) ** 2
            - 25 * (x["novolac"] - self.novolac) ** 2
            - 8 * (x["IPDA"] - self.ipda) ** 2
            + self.diluent * x["diluent"]
            - 0.6 * x["accelerator_phr"]
            - 0.03 * (x["cure_c"] - 60)
        )
        return (strength * (1 - 0.5 * np.exp(-rate))).to_numpy()

    def measure(self, run: dict) -> float:
        return float(self.truth(pd.DataFrame([run]))[0] + self.rng.normal(0, self.noise))
