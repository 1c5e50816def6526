"""A campaign's results, for a plugin to analyse."""

from dataclasses import dataclass, field

from campaign.api import Campaign, locate
from campaign.domain import Experiment, Measure, Part, Portion, Recipe, SearchSpace
from campaign.errors import CampaignError
from campaign.exchange.typed import known_name
from campaign.extensions.protocols import Role
from campaign.ledger import State
from campaign.terminal import warn


@dataclass(frozen=True)
class PairResult:
    """One run of one resin with one hardener. `value` is its result, in the outcome's unit."""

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
    """The results for one outcome of the campaign `name`, which mixes pairs."""

    name: str
    outcome: str
    unit: str
    resins: dict[str, str]
    """The available molecules: SMILES by name."""
    hardeners: dict[str, str]
    rows: list[PairResult]


@dataclass(frozen=True)
class Reagent:
    """A resin or a hardener. `equivalent_weight` is the lot's, in g/eq; None if it is not known."""

    name: str
    smiles: str
    role: Role
    equivalent_weight: float | None


@dataclass(frozen=True)
class BlendResult:
    """One run's result, in the outcome's unit. `run` is its ID, with its label if any.

    `equivalents` are on any scale: moles of epoxy groups for a resin, and of the groups that react
    with them for a hardener.
    """

    run: str
    equivalents: dict[Reagent, float]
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
    shelf: list[Reagent] = field(default_factory=list)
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
    """The resins and hardeners of each run that has a plain number for an outcome.

    Limits such as '>240' are left out. By default the campaign is the one that `campaign status`
    would read, and the outcome is its `tg`, or else its first. Raises CampaignError for an unknown
    name.
    """
    name, state, outcome = _open(name, outcome)
    space, unit = state.settings.space, state.settings.outcomes[outcome].unit
    if not (parts := space.network_parts) or not space.indexed:
        return BlendResults(name, outcome, unit)
    rows, undescribed = [], []
    for run in state.measured(outcome):
        if isinstance(value := run.values[outcome], float):
            if equivalents := _equivalents(state, run, parts):
                rows.append(BlendResult(run.name, equivalents, value, run.source))
            else:
                undescribed.append(run.name)
    shelf = (_reagent(space, part, each) for part in parts for each in part.offered)
    modelled = {each for part in parts for each in (*part.composition_inputs, part.amount_name)}
    low, high = sorted(map(space.indexed.convert_if_inverted, space.indexed.span))
    others = [each for each in space.inputs if each not in modelled]
    return BlendResults(
        name, outcome, unit, list(filter(None, shelf)), rows, undescribed, others, (low, high)
    )


def _reagent(space: SearchSpace, part: Part, name: str) -> Reagent | None:
    """A material as a Reagent; None if it has no structure."""
    hardener_moles, epoxy_moles = space.moles_per_gram.get(name, (0.0, 0.0))
    if not (smiles := part.structure(name) if part.role else part.materials[name].smiles):
        return None
    role = part.role or ("resin" if epoxy_moles else "hardener")
    return Reagent(
        name,
        smiles,
        role,
        1 / (hardener_moles + epoxy_moles) if hardener_moles + epoxy_moles > 0 else None,
    )


def _index(parts: tuple[Part, Part], portions: list[Portion]) -> float:
    """A run's index, which is the amount of whichever of the two parts is not the base."""
    of_resins, of_hardeners = portions
    return of_hardeners.amount if parts[1].measure == Measure.INDEX else of_resins.amount


def _equivalents(state: State, run: Experiment, parts: tuple[Part, Part]) -> dict[Reagent, float]:
    """A run's moles by reagent; empty if something reactive has no structure or no amount."""
    space, inputs = state.space_with_lots_of(run), state.inputs(run)
    amounts: list[tuple[Reagent | None, float]]
    if recipe := Recipe.of(space, inputs):
        moles = {n: g * sum(space.moles_per_gram[n]) for n, g in recipe.grams.items()}
        amounts = [(_reagent(space, space.part_of[n], n), m) for n, m in moles.items() if m > 0]
    else:
        # One resin and one hardener need no equivalent weights: the index says it all.
        portions = [part.portion(inputs) for part in parts]
        if any(len(portion.shares) != 1 for portion in portions):
            return {}
        index = _index(parts, portions)
        amounts = [
            (_reagent(space, part, next(iter(portion.shares))), amount)
            for part, portion, amount in zip(parts, portions, (1.0, index), strict=True)
        ]
    known = {reagent: amount for reagent, amount in amounts if reagent}
    return known if len(known) == len(amounts) and len({r.role for r in known}) == 2 else {}


def pair_results(name: str | None = None, outcome: str | None = None) -> PairResults:
    """As `blend_results`, for a campaign that mixes one resin with one hardener in each run.

    Raises CampaignError for any other campaign.
    """
    name, state, outcome = _open(name, outcome)
    space, outcomes = state.settings.space, state.settings.outcomes
    parts = space.network_parts
    if not parts or any(part.is_blend for part in parts):
        raise CampaignError(f"{name} has no resin × hardener pairs.", "Name another, or a table.")
    rows = []
    for run in state.measured(outcome):
        portions = [part.portion(state.inputs(run)) for part in parts]
        names = [next(iter(portion.shares)) for portion in portions]
        resin, hardener = (part.structure(name) for part, name in zip(parts, names, strict=True))
        if resin and hardener and isinstance(value := run.values[outcome], float):
            index = _index(parts, portions)
            rows.append(
                PairResult(names[0], names[1], resin, hardener, value, run.source, 1 / index)
            )
    resins, hardeners = (
        {name: smiles for name in part.offered if (smiles := part.structure(name))}
        for part in parts
    )
    return PairResults(name, outcome, outcomes[outcome].unit, resins, hardeners, rows)
