"""The shape of the cure rate: the simulation's, and that of a model fitted to DSC runs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError, Message, Remedy
from campaign.plugin.tables import ZERO_C_K
from campaign_md.arrays import Floats
from campaign_thermal.kinetics import model_file

_CURE_STEP = 0.1


@dataclass(frozen=True)
class DscModel:
    """A kinetic model that was fitted to DSC runs, to compare the simulated cure with."""

    saved: model_file.KineticModel

    def relative_rate(self, cure: Floats, temperature_c: float) -> Floats:
        """The model's rate at each degree of cure and one temperature, over the largest of them."""
        return _over_largest(self.saved.law.rate_per_s(cure, temperature_c + ZERO_C_K))


def read_model(path: Path) -> DscModel:
    """The model in a file that `analyze kinetics --save` wrote.

    Raises CampaignError for any other file, and for a model that is marked as a poor fit.
    """
    saved = model_file.read_model(path, allow_poor_fit=True)
    # Refused here, because the reader's own hint names an option that `md run` does not have.
    if not saved.adequate:
        raise CampaignError(
            "This model did not describe its own runs, so it is no yardstick.",
            Message(Remedy("kinetics", leave_out=True), "."),
            path,
        )
    return DscModel(saved)


def relative_rate(time_ps: Floats, cure: Floats) -> tuple[Floats, Floats]:
    """A simulated cure's rate against its degree of cure, from the cure reached at each time.

    Returns the middle of each step of about 0.1 in cure, and the rate over that step divided by
    the largest. Bonds form in whole numbers, so the rate of a single cycle is mostly noise.
    """
    step_starts = np.unique(np.floor(cure / _CURE_STEP), return_index=True)[1]
    edges = cure[step_starts]
    rate_per_ps = np.diff(edges) / np.diff(time_ps[step_starts])
    return (edges[1:] + edges[:-1]) / 2, _over_largest(rate_per_ps)


def _over_largest(rates: Floats) -> Floats:
    """Rates over the largest of them. There may be none, or only zeros."""
    return np.asarray(rates / rates.max(initial=np.finfo(float).tiny))
