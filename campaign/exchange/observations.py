"""Results as they are typed, or stand in the cells of a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from campaign.domain import Observation, Outcome
from campaign.domain.observation import UNMEASURABLE, Sign
from campaign.errors import CampaignError
from campaign.exchange.typed import known_name, number_in
from campaign.tables import cell_text
from campaign.tables.table import GAPS

SIGNS: dict[str, Sign] = {">": ">", "≥": ">", "＞": ">", "<": "<", "≤": "<", "＜": "<"}
LIMIT = re.compile(rf"\s*([{''.join(SIGNS)}])=?\s*(\S.*)", re.DOTALL)


def checked_plausible(name: str, outcome: Outcome, value: float) -> float:
    """The value of the outcome `name`, if it is plausible and suits its scale.

    Otherwise raises a CampaignError, which suggests a slipped decimal point where that would fit.
    """
    if outcome.scale == "log" and value <= 0:
        raise CampaignError(
            f"{name} = {value:g} has no logarithm, and its scale is log.",
            "If it was too small to measure, write the limit, such as <0.1. Else change scale:.",
        )
    bounds = outcome.plausible
    if bounds and not bounds[0] <= value <= bounds[1]:
        shifted = (value * 10.0**power for power in (-1, 1, -2, 2, -3, 3))
        likely = next((each for each in shifted if bounds[0] <= each <= bounds[1]), None)
        guess = "" if likely is None else f"Did you mean {likely:g}? "
        raise CampaignError(
            f"{name} = {value:g} is outside the plausible range, {bounds[0]:g} to {bounds[1]:g}.",
            f"{guess}If it is right, widen plausible: in the campaign file.",
        )
    return value


def split_sign(value: Any) -> tuple[Sign, Any]:
    """'>240' as ('>', '240')."""
    found = LIMIT.fullmatch(value) if isinstance(value, str) else None
    return (SIGNS[found[1]], found[2]) if found else ("", value)


def is_unmeasurable(value: Any) -> bool:
    """Whether a typed value or a cell says that the test could not be run."""
    return isinstance(value, str) and value.strip().casefold() in (UNMEASURABLE, "not measurable")


def _ratings(name: str, outcome: Outcome, value: Any) -> list[str]:
    """One level, or several with semicolons between them."""
    text, levels = cell_text(value), {level.casefold(): level for level in outcome.levels}
    words = [text] if text.casefold() in levels else [word.strip() for word in text.split(";")]
    for word in (word for word in words if word.casefold() not in levels):
        listed = f"Give one of its levels: {', '.join(outcome.levels)}."
        if LIMIT.fullmatch(word):
            raise CampaignError(f"{name} is a rating, so '{word}' cannot be a limit on it.", listed)
        raise CampaignError(
            f"'{word}' is not a level of {name}.", f"{listed} Or add it to levels:."
        )
    return [levels[word.casefold()] for word in words]


def observation_of(name: str, outcome: Outcome, said: Sequence[tuple[Sign, Any]]) -> Observation:
    """From each specimen's sign and its value: a number in the outcome's unit, or else a word."""
    signs, values = [sign for sign, _ in said], [value for _, value in said]
    if any(unmeasurable := list(map(is_unmeasurable, values))):
        if not all(unmeasurable):
            raise CampaignError(
                f"{name} has a value, and is unmeasurable too.", "Keep one of the two."
            )
        return Observation(unmeasurable=True, method=outcome.method)
    if outcome.levels:
        ratings = [level for value in values for level in _ratings(name, outcome, value)]
        return Observation(ratings=ratings, method=outcome.method)
    if {">", "<"} <= set(signs):
        raise CampaignError(f"{name} is both above and below a limit.", "Check the signs.")
    numbers = [checked_plausible(name, outcome, value) for value in values]
    return Observation(numbers, signs if any(signs) else [], method=outcome.method)


def _typed_specimen(outcome: Outcome, value: Any) -> tuple[Sign, Any]:
    if outcome.levels or is_unmeasurable(value):
        return "", value
    if isinstance(value, str) and value.strip().casefold() in GAPS:
        raise CampaignError(
            f"'{value}' is not a number.",
            "If the test could not be run, write unmeasurable. If it is still to come, leave it "
            "out.",
        )
    sign, rest = split_sign(value)
    if isinstance(rest, str) and not any(map(str.isdigit, rest)):
        raise CampaignError(
            f"'{value[:40]}' is not a number.",
            'Write it like 130.8. A limit is written like ">240", and a test that could not be run '
            "as unmeasurable.",
        )
    return sign, number_in(rest, outcome.unit)


def typed_observations(
    outcomes: Mapping[str, Outcome], values: Mapping[str, Any]
) -> dict[str, Observation]:
    """Typed results as observations, by the outcomes' own names; else CampaignError.

    `values` maps outcomes, in any letter case, to a value or a list of specimens. A value is a
    number, or text such as '130,8 °C', '>240', 'unmeasurable' or a level.
    """
    given: dict[str, list[Any]] = {}
    for typed, value in values.items():
        name = known_name(typed, outcomes, "an outcome of this campaign")
        is_several = isinstance(value, Iterable) and not isinstance(value, str)
        given.setdefault(name, []).extend(value if is_several else [value])
    found = {}
    for name, specimens in given.items():
        if not specimens:
            raise CampaignError(f"{name} has no value.", "Give at least one.")
        outcome = outcomes[name]
        found[name] = observation_of(
            name, outcome, [_typed_specimen(outcome, each) for each in specimens]
        )
    return found
