"""What the models say: the report, what-if, and the recommendation."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flask import Blueprint, render_template, request

from campaign.document import Block, Document
from campaign.domain import Inputs, Prediction, Window
from campaign.report import sheet
from campaign.report.grounds import grounds_lines
from campaign.report.recommendation import assurance, standing_sections
from campaign.web import formulation
from campaign.web.forms import at_field, show_refusal, typed, typed_number
from campaign.web.pictures import with_pictures
from campaign.web.site import computed_once, lab, run_or_404, state, value_or_refusal

if TYPE_CHECKING:
    from campaign.api.predicting import Predicted
    from campaign.strategies.recommend import Recommendation

pages = Blueprint("models", __name__)


@pages.get("/report")
def report() -> str:
    """Show the report, as long as the address asks. It is kept until the data change."""
    is_full, is_first_page, campaign = bool(typed("full")), bool(typed("first_page")), lab()

    def written() -> Document:
        from campaign.report.sections import report_document

        summary = campaign.report(full=is_full, first_page=is_first_page, workers=1)
        return with_pictures(report_document(summary))

    document = None
    if state().measured() or state().settings.learn_from or state().sources:
        subject = "report", campaign.path, is_full, is_first_page
        document = computed_once("Writing the report", subject, campaign.version(state()), written)
    return render_template(
        "report.html", document=document, is_usual=not (is_full or is_first_page)
    )


@dataclass(frozen=True)
class Gauge:
    """A prediction drawn on a line that runs from `first` to `last`, in the outcome's unit.

    `low`, `mean`, `high` and the goal's `limits` are places on it, in per cent of its length.
    """

    first: float
    last: float
    low: float
    mean: float
    high: float
    limits: list[float]


def _gauge(name: str, predicted: Prediction) -> Gauge:
    """Lay a prediction on a line that spans the results so far, the interval and the limits."""
    now, aim = lab().status_of(state()), state().settings.main_goal.get(name)
    ends = [each[name].value for each in (now.lowest, now.highest) if name in each]
    limits = [end for end in aim.ends if isinstance(end, float)] if isinstance(aim, Window) else []
    interval = [float(each) for each in (predicted.low, predicted.mean, predicted.high)]
    every = [*interval, *limits, *(end for end in ends if isinstance(end, float))]
    first, last = min(every), max(every)
    low, mean, high, *marks = (
        round(2 + 96 * (value - first) / (last - first or 1), 1) for value in [*interval, *limits]
    )
    return Gauge(first, last, low, mean, high, marks)


def _starting_inputs() -> Inputs:
    """Take the run that the address names, or the best so far, or the ranges' middle."""
    if like := typed("like"):
        return state().inputs(run_or_404(like))
    now = lab().status_of(state())
    if not (best := now.best_run or next(iter(now.best.values()), None)):
        return formulation.middle_inputs(state().settings.space)
    return state().inputs(state().experiments[best.id], planned=True)


def _prediction(start: Inputs) -> dict[str, Any]:
    """Predict the typed inputs, or else `start`, and return the template's values."""
    campaign, now, space = lab(), state(), state().settings.space
    inputs: Inputs = {**(formulation.typed_inputs(space) or start)}

    def predicted() -> "Predicted":
        if not campaign.is_fitted(now):
            computed_once(
                "Fitting the models",
                ("what if", campaign.path),
                campaign.version(now),
                lambda: campaign.what_if(now, formulation.middle_inputs(space)),
            )
        return campaign.what_if(now, inputs)

    answer, refusal = value_or_refusal(predicted)
    numeric = {n: p for n, p in answer.predicted.items() if not p.chances} if answer else {}
    gauges = {name: _gauge(name, each) for name, each in numeric.items()}
    grounds = list(grounds_lines([answer.predicted])) if answer else []
    return {"answer": answer, "refusal": refusal, "gauges": gauges, "grounds": grounds}


@pages.get("/what-if")
def what_if() -> str:
    """Show a formulation's controls and its predictions, or for the script only the latter."""
    found = _prediction(start := _starting_inputs())
    if request.headers.get("X-Fragment"):
        return render_template("prediction.html", **found)
    if found["refusal"] and found["refusal"].field:
        show_refusal("what-if", found["refusal"])
    groups = formulation.controls(state().settings.space, start)
    return render_template("what_if.html", groups=groups, **found)


def _weighing(advice: "Recommendation", batch_g: float | None) -> list[Block]:
    settings = state().settings
    grams: list[Block] = []
    if recipe := lab().recipe_for(state(), advice.inputs, batch_g):
        grams = sheet.weighing_blocks(settings.bench, recipe)
    return [*grams, *sheet.setting_lines(settings.space, advice.inputs)]


@pages.get("/recommendation")
def recommendation() -> str:
    """Show what to make if the campaign ended today, at the batch size asked for."""
    campaign, settings = lab(), state().settings
    subject, version = ("recommend", campaign.path), campaign.version(state())
    found, refusal = value_or_refusal(
        lambda: computed_once("Finding the best formulation", subject, version, campaign.advice)
    )

    def described(advice: "Recommendation") -> dict[str, Any]:
        def weighing() -> list[Block]:
            with at_field("batch_g"):
                return _weighing(advice, typed_number("batch_g", "g"))

        blocks, too_small = value_or_refusal(weighing)
        show_refusal("size", too_small)
        return {
            "advice": advice,
            "weighing": blocks or [],
            "assurance": assurance(settings.main_goal, advice),
            "fields": formulation.as_fields(settings.space, advice.inputs),
        }

    cards = list(map(described, found.recommendations)) if found else []
    sections = standing_sections(settings, found) if found else []
    return render_template("recommendation.html", cards=cards, sections=sections, refusal=refusal)
