"""How far an outcome's predictions can be trusted, in words."""

from campaign.models import BASELINE
from campaign.report.summary import FEWEST_TO_JUDGE, Summary
from campaign.report.words import counted, rough
from campaign.validation.replay import FIRST_FIT_RESULTS, Replay

FEWEST_TO_TRUST = FIRST_FIT_RESULTS + FEWEST_TO_JUDGE
PROMISING = 0.7  # of the error of guessing the mean


def _wrong_ratings(steps: Replay) -> int:
    return int((abs(steps.errors) >= 0.5).sum())


def usual_miss(summary: Summary, name: str) -> str:
    """Say by how much a prediction tends to be off, or how often a rating's is; else a dash."""
    analysis = summary.outcomes.get(name)
    if not (analysis and (trust := analysis.trust)):
        return "-"
    if summary.is_rating(name):
        own = analysis.one_step_ahead[trust.model]
        return f"{_wrong_ratings(own)} in {own.n} wrong"
    if not trust.expected_factor:
        return f"{rough(trust.expected_error)} {summary.unit(name)}".strip()
    if trust.expected_factor < 2:
        return f"{rough(100 * (trust.expected_factor - 1))}%"
    return f"a factor of {rough(trust.expected_factor)}"


def confidence(summary: Summary, name: str) -> str:
    """Say how far off a new prediction is likely to be, and whether the model beats the mean."""
    analysis, term = summary.outcomes[name], summary.settings.term(name)
    guess = analysis.one_step_ahead[BASELINE]
    has_repeats = guess.formulations < analysis.count
    if not (trust := analysis.trust):
        count = counted(guess.formulations, "formulation") if has_repeats else guess.formulations
        return (
            f"There are too few results of {term} to say how far the model can be trusted: "
            f"{count} so far, and it takes about {FEWEST_TO_TRUST}."
        )
    own = analysis.one_step_ahead[trust.model]
    tests = f"{own.n} {'formulations' if has_repeats else 'runs'} that it had not seen"
    if summary.is_rating(name):
        return (
            f"The model called {term} wrongly in {_wrong_ratings(own)} of {tests}. Guessing the "
            f"usual result would have been wrong in {_wrong_ratings(guess)}."
        )
    errors = f"{rough(own.mae)} against {rough(guess.mae)} {summary.unit(name)}".strip()
    judgement = "is no better than the mean so far: it does not clearly beat"
    if trust.beats_mean:
        judgement = "beats"
    elif (own.mae or 0) < PROMISING * (guess.mae or 0):
        judgement = "looks promising, but it could still be chance that it does better than"
    scale = " It is modelled on a log scale." if analysis.scale == "log" else ""
    lately = f", like its last {trust.over_last}" if trust.over_last < own.n else ""
    return (
        f"Expect a new prediction of {term} to be off by about "
        f"{usual_miss(summary, name)}{lately}. "
        f"The model {judgement} guessing the mean (average miss {errors}, over {tests}).{scale}"
    )
