"""A source as the event that logs what was learnt from it."""

from collections.abc import Mapping, Sequence
from typing import Any

from campaign import limits
from campaign.domain import Inputs, Observation, Outcome, SearchSpace
from campaign.domain.outcome import FEWEST_RESULTS
from campaign.errors import CampaignError
from campaign.ledger.events import SourceLogged
from campaign.remedies import IN_CAMPAIGN_FILE, Message
from campaign.sources.translation import Translation, matched, translated_result
from campaign.spec import Settings


def snapshot(
    settings: Settings,
    space: SearchSpace,
    outcomes: Mapping[str, Outcome],
    runs: Sequence[tuple[Inputs, Mapping[str, Observation]]],
    left_out: Sequence[str] = (),
    **about: Any,
) -> SourceLogged:
    """Translate a source's `runs` into this campaign's terms, as the event that logs them.

    `space` and `outcomes` are the source's own, and `left_out` says which of its rows are not among
    the runs. `about` has further fields of the event, such as its name. Raises CampaignError if the
    source has nothing to teach.
    """
    translation, names = Translation(space, settings.space), matched(outcomes, settings.outcomes)
    notes = [*translation.notes, *left_out]
    if not names:
        raise CampaignError(
            f"It has no outcome in common with this campaign: it has {', '.join(outcomes)}.",
            "Give the same outcome the same name in both.",
        )
    if len(runs) > limits.SOURCE_RESULTS:
        notes.append(
            f"{limits.SOURCE_RESULTS:,} of its {len(runs):,} results are used, evenly spaced."
        )
        runs = [runs[i * len(runs) // limits.SOURCE_RESULTS] for i in range(limits.SOURCE_RESULTS)]
    results: dict[str, list[float | str | None]] = {}
    for name, ours in names.items():
        try:
            said = [
                translated_result(r[name], outcomes[name], settings.outcomes[ours])
                if name in r
                else None
                for _, r in runs
            ]
        except CampaignError as error:
            notes.append(f"Its {name} is not used: {error.cause}")
            continue
        if sum(value is not None for value in said) >= FEWEST_RESULTS:
            results[ours] = said
    if not results:
        raise CampaignError(
            " ".join(
                [f"It has fewer than {FEWEST_RESULTS} results that this campaign can use.", *notes]
            ),
            Message("Add what it lacks ", IN_CAMPAIGN_FILE, ".")
            if left_out
            else "Check its outcomes' names and units.",
        )
    rows = [translation.inputs(inputs) for inputs, _ in runs]
    inputs = {name: [row.get(name) for row in rows] for name in settings.space.inputs}
    if not any(len(set(values)) > 1 for values in inputs.values()):
        raise CampaignError(
            "It has nothing in common with this campaign: none of our materials or variables "
            "varies in it.",
            "Give the same material the same name or structure in both.",
        )
    units = {name: settings.unit(name) for name in results}
    return SourceLogged(inputs=inputs, results=results, units=units, notes=notes, **about)
