"""Runs asked for with a strategy or a goal of their own, or with some inputs held."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, get_args

from pydantic import ValidationError

from campaign.api.swaps import checked_swaps, why_swapped
from campaign.domain import Experiment, Inputs, SearchSpace, Variable
from campaign.errors import CampaignError, about
from campaign.exchange.typed import (
    chosen_material,
    known_name,
    number_in,
    typed_amount,
    typed_setting,
)
from campaign.ledger import State
from campaign.remedies import IN_CAMPAIGN_FILE, Message, Remedy
from campaign.spec import Phase
from campaign.spec.checks import check_phase
from campaign.spec.plan import AIMED, Strategy, parse_aim, plain_goal, strategy_for
from campaign.spec.settings import resolved_goal


def requested_phase(state: State, strategy: str | None, goal: Mapping[str, Any] | None) -> Phase:
    """The phase that `next --strategy --goal` asks for.

    With no goal given, it takes the first that suits the strategy: the open phase's, the file's, or
    another phase's.
    """
    settings = state.settings
    names = [*settings.outcomes, *settings.quantities]
    try:
        aims = {known_name(n, names, "an outcome"): parse_aim(a) for n, a in (goal or {}).items()}
        aims = dict(resolved_goal(settings.outcomes, settings.space, aims))
        chosen = strategy or strategy_for(aims, settings.outcomes)
        phase = Phase.model_validate({"strategy": chosen, "goal": aims})
        if not aims and phase.strategy in AIMED:
            later = [settings.plan[position].goal for position in state.open_phases]
            for fallback in filter(None, [*later[:1], settings.goal, *later, settings.main_goal]):
                with suppress(ValueError):
                    check_phase(settings, found := phase.model_copy(update={"goal": fallback}))
                    return found
        check_phase(settings, phase)
    except ValidationError:
        hint = f"Choose from: {', '.join(get_args(Strategy))}."
        raise CampaignError(f"'{strategy}' is not a strategy.", hint, field="strategy") from None
    except ValueError as error:
        aim = "80..100" if str(strategy).lower() in ("steer", "meet") else "max"
        hint = Message("For example, ", Remedy("goal", example=f"{names[0]}={aim}"), ".")
        raise CampaignError(str(error), hint, field="goal") from None
    return phase


def _check_offered(name: str, value: float, variables: list[Variable], may_be_zero: bool) -> None:
    def offers(each: Variable) -> bool:
        if each.values:
            return any(math.isclose(value, listed) for listed in each.values)
        steps = (value - each.low) / each.step if each.step else 0
        return each.low - 1e-9 <= value <= each.high + 1e-9 and abs(steps - round(steps)) < 1e-6

    def in_words(each: Variable) -> str:
        steps = f" in steps of {each.step:g}" if each.step else ""
        return ", ".join(f"{v:g}" for v in each.values) or f"{each.low:g} to {each.high:g}{steps}"

    if not (any(map(offers, variables)) or (may_be_zero and value == 0)):
        raise CampaignError(
            f"{name} = {value:g} is outside its bounds or between its steps: "
            f"{' or '.join(map(in_words, variables))}.",
            Message("Set it within them, or widen them ", IN_CAMPAIGN_FILE, "."),
        )


def _held_value(space: SearchSpace, name: str, typed: Any) -> float | str:
    if variable := space.variables.get(name):
        if variable.observed:
            raise CampaignError(
                f"{name} is observed, and never chosen.",
                Message(
                    "To note what it was, ",
                    Remedy("actual", example=f"{name}=VALUE", command="record ID"),
                    ".",
                ),
            )
        if isinstance(value := typed_setting(name, variable, typed), str):
            return known_name(value, variable.values, f"a value of {name}")
        _check_offered(name, value, [variable], False)
    elif part := space.amounts.get(name):
        _check_offered(name, value := typed_amount(part, typed), list(part.doses), part.optional)
    elif part := next((p for p in space.parts if p.is_choice and p.name == name), None):
        return chosen_material(space, part, str(typed))
    else:
        share = space.part_of[name].ingredients[name]
        _check_offered(
            name, value := number_in(typed, "share"), [Variable(share.least, share.most)], False
        )
    return value


def _is_near(planned: Any, held: Any) -> bool:
    """As nearly as a balance allows."""
    if isinstance(held, str) or planned is None:
        return bool(planned == held)
    return math.isclose(planned, held, rel_tol=2e-3, abs_tol=2e-3)


@dataclass(frozen=True)
class Request:
    """What `next` was asked for beyond the plan: a `phase`, `held` inputs, or a run to `repeat`.

    `swaps` has the materials that change in that repeat: the new one by the old.
    """

    phase: Phase | None
    held: Inputs
    repeat: Experiment | None
    swaps: dict[str, str]

    @classmethod
    def of(
        cls,
        state: State,
        strategy: str | None,
        goal: Mapping[str, Any] | None,
        held: Mapping[str, Any],
        repeat: int | str | None,
        swap: Mapping[str, str],
    ) -> "Request":
        """Check what the user typed.

        Raises CampaignError for an unknown name or a value not on offer.
        """
        space = state.settings.space
        named = {known_name(name, space.inputs, "an input here"): v for name, v in held.items()}
        phase = requested_phase(state, strategy, goal) if strategy or goal else None
        for name, typed in named.items():
            with about(name):
                named[name] = _held_value(space, name, typed)
        if repeat is not None:
            return cls(phase, named, run := state.find(repeat), checked_swaps(state, run, swap))
        if swap:
            hint = Message(Remedy("repeat", example="ID"), ".")
            raise CampaignError("A swap changes an earlier run: say which.", hint, field="swap")
        return cls(phase, named, None, {})

    def is_answered_by(self, run: Experiment) -> bool:
        """Whether a waiting run is what was asked for, so that asking twice adds no second one."""
        if self.repeat and self.swaps:
            return run.why == why_swapped(self.repeat, self.swaps)
        if self.repeat:
            return run.repeat_of == self.repeat.id
        if (phase := self.phase) and (
            run.phase
            or run.strategy != phase.strategy
            or plain_goal(run.asked) != plain_goal(phase.goal)
        ):
            return False
        return all(_is_near(run.planned.get(name), value) for name, value in self.held.items())

    def joining(self, state: State, batch: Sequence[Experiment]) -> "Request":
        """This request for further runs of `batch`, with its `per: batch` settings held too."""
        last = next(
            (state.inputs(run, planned=True) for run in reversed(batch) if run.is_suggested), {}
        )
        shared = {}
        for name, variable in state.settings.space.variables.items():
            if last and variable.per_batch:
                with suppress(CampaignError):  # an edit may have ruled its value out
                    shared[name] = _held_value(state.settings.space, name, last[name])
        return replace(self, held=shared | self.held)
