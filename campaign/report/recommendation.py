"""Recommendations in words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from campaign.document import Block, Section, number
from campaign.domain import Goal, Recipe, describe_goal, windows
from campaign.report.sheet import amounts_grid, chemistry_lines, setting_lines
from campaign.report.words import counted, odds, predicted_in_words
from campaign.spec import Settings

if TYPE_CHECKING:
    from campaign.strategies.recommend import Recommendation


def assurance(goal: Goal, advice: "Recommendation") -> str:
    """Its chance, the weighing error that it tolerates, and the repeats that would confirm it."""
    said = []
    if limits := windows(goal):
        said.append(
            f"Its chance to meet every limit ({describe_goal(limits)}) is {odds(advice.chance)}."
        )
    elif advice.chance < 0.95:
        said.append(f"Its chance to work is {odds(advice.chance)}.")
    if advice.weighing_tolerance:
        said.append(f"It tolerates an error of {100 * advice.weighing_tolerance:g}% in each dose.")
    elif advice.weighing_tolerance == 0:
        said.append("It tolerates next to no weighing error: use a larger batch.")
    ids = ", ".join(map(str, advice.made_as))
    said.append(f"It was made as experiment {ids}." if ids else "It has not been made yet.")
    if advice.repeats:
        said.append(f"To confirm it, make {counted(advice.repeats, 'batch', 'batches')}.")
    else:
        said.append("It lies too near a limit, or past it, for repeats to confirm it.")
    return " ".join(said)


def _blocks(settings: Settings, advice: "Recommendation") -> Iterator[Block]:
    if advice.weigh_g:
        recipe = Recipe(settings.space, advice.weigh_g)
        yield amounts_grid(settings.bench, recipe)
        yield from chemistry_lines(recipe)
    elif settings.space.parts:
        yield f"Mix {advice.formulation}."
    yield from setting_lines(settings.space, advice.inputs)
    for name, predicted in advice.predicted.items():
        yield f"Predicted {name}: {predicted_in_words(predicted, settings.unit(name))}."
    if advice.cost is not None:
        yield f"Cost: {number(advice.cost)} per kg."
    yield assurance(settings.main_goal, advice)


def recommendation_sections(settings: Settings, found: Sequence["Recommendation"]) -> list[Section]:
    return [
        Section(f"{i}. {a.why.rstrip('.')}", list(_blocks(settings, a)))
        for i, a in enumerate(found, 1)
    ]
