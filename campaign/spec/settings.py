"""The whole campaign file, and the checks that span its parts."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from campaign import limits
from campaign.errors import choices_hint
from campaign.spec.plan import Aim, Goal, Phase, directions, strategy_for, windows
from campaign.spec.space import Bench, SpaceSpec
from campaign.spec.values import AnyCase, Listed, Name, Number, Positive
from campaign.units import same_unit
from campaign.yaml_file import Strict, invalid

RESERVED = ("id", "status", "strategy", "cost")
OPENING_RUNS = 5
PLAUSIBLE_TG = {"°C": (-150.0, 500.0), "K": (120.0, 780.0)}


class Outcome(Strict):
    unit: str = ""
    plausible: tuple[Number, Number] | None = None
    method: Annotated[str | None, AnyCase] = None
    useful_gain: Positive | None = None
    model: str = "gp"

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.plausible and self.plausible[0] >= self.plausible[1]:
            raise invalid("plausible runs from low to high. Swap them.", "plausible")
        return self


class Settings(Strict):
    seed: Annotated[int, Field(ge=0)] = 0
    space: SpaceSpec
    bench: Bench = Field(default_factory=Bench)
    outcomes: Annotated[
        dict[Name, Outcome], Listed, Field(min_length=1, max_length=limits.OUTCOMES)
    ]
    goal: dict[Name, Aim] = {}
    phases: list[Phase] = []

    @field_validator("outcomes")
    @classmethod
    def _tg_defaults(cls, outcomes: dict[str, Outcome]) -> dict[str, Outcome]:
        for name, outcome in outcomes.items():
            unit = outcome.unit or "°C"
            for scale, usual in PLAUSIBLE_TG.items():
                if name.lower() == "tg" and same_unit(unit, scale):
                    filled = {"unit": unit, "plausible": outcome.plausible or usual}
                    outcomes[name] = outcome.model_copy(update=filled)
        return outcomes

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._check_names()
        self._check_bench()
        if self.space.max_cost is not None:
            self._check_prices("space", "max_cost")
        if not self.goal and not self.phases:
            first = next(iter(self.outcomes))
            raise invalid(f"Say what to aim for, such as 'goal: {{{first}: max}}'.", "outcomes")
        self.check_goal(self.goal, "goal")
        for position, phase in enumerate(self.phases):
            self.check_phase(phase, "phases", position)
            if self.phase_names.count(self.phase_names[position]) > 1:
                raise invalid("Two phases have this name. Rename one.", "phases", position)
            if not (phase.runs or phase.until) and position < len(self.phases) - 1:
                raise invalid("This phase never ends. Give it runs: or until:.", "phases", position)
        return self

    def _check_names(self) -> None:
        space = self.space
        groups: dict[tuple[str, ...], Any] = {
            ("space", "components"): space.components,
            ("space", "variables"): space.variables,
            ("space", "additives"): space.additives,
            ("outcomes",): self.outcomes,
        }
        seen = {*space.shelves, *space.resins, *space.hardeners}
        for keys, names in groups.items():
            for name in names:
                if name.lower() in RESERVED or name in seen:
                    raise invalid(f"The name '{name}' is taken. Choose another.", *keys, name)
                seen.add(name)

    def _check_bench(self) -> None:
        bench = self.bench
        for name, additive in self.space.additives.items():
            if bench.steps(bench.batch_g * additive.wt_percent / 100) == 0:
                raise invalid(f"The balance cannot weigh so little {name}. Raise batch_g.", "bench")
        needed = max(1, sum(part.min > 0 for part in self.space.components.values()))
        if needed * max(1, bench.dose_steps) > self.free_steps:
            raise invalid(
                "The batch is too small to hold the least dose of each required component. "
                "Raise batch_g or lower min_dose_g.",
                "bench",
            )

    def _check_prices(self, *keys: str | int) -> None:
        if self.space.kind is None:
            raise invalid("Only a mixture or pairs have a cost.", *keys)
        if missing := self.space.unpriced:
            raise invalid(f"Cost needs a price: (per kg) for {', '.join(missing)}.", *keys)

    def check_goal(self, goal: Goal, *keys: str | int) -> None:
        for name in goal:
            if name == "cost":
                self._check_prices(*keys)
            elif name not in self.outcomes:
                hint = choices_hint(name, [*self.outcomes, "cost"])
                raise invalid(f"'{name}' is not an outcome. {hint}", *keys, name)
        ways = directions(goal)
        if "extremes" in ways.values() and len(ways) > 1:
            raise invalid("extremes cannot be combined with another max or min.", *keys)
        if len(ways) > limits.GOALS:
            raise invalid(f"At most {limits.GOALS} goals at once. Make the rest limits.", *keys)

    def check_phase(self, phase: Phase, *keys: str | int) -> None:
        self.check_goal(phase.goal, *keys, "goal")
        goal = phase.goal or self.goal
        if phase.strategy == "optimize" and not directions(goal):
            raise invalid("optimize needs a goal of max, min or extremes.", *keys)
        if phase.strategy == "steer" and not windows(goal).keys() - {"cost"}:
            raise invalid("steer needs a window as its goal, such as 80..100.", *keys)
        if phase.engine == "ax" and "cost" in goal:
            raise invalid("Ax would model the cost, which is exact. Remove engine:.", *keys)
        if until := phase.until:
            for name in until.error_below.keys() - self.outcomes.keys():
                hint = choices_hint(name, self.outcomes)
                raise invalid(f"'{name}' is not an outcome. {hint}", *keys, "until")
            for name in until.reached:
                if goal.get(name) not in ("max", "min"):
                    raise invalid(
                        f"reached: needs a goal of max or min for {name}.", *keys, "until"
                    )
            if until.no_gain and not directions(goal).keys() - {"cost"}:
                raise invalid("no_gain needs an outcome to raise or lower.", *keys, "until")

    @property
    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    @property
    def plan(self) -> list[Phase]:
        return self.phases or [
            Phase(strategy="random", runs=OPENING_RUNS),
            Phase(strategy=strategy_for(self.goal)),
        ]

    @property
    def phase_names(self) -> list[str]:
        return [phase.name or str(position) for position, phase in enumerate(self.plan, 1)]

    @property
    def main_goal(self) -> Goal:
        """The goal that results are judged by: the file's, or else the first among the phases."""
        goals = [self.goal, *(phase.goal for phase in self.phases)]
        return self.goal or next(filter(directions, goals), None) or next(filter(None, goals), {})

    @property
    def additive_steps(self) -> dict[str, int]:
        return {
            name: self.bench.steps(self.bench.batch_g * additive.wt_percent / 100)
            for name, additive in self.space.additives.items()
        }

    @property
    def free_steps(self) -> int:
        """Balance steps in a batch, less the additives."""
        return self.bench.steps(self.bench.batch_g) - sum(self.additive_steps.values())

    def unit(self, name: str) -> str:
        if name in self.outcomes:
            return self.outcomes[name].unit
        return self.space.variables[name].unit if name in self.space.variables else "per kg"

    def titled(self, name: str) -> str:
        return f"{name} ({self.unit(name)})" if self.unit(name) else name
