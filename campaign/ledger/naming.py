"""Which run the user means by a number or a name."""

from collections.abc import Mapping

from campaign.domain import Experiment
from campaign.errors import CampaignError


def find_run(
    name: int | str, runs: Mapping[int, Experiment], labelled: Mapping[tuple[str, str], Experiment]
) -> Experiment:
    """The run with this ID or label; else CampaignError. A bare number is always an ID.

    If a label is both the lab's own and a source's, the lab's own run is meant.
    """
    text = str(name).strip()
    if text.isdecimal() and len(text) < 16:
        found = [runs[int(text)]] if int(text) in runs else []
    else:
        found = [run for (_, label), run in labelled.items() if label == text.casefold()]
    if len(found := [run for run in found if not run.source] or found) == 1:
        return found[0]
    if found:
        ids = " and ".join(str(run.id) for run in found)
        raise CampaignError(f"Experiments {ids} are labelled {text}.", "Give the ID.")
    waiting = ", ".join(run.name for run in runs.values() if run.status == "waiting")
    hint = f"Waiting: {waiting}." if waiting else "Get one with 'next', or 'import' your own."
    raise CampaignError(f"There is no experiment {text}.", hint)
