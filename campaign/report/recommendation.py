"""Recommendations in words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from campaign.composition import Recipe
from campaign.document import Block, Section, odds
from campaign.domain import Goal, describe_goal, windows
from campaign.report.sheet import expectation_lines, setting_lines, weighing_blocks
from campaign.report.words import counted
from campaign.spec import Settings

if TYPE_CHECKING:
    from campaign.strategies.recommend import Recommendation


def assurance(goal: Goal, advice: "Recommendation") -> str:
    """Say how safe a recommendation is.

    That is its chance to meet the limits, the weighing error that it tolerates, whether it has been
    made, and how many batches would confirm it.
    """
    sentences = []
    if limits := windows(goal):
        sentences.append(
            f"Its chance to meet every limit ({describe_goal(limits)}) is {odds(advice.chance)}."
        )
    elif advice.chance < 0.95:
        sentences.append(f"Its chance to work is {odds(advice.chance)}.")
    if advice.weighing_tolerance:
        fixed = ", ".join(advice.fixed_parts)
        untested = f" (not tested for {fixed}, which you hold fixed)" if fixed else ""
        sentences.append(
            f"It tolerates an error of {100 * advice.weighing_tolerance:g}% in each dose{untested}."
        )
    elif advice.weighing_tolerance == 0:
        sentences.append("It tolerates next to no weighing error: use a larger batch.")
    ids = ", ".join(map(str, advice.made_as))
    sentences.append(f"It was made as experiment {ids}." if ids else "It has not been made yet.")
    if advice.repeats:
        sentences.append(f"To confirm it, make {counted(advice.repeats, 'batch', 'batches')}.")
    else:
        sentences.append("It lies too near a limit, or past it, for repeats to confirm it.")
    return " ".join(sentences)


def _blocks(settings: Settings, advice: "Recommendation") -> Iterator[Block]:
    if exact := Recipe.of(settings.space, advice.inputs):
        yield from weighing_blocks(settings.bench, exact.rounded(settings.bench))
    elif settings.space.parts:
        yield f"Mix {advice.formulation}."
    yield from setting_lines(settings.space, advice.inputs)
    yield from expectation_lines(settings, advice.predicted, advice.quantities)
    yield assurance(settings.main_goal, advice)


def recommendation_sections(settings: Settings, found: Sequence["Recommendation"]) -> list[Section]:
    """Give each recommendation a numbered section: its grams, predictions and assurance."""
    return [
        Section(f"{rank}. {advice.why.rstrip('.')}", list(_blocks(settings, advice)))
        for rank, advice in enumerate(found, 1)
    ]
