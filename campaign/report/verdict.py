"""The report's first page, in plain words: it must stand alone."""

from collections.abc import Iterator

from campaign.document import Block, Grid, Note, Section, odds
from campaign.domain import describe_goal, directions, windows
from campaign.models import BASELINE
from campaign.remedies import Message, Remedy
from campaign.report.recommendation import assurance
from campaign.report.status import outside_lines
from campaign.report.summary import FEWEST_TO_JUDGE, Analysis, Summary
from campaign.report.words import (
    counted,
    first_few,
    predicted_in_words,
    rough,
    value_text,
    with_unit,
)
from campaign.validation.outlook import Outlook
from campaign.validation.replay import FIRST_FIT_RESULTS
from campaign.validation.stopping import FEWEST_TO_STOP, UNLIKELY

MOST_IN_SENTENCES = 2  # outcomes; the others stand only in the table
PROMISING = 0.7  # of the error of guessing the mean
HOPELESS = 0.02  # the recommendation's chance to meet the limits


def _experiments(ids: list[int]) -> str:
    return f"{'experiment' if len(ids) == 1 else 'experiments'} {first_few(ids)}"


def _best(summary: Summary) -> Iterator[str]:
    now, limits = summary.trusted, windows(summary.aims)
    if summary.pareto_front:
        front = _experiments([run.id for run in summary.pareto_front])
        yield f"The best trade-offs (the Pareto front): {front}."
    if limits:
        count = sum(run.meets(limits) for run in summary.runs)
        have = "has" if count == 1 else "have"
        allowed = sum(run.meets(limits) and run.is_allowed for run in summary.runs)
        today = f" Today's bounds allow {allowed} of those." if allowed < count else ""
        yield (
            f"{count} of {counted(len(summary.runs), 'result')} {have} "
            f"{describe_goal(limits)}.{today}"
        )
    for name in summary.leading[:MOST_IN_SENTENCES]:
        is_both = summary.aims.get(name) == "extremes"
        picks = {"Highest": now.best, "Lowest": now.lowest} if is_both else {"Best": now.best}
        for word, runs in picks.items():
            if run := runs.get(name):
                value = with_unit(run.value, now.units[name])
                yield f"{word} {name} so far: {value}, experiment {run.name}: {run.formulation}."
    yield from outside_lines(now, summary.leading[:MOST_IN_SENTENCES])


def _usual_miss(summary: Summary, name: str) -> str:
    if not (trust := summary.outcomes[name].trust):
        return "-"
    if not trust.expected_factor:
        return f"{rough(trust.expected_error)} {summary.error_unit(name)}".strip()
    if trust.expected_factor < 2:
        return f"{rough(100 * (trust.expected_factor - 1))}%"
    return f"a factor of {rough(trust.expected_factor)}"


def _formulations(analysis: Analysis) -> int:
    return analysis.one_step_ahead[BASELINE].formulations


def confidence(summary: Summary, name: str) -> str:
    """Say how far off a new prediction is likely to be, and whether the model beats the mean."""
    analysis = summary.outcomes[name]
    made = _formulations(analysis)
    has_repeats = made < analysis.count
    if not (trust := analysis.trust):
        count = counted(made, "formulation") if has_repeats else made
        return (
            f"There are too few results of {name} to say how far the model can be trusted: "
            f"{count} so far, and it takes about {FIRST_FIT_RESULTS + FEWEST_TO_JUDGE}."
        )
    own, guess = (analysis.one_step_ahead[model] for model in (trust.model, BASELINE))
    errors = f"{rough(own.mae)} against {rough(guess.mae)} {summary.error_unit(name)}".strip()
    judgement = "is no better than the mean so far: it does not clearly beat"
    if trust.beats_mean:
        judgement = "beats"
    elif (own.mae or 0) < PROMISING * (guess.mae or 0):
        judgement = "looks promising, but it could still be chance that it does better than"
    scale = " It is modelled on a log scale." if analysis.scale == "log" else ""
    lately = f", like its last {trust.over_last}" if trust.over_last < own.n else ""
    tests = f"{own.n} formulations that it had not seen" if has_repeats else f"all {own.n} runs"
    return (
        f"Expect a new prediction of {name} to be off by about "
        f"{_usual_miss(summary, name)}{lately}. "
        f"The model {judgement} guessing the mean (average miss {errors}, over {tests}).{scale}"
    )


def _chance_of_a_gain(summary: Summary, name: str, outlook: Outlook) -> str:
    verb = "raise" if outlook.direction == "max" else "lower"
    gain = with_unit(outlook.useful_gain, summary.error_unit(name))
    return (
        f"The chance that {outlook.runs} more runs {verb} {name} by at least {gain} is "
        f"{odds(outlook.chance)}."
    )


