"""A campaign's results, for a plugin to analyse."""

from dataclasses import dataclass

from campaign.api import Campaign, locate
from campaign.errors import CampaignError
from campaign.exchange.typed import known_name
from campaign.terminal import warn


@dataclass(frozen=True)
class PairResult:
    resin: str
    hardener: str
    resin_smiles: str
    hardener_smiles: str
    value: float
    source: str
    """Empty for the lab's own."""
    ratio: float
    """Epoxy groups per active hydrogen."""


@dataclass(frozen=True)
class PairResults:
    name: str
    outcome: str
    unit: str
    resins: dict[str, str]
    """The available molecules: SMILES by name."""
    hardeners: dict[str, str]
    rows: list[PairResult]


def pair_results(name: str | None = None, outcome: str | None = None) -> PairResults:
    """By default of the campaign that a reading command takes, and its `tg` or first outcome."""
    lab = Campaign.open(
        name or locate.from_environment() or locate.for_reading("-c {}".format), warn
    )
    state = lab.state()
    space, outcomes = state.settings.space, state.settings.outcomes
    parts = space.network_parts
    if not parts or any(part.is_blend for part in parts):
        raise CampaignError(
            f"{lab.name} has no resin × hardener pairs.", "Name another, or a table."
        )
    usual = next((each for each in outcomes if each.lower() == "tg"), next(iter(outcomes)))
    outcome = known_name(outcome or usual, outcomes, f"an outcome of {lab.name}")
    rows = []
    for run in state.measured(outcome):
        portions = [part.portion(state.inputs(run)) for part in parts]
        names = [next(iter(portion.shares)) for portion in portions]
        resin, hardener = (part.structure(name) for part, name in zip(parts, names, strict=True))
        if resin and hardener and isinstance(value := run.values[outcome], float):
            index = portions[parts[1] is space.indexed].amount
            rows.append(
                PairResult(names[0], names[1], resin, hardener, value, run.source, 1 / index)
            )
    resins, hardeners = (
        {name: smiles for name in part.offered if (smiles := part.structure(name))}
        for part in parts
    )
    return PairResults(lab.name, outcome, outcomes[outcome].unit, resins, hardeners, rows)
