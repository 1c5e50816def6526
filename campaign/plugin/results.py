"""A campaign's results, for a plugin to analyse."""

from dataclasses import dataclass, field

from campaign.api import Campaign, locate
from campaign.domain import Experiment, Part, Recipe, SearchSpace
from campaign.errors import CampaignError
from campaign.exchange.typed import known_name
from campaign.extensions.protocols import Role
from campaign.ledger import State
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


@dataclass(frozen=True)
class Reagent:
    """A resin or a hardener. `equivalent_weight` is the lot's, in g/eq; None if it is not known."""

    name: str
    smiles: str
    role: Role
    equivalent_weight: float | None


@dataclass(frozen=True)
class BlendResult:
    """One run's value. `equivalents` are moles of epoxy groups, or of what takes one, any scale."""

    run: str
    equivalents: dict[Reagent, float]
    value: float
    source: str
    """Empty for the lab's own."""


@dataclass(frozen=True)
class BlendResults:
    """A campaign that is no epoxy with structures has an empty `shelf` and no `rows`."""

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
    """Whether there is any for a reading command to take when none is named."""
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
    """The resins and hardeners of each run with a number for this outcome, so not '>240'.

    By default of the campaign that a reading command takes, and its `tg` or first outcome.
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
    low, high = sorted(map(space.indexed.stated, space.indexed.span))
    others = [each for each in space.inputs if each not in modelled]
    return BlendResults(
        name, outcome, unit, list(filter(None, shelf)), rows, undescribed, others, (low, high)
    )


def _reagent(space: SearchSpace, part: Part, name: str) -> Reagent | None:
    """None for a material with no structure."""
    takers, epoxy = space.moles_per_gram.get(name, (0.0, 0.0))
    if not (smiles := part.structure(name) if part.role else part.materials[name].smiles):
        return None
    role = part.role or ("resin" if epoxy else "hardener")
    return Reagent(name, smiles, role, 1 / (takers + epoxy) if takers + epoxy > 0 else None)


def _equivalents(state: State, run: Experiment, parts: tuple[Part, Part]) -> dict[Reagent, float]:
    """Empty where something that reacts has no structure, or is in an unknown amount."""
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
        index = portions[parts[1] is state.settings.space.indexed].amount
        amounts = [
            (_reagent(space, part, next(iter(portion.shares))), amount)
            for part, portion, amount in zip(parts, portions, (1.0, index), strict=True)
        ]
    known = {reagent: amount for reagent, amount in amounts if reagent}
    return known if len(known) == len(amounts) and len({r.role for r in known}) == 2 else {}


def pair_results(name: str | None = None, outcome: str | None = None) -> PairResults:
    """By default of the campaign that a reading command takes, and its `tg` or first outcome."""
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
            index = portions[parts[1] is space.indexed].amount
            rows.append(
                PairResult(names[0], names[1], resin, hardener, value, run.source, 1 / index)
            )
    resins, hardeners = (
        {name: smiles for name in part.offered if (smiles := part.structure(name))}
        for part in parts
    )
    return PairResults(name, outcome, outcomes[outcome].unit, resins, hardeners, rows)
