"""What moves an outcome: the model's effects, the LASSO equation, and blends that stand out."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from campaign.document import COLOURS, GREY, Block, Grid, Note, number
from campaign.remedies import Message, Remedy
from campaign.report.axis import Axis, shortened
from campaign.report.summary import Analysis, Summary
from campaign.report.words import counted, rough
from campaign.validation.effects import Effect, Lasso
from campaign.validation.findings import Synergies

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_EFFECTS, MOST_IN_BRIEF, MOST_TERMS, MOST_BLENDS = 12, 4, 10, 8


class _Interval(NamedTuple):
    mean: float
    low: float
    high: float


def _signed_size(effect: Effect) -> float:
    """Measure an effect so that halving counts as much as doubling, on a log scale."""
    return math.log(effect.factor) if effect.factor else effect.mean


def _largest(effects: Sequence[Effect], count: int) -> list[Effect]:
    return sorted(effects, key=lambda effect: -abs(_signed_size(effect)))[:count]


def _intervals(outcome: Axis, effects: Sequence[Effect]) -> list[_Interval]:
    """Return the effects in the outcome's unit, or on a log scale as factors."""
    changes = [_Interval(each.mean, each.low, each.high) for each in effects]
    if not outcome.is_log:
        return changes
    # Each change is the median result times (factor - 1), so the largest gives the median back.
    largest = _largest(effects, 1)[0]
    median = largest.mean / (largest.factor - 1) if largest.factor and largest.mean else math.inf
    return [_Interval(*(max(1 + end / median, 1e-9) for end in each)) for each in changes]


def _in_words(effect: Effect, unit: str) -> str:
    if effect.factor:
        return f"× {rough(effect.factor)}"
    sign = "+" if effect.mean > 0 else ""
    return f"{sign}{rough(effect.mean, 3)} {unit}".strip()


def brief_effects(analysis: Analysis, unit: str) -> Iterator[Block]:
    """Name the few largest effects that are clear of zero, once the model beats the mean."""
    clear = [effect for effect in analysis.effect_sizes if effect.low * effect.high > 0]
    if clear and analysis.beats_mean:
        listed = "; ".join(
            f"{each.input} {each.change}: {_in_words(each, unit)}"
            for each in _largest(clear, MOST_IN_BRIEF)
        )
        yield f"What moves it most: {listed}."


def _draw(figure: "Figure", outcome: Axis, effects: Sequence[Effect]) -> None:
    axes = figure.subplots()
    no_effect = 1 if outcome.is_log else 0
    axes.axvline(no_effect, color="k", lw=0.8)
    for place, (mean, low, high) in enumerate(_intervals(outcome, effects)):
        colour = GREY
        if low > no_effect:
            colour = COLOURS[0]
        elif high < no_effect:
            colour = COLOURS[1]
        axes.plot([low, high], [place, place], color=colour)
        axes.plot(mean, place, "o", color=colour)
    labels = [f"{shortened(each.input)}: {shortened(each.change)}" for each in effects]
    axes.set_yticks(range(len(effects)), labels)
    axes.set_ylim(len(effects) - 0.5, -0.5)
    if outcome.is_log:
        axes.set(xscale="log", xlabel=f"Factor by which {outcome.name} is multiplied")
    else:
        axes.set_xlabel(f"Change in {outcome.difference_title}")


def _model_effects(
    outcome: Axis, every_effect: Sequence[Effect], shares: Collection[str]
) -> Iterator[Block]:
    effects = sorted(_largest(every_effect, MOST_EFFECTS), key=lambda each: -_signed_size(each))
    times = "× " if outcome.is_log else ""
    rows = [
        [effect.input, effect.change, f"{times}{rough(mean, 3)}", f"{rough(low)} to {rough(high)}"]
        for effect, (mean, low, high) in zip(effects, _intervals(outcome, effects), strict=True)
    ]
    caption = "What the model expects of each change, averaged over the runs."
    if any(effect.input in shares for effect in effects):
        caption += " Percentage points of a share come from the rest of its blend, in proportion."
        caption += " Near a blend's best ratio, more of any of its materials makes it worse."
    if any(" to " not in each.change and each.input not in shares for each in effects):
        caption += " A choice is compared with the average of all choices."
    title = outcome.name if outcome.is_log else outcome.difference_title
    yield Grid(["Input", "Change", f"Effect on {title}", "95% interval"], rows, caption)
    caption = "The same effects. A grey one could be chance."
    yield outcome.plot("effects", caption, _draw, effects, height_in=0.7 + 0.2 * len(effects))


