"""Goals, and the phases that pursue them."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from campaign import limits
from campaign.domain import Outcome
from campaign.domain.goal import Direction, Goal, Window, directions, windows
from campaign.errors import CampaignError, choices_hint
from campaign.spec.data_sheet import figure
from campaign.spec.values import AnyCase, Name, Number, Positive, lower_case, with_decimal_point
from campaign.tables.numbers import split_unit
from campaign.yaml_file import Strict, invalid

Strategy = Literal["random", "optimize", "explore", "steer", "meet"]
AIMED = ("optimize", "steer", "meet")
"""The strategies that pursue a goal."""
STRATEGY_OF_OPTION = {
    "spread": "random",
    "engine": "optimize",
    "kernel": "explore",
    "filter": "steer",
}
SPELLINGS: dict[str, Direction] = {
    **dict.fromkeys(("max", "maximize", "maximise", "maximum"), "max"),
    **dict.fromkeys(("min", "minimize", "minimise", "minimum"), "min"),
    "extremes": "extremes",
}


AIM_FORMS = (
    "max, min, extremes; a window: [80, 100], 80..100, 125.., >= 125, {min: 125}; or a level."
)
NOT_A_GOAL = (
    "A goal is max, min, extremes, a window from low to high such as [80, 100] or 80..100, "
    "or a limit such as {min: 125} or 125.. (at least) and {max: 90} or ..90 (at most)."
)


def _typed_ends(value: Any) -> Any:
    """A window in any of its spellings as a list of its ends. Anything else comes back as it is."""
    if isinstance(value, str | int | float):
        text = re.sub(r"^\s*<=?", "..", str(value))
        return re.sub(r"^\s*>=?(.*)", r"\1..", text).split("..")
    if isinstance(value, dict) and set(map(lower_case, value)) <= {"min", "max"}:
        by_key = {lower_case(key): end for key, end in value.items()}
        return [by_key.get("min"), by_key.get("max")]
    return value


def parse_aim(value: Any) -> Direction | Window:
    """One aim as it is written, in any of the forms of `AIM_FORMS`. Raises ValueError.

    Ends that are no rising pair of numbers are kept as words, for `resolve_aim` to check.
    """
    if isinstance(value, Window):
        return value
    if isinstance(value, str) and (direction := SPELLINGS.get(lower_case(value))):
        return direction
    ends = _typed_ends(value)
    if not isinstance(ends, list | tuple) or len(ends) not in (1, 2):
        raise invalid(NOT_A_GOAL)
    first, last = (
        None if end in (None, "", "null") else str(end).strip() for end in (ends[0], ends[-1])
    )
    if first is None and last is None:
        raise invalid(NOT_A_GOAL)
    digits = with_decimal_point(first or "-inf"), with_decimal_point(last or "inf")
    with suppress(ValueError):
        low, high = map(float, digits)
        if low < high and (math.isfinite(low) or math.isfinite(high)):
            return Window(low, high)
    return Window(-math.inf, math.inf, (first, last))


def _with_units(ends: tuple[str | None, str | None], unit: str) -> Window:
    """A window whose ends have a unit, such as 25%.. or ..12 Pa·s."""
    stated = next((split_unit(end)[1] for end in reversed(ends) if end), "")
    try:
        low, high = (
            figure(end, unit, stated) if end else sign * math.inf
            for end, sign in zip(ends, (-1, 1), strict=True)
        )
    except CampaignError as error:
        raise ValueError(f"{error} {NOT_A_GOAL}") from None
    if low >= high:
        raise ValueError(NOT_A_GOAL)
    return Window(low, high)


def resolve_aim(outcome: Outcome, aim: Direction | Window) -> Direction | Window:
    """An aim checked against its outcome, with a rating's levels turned into positions.

    A quantity counts as an outcome in its unit. Raises ValueError if the aim does not suit it.
    """
    if not isinstance(aim, Window):
        return aim
    if not outcome.levels:
        return _with_units(aim.levels, outcome.unit) if aim.levels else aim
    by_spelling = {level.casefold(): level for level in outcome.levels}
    typed = [f"{end:g}" if isinstance(end, float) else end for end in aim.ends]
    for word in filter(None, typed):
        if word.casefold() not in by_spelling:
            raise ValueError(
                f"'{word}' is not one of its levels. {choices_hint(word, outcome.levels)}"
            )
    first, last = (word and by_spelling[word.casefold()] for word in typed)
    low = outcome.levels.index(first) if first else -math.inf
    high = outcome.levels.index(last) if last else math.inf
    if low > high:
        raise ValueError(f"{first} is above {last}. List the lower level first.")
    return Window(low, high, (first, last), len(outcome.levels))


def _plain_aim(aim: Any) -> Any:
    return list(aim.ends) if isinstance(aim, Window) else aim


Aim = Annotated[
    Any,
    PlainValidator(parse_aim),
    PlainSerializer(_plain_aim),
    WithJsonSchema({"type": ["string", "number", "array", "object"], "description": AIM_FORMS}),
]


def plain_goal(goal: Goal) -> dict[str, Any]:
    """A goal as JSON values: each aim is a direction, or the two ends of a window."""
    return {name: _plain_aim(aim) for name, aim in goal.items()}


class Until(Strict):
    """A phase ends when any one of these holds."""

    no_gain: bool = False
    reached: dict[Name, Number] = {}
    error_below: dict[Name, Positive] = {}

    @model_validator(mode="before")
    @classmethod
    def _bare_word(cls, data: Any) -> Any:
        return {data: True} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not (self.no_gain or self.reached or self.error_below):
            raise invalid("until: needs no_gain, reached: or error_below:.")
        return self


class Phase(Strict):
    """One stage of the plan: a strategy, perhaps with its own goal, and when it ends."""

    name: Name | None = None
    strategy: Annotated[Strategy, AnyCase]
    runs: Annotated[int, Field(ge=1)] | None = None
    until: Until | None = None
    goal: dict[Name, Aim] = {}
    engine: Annotated[Literal["builtin", "ax"], AnyCase] = "builtin"
    pool: Annotated[int, Field(ge=1, le=limits.POOL)] | None = None
    spread: bool | None = None
    kernel: Annotated[Literal["rbf", "linear"], AnyCase] = "rbf"
    filter: Annotated[Literal["probability", "kernel_ridge"], AnyCase] = "probability"

    @model_validator(mode="before")
    @classmethod
    def _other_spellings(cls, data: Any) -> Any:
        if isinstance(data, dict):
            data = data | {
                k: "optimize" for k, v in data.items() if v == "optimise" and k != "name"
            }
            if re.fullmatch(r"1e\d", str(data.get("pool"))):
                data["pool"] = int(float(data["pool"]))
        return data

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        for key, strategy in STRATEGY_OF_OPTION.items():
            if getattr(self, key) != Phase.model_fields[key].default and self.strategy != strategy:
                raise invalid(f"{key} is an option of the strategy {strategy}. Remove it.", key)
        return self


def is_specification(goal: Goal, outcomes: Collection[str]) -> bool:
    """Whether the goal has limits on several of the `outcomes`."""
    return sum(name in outcomes for name in windows(goal)) > 1


def strategy_for(goal: Goal, outcomes: Collection[str]) -> Strategy:
    """The default strategy for a goal.

    It is optimize for a direction, meet for a specification, steer for one window, else explore.
    """
    if directions(goal):
        return "optimize"
    return "meet" if is_specification(goal, outcomes) else "steer" if goal else "explore"
