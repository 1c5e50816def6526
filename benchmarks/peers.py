"""BayBE, BoFire and Ax at their defaults. Runs in the peers' own environment.

python peers.py replay CONTENDER PROBLEM DATA SEED...   one JSON line a seed
python peers.py transfer DATA TARGET SOURCE SEED...     the same, for BayBE with a source
python peers.py suggest CONTENDER TABLE BATCH           one cold suggestion
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from problems import BUDGET, OPENING, PAIR, SOURCE_RESULTS, START, Adhesive, Pool, Surface


def baybe_pool(pool, seed, source=None):
    """With a `source` pool, BayBE's transfer learning from 50 of its results and none of ours."""
    from baybe import Campaign
    from baybe.objectives import ParetoObjective
    from baybe.parameters import (
        CategoricalParameter,
        NumericalDiscreteParameter,
        SubstanceParameter,
        TaskParameter,
    )
    from baybe.searchspace import SearchSpace
    from baybe.targets import NumericalTarget

    table = pool.table
    if pool.inputs == PAIR:
        parameters = [SubstanceParameter(c, {s: s for s in table[c]}) for c in PAIR]
    else:
        kinds = {True: NumericalDiscreteParameter, False: CategoricalParameter}
        parameters = [
            kinds[is_numeric_dtype(table[c])](c, list(table[c].unique())) for c in pool.inputs
        ]
    targets = [NumericalTarget(name, minimize=way == "min") for name, way in pool.goals.items()]
    candidates, picks, known = table[pool.inputs], pool.shuffled(seed)[:START], None
    if source:
        parameters.append(TaskParameter("lab", ["ours", "theirs"], active_values=["ours"]))
        table, candidates, picks = table.assign(lab="ours"), candidates.assign(lab="ours"), []
        known = source.table.iloc[source.shuffled(seed + 1000)[:SOURCE_RESULTS]].assign(
            lab="theirs"
        )
    lab = Campaign(
        SearchSpace.from_dataframe(candidates, parameters),
        ParetoObjective(targets) if len(targets) > 1 else targets[0].to_objective(),
        allow_recommending_already_measured=False,
    )
    row_of = {tuple(row): i for i, row in enumerate(table[pool.inputs].to_numpy().tolist())}
    lab.add_measurements(known if source else table.iloc[picks])
    while not (picks and pool.finished(picks)) and not (source and len(picks) == OPENING):
        picks.append(row_of[tuple(lab.recommend(1)[pool.inputs].iloc[0])])
        lab.add_measurements(table.iloc[picks[-1:]])
    return picks


def baybe_mixture(results, batch, seed):
    from baybe import Campaign
    from baybe.constraints import ContinuousLinearConstraint
    from baybe.parameters import NumericalContinuousParameter
    from baybe.searchspace import SearchSpace
    from baybe.targets import NumericalTarget

    names = list(Surface.names)
    space = SearchSpace.from_product(
        [NumericalContinuousParameter(name, (0, 1)) for name in names],
        [ContinuousLinearConstraint(names, "=", coefficients=[1.0] * len(names), rhs=1.0)],
    )
    lab = Campaign(space, NumericalTarget("y").to_objective())
    lab.add_measurements(results)
    return lab.recommend(batch)[names].to_numpy()


def baybe_adhesive(seed):
    from baybe import Campaign
    from baybe.constraints import ContinuousLinearConstraint
    from baybe.parameters import CategoricalParameter, NumericalContinuousParameter
    from baybe.searchspace import SearchSpace
    from baybe.targets import NumericalTarget

    problem = Adhesive(seed)
    parameters = [NumericalContinuousParameter(name, ends) for name, ends in problem.bounds.items()]
    sums = [
        ContinuousLinearConstraint(list(names), "=", coefficients=[1.0] * len(names), rhs=1.0)
        for names in problem.blends
    ]
    choice = CategoricalParameter("accelerator", problem.accelerators)
    lab = Campaign(
        SearchSpace.from_product([*parameters, choice], sums), NumericalTarget("y").to_objective()
    )
    runs = list(problem.start)
    lab.add_measurements(pd.DataFrame(runs).assign(y=list(map(problem.measure, runs))))
    while len(runs) < problem.budget:
        runs += lab.recommend(1).to_dict("records")
        lab.add_measurements(pd.DataFrame(runs[-1:]).assign(y=problem.measure(runs[-1])))
    return runs


def bofire_mixture(results, batch, seed):
    from bofire.data_models.constraints.api import LinearEqualityConstraint
    from bofire.data_models.domain.api import Domain
    from bofire.data_models.features.api import ContinuousInput, ContinuousOutput
    from bofire.data_models.strategies.api import SoboStrategy
    from bofire.strategies import api

    names = list(Surface.names)
    domain = Domain.from_lists(
        [ContinuousInput(key=name, bounds=(0, 1)) for name in names],
        [ContinuousOutput(key="y")],
        [LinearEqualityConstraint(features=names, coefficients=[1.0] * len(names), rhs=1.0)],
    )
    strategy = api.map(SoboStrategy(domain=domain, seed=seed))
    strategy.tell(results)
    return strategy.ask(batch)[names].to_numpy()


def ax_mixture(results, batch, seed):
    from ax.api.client import Client
    from ax.core import Experiment, ParameterConstraint, ParameterType, RangeParameter, SearchSpace

    names = list(Surface.names)
    space = SearchSpace(
        [RangeParameter(name, ParameterType.FLOAT, 0, 1) for name in names],
        [ParameterConstraint(equality=" + ".join(names) + " == 1")],
    )
    client = Client(random_seed=seed)
    client.set_experiment(Experiment(space, name="mixture"))
    client.configure_optimization(objective="y")
    client.configure_generation_strategy(initialize_with_center=False)
    for row in results.to_dict("records"):
        client.complete_trial(client.attach_trial({n: row[n] for n in names}), {"y": row["y"]})
    return np.array([[p[n] for n in names] for p in client.get_next_trials(batch).values()])


MIXTURE = {"baybe": baybe_mixture, "bofire": bofire_mixture, "ax": ax_mixture}


def replay_surface(contender, seed):
    surface = Surface(seed)
    rows = [[*x, surface.measure(x)] for x in surface.start]
    while len(rows) < BUDGET:
        results = pd.DataFrame(rows, columns=[*surface.names, "y"])
        x = MIXTURE[contender](results, 1, 1000 * seed + len(rows))[0].clip(0)
        x /= x.sum()
        rows.append([*x, surface.measure(x)])
    return [row[:-1] for row in rows]


def replay(contender, problem, data, *seeds):
    import torch

    for seed in map(int, seeds):
        torch.manual_seed(seed)
        if problem == "surfaces":
            picks = replay_surface(contender, seed)
        elif problem == "adhesive":
            picks = baybe_adhesive(seed)
        else:
            picks = baybe_pool(Pool.read(Path(data), problem), seed)
        print(json.dumps({"seed": seed, "picks": picks}), flush=True)


def transfer(data, target, source, *seeds):
    import torch

    for seed in map(int, seeds):
        torch.manual_seed(seed)
        picks = baybe_pool(Pool.read(Path(data), target), seed, Pool.read(Path(data), source))
        print(json.dumps({"seed": seed, "picks": picks}), flush=True)


def suggest(contender, table, batch):
    print(MIXTURE[contender](pd.read_csv(table), int(batch), 0))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"replay": replay, "transfer": transfer, "suggest": suggest}[sys.argv[1]](*sys.argv[2:])
