"""A law that a plugin adds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from campaign.extensions import declarations, registry
from campaign.laws.directions import amount_of
from campaign.laws.law import Coefficient, Law
from campaign.spaces.sampler import Sampler


@dataclass(frozen=True)
class MixingRule:
    """A plugin's law for the materials that it was given, in the unit that it declares."""

    name: str
    """In the chemist's words, to follow 'rests on'."""
    coefficients: Sequence[Coefficient]
    value: Callable[[Any, Any], Any]
    """From two PyTorch tensors, x and θ, to the outcome. Both have any leading shape. The last axis
    of x has each material's share of the mass and then `settings`, and that of θ
    has the coefficients."""
    level_sd: float
    """How far all of a lab's results usually lie from it together."""
    residual_sd: float
    """How far they usually differ from it besides."""
    scale: Literal["linear", "log"] = "linear"
    """With 'log', `value` and both errors are natural logarithms."""
    settings: Sequence[str] = ()
    """The variables or quantities that it needs too, such as 'index'. Without them it is unused."""


def _check(law: Law, rows: np.ndarray) -> None:
    errors = [law.level_sd, law.residual_sd, *(each.sd for each in law.coefficients)]
    if not all(0 < each < np.inf for each in errors) or law.scale not in ("linear", "log"):
        raise ValueError("its errors must be above 0, and its scale linear or log")
    mean, sd = law.unaided(law.tensor(rows))
    if mean.shape != (len(rows),) or not np.isfinite(mean + sd).all():
        raise ValueError("it must give one finite value for each formulation")


def plugin_law(space: Sampler, name: str) -> Law | None:
    """The plugin's law for this space, or None. Raises CampaignError if the plugin is broken."""
    spec = space.spec
    materials = {each.name: each for each in spec.materials.values()}
    with registry.naming_plugin_in_errors(declarations.Law, name):
        rule = registry.load(declarations.Law, name)(list(materials.values()))
        if rule is None or not all(
            each in spec.quantities and not spec.quantities[each].lacks for each in rule.settings
        ):
            return None
        columns = [amount_of(space, each) for each in [*materials, *rule.settings]]

        def inputs(rows: np.ndarray) -> np.ndarray:
            return np.nan_to_num(np.column_stack([each(rows) for each in columns]))

        errors = rule.level_sd, rule.residual_sd
        law = Law(
            rule.name, rule.scale, rule.coefficients, len(columns), inputs, rule.value, *errors
        )
        _check(law, space.probe_rows)
    return law
