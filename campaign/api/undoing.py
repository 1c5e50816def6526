"""Reversing a revision of the ledger with a new one."""

from campaign.api.files import CampaignFiles, View, replayed
from campaign.api.locate import ledger_of
from campaign.ledger import Event, history
from campaign.ledger.changes import check_can_express
from campaign.ledger.events import Undo
from campaign.ledger.undoing import revision_to_undo


def undo_revision(files: CampaignFiles, rev: int | None) -> history.Revision:
    """Reverse revision `rev`, or the user's latest, and return it.

    Raises CampaignError if that would bring back a run that today's settings cannot describe.
    """

    def decide(view: View) -> tuple[list[Event], history.Revision]:
        revision = revision_to_undo(view.events, files.user, rev)
        trial = Undo(undoes=revision.rev, rev=view.events[-1].rev + 1)
        after = replayed([*view.events, trial], ledger_of(files.path))
        after = after.with_settings(view.state.declared)
        for run in after.live:
            if view.state.experiments[run.id].status == "discarded":
                check_can_express(after, run)
        return [Undo(undoes=revision.rev)], revision

    return files.write(decide, lenient=True)
