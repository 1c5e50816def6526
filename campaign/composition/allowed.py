"""Whether formulations keep to a space's bounds and limits. Nothing else decides that."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from campaign.composition.columns import Column, is_known, lookup, negated, quotient, where
from campaign.composition.composition import Composition
from campaign.composition.sides import nearest_listed
from campaign.domain import AtMost, Inputs, Limit, Part, Portion, SearchSpace, SumLimit, Variable

ROUNDING = 1e-9


@dataclass(frozen=True)
class Precision:
    """How exactly a formulation must keep to a bound.

    A value may pass a bound by `tolerance`, a fraction of it. Bounds that leave less room than two
    steps of the balance, `step_g`, hold to one step. No dose may be under `least_g`.
    """

    tolerance: float = 0.0
    step_g: float = 0.0
    least_g: float = 0.0

    def slack(self, room: Column, step: Column) -> Column:
        """How far bounds that leave this `room` give, if the balance moves a value by `step`."""
        return where(room < 2 * step, step, 0.0)

    def is_within(self, value: Column, low: Column, high: Column, slack: Column = 0.0) -> Column:
        """Whether the value keeps to the bounds."""
        slack, part = slack + ROUNDING, self.tolerance + ROUNDING
        return (value >= low - part * abs(low) - slack) & (value <= high + part * abs(high) + slack)


AS_MADE = Precision(tolerance=0.02)
"""For a run that was made, with its small errors of weighing."""


def _all(conditions: Iterable[Column]) -> Column:
    found = True
    for each in conditions:
        found = found & each
    return found


def _setting_is_allowed(variable: Variable, value: Any, precision: Precision) -> Column:
    if value is None:
        return False
    if variable.is_label:
        return lookup(value, lambda label: label in variable.values)
    return precision.is_within(value, *variable.span)


def blend_is_allowed(
    part: Part,
    sums: Iterable[SumLimit],
    shares: Mapping[Any, Column],
    part_g: Column,
    precision: Precision,
) -> Column:
    """Whether a blend's shares keep to its bounds and `sums`, if the part weighs `part_g`."""
    step = quotient(precision.step_g * part.share_spread, part_g, by_zero=0.0)
    step = where(is_known(step), step, 0.0)
    met = [sum(share > 0 for share in shares.values()) <= (part.max_components or len(shares))]
    for name, each in part.ingredients.items():
        share, (least, most) = shares.get(name, 0.0), part.share_ranges[name]
        slack = precision.slack(most - least, step)
        if each.least:
            met.append(share > 0)
        if not each.most:
            met.append(share == 0)
        elif each.least or each.most < 1:
            met.append(precision.is_within(share, each.least, each.most, slack))
    for limit in (each for each in sums if each.weights.keys() <= part.ingredients.keys()):
        total = sum(weight * shares.get(name, 0.0) for name, weight in limit.weights.items())
        slack = precision.slack(
            limit.high - limit.low, max(map(abs, limit.weights.values())) * step
        )
        met.append(precision.is_within(total, limit.low, limit.high, slack))
    return _all(met)


def _amount_is_allowed(part: Part, portion: Portion, precision: Precision) -> Column:
    name = next(iter(portion.shares), "") if part.is_choice else next(iter(part.ingredients))
    spans = {each: part.ingredients[each].dose.span for each in part.offered}
    low, high = (lookup(name, lambda n, end=end: spans.get(n, part.span)[end]) for end in (0, 1))  # type: ignore[misc]
    is_offered = lookup(name, lambda each: each in spans) if part.is_choice else bool(spans)
    return is_offered & precision.is_within(portion.amount, low, high)


def presence(rule: AtMost, portions: Sequence[Portion]) -> list[Column]:
    """For each of the rule's groups, whether a run has something of it."""
    return [
        negated(
            _all(
                negated(lookup(name, lambda n, g=group: n in g) & (share * portion.amount > 0))  # type: ignore[misc]
                for portion in portions
                for name, share in portion.shares.items()
                if not isinstance(name, str) or name in group
            )
        )
        for group in rule.groups
    ]


def limited_value(limit: Limit, batch: Composition) -> Column:
    """What a limit's bounds apply to: its subject, or the ratio of that to the nearest listed."""
    value = limit.of(batch)
    return value / nearest_listed(limit.listed, value, value) if limit.listed else value


def keeps_limit(limit: Limit, batch: Composition, precision: Precision) -> Column:
    """Whether a batch keeps to a limit on a quantity. One whose grams are unknown does."""
    step = precision.step_g * limit.per_gram(batch) if limit.per_gram else 0.0
    slack = precision.slack(limit.high - limit.low, step)
    is_kept = precision.is_within(limited_value(limit, batch), limit.low, limit.high, slack)
    return is_kept | negated(is_known(batch.total_g))


def _conditions(
    space: SearchSpace, portions: Sequence[Portion], batch: Composition, precision: Precision
) -> Iterator[Column]:
    for name, variable in space.variables.items():
        if not variable.observed:
            yield _setting_is_allowed(variable, batch.given[name], precision)
    for part, portion, doses in zip(space.parts, portions, batch.doses, strict=True):
        is_fit = _amount_is_allowed(part, portion, precision)
        if part.is_blend:
            part_g = batch.part_g(part)
            is_fit = is_fit & blend_is_allowed(
                part, space.sum_limits, portion.shares, part_g, precision
            )
        is_short = batch.part_g(part) < precision.step_g * (1 - ROUNDING)
        for name, grams in doses.items() if precision.least_g and not part.is_additive else ():
            is_used = portion.shares[name] > 0
            is_short = is_short | (is_used & (grams < precision.least_g * (1 - ROUNDING)))
        is_fit = is_fit & negated(is_short)
        yield where(portion.amount == 0, part.optional, is_fit)
    for rule in space.at_most:
        yield sum(presence(rule, portions)) <= rule.count
    for limit in space.limits:
        yield keeps_limit(limit, batch, precision)


def keeps_rules(
    space: SearchSpace, portions: Sequence[Portion], batch: Composition, precision: Precision
) -> Column:
    """Whether each run keeps to every bound, constraint and limit of the space.

    `portions` are the runs' shares and amounts, and `batch` their grams and settings. A table of
    candidates is not checked.
    """
    return _all(_conditions(space, portions, batch, precision))


def broken_limits(
    batch: Composition | None, limits: Iterable[Limit], step_g: float = 0.0
) -> list[Limit]:
    """Those of the `limits` that a batch breaks, on a balance of this step; none with no batch."""
    precision = Precision(step_g=step_g)
    return [each for each in limits if batch and not keeps_limit(each, batch, precision)]


def is_allowed(space: SearchSpace, inputs: Inputs) -> bool:
    """Whether a run that was made keeps to the space's rules, each to within 2 %."""
    portions = space.portions(inputs)
    batch = Composition.solved(space, portions, given=inputs)
    return keeps_rules(space, portions, batch, AS_MADE)
