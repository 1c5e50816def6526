"""All that is checked before a campaign file counts, and before it issues a weigh sheet."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from campaign.composition.formula import Formula, faults
from campaign.errors import CampaignError
from campaign.ledger import State
from campaign.ledger.edits import large_changes, objections
from campaign.remedies import Message, Remedy
from campaign.spaces.conflicts import Unreachable
from campaign.spec import Settings
from campaign.spec.doubts import doubts
from campaign.spec.figures import doubtful_figures
from campaign.spec.load import load_settings
from campaign.spec.questions import ambiguities
from campaign.yaml_file import Keys, YamlFile


@contextmanager
def locating_conflicts(read: Callable[[], YamlFile]) -> Iterator[None]:
    """Within this block, limits that leave no formulation are refused with their line."""
    try:
        yield
    except Unreachable as error:
        raise error.at(read().place(*error.keys)) from None


def _check_computable(file: YamlFile, settings: Settings) -> None:
    """Refuse a mix ratio that nothing has, and a formula that fails somewhere in the space."""
    if not (settings.space.mix_ratio or settings.file.quantities):
        return
    from campaign.spaces.sampler import Sampler

    space = Sampler(settings)
    with locating_conflicts(lambda: file):
        batch = space.composition(space.probe_rows)
    for name, quantity in settings.space.quantities.items():
        for fault in faults(quantity.of, batch) if isinstance(quantity.of, Formula) else ():
            hint = "Mend it, or narrow the space."
            raise CampaignError(f"{name}: {fault}", hint, file.place("quantities", name))


def check_edit(
    file: YamlFile,
    settings: Settings,
    logged: State | None,
    confirmed: bool | None = None,
    vouched: Collection[Keys] = (),
) -> None:
    """Raise CampaignError, with the line, unless a new or edited campaign file can count.

    It cannot if it would change the meaning of the results that are `logged`. `confirmed` says
    whether the user vouches for a large change; it is None where they have no way to. The
    entries that they have `vouched` for, by their keys, correct a mistake in the earlier file.
    """
    for question in ambiguities(file, settings, logged.declared if logged else None):
        raise question
    for question in doubtful_figures(file, settings):
        raise question
    for doubt in () if logged else doubts(file, settings):
        raise doubt
    for cause, remedy, keys in objections(logged, settings) if logged else ():
        if not any(edit.action == "vouch" and edit.keys in vouched for edit in remedy.edits):
            raise CampaignError(cause, remedy, file.place(*keys))
    for cause, keys in large_changes(logged, settings) if logged and not confirmed else ():
        remedy_at_hand = Remedy("confirm", command="next" if confirmed is None else "")
        hint = Message("If that is a slip, mend it. If it is right, ", remedy_at_hand, ".")
        raise CampaignError(cause, hint, file.place(*keys))
    _check_computable(file, settings)


def checked_settings(
    file: YamlFile, logged: State | None, confirmed: bool | None = None
) -> Settings:
    """The campaign file's settings, checked as by `check_edit` unless they are those `logged`."""
    settings = load_settings(file)
    if not (logged and settings.plain == logged.declared.plain):
        check_edit(file, settings, logged, confirmed)
    return settings
