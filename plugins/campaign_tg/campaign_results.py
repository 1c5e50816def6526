"""Reading a campaign's results, resins and hardeners as a Dataset."""

from dataclasses import replace

from campaign.plugin import CampaignError, Field, Message
from campaign.plugin.protocols import Reactant
from campaign.plugin.results import blend_results
from campaign.plugin.tables import convert
from campaign_tg.dataset import Dataset, MeasuredTg, check_plausible
from campaign_tg.mixture import INDEX_TOLERANCE, ROLES, Compound, Mixture


class NothingToLearn(CampaignError):
    """The campaign is not about the Tg of epoxies with structures."""


def _compound(reactant: Reactant) -> Compound:
    return Compound(reactant.name, reactant.smiles, True, reactant.equivalent_weight)


def read_campaign(name: str | None, outcome: str | None) -> Dataset:
    """Return a campaign's results for the outcome that is its Tg, converted to °C.

    With no `name`, it reads the campaign that the other commands would. With no `outcome`, the core
    picks one. Raises NothingToLearn if the campaign has no structures, or if the outcome is not a
    temperature.
    """
    found = blend_results(name, outcome)
    if not found.shelf:
        raise NothingToLearn(
            f"{found.name} has no resins and hardeners with structures.",
            "Name another, or a table.",
        )
    try:
        convert(0.0, found.unit, "°C")
    except CampaignError:
        raise NothingToLearn(
            f"The outcome '{found.outcome}' is in {found.unit}, so it is not a Tg.",
            Message("Name the Tg with ", Field("outcome"), "."),
            found.name,
            "outcome",
        ) from None
    results = []
    for row in found.rows:
        tg_c = convert(row.value, found.unit, "°C")
        check_plausible(tg_c, f"{found.name}, run {row.run}")
        amounts = ((_compound(each), each.role, moles) for each, moles in row.equivalents.items())
        results.append(MeasuredTg(Mixture.of(amounts), tg_c, row.source))
    resins, hardeners = ([_compound(e) for e in found.shelf if e.role == role] for role in ROLES)
    dataset = Dataset(found.name, results, resins, hardeners, source="")
    if found.other_inputs:
        dataset.notes.append(
            f"Only resins and hardeners are modelled: {', '.join(found.other_inputs)} "
            "count as scatter."
        )
    dataset.left_out.extend(
        f"Run {run}: A reactive material in it has no structure or no equivalent weight."
        for run in found.undescribed
    )
    # Unmeasured pairs are predicted as near to stoichiometry as the campaign allows.
    low, high = found.index_range
    nearest = min(max(low, 1.0), high)
    return dataset if abs(nearest - 1) <= INDEX_TOLERANCE else replace(dataset, index=nearest)
