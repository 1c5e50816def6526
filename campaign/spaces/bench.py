"""The arithmetic of the bench: shares, grams and prices. Inputs may be numbers or arrays."""

from collections.abc import Mapping
from typing import Any

from campaign.spec import Settings, SpaceSpec

Inputs = Mapping[str, Any]


def agent_weights(space: SpaceSpec) -> dict[str, float]:
    """Grams of each curing agent per mole of epoxy groups; 1 on a mass basis."""
    return {
        name: part.molar_mass / part.active_h / space.ratio
        if space.resin and part.molar_mass and part.active_h
        else 1.0
        for name, part in space.components.items()
    }


def masterbatch_weights(space: SpaceSpec) -> dict[str, float]:
    """Grams that one unit of each share stands for: the agent with its resin."""
    eew = space.resin.eew if space.resin else 0.0
    return {name: eew + weight for name, weight in agent_weights(space).items()}


def shares_from_grams(space: SpaceSpec, grams: Mapping[str, float]) -> dict[str, float]:
    moles = {name: grams.get(name, 0.0) / w for name, w in masterbatch_weights(space).items()}
    total = sum(moles.values())
    return {name: round(amount / total, 12) for name, amount in moles.items()}


def hardener_phr(space: SpaceSpec, inputs: Inputs) -> float | None:
    """Parts of hardener per hundred of resin, or None if an equivalent weight is unknown."""
    resin, hardener = space.resins.get(inputs["resin"]), space.hardeners.get(inputs["hardener"])
    if not (resin and resin.eew and hardener and hardener.ahew):
        return None
    return 100 * hardener.ahew / resin.eew / inputs.get("ratio", space.ratio)


def weigh(settings: Settings, inputs: Inputs) -> dict[str, float]:
    """Grams on the balance's grid that total the batch exactly; empty if they cannot be known."""
    space = settings.space
    if space.kind == "mixture":
        masses = {name: inputs[name] * w for name, w in masterbatch_weights(space).items()}
    elif space.kind == "pairs" and (phr := hardener_phr(space, inputs)):
        masses = {inputs["resin"]: 100.0, inputs["hardener"]: phr}
    else:
        return {}
    exact = {name: settings.free_steps * m / sum(masses.values()) for name, m in masses.items()}
    steps = {name: int(amount) for name, amount in exact.items()}
    by_remainder = sorted(exact, key=lambda name: steps[name] - exact[name])
    for name in by_remainder[: settings.free_steps - sum(steps.values())]:
        steps[name] += 1
    return {name: settings.bench.grams(n) for name, n in (steps | settings.additive_steps).items()}


def with_additives(space: SpaceSpec, price: Any) -> Any:
    extras = sum(a.wt_percent / 100 * (a.price or 0.0) for a in space.additives.values())
    return price * (1 - space.additive_share) + extras


def masterbatch_costs(space: SpaceSpec) -> dict[str, float]:
    """What each of `masterbatch_weights` costs, in price units times grams."""
    resin = space.resin.eew * (space.resin.price or 0.0) if space.resin else 0.0
    agents = agent_weights(space)
    return {name: resin + agents[name] * (c.price or 0.0) for name, c in space.components.items()}


def _ratio_of_sums(inputs: Inputs, top: Mapping[str, float], bottom: Mapping[str, float]) -> Any:
    return sum(inputs[n] * top[n] for n in top) / sum(inputs[n] * bottom[n] for n in bottom)


def pair_cost(space: SpaceSpec, resin_price: Any, hardener_price: Any, phr: Any) -> Any:
    return with_additives(space, (100 * resin_price + phr * hardener_price) / (100 + phr))


def cost(space: SpaceSpec, inputs: Inputs) -> Any:
    """Per kg of the whole mixture, or None if a price is missing."""
    if space.kind is None or space.unpriced:
        return None
    if space.kind == "mixture":
        price = _ratio_of_sums(inputs, masterbatch_costs(space), masterbatch_weights(space))
        return with_additives(space, price)
    if (phr := hardener_phr(space, inputs)) is None:
        return None
    prices = space.resins[inputs["resin"]].price, space.hardeners[inputs["hardener"]].price
    return None if None in prices else pair_cost(space, *prices, phr)


def agent_cost(space: SpaceSpec, inputs: Inputs) -> float | None:
    """Per kg of curing agent alone, or None if a price is missing."""
    if space.kind == "pairs":
        hardener = space.hardeners.get(inputs["hardener"])
        return hardener.price if hardener else None
    weights = agent_weights(space)
    costs = {n: weights[n] * c.price for n, c in space.components.items() if c.price is not None}
    return _ratio_of_sums(inputs, costs, weights) if costs and len(costs) == len(weights) else None
