"""A campaign's settings as domain values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from campaign.domain import (
    Bench,
    Goal,
    Limit,
    Observation,
    Outcome,
    Quantity,
    SearchSpace,
    describe_goal,
    directions,
    windows,
)
from campaign.domain.titles import Title, readable
from campaign.spec.checks import check_settings
from campaign.spec.directions import check_against_space
from campaign.spec.file import CampaignFile
from campaign.spec.plan import Phase, resolve_aim, strategy_for
from campaign.spec.premixes import shelf_materials
from campaign.spec.quantities import own_quantities
from campaign.spec.titles import check_titles, titles_of
from campaign.yaml_file import Keys, invalid

OPENING_RUNS = 5


def resolved_goal(
    outcomes: Mapping[str, Outcome], space: SearchSpace, goal: Goal, *keys: str | int
) -> Goal:
    """The goal with each aim checked against its outcome, as by `resolve_aim`.

    Raises the ValueError of `invalid`; `keys` lead to the goal in the file.
    """
    resolved = {}
    for name, aim in goal.items():
        try:
            unit = space.quantities[name].unit if name in space.quantities else ""
            resolved[name] = resolve_aim(outcomes.get(name) or Outcome(unit), aim)
        except ValueError as error:
            raise invalid(f"{name}: {error}", *keys, name) from None
    return resolved


def _with_ratios_in(goal: Goal, space: SearchSpace) -> SearchSpace:
    """The space with the goal's limit on its mix ratio in mind when a part is split."""
    if not ((ratio := space.mix_ratio) and (window := windows(goal).get(ratio.quantity))):
        return space
    listed = tuple(filter(window.contains, ratio.listed)) or ratio.listed
    low, high = max(ratio.low, window.low), min(ratio.high, window.high)
    return replace(space, mix_ratio=replace(ratio, low=low, high=high, listed=listed))


