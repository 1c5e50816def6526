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
    """A campaign with fixed settings and a ledger in memory. It writes no file."""

    def __init__(
        self, settings: Settings, candidates: list[Inputs] | None, path: Path = Path("rehearsal")
    ) -> None:
        """`path` is the campaign file's, from which its sources are found."""
        super().__init__(Rehearsal(path, settings))
        self._space = Sampler(settings, candidates)

    def space(self, state: State) -> Sampler:
        """The search space, which is built once, since the settings never change."""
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
    """Run one campaign of `runs` runs against `truth`, and return its runs.

    They are fewer if the plan ends or the space is used up. `strategy` replaces the plan.
    """
    settings = Settings.of(settings.plain | {"seed": seed})
    lab = RehearsedCampaign(settings, truth.candidates, path)
    rng = np.random.default_rng([seed, 0, 1])
    done = 0
    while done < runs and (waiting := lab.next(min(batch, runs - done), strategy=strategy)):
        for run in waiting:
            values = dict(truth.measure(run.inputs, rng))
            observed = {n: values.pop(n) for n in settings.space.observed if n in values}
            failed = None if values else "simulated"
            lab.record(run.id, values, actual=observed, failed=failed, confirm=True)
        done += len(waiting)
    state = lab.state()
    return [as_run(state, run) for run in state.experiments.values()]