def _lasso(outcome: Axis, lasso: Lasso, shares: Collection[str]) -> Iterator[Block]:
    slopes = {term: slope for term, slope in lasso.slopes.items() if slope}
    weights = lasso.standardised
    fitted = f"ln({outcome.name})" if lasso.is_logarithm else outcome.name
    if len(slopes) > MOST_TERMS:
        largest = sorted(slopes, key=lambda term: -abs(weights[term]))[:MOST_TERMS]
        yield Grid(
            ["Term", "Coefficient", "Standardised"],
            [[term, rough(slopes[term], 3), f"{weights[term]:+.2f}"] for term in largest],
            Message(
                f"A linear fit (LASSO) of {fitted}: the largest of {len(slopes)} terms, "
                f"with an intercept of {number(lasso.intercept)}. For all, ",
                Remedy("json"),
                ".",
            ),
        )
    else:
        terms = "".join(
            f" {'-' if slope < 0 else '+'} {rough(abs(slope), 3)} × {term}"
            for term, slope in slopes.items()
        )
        yield f"A linear fit (LASSO): {fitted} = {number(lasso.intercept)}{terms}"
        listed = ", ".join(f"{term} {weights[term]:+.2f}" for term in slopes)
        yield f"Its standardised weights: {listed or 'all 0'}."
    conventions = []
    if any(term in shares for term in slopes):
        conventions.append("a share runs from 0 to 1")
    if any(term.startswith("[") for term in slopes):
        conventions.append("a term in square brackets is 1 for a run that has it, and otherwise 0")
    if outcome.levels:
        conventions.append(", ".join(f"{level} is {i}" for i, level in enumerate(outcome.levels)))
    if conventions:
        yield f"In this fit, {'; '.join(conventions)}."


def _synergy(outcome: Axis, synergy: Synergies, unit: str) -> Iterator[Block]:
    if not synergy.judged:
        yield "No blend can be set against its pure components: they were not all measured alone."
        return
    above = sum(blend.value > blend.component_value for blend in synergy.blends)
    noise = f"{rough(synergy.threshold)} {unit}".strip()
    yield (
        f"Of {counted(synergy.judged, 'blend')} whose components were all measured alone, "
        f"{above} came out higher than any of them and {len(synergy.blends) - above} lower than "
        f"all of them, by more than the noise ({noise})."
    )
    furthest = sorted(synergy.blends, key=lambda blend: -abs(blend.value - blend.component_value))
    rows = [
        [
            str(blend.id),
            number(blend.value),
            "above" if blend.value > blend.component_value else "below",
            blend.component,
            number(blend.component_value),
        ]
        for blend in furthest[:MOST_BLENDS]
    ]
    if rows:
        yield Grid(["ID", outcome.title, "Lies", "Nearest pure component", "Alone"], rows)


def effect_blocks(summary: Summary, outcome: Axis) -> Iterator[Block]:
    """Lay out an outcome's section 'what moves it'. It is empty until there is a model."""
    analysis = summary.outcomes[outcome.name]
    shares = {name for part in summary.space.parts if part.is_blend for name in part.ingredients}
    if analysis.lasso and not analysis.beats_mean:
        yield Note("The model has not beaten the mean yet, so take these as hints at most.")
    if analysis.effect_sizes:
        yield from _model_effects(outcome, analysis.effect_sizes, shares)
    if analysis.lasso:
        yield from _lasso(outcome, analysis.lasso, shares)
    if analysis.synergy:
        yield from _synergy(outcome, analysis.synergy, summary.error_unit(outcome.name))
