"""One simulated lab: its campaign file in each setting, and its bench."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path

import numpy as np
import yaml

from .space import GRAMS_PER_EQUIVALENT, Space

SETTINGS = ("direction", "sheets", "neither", "misleading")
"""Data sheets and a true direction; data sheets alone; neither; four wrong values and the
direction reversed."""
NEEDED_TO_WEIGH = {*GRAMS_PER_EQUIVALENT, "density", "price"}


@dataclass(frozen=True)
class Lab:
    name: str
    held_out: bool
    existing: dict[str, float]
    """The inputs of the existing product, which misses two limits."""
    wrong: dict[str, dict]
    """By material, the misleading data-sheet values."""

    def campaign(self, setting):
        """The contents of the campaign file."""
        file = yaml.safe_load(Path(__file__).with_name(f"{self.name}.yaml").read_text("utf-8"))
        for outcome in file["outcomes"].values():
            rises, falls = outcome.pop("rises_with", None), outcome.pop("falls_with", None)
            told = {"direction": (rises, falls), "misleading": (falls, rises)}.get(setting, ())
            outcome |= {
                key: names
                for key, names in zip(("rises_with", "falls_with"), told, strict=False)
                if names
            }
            if setting == "neither":
                outcome.pop("property", None)
        for name, sheet in file["materials"].items():
            if setting == "misleading":
                sheet |= self.wrong.get(name, {})
            if setting == "neither":
                file["materials"][name] = {k: v for k, v in sheet.items() if k in NEEDED_TO_WEIGH}
        if setting == "neither":
            del file["space"]["cure"]
        return file

    def campaign_yaml(self, setting, seed=0):
        contents = {"seed": seed} | self.campaign(setting)
        return yaml.safe_dump(
            contents, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120
        )

    @cached_property
    def space(self):
        return Space(self.campaign("neither"))

    @cached_property
    def levels(self):
        """The levels of each rating."""
        outcomes = self.campaign("neither")["outcomes"]
        return {name: each["levels"] for name, each in outcomes.items() if "levels" in each}

    @cached_property
    def limits(self):
        """The ends of each limit. A rating's are positions among its levels."""
        return {
            name: tuple(
                self.number(name, aim[end]) if end in aim else default
                for end, default in (("min", -np.inf), ("max", np.inf))
            )
            for name, aim in self.campaign("neither")["goal"].items()
        }

    def number(self, outcome, value):
        return self.levels[outcome].index(value) if outcome in self.levels else value

    def values(self, grams, inputs, rng=None):
        """Outcomes, cost and `paste`: true, or with `rng` as measured. Ratings are positions."""
        module = import_module(f".truths.{self.name}", __package__)
        grams = {name: np.asarray(grams.get(name, 0.0), float) for name in self.space.materials}
        values = module.truth(grams, {name: inputs[name] for name in self.space.variables})
        if rng:
            for name, (absolute, relative) in module.NOISE.items():
                scaled = values[name] * np.exp(relative * rng.normal())
                values[name] = scaled + absolute * rng.normal()
        for name, levels in self.levels.items():
            values[name] = np.clip(np.floor(values[name]), 0, len(levels) - 1)
        return values | {"cost": self.space.cost(grams)}

    def _met(self, values):
        return {
            name: (low <= values[name]) & (values[name] <= high)
            for name, (low, high) in self.limits.items()
        }

    def make(self, inputs, grams, rng):
        """One run. A paste has no `results`; `misses` and `truly_misses` name limits."""
        true, measured = self.values(grams, inputs), self.values(grams, inputs, rng)
        run = {"inputs": inputs, "grams": grams, "cost": float(true["cost"])}
        if true["paste"]:
            return run | {"results": None, "passes": False}
        results = {n: float(f"{measured[n]:.3g}") for n in self.limits if n != "cost"}
        misses, truly_misses = (
            [name for name, met in self._met(values).items() if not met]
            for values in (measured | results, true)
        )
        results |= {name: levels[int(results[name])] for name, levels in self.levels.items()}
        run |= {"results": results, "misses": misses, "truly_misses": truly_misses}
        return run | {"passes": not (misses or truly_misses)}

    def survey(self, count, rng):
        """The shares of uniform draws that are pastes, that pass, and that meet each limit."""
        inputs = self.space.draw(count, rng)
        true = self.values(self.space.grams(inputs), inputs)
        met = {name: each & ~true["paste"] for name, each in self._met(true).items()}
        shares = {"paste": true["paste"], "passes": np.all(list(met.values()), axis=0)} | met
        return {name: float(each.mean()) for name, each in shares.items()}
