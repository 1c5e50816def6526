"""The report's first lines, in plain words."""

from collections.abc import Iterator

from campaign.document import number
from campaign.domain import Window, describe_goal, directions, windows
from campaign.models import BASELINE
from campaign.report.status import amount
from campaign.report.summary import FEWEST_TO_JUDGE, Analysis, Summary
from campaign.validation.replay import FIRST
from campaign.validation.stopping import UNLIKELY


def rough(value: float | None) -> str:
    """An error or a margin, to the two digits that it is good for."""
    return "-" if value is None else number(float(f"{value:.2g}"))


def _best(summary: Summary) -> Iterator[str]:
    now, limits = summary.status, windows(summary.aims)
    if summary.pareto_front:
        ids = ", ".join(str(run.id) for run in summary.pareto_front[:12])
        more = ", ..." * (len(summary.pareto_front) > 12)
        yield f"The best trade-offs (the Pareto front) are experiments {ids}{more}."
    if limits:
        count = sum(run.within(limits) for run in summary.runs)
        yield f"{count} of {len(summary.runs)} results have {describe_goal(limits)}."
    for name, aim in (
        directions(summary.aims) or summary.aims or dict.fromkeys(now.best, "max")
    ).items():
        picks = {"Best" if isinstance(aim, Window) or aim != "extremes" else "Highest": now.best}
        for word, runs in (picks | ({"Lowest": now.lowest} if aim == "extremes" else {})).items():
            if run := runs.get(name):
                value = amount(run.value, now.units[name])
                yield f"{word} {name} so far: {value}, experiment {run.name}: {run.formulation}."


def _model(name: str, unit: str, analysis: Analysis) -> Iterator[str]:
    if not (trust := analysis.trust):
        have = analysis.count
        yield (
            f"There are too few results of {name} to say how far the model can be trusted: "
            f"{have} so far, and it takes about {FIRST + FEWEST_TO_JUDGE}."
        )
        return
    own, guess = (analysis.one_step_ahead[model] for model in (trust.model, BASELINE))
    errors = f"{rough(own.mae)} against {rough(guess.mae)} {unit}".strip()
    expected = f"{rough(trust.expected_error)} {unit}".strip()
    judgement = "is no better than the mean so far: it does not clearly beat"
    if trust.beats_mean:
        judgement = "beats"
    elif (own.mae or 0) < 0.7 * (guess.mae or 0):
        judgement = "looks promising, but it could still be chance that it does better than"
    yield (
        f"Expect a new prediction of {name} to be off by about {expected}. "
        f"The model {judgement} guessing the mean (average miss {errors}, over {own.n} runs)."
    )
    for outlook in analysis.outlook:
        chance = "under 1%" if outlook.chance < 0.01 else f"about {min(outlook.chance, 0.99):.0%}"
        advice = "Go on." if outlook.chance >= 0.5 else "More runs may pay."
        if outlook.chance < UNLIKELY:
            advice = (
                "This looks like a plateau: repeat the best run to confirm it, or widen the space."
            )
        if not trust.beats_mean:
            advice = "That comes from a model that has yet to prove itself."
        verb = "raise" if outlook.direction == "max" else "lower"
        yield (
            f"The chance that {outlook.runs} more runs {verb} {name} "
            f"by at least {amount(outlook.useful_gain, unit)} is {chance}. {advice}"
        )
    if analysis.suspects:
        ids = ", ".join(str(suspect.id) for suspect in analysis.suspects)
        yield f"Check {name} of experiment {ids} for a typing error."


def verdict(summary: Summary) -> list[str]:
    now = summary.status
    if not now.measured:
        step = (
            "Record the waiting runs" if now.waiting else "Run 'campaign next', or import results"
        )
        return [f"There are no results of your own yet: too few to judge anything. {step}."]
    models = (_model(name, now.units[name], each) for name, each in summary.outcomes.items())
    return [*_best(summary), *(line for lines in models for line in lines)]
