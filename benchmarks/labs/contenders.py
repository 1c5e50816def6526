"""Who chooses the runs. Each has `tell(run)`, and `ask(count)` for a list of (inputs, grams)."""

from pathlib import Path

import numpy as np


class Product:
    """The product, through its public API, with its files in a scratch folder."""

    def __init__(self, lab, setting, seed, folder):
        from campaign import Campaign

        path = Path(folder) / f"{lab.name}.yaml"
        path.write_text(lab.campaign_yaml(setting, seed), "utf-8")
        self.campaign, self.waiting = Campaign.open(path), []

    def ask(self, count):
        self.waiting = list(self.campaign.next(count))
        return [(run.inputs, run.weigh_g) for run in self.waiting]

    def tell(self, run):
        """Runs are told in the order asked for. One that was not asked for is the user's own."""
        failed = None if run["results"] else "an unmixable paste"
        if self.waiting:
            self.campaign.record(self.waiting.pop(0).id, run["results"], failed=failed)
        else:
            self.campaign.add(run["inputs"], run["results"], failed=failed)


class Random:
    """Uniform draws among the formulations that meet the limit on cost."""

    def __init__(self, lab, setting, seed, folder):
        self.lab, self.rng, self.runs = lab, np.random.default_rng([seed, 2]), []

    def affordable(self, inputs):
        space = self.lab.space
        kept = space.cost(space.grams(inputs)) <= self.lab.limits["cost"][1]
        return {name: inputs[name][kept] for name in space.bounds}

    def choose(self, count):
        drawn = self.affordable(self.lab.space.draw(100 * count, self.rng))
        return [{name: float(values[i]) for name, values in drawn.items()} for i in range(count)]

    def ask(self, count):
        return [(inputs, self.lab.space.grams(inputs)) for inputs in self.choose(count)]

    def tell(self, run):
        self.runs.append(run)
