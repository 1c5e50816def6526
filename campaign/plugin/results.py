"""A campaign's results, for a plugin to analyse."""

from dataclasses import dataclass, field

from campaign.api import Campaign, locate
from campaign.composition import Composition
from campaign.composition.composition import equivalents
from campaign.domain import Experiment, Part, SearchSpace
from campaign.exchange.typed import known_name
from campaign.extensions.protocols import Reactant
from campaign.ledger import State
from campaign.terminal import warn


@dataclass(frozen=True)
class BlendResult:
    """One run's result, in the outcome's unit. `run` is its ID, with its label if any.

    `equivalents` are on any scale: moles of epoxy groups for a resin, and of the groups that react
    with them for a hardener.
    """

    run: str
    equivalents: dict[Reactant, float]
    value: float
    source: str
    """Empty for the lab's own."""


@dataclass(frozen=True)
class BlendResults:
    """The results for one outcome of the campaign `name`, with the molecules of each run.

    `shelf` and `rows` are empty unless the campaign is an epoxy whose materials have structures.
    """

    name: str
    outcome: str
    unit: str
    shelf: list[Reactant] = field(default_factory=list)
    """The available molecules."""
    rows: list[BlendResult] = field(default_factory=list)
    undescribed: list[str] = field(default_factory=list)
    """The runs with a value whose network is not known."""
    other_inputs: list[str] = field(default_factory=list)
    """What else varies between runs."""
    index_range: tuple[float, float] = (1.0, 1.0)
    """Equivalents of hardener per epoxy group that a new run may have."""


def has_campaign() -> bool:
    """Whether there is a campaign to read when the user names none."""
    return bool(locate.from_environment() or locate.all_here())


def _open(name: str | None, outcome: str | None) -> tuple[str, State, str]:
    lab = Campaign.open(
        name or locate.from_environment() or locate.for_reading("-c {}".format), warn
    )
    state = lab.state()
    outcomes = state.settings.outcomes
    usual = next((each for each in outcomes if each.lower() == "tg"), next(iter(outcomes)))
    return lab.name, state, known_name(outcome or usual, outcomes, f"an outcome of {lab.name}")


def blend_results(name: str | None = None, outcome: str | None = None) -> BlendResults:
    """The resins and hardeners of each run that has a plain number, and no limit such as '>240'.

    Args:
        name: The campaign; by default, the one that `campaign status` would read.
        outcome: By default its `tg`, or else its first.

    Raises:
        CampaignError: If either is unknown.
    """
    name, state, outcome = _open(name, outcome)
    space, unit = state.settings.space, state.settings.outcomes[outcome].unit
    if not (parts := space.network_parts) or not space.indexed:
        return BlendResults(name, outcome, unit)
    rows, undescribed = [], []
    for run in state.measured(outcome):
        if isinstance(value := run.values[outcome], float):
            if moles := _equivalents(state, run):
                rows.append(BlendResult(run.name, moles, value, run.source))
            else:
                undescribed.append(run.name)
    shelf = (_reactant(space, part, each) for part in parts for each in part.offered)
    modelled = {each for part in parts for each in (*part.composition_inputs, part.amount_name)}
    low, high = sorted(map(space.indexed.measure.as_index, space.indexed.span))
    others = [each for each in space.inputs if each not in modelled]
    return BlendResults(
        name, outcome, unit, list(filter(None, shelf)), rows, undescribed, others, (low, high)
    )


def _reactant(space: SearchSpace, part: Part, name: str) -> Reactant | None:
    """A material as a Reactant; None if it has no structure."""
    hardener_moles, epoxy_moles = (each.get(name, 0.0) for each in space.moles_per_gram)
    if not (smiles := part.structure(name) if part.role else part.materials[name].smiles):
        return None
    role = part.role or ("resin" if epoxy_moles else "hardener")
    moles = hardener_moles + epoxy_moles
    return Reactant(smiles, role, 1 / moles if moles > 0 else None, name)


def _equivalents(state: State, run: Experiment) -> dict[Reactant, float]:
    """A run's moles by reactant; empty if something reactive has no structure or no amount."""
    space, inputs = state.space_with_lots_of(run), state.inputs(run)
    moles = equivalents(Composition.solved(space, space.portions(inputs), given=inputs))
    amounts = [
        (_reactant(space, part, name) if amount > 0 else None, amount)
        for part, each in zip(space.parts, moles, strict=True)
        for name, amount in each.items()
        if amount
    ]
    known = {reactant: amount for reactant, amount in amounts if reactant}
    return known if len(known) == len(amounts) and len({r.role for r in known}) == 2 else {}
