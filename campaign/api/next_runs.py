"""The work of `next`: deciding on runs without the ledger's lock, then writing them under it."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from campaign.api import own_runs
from campaign.api.checking import locating_conflicts
from campaign.api.files import CampaignFiles, View
from campaign.api.requests import Request
from campaign.domain import Experiment
from campaign.ledger import Event, State
from campaign.yaml_file import YamlFile

if TYPE_CHECKING:
    from campaign.fitted_campaign import FittedCampaign

# What may be written while a suggestion is being worked out without making it wrong.
HARMLESS = ("result", "note", "weighed", "reissued", "actual", "labelled", "attached")


class Suggestions(list[Experiment]):
    """The runs that wait, as a list.

    `new` has the IDs of those just issued, and `notes` are sentences for the user, on phases or a
    short batch.
    """

    def __init__(self, runs: Iterable[Experiment], new: Sequence[int], notes: Sequence[str]):
        super().__init__(runs)
        self.new, self.notes = list(new), list(notes)


def plan_runs(
    files: CampaignFiles,
    state: State,
    fit: Callable[[State], "FittedCampaign"],
    request: Request,
    count: int,
) -> tuple[list[Event], list[str]]:
    """The events that would issue `count` runs, and notes for the user. Nothing is written."""
    from campaign.api.sources import read_sources

    found = read_sources(state, files.path)
    if run := request.repeat:
        inputs = own_runs.inputs_to_repeat(state, run, request.swaps)
        predicted = own_runs.blind_predictions(fit(found.state), inputs)
        repeats = own_runs.repeated(state, run, request.swaps, count, predicted)
        notes = own_runs.moved_index_notes(state, run, inputs)
        return [*found.unlogged, *repeats], [*found.troubles, *notes]
    from campaign.api.suggesting import Planner

    planner = Planner(found.state, fit(found.state), request.held, files.stores_predictions)
    with locating_conflicts(lambda: YamlFile.read(files.path)):
        phase = request.phase
        decision = planner.by_request(phase, count) if phase else planner.by_plan(count)
    events = [*found.unlogged, *decision.events] if decision.events else []
    news = [
        " ".join([f"Learning from {source.name}: {source.count} results.", *source.notes])
        for source in found.unlogged
    ]
    return events, [*found.troubles, *news, *decision.notes]


def write_if_still_valid(files: CampaignFiles, before: View, events: list[Event]) -> bool:
    """Append events that were decided on the view `before`, and say whether that was done.

    It is not done if somebody has issued runs or changed the settings in the meantime.
    """

    def decide(now: View) -> tuple[list[Event], bool]:
        since = now.events[len(before.events) :]
        is_valid = (
            all(getattr(event, "type", "") in HARMLESS for event in since)
            and len(now.state.live) == len(before.state.live)
            and now.state.settings.space.inputs == before.state.settings.space.inputs
            and now.state.settings.plain == before.state.settings.plain
        )
        return events if is_valid else [], is_valid

    return files.write(decide)
