"""One rehearsal: the loop of `next` and `record` on a ledger in memory."""

from pathlib import Path

import numpy as np

from campaign.api.book import Rehearsal
from campaign.api.campaign import Campaign
from campaign.report.status import Run, as_run
from campaign.simulation.truth import Truth
from campaign.spaces.inputs import Inputs
from campaign.spaces.space import Space
from campaign.spec import Settings
from campaign.state import State


class RehearsedCampaign(Campaign):
    def __init__(self, settings: Settings, candidates: list[Inputs] | None) -> None:
        super().__init__(Rehearsal(Path("rehearsal"), settings))
        self._space = Space(settings, candidates)

    def space(self, state: State) -> Space:
        return self._space


def rehearse(
    settings: Settings,
    truth: Truth,
    seed: int,
    runs: int,
    *,
    batch: int = 1,
    strategy: str | None = None,
) -> list[Run]:
    """The runs made, which are fewer than asked if the plan ends or the space is used up."""
    # A simulated value is never a typing error.
    outcomes = {n: o.model_copy(update={"plausible": None}) for n, o in settings.outcomes.items()}
    settings = settings.model_copy(update={"seed": seed, "outcomes": outcomes})
    lab, rng = RehearsedCampaign(settings, truth.candidates), np.random.default_rng([seed, 0, 1])
    done = 0
    while done < runs and (waiting := lab.next(min(batch, runs - done), strategy=strategy)):
        for run in waiting:
            values = truth.measure(run.inputs, rng)
            lab.record(run.id, values, failed=None if values else "simulated")
        done += len(waiting)
    state = lab.state()
    return [as_run(state, run) for run in state.experiments.values()]
