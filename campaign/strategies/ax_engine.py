"""An optimize phase whose choices come from Ax."""

import numpy as np

from campaign.errors import CampaignError
from campaign.fitted_campaign import FittedCampaign
from campaign.spec import Phase
from campaign.strategies.ax_handoff import AxHandoff
from campaign.strategies.search import Choice, best_row


def optimize_with_ax(fitted: FittedCampaign, phase: Phase, rng: np.random.Generator) -> Choice:
    """Ask Ax for one run.

    Ax knows nothing of the balance, doses or candidates, so its choice is moved to the nearest
    formulation that can be made.
    """
    from ax.exceptions.core import AxError

    space = fitted.space
    try:
        wanted = AxHandoff(fitted, phase.goal, int(rng.integers(2**31))).next_row()
    except AxError as error:
        raise CampaignError(f"Ax gave no suggestion ({error}).", "Remove 'engine: ax'.") from error

    def closeness(rows: np.ndarray) -> np.ndarray:
        offsets = (np.abs(rows - wanted) / space.widths).clip(max=1)
        return -np.log(np.linalg.norm(offsets, axis=1) + 1e-6) * 10

    row = best_row(fitted, closeness, None, rng, hints=space.settle(wanted[None]))
    return Choice(row, f"Ax chose it for the {fitted.settings.describe_goal(phase.goal)}.")