@dataclass(frozen=True)
class Settings:
    """What the campaign file says. Whatever its form was, `space` is parts and variables."""

    seed: int
    space: SearchSpace
    bench: Bench
    outcomes: Mapping[str, Outcome]
    goal: Goal
    phases: list[Phase]
    file: CampaignFile
    """The file as it was written, with its shelf and structures filled in."""
    titles: Mapping[str, Title]
    """By name. `title` and `term` read them."""

    @classmethod
    def of(cls, data: CampaignFile | Mapping[str, Any]) -> "Settings":
        """Check and build settings from a file whose shelf is inline, or from its plain values.

        Raises ValueError. `load_settings` reads a file that refers to others.
        """
        file = CampaignFile.model_validate(data)
        if isinstance(file.materials, str):
            raise invalid("The shelf has not been read.", "materials")
        shelf = shelf_materials(file.materials or {})
        outcomes = {name: each.to_domain(name) for name, each in file.outcomes.items()}
        space, bench = file.space.to_domain(shelf), file.bench.to_domain()
        own = own_quantities(file.quantities or {}, space, space.quantities)
        space = replace(space, quantities={**space.quantities, **own})
        check_titles(file, space)
        titles = titles_of(file, space)
        outcomes = {name: replace(each, term=titles[name].term) for name, each in outcomes.items()}
        for name, outcome in outcomes.items():
            check_against_space(name, outcome, space)
        goal = resolved_goal(outcomes, space, file.goal, "goal")
        space = _with_ratios_in(goal, space)
        phases = [
            phase.model_copy(
                update={"goal": resolved_goal(outcomes, space, phase.goal, "phases", i, "goal")}
            )
            for i, phase in enumerate(file.phases)
        ]
        settings = cls(file.seed, space, bench, outcomes, goal, phases, file, titles)
        check_settings(settings)
        return settings

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        """What a goal may name besides the outcomes. An outcome of the same name wins."""
        return {n: each for n, each in self.space.quantities.items() if n not in self.outcomes}

    @cached_property
    def computed(self) -> list[str]:
        """The quantities that can be computed, without inputs that no goal names."""
        space = self.space
        known = (name for name, each in self.quantities.items() if not each.lacks)
        return [n for n in known if n in self.reported or n not in (*space.inputs, *space.amounts)]

    @cached_property
    def reported(self) -> list[str]:
        """The quantities that sheets and tables show: the cost, the goals' and the lab's own."""
        named = [name for goal in [self.goal, *(p.goal for p in self.phases)] for name in goal]
        named += ["cost", *(self.file.quantities or ())]
        if ratio := self.space.mix_ratio:
            named.append(ratio.quantity)
        return [n for n, each in self.quantities.items() if n in named and not each.lacks]

    def exact_limits(self, goal: Goal) -> list[Limit]:
        """The limits on quantities that a run for this goal keeps to: its own, and the file's."""
        keys = {name: ("goal", name) for name in self.goal}
        return [
            Limit(
                name, self.quantities[name].of, window.low, window.high, keys.get(name, ("phases",))
            )
            for name, window in (windows(self.goal) | windows(goal)).items()
            if name in self.quantities
        ]

    def modelled(self, names: Iterable[str]) -> list[str]:
        """Those of a goal's names that are outcomes, and not quantities."""
        return [name for name in names if name in self.outcomes]

    @cached_property
    def plain(self) -> dict[str, Any]:
        """The settings as JSON values, which the ledger logs and `of` reads back."""
        return self.file.model_dump(mode="json", exclude_none=True, by_alias=True)

    def keys_of(self, name: str) -> Keys:
        """The keys that lead to where the file lists a material, part, amount or variable."""
        is_amount = name in self.space.amounts and name not in self.file.space.variables
        return self.file.space.keys_of(self.space.amounts[name].name if is_amount else name)

    def keys_of_material(self, name: str) -> Keys:
        """The keys that lead to a material's own values, or to the path of its shared shelf."""
        return (
            ("materials", self.space.materials[name].name)
            if self.file.materials
            else self.keys_of(name)
        )

    @property
    def learn_from(self) -> list[str]:
        """The campaigns and tables under `learn_from:`, each once."""
        return list(dict.fromkeys(self.file.learn_from or ()))

    @cached_property
    def plan(self) -> list[Phase]:
        """The file's phases; by default, an opening that covers the space and then the goal."""
        return self.phases or [
            Phase(strategy="random", runs=OPENING_RUNS, spread=True),
            Phase(strategy=strategy_for(self.goal, self.outcomes)),
        ]

    @cached_property
    def phase_names(self) -> list[str]:
        """The name of each phase of the plan. One with no name has its position, from 1."""
        return [phase.name or str(position) for position, phase in enumerate(self.plan, 1)]

    @property
    def main_goal(self) -> Goal:
        """The goal that results are judged by; empty if there is none.

        That is the file's, or else the first among the phases that raises or lowers something, or
        else the first among the phases.
        """
        if self.goal:
            return self.goal
        goals: list[Goal] = [phase.goal for phase in self.phases if phase.goal]
        preferred = [goal for goal in goals if directions(goal)] or goals
        return preferred[0] if preferred else {}

    def numbers(self, results: Mapping[str, Observation]) -> dict[str, float]:
        """A run's results as one number each, by `Outcome.number`, without unmeasurable ones."""
        found = {n: self.outcomes[n].number(r) for n, r in results.items() if n in self.outcomes}
        return {name: number for name, number in found.items() if number is not None}

    def unit(self, name: str) -> str:
        """The unit of an outcome, an input or a quantity; empty if it has none."""
        if name in self.outcomes:
            return self.outcomes[name].unit
        return self.quantities[name].unit if name in self.quantities else self.space.unit(name)

    def _title(self, name: str) -> Title:
        if name not in self.titles and name in self.space.members:  # a material keeps its spelling
            return Title(name, name)
        return self.titles.get(name) or Title.of(readable(name))

    def title(self, name: str, *, unit: bool = True) -> str:
        """The heading of an input, outcome or quantity: 'Cure temperature (°C)' for cure_c.

        No two names of a campaign have the same, with their `unit` or without.
        """
        heading, its_unit = self._title(name).heading, self.unit(name)
        return f"{heading} ({its_unit})" if unit and its_unit else heading

    def term(self, name: str) -> str:
        """What a sentence calls an input, outcome or quantity: 'cure temperature', or 'Tg'."""
        return self._title(name).term

    def describe(self, inputs: Mapping[str, Any]) -> str:
        """A run in one line, as by `SearchSpace.describe`, with its settings by their titles."""
        return self.space.describe(inputs, self.term)

    def describe_goal(self, goal: Goal) -> str:
        """A goal in words, such as 'highest shear, Tg at least 125'."""
        return describe_goal(goal, self.term)
