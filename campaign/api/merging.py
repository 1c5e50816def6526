"""Taking in another copy of the ledger."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from campaign.api import attachments, locate
from campaign.api.files import CampaignFiles, View, replayed
from campaign.errors import CampaignError
from campaign.exchange.typed import known_name
from campaign.ledger import Event, FileStore
from campaign.ledger.events import Attached
from campaign.ledger.merge import Merge, merged
from campaign.ledger.reconcile import Side
from campaign.ledger.renaming import in_names_of


def merge_ledger(
    files: CampaignFiles, path: Path, sides: Mapping[Any, str], *, confirm: bool
) -> Merge:
    """Append what the ledger at `path` has and ours lacks, and copy its attachments.

    `sides` says whose entry stands where the two disagree: by a run's ID or label, and under None
    for every other run. `confirm` lets specimens be pooled that lie far apart.
    """
    if path.suffix.lower() in (".yaml", ".yml"):
        path = locate.ledger_of(path)
    if not (theirs := FileStore(path).read()):
        raise CampaignError("There is no such ledger.", "Check its name and folder.", path)
    their_state = replayed(theirs, path)
    try:  # damage that shows only when results are read must not be copied into this ledger
        for run in their_state.with_status("measured"):
            their_state.declared.numbers(run.results)
    except CampaignError as error:
        raise error.at(path) from None

    def decide(view: View) -> tuple[list[Event], Merge]:
        chosen: dict[int | None, Any] = {
            view.state.find(name).id if name else None: known_name(side, get_args(Side), "a side")
            for name, side in sides.items()
        }
        try:
            events, done = merged(
                view.events,
                in_names_of(view.events, theirs),
                view.state.declared,
                path.name,
                chosen,
                confirm=confirm,
            )
        except CampaignError as error:
            raise error.at(path) from None
        for position, event in enumerate(events):
            if not isinstance(event, Attached):
                continue
            if fetched := attachments.fetch_copy(event, path, locate.ledger_of(files.path)):
                events[position] = fetched
            else:
                files.warn(f"The attachment {event.path} is not beside that ledger. Copy it here.")
        return events, done

    return files.write(decide)
