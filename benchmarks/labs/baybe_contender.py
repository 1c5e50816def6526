"""BayBE, set up to meet a specification. It has no place for data sheets or directions.

Each limit has its own Gaussian process and a sigmoid, and their geometric mean is the desirability.
Inputs are the product's, and viscosity and times are logarithms. A paste is told as a very high
viscosity, with its other outcomes missing, so that it spoils no other model. The CHEN preset and
the narrow sigmoids did better on the tuning labs than the default preset and wider ones.

BayBE's constraints on continuous inputs are linear, and cost is not. So its acquisition function is
maximised here, over exactly the formulations that are allowed and affordable.
"""

import math
import warnings
from functools import reduce
from operator import mul

import numpy as np
import pandas as pd
import torch
from baybe.objectives import DesirabilityObjective
from baybe.parameters import NumericalContinuousParameter
from baybe.recommenders import BotorchRecommender
from baybe.searchspace import SearchSpace
from baybe.surrogates import GaussianProcessSurrogate
from baybe.targets import NumericalTarget

from .contenders import Random

LOGARITHMS = ("viscosity", "pot_life", "gel_time")
SIGMOID_WIDTH = 0.08
"""From a limit to a desirability of 0.9, in standard deviations of the results so far."""
PASTE_OVER_LIMIT = 12
DRAWS, LEADERS, NEIGHBOURS = 1500, 12, 30
SPREADS = (0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03, 0.02)


class Baybe(Random):
    def __init__(self, lab, setting, seed, folder):
        super().__init__(lab, setting, seed, folder)
        warnings.simplefilter("ignore")
        torch.manual_seed(seed)
        self.outcomes = [name for name in lab.limits if name != "cost"]
        self.searchspace = SearchSpace.from_product(
            [NumericalContinuousParameter(name, ends) for name, ends in lab.space.bounds.items()]
        )

    def measurements(self):
        table = pd.DataFrame(
            run["inputs"] | {n: self.lab.number(n, v) for n, v in (run["results"] or {}).items()}
            for run in self.runs
        )
        paste = PASTE_OVER_LIMIT * self.lab.limits["viscosity"][1]
        table["viscosity"] = table["viscosity"].fillna(paste)
        return table.assign(**{name: np.log(table[name]) for name in LOGARITHMS if name in table})

    def target(self, name, results):
        width = SIGMOID_WIDTH * (results.std() if results.std() > 0 else 0.5)
        sigmoids = []
        for end, inward in zip(self.lab.limits[name], (1, -1), strict=True):
            if math.isfinite(end):
                middle = math.log(end) if name in LOGARITHMS else end
                middle -= 0.5 * inward * (name in self.lab.levels)
                anchors = [(middle - inward * width, 0.1), (middle + inward * width, 0.9)]
                sigmoids.append(NumericalTarget.normalized_sigmoid(name, anchors))
        return reduce(mul, sigmoids)

    def objective(self, table):
        targets = [self.target(name, table[name]) for name in self.outcomes]
        return DesirabilityObjective(targets, require_normalization=False)

    def choose(self, count):
        if sum(bool(run["results"]) for run in self.runs) < 2:  # one result has no scale
            return super().choose(count)
        recommender = BotorchRecommender(
            surrogate_model=GaussianProcessSurrogate.from_preset("CHEN")
        )
        table, chosen = self.measurements(), []
        objective = self.objective(table)
        for _ in range(count):
            pending = pd.DataFrame(chosen) if chosen else None
            acquisition = recommender.get_acquisition_function(
                self.searchspace, objective, table, pending
            )
            chosen.append(self.maximise(acquisition, table))
        return chosen

    def maximise(self, acquisition, table):
        """Score draws and the runs' neighbours, then ever closer neighbours of the leaders."""
        space = self.lab.space

        def scored(inputs):
            rows = pd.DataFrame(self.affordable(inputs))
            points = torch.tensor(self.searchspace.transform(rows).to_numpy()).unsqueeze(1)
            with torch.no_grad():
                return rows.assign(score=torch.cat([acquisition(p) for p in points.split(128)]))

        def around(rows, spread):
            repeated = {name: rows[name].to_numpy().repeat(NEIGHBOURS) for name in space.bounds}
            return scored(space.near(repeated, spread, self.rng))

        found = pd.concat([scored(space.draw(DRAWS, self.rng)), around(table, 0.15)])
        for spread in SPREADS:
            leaders = found.nlargest(LEADERS, "score")
            found = pd.concat([leaders, around(leaders, spread)])
        return found.nlargest(1, "score").drop(columns="score").to_dict("records")[0]
