"""One rehearsal: the loop of `next` and `record` on a ledger in memory."""

from pathlib import Path

import numpy as np

from campaign.api.campaign import Campaign
from campaign.api.files import Rehearsal
from campaign.domain import Inputs
from campaign.ledger import State
from campaign.report.runs import Run, as_run
from campaign.simulation.truth import Truth
from campaign.spaces.sampler import Sampler
from campaign.spec import Settings


class RehearsedCampaign(Campaign):
    def __init__(
        self, settings: Settings, candidates: list[Inputs] | None, path: Path = Path("rehearsal")
    ) -> None:
        """`path` is the campaign file's, from which its sources are found."""
        super().__init__(Rehearsal(path, settings))
        self._space = Sampler(settings, candidates)

    def space(self, state: State) -> Sampler:
        return self._space


def rehearse(
    settings: Settings,
    truth: Truth,
    seed: int,
    runs: int,
    *,
    batch: int = 1,
    strategy: str | None = None,
    path: Path = Path("rehearsal"),
) -> list[Run]:
    """The runs made, which are fewer than asked if the plan ends or the space is used up."""
    settings = Settings.of(settings.plain | {"seed": seed})
    lab, rng = (
        RehearsedCampaign(settings, truth.candidates, path),
        np.random.default_rng([seed, 0, 1]),
    )
    done = 0
    while done < runs and (waiting := lab.next(min(batch, runs - done), strategy=strategy)):
        for run in waiting:
            values = dict(truth.measure(run.inputs, rng))
            observed = {n: values.pop(n) for n in settings.space.observed if n in values}
            lab.record(run.id, values, actual=observed, failed=None if values else "simulated")
        done += len(waiting)
    state = lab.state()
    return [as_run(state, run) for run in state.experiments.values()]
