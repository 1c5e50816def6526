"""What moves an outcome: the model's effects, the LASSO equation, and blends that stand out."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from campaign.document import COLOURS, GREY, Block, Grid, Note, number, same_digits
from campaign.remedies import Message, Remedy
from campaign.report.axis import Axis, shortened
from campaign.report.summary import Summary
from campaign.report.words import counted, rough, value_text
from campaign.spec import Settings
from campaign.validation.effects import Effect
from campaign.validation.lasso import LassoEquation
from campaign.validation.synergy import Synergies

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_EFFECTS, MOST_IN_BRIEF, MOST_TERMS, MOST_BLENDS = 12, 4, 10, 8
WORTH_A_HINT = 0.05  # of a rating's chance


class _Interval(NamedTuple):
    mean: float
    low: float
    high: float


def _signed_size(effect: Effect) -> float:
    """Measure an effect so that halving counts as much as doubling, on a log scale."""
    if effect.chance:
        return effect.chance.after - effect.chance.before
    return math.log(effect.factor) if effect.factor else effect.mean


def _largest(effects: Sequence[Effect], count: int) -> list[Effect]:
    return sorted(effects, key=lambda effect: -abs(_signed_size(effect)))[:count]


def _intervals(outcome: Axis, effects: Sequence[Effect]) -> list[_Interval]:
    """Return the effects in the outcome's unit, as factors, or as points of a rating's chance."""
    if shifts := [each.chance for each in effects if each.chance]:
        return [_Interval(100 * (s.after - s.before), 100 * s.low, 100 * s.high) for s in shifts]
    changes = [_Interval(each.mean, each.low, each.high) for each in effects]
    if not outcome.is_log:
        return changes
    # Each change is the median result times (factor - 1), so the largest gives the median back.
    largest = _largest(effects, 1)[0]
    median = largest.mean / (largest.factor - 1) if largest.factor and largest.mean else math.inf
    return [_Interval(*(max(1 + end / median, 1e-9) for end in each)) for each in changes]


def _in_words(effect: Effect, unit: str) -> str:
    if shift := effect.chance:
        before, after = (min(max(each, 0.01), 0.99) for each in (shift.before, shift.after))
        return f"from {before:.0%} to {after:.0%}"
    sign = "+" if effect.mean > 0 else ""
    if not effect.factor:
        return f"{sign}{rough(effect.mean)} {unit}".strip()
    if effect.factor >= 2:
        return f"× {rough(effect.factor)}"
    return f"{sign}{rough(100 * (effect.factor - 1))}%"


def _change(settings: Settings, effect: Effect) -> str:
    """Such as 'cure temperature 60 to 120 °C'."""
    unit = settings.unit(effect.input) if effect.change[-1:].isdigit() else ""
    return f"{settings.term(effect.input)} {effect.change} {unit}".strip()


def _sole_result(summary: Summary, outcome: Axis) -> str:
    """The result that every run had; empty if they differ."""
    results = {run.reported(outcome.name) for run in summary.runs} - {None}
    return value_text(*results) if len(results) == 1 else ""


def _caution(summary: Summary, outcome: Axis) -> str:
    """Say why the effects are no more than hints; empty if the model has proved itself."""
    if result := _sole_result(summary, outcome):
        return f"Every result is {result}, so they cannot show what moves it."
    if summary.outcomes[outcome.name].beats_mean:
        return ""
    return "The model has not clearly beaten guessing yet, so take its effects as hints at most."


def brief_effects(summary: Summary, outcome: Axis) -> Iterator[Block]:
    """Name the few largest effects that are clear of zero; or for a rating, the likeliest."""
    if not (every := summary.outcomes[outcome.name].effect_sizes):
        return
    shown = [effect for effect in every if effect.low * effect.high > 0]
    subject = f"the chance of {outcome.success}" if outcome.levels else "it most"
    start = (
        f"What moves {subject}" if shown else f"What may move {subject}, though by no clear margin"
    )
    if outcome.levels and not shown:
        shown = [effect for effect in every if abs(_signed_size(effect)) >= WORTH_A_HINT]
    listed = "; ".join(
        f"{_change(summary.settings, each)}: {_in_words(each, summary.unit(outcome.name))}"
        for each in _largest(shown, MOST_IN_BRIEF)
    )
    caution = _caution(summary, outcome)
    if shown:
        yield f"{start}: {listed}. {caution}".strip()
    else:
        yield caution if _sole_result(summary, outcome) else "No input has a clear effect yet."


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
        axes.set(xscale="log", xlabel=f"Factor by which {outcome.term} is multiplied")
    elif outcome.levels:
        axes.set_xlabel(f"Change in the chance of {outcome.success} (percentage points)")
    else:
        axes.set_xlabel(f"Change in {outcome.term_with_unit}")


def _model_effects(
    outcome: Axis, every_effect: Sequence[Effect], shares: Collection[str]
) -> Iterator[Block]:
    effects = sorted(_largest(every_effect, MOST_EFFECTS), key=lambda each: -_signed_size(each))
    times = "× " if outcome.is_log else ""
    intervals = _intervals(outcome, effects)
    # A difference near 0 says little, but a factor near 0 is a large effect.
    if outcome.is_log:
        telling = min(1.0, *(10 * each.mean for each in intervals))
    else:
        telling = max(abs(end) for each in intervals for end in each) or 1.0
    decimals = max(2 - math.floor(math.log10(telling)), 0)
    rows = [
        [
            *(effect.input, effect.change),
            _in_words(effect, "") if effect.chance else f"{times}{number(mean, decimals)}",
            f"{low:+z.0f} to {high:+z.0f} points"
            if effect.chance
            else f"{number(low, decimals)} to {number(high, decimals)}",
        ]
        for effect, (mean, low, high) in zip(effects, intervals, strict=True)
    ]
    caption = "What the model expects of each change, averaged over the runs."
    if any(effect.input in shares for effect in effects):
        caption += " Percentage points of a share come from the rest of its blend, in proportion."
        caption += " Near a blend's best ratio, more of any of its materials makes it worse."
    if any(" to " not in each.change and each.input not in shares for each in effects):
        caption += " A choice is compared with the average of all choices."
    title = f"Effect on {outcome.term if outcome.is_log else outcome.term_with_unit}"
    if outcome.levels:
        title = f"Chance of {outcome.success}"
    yield Grid(["Input", "Change", title, "95% interval"], rows, caption)
    caption = "The same effects. A grey one could be chance."
    yield outcome.plot("effects", caption, _draw, effects, height_in=0.7 + 0.2 * len(effects))


def _lasso(
    settings: Settings, outcome: Axis, lasso: LassoEquation, shares: Collection[str]
) -> Iterator[Block]:
    terms_of = {n: settings.term(n) if n in settings.titles else n for n in lasso.slopes}
    slopes = {terms_of[name]: slope for name, slope in lasso.slopes.items() if slope}
    weights = {terms_of[name]: weight for name, weight in lasso.standardised.items()}
    fitted = f"ln({outcome.term})" if lasso.is_logarithm else outcome.term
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
    shown = furthest[:MOST_BLENDS]
    values = same_digits(blend.value for blend in shown)
    alone = same_digits(blend.component_value for blend in shown)
    rows = [
        [
            *(str(blend.id), values[i]),
            "above" if blend.value > blend.component_value else "below",
            *(blend.component, alone[i]),
        ]
        for i, blend in enumerate(shown)
    ]
    if rows:
        yield Grid(["Run", outcome.title, "Lies", "Nearest pure component", "Alone"], rows)


def effect_blocks(summary: Summary, outcome: Axis) -> Iterator[Block]:
    """Lay out an outcome's section 'what moves it'. It is empty until there is a model."""
    analysis, settings = summary.outcomes[outcome.name], summary.settings
    shares = {name for part in summary.space.parts if part.is_blend for name in part.ingredients}
    if analysis.effect_sizes:
        if caution := _caution(summary, outcome):
            yield Note(caution)
        titled = [replace(each, input=settings.title(each.input)) for each in analysis.effect_sizes]
        yield from _model_effects(outcome, titled, shares)
    if analysis.lasso:
        yield from _lasso(settings, outcome, analysis.lasso, shares)
    if analysis.synergy and (analysis.synergy.judged or summary.depth.full):
        yield from _synergy(outcome, analysis.synergy, summary.unit(outcome.name))