def _go_on_or_stop(summary: Summary) -> str:
    advice, limits = summary.recommendation, windows(summary.aims)
    if limits and not any(run.meets(limits) and run.is_allowed for run in summary.runs):
        made = max(map(_formulations, summary.outcomes.values()))
        if advice and advice.chance < HOPELESS and made >= FEWEST_TO_STOP:
            return (
                "Stop and rethink: no run meets the limits, and nothing in this space is likely "
                "to. Widen the space, or ease the limits."
            )
        return "Go on: no run that is allowed meets the limits yet."
    if limits and not directions(summary.aims):
        return "The limits are met: confirm the recommendation, and stop."
    outlooks = [(name, each) for name, found in summary.outcomes.items() for each in found.outlook]
    outlooks += [(name, each) for name, found in summary.exact_outlook.items() for each in found]
    if not outlooks:
        return "Go on: it is too early to stop."
    modelled = limits if summary.exact_outlook else [name for name, _ in outlooks]
    likeliest = max(each.chance for _, each in outlooks)
    chances = [_chance_of_a_gain(summary, *each) for each in outlooks]
    if (trade_off := summary.trade_off_chance) is not None:
        likeliest = max(likeliest, trade_off)
        chances.append(f"The chance that they find a better trade-off is {odds(trade_off)}.")
    if not all(summary.outcomes[name].beats_mean for name in modelled if name in summary.outcomes):
        decision = "Go on: that comes from a model that has yet to prove itself."
    elif likeliest < UNLIKELY:
        decision = (
            "This looks like a plateau: confirm the recommendation and stop, or widen the space."
        )
    else:
        decision = "Go on." if likeliest >= 0.5 else "More runs may pay."
    return " ".join([*chances, decision])


def _confidence_lines(summary: Summary) -> Iterator[str]:
    for name in summary.leading[:MOST_IN_SENTENCES]:
        if name in summary.outcomes:
            yield confidence(summary, name)
    doubted = [
        f"{name} of {_experiments([doubt.id for doubt in analysis.suspects])}"
        for name, analysis in summary.outcomes.items()
        if analysis.suspects
    ]
    if doubted:
        yield f"Check {'; '.join(doubted)} for a typing error. The model leaves that out."
    for name, analysis in summary.outcomes.items():
        yield from (each.in_words(name) for each in analysis.disagreements)


def _topics(summary: Summary) -> dict[str, list[str]]:
    """Return the first page's sentences, by their heading."""
    now, advice = summary.status, summary.recommendation
    if not now.measured:
        start = Message("Import some, or ", Remedy(command="next"))
        step = "Record the waiting runs." if now.waiting else start
        return {
            "Verdict": ["There are no results of your own yet: too few to judge anything. " + step]
        }
    recommended = []
    if advice:
        recommended.append(f"Make {advice.formulation}. {assurance(summary.aims, advice)}")
    return {
        "Best so far": list(_best(summary)),
        "Recommendation": recommended,
        "Confidence": list(_confidence_lines(summary)),
        "Go on or stop": [_go_on_or_stop(summary)],
    }


def verdict(summary: Summary) -> list[str]:
    """Return the first page's sentences without their headings, as `--json` has them."""
    return [line for lines in _topics(summary).values() for line in lines]


def _outcomes_grid(summary: Summary) -> Grid:
    """Set each outcome's aim beside the best run, the recommendation and its model's record."""
    advice, best = summary.recommendation, summary.trusted.best.get(summary.leading[0])
    run = next((run for run in summary.runs if best and run.id == best.id), None)
    rows = []
    for name, analysis in summary.outcomes.items():
        predicted = advice.predicted.get(name) if advice else None
        helps = "yes" if analysis.beats_mean else "not yet"
        rows.append(
            [
                summary.titles[name],
                str(summary.aims.get(name, "")),
                value_text(run.reported(name)) if run else "-",
                predicted_in_words(predicted, brief=True) if predicted else "-",
                _usual_miss(summary, name),
                helps if analysis.trust else "too early",
            ]
        )
    caption = "A model helps once it clearly beats guessing the mean."
    if run:
        caption = f"The best run is experiment {run.name}, by {summary.leading[0]}. {caption}"
    header = ["Outcome", "Aim", "Best run", "Recommended (95%)", "Usual miss", "Model helps"]
    return Grid(header, rows, caption)


def first_page(summary: Summary) -> list[Section]:
    """Lay out the goal, the best run, the recommendation, the confidence, and whether to go on."""
    blocks: dict[str, list[Block]] = {title: [*lines] for title, lines in _topics(summary).items()}
    if summary.status.goal:
        blocks = {"Goal": [f"{summary.status.goal[0].upper()}{summary.status.goal[1:]}."], **blocks}
    for title in blocks.keys() & {"Recommendation", "Go on or stop", "Verdict"}:
        blocks[title] = [Note(str(line)) for line in blocks[title]]
    if summary.status.measured:
        blocks["Confidence"].append(_outcomes_grid(summary))
    last = list(blocks)[-1]
    return [Section(title, each, ends_page=title == last) for title, each in blocks.items()]
