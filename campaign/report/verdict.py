"""The report's first page, in plain words: it must stand alone."""

from collections.abc import Iterator

from campaign.document import Block, Grid, Note, Section
from campaign.domain import Window, describe_goal, directions, windows
from campaign.models import BASELINE
from campaign.report.recommendation import assurance
from campaign.report.status import outside_lines
from campaign.report.summary import FEWEST_TO_JUDGE, Analysis, Summary
from campaign.report.words import amount, counted, odds, predicted_in_words, rough, shown
from campaign.validation.replay import FIRST
from campaign.validation.stopping import UNLIKELY

MOST_IDS, MOST_IN_SENTENCES = 12, 2


def _ids(ids: list[int]) -> str:
    return ", ".join(map(str, ids[:MOST_IDS])) + ", ..." * (len(ids) > MOST_IDS)


def _best(summary: Summary) -> Iterator[str]:
    now, limits = summary.trusted, windows(summary.aims)
    if summary.pareto_front:
        ids = _ids([run.id for run in summary.pareto_front])
        yield f"The best trade-offs (the Pareto front): experiment {ids}."
    if limits:
        count = sum(run.within(limits) for run in summary.runs)
        have = "has" if count == 1 else "have"
        allowed = sum(run.within(limits) and run.is_allowed for run in summary.runs)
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
                value = amount(run.value, now.units[name])
                yield f"{word} {name} so far: {value}, experiment {run.name}: {run.formulation}."
    yield from outside_lines(now, summary.leading[:MOST_IN_SENTENCES])


def usual_miss(summary: Summary, name: str) -> str:
    if not (trust := summary.outcomes[name].trust):
        return "-"
    if trust.expected_factor:
        return (
            f"{rough(100 * (trust.expected_factor - 1))}%"
            if trust.expected_factor < 2
            else f"a factor of {rough(trust.expected_factor)}"
        )
    return f"{rough(trust.expected_error)} {summary.error_unit(name)}".strip()


def confidence(summary: Summary, name: str) -> str:
    analysis = summary.outcomes[name]
    if not (trust := analysis.trust):
        return (
            f"There are too few results of {name} to say how far the model can be trusted: "
            f"{analysis.count} so far, and it takes about {FIRST + FEWEST_TO_JUDGE}."
        )
    own, guess = (analysis.one_step_ahead[model] for model in (trust.model, BASELINE))
    errors = f"{rough(own.mae)} against {rough(guess.mae)} {summary.error_unit(name)}".strip()
    judgement = "is no better than the mean so far: it does not clearly beat"
    if trust.beats_mean:
        judgement = "beats"
    elif (own.mae or 0) < 0.7 * (guess.mae or 0):
        judgement = "looks promising, but it could still be chance that it does better than"
    scale = " It is modelled on a log scale." if analysis.scale == "log" else ""
    return (
        f"Expect a new prediction of {name} to be off by about {usual_miss(summary, name)}. "
        f"The model {judgement} guessing the mean (average miss {errors}, over {own.n} "
        f"runs).{scale}"
    )


def _go_on_or_stop(summary: Summary) -> Iterator[str]:
    found = [(n, each, a) for n, a in summary.outcomes.items() for each in a.outlook]
    advice, limits = summary.recommendation, windows(summary.aims)
    if limits and not any(run.within(limits) and run.is_allowed for run in summary.runs):
        is_hopeless = advice and advice.chance < 0.02 and len(summary.runs) >= 2 * FIRST
        yield (
            "Stop and rethink: no run meets the limits, and nothing in this space is likely to. "
            "Widen the space, or ease the limits."
            if is_hopeless
            else "Go on: no run that is allowed meets the limits yet."
        )
    elif not found:
        is_done = limits and not directions(summary.aims).keys() - {"cost"}
        yield (
            "The limits are met: confirm the recommendation, and stop."
            if is_done
            else "Go on: it is too early to stop."
        )
    else:
        chances = [
            f"The chance that {each.runs} more runs "
            f"{'raise' if each.direction == 'max' else 'lower'} "
            f"{name} by at least {amount(each.useful_gain, summary.error_unit(name))} is "
            f"{odds(each.chance)}."
            for name, each, _ in found
        ]
        likeliest = max(each.chance for _, each, _ in found)
        verdict = "Go on." if likeliest >= 0.5 else "More runs may pay."
        if likeliest < UNLIKELY:
            verdict = (
                "This looks like a plateau: confirm the recommendation and stop, or widen the "
                "space."
            )
        if not all(analysis.trust and analysis.trust.beats_mean for *_, analysis in found):
            verdict = "Go on: that comes from a model that has yet to prove itself."
        yield " ".join([*chances, verdict])


def _topics(summary: Summary) -> dict[str, list[str]]:
    now, advice = summary.status, summary.recommendation
    if not now.measured:
        step = (
            "Record the waiting runs" if now.waiting else "Run 'campaign next', or import results"
        )
        return {
            "Verdict": [f"There are no results of your own yet: too few to judge anything. {step}."]
        }
    doubted = [
        f"{name} of experiment {_ids([doubt.id for doubt in analysis.suspects])}"
        for name, analysis in summary.outcomes.items()
        if analysis.suspects
    ]
    return {
        "Best so far": list(_best(summary)),
        "Recommendation": [f"Make {advice.formulation}. {assurance(summary.aims, advice)}"]
        if advice
        else [],
        "Confidence": [
            *(
                confidence(summary, name)
                for name in summary.leading[:MOST_IN_SENTENCES]
                if name != "cost"
            ),
            *(
                [f"Check {'; '.join(doubted)} for a typing error. The model leaves that out."]
                if doubted
                else []
            ),
        ],
        "Go on or stop": list(_go_on_or_stop(summary)),
    }


def verdict(summary: Summary) -> list[str]:
    return [line for lines in _topics(summary).values() for line in lines]


def _outcome_row(summary: Summary, name: str, analysis: Analysis) -> list[str]:
    aim, advice = summary.aims.get(name), summary.recommendation
    best = summary.trusted.best.get(summary.leading[0])
    run = next((run for run in summary.runs if best and run.id == best.id), None)
    predicted = advice.predicted.get(name) if advice else None
    return [
        summary.titles[name],
        str(aim) if isinstance(aim, Window) else aim or "",
        shown(run.said(name)) if run else "-",
        predicted_in_words(predicted, brief=True) if predicted else "-",
        usual_miss(summary, name),
        "too early" if not analysis.trust else "yes" if analysis.trust.beats_mean else "not yet",
    ]


def first_page(summary: Summary) -> list[Section]:
    """The goal, the best run, the recommendation, the confidence in it, and whether to go on."""
    blocks: dict[str, list[Block]] = {title: [*lines] for title, lines in _topics(summary).items()}
    if summary.status.goal:
        blocks = {"Goal": [f"{summary.status.goal[0].upper()}{summary.status.goal[1:]}."], **blocks}
    for title in blocks.keys() & {"Recommendation", "Go on or stop", "Verdict"}:
        blocks[title] = [Note(str(line)) for line in blocks[title]]
    if summary.status.measured:
        header = ["Outcome", "Aim", "Best run", "Recommended (95%)", "Usual miss", "Model helps"]
        blocks["Confidence"].append(
            Grid(header, [_outcome_row(summary, *each) for each in summary.outcomes.items()])
        )
    last = list(blocks)[-1]
    return [Section(title, each, ends_page=title == last) for title, each in blocks.items()]
