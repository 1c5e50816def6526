"""A campaign's results, for a plugin to analyse."""

from dataclasses import dataclass

from campaign.api import Campaign, locate
from campaign.errors import CampaignError
from campaign.spaces.inputs import known_name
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
    if space.kind != "pairs":
        raise CampaignError(
            f"{lab.name} has no resin × hardener pairs.", "Name another, or a table."
        )
    usual = next((each for each in outcomes if each.lower() == "tg"), next(iter(outcomes)))
    outcome = known_name(outcome or usual, outcomes, f"an outcome of {lab.name}")
    smiles: dict[str, str] = {
        name: c.smiles for shelf in space.shelves.values() for name, c in shelf.items()
    }
    rows = []
    for run in state.measured(outcome):
        resin, hardener = str(run.inputs["resin"]), str(run.inputs["hardener"])
        rows.append(
            PairResult(
                resin,
                hardener,
                smiles.get(resin, resin),
                smiles.get(hardener, hardener),
                run.values[outcome],
                run.source,
                state.inputs(run).get("ratio", space.ratio),
            )
        )
    resins, hardeners = (
        {name: c.smiles for name, c in shelf.items() if c.available}
        for shelf in space.shelves.values()
    )
    return PairResults(lab.name, outcome, outcomes[outcome].unit, resins, hardeners, rows)
