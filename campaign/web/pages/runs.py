"""Many runs: the list, and a few side by side."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from flask import Blueprint, render_template, request

from campaign.document import Document, number
from campaign.domain import Experiment, windows
from campaign.report.runs import as_run
from campaign.report.words import value_text
from campaign.web.forms import show_refusal, typed, typed_number
from campaign.web.services.browsing import RunQuery, find_runs
from campaign.web.site import (
    computed_once,
    lab,
    page_of,
    run_or_404,
    state,
    value_or_refusal,
)

pages = Blueprint("runs", __name__)
PAGE_SIZE, MOST_COMPARED = 50, 8


def _bound(name: str, open_end: float) -> float:
    value, refusal = value_or_refusal(lambda: typed_number(name))
    show_refusal("filter", refusal)
    return open_end if value is None else value


@pages.get("/runs")
def listing() -> str:
    """Show a page of the runs, filtered and sorted as the address says."""
    query = RunQuery(
        words=typed("words"),
        status=typed("status"),
        bounded=typed("bounded"),
        low=_bound("low", -math.inf),
        high=_bound("high", math.inf),
        sort=typed("sort") or "id",
        descending=typed("order") != "up",
    )
    found = find_runs(state(), every := lab().runs(state()), query)
    settings = state().settings
    return render_template(
        "runs.html",
        query=query,
        names=[*settings.outcomes, *settings.reported],
        limits=windows(settings.main_goal),
        count=len(found),
        total=len(every),
        paged=page_of(found, PAGE_SIZE),
    )


def _ticked() -> list[Experiment]:
    return [run_or_404(id) for id in dict.fromkeys(request.args.getlist("id"))]


def _comparison(runs: Sequence[Experiment]) -> dict[str, list[tuple[str, list[str]]]]:
    """Tabulate runs side by side: (title, a cell for each run) by heading, with no empty row."""
    now, settings = state(), state().settings
    seen = {run.id: as_run(now, run) for run in runs}
    recipes = {run.id: recipe for run in runs if (recipe := now.recipe(run))}

    def rows(names: Iterable[str], cell: Callable[[str, int], str]) -> list[tuple[str, list[str]]]:
        every = ((name, [cell(name, id) for id in seen]) for name in names)
        return [(name, cells) for name, cells in every if set(cells) - {"-", "0", "0%", ""}]

    def titled(found: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
        return [(settings.name_with_unit(name), cells) for name, cells in found]

    def given(name: str, id: int) -> str:
        value = seen[id].inputs[name]
        if name in settings.space.materials and isinstance(value, float | int):
            return f"{number(100 * value)}%"
        return value_text(value)

    def grams(name: str, id: int) -> str:
        value = recipes[id].grams.get(name) if id in recipes else None
        return number(value or None, settings.bench.decimals)

    return {
        "Results": titled(
            rows(
                [*settings.outcomes, *settings.reported],
                lambda n, id: value_text(seen[id].reported(n)),
            )
        ),
        "Formulation": titled(rows(settings.space.inputs, given)),
        "Grams": rows(settings.space.materials, grams),
        "Lots": rows(settings.space.materials, lambda name, id: seen[id].lots.get(name, "-")),
        "Record": [
            *rows(["Status"], lambda _, id: now.experiments[id].status),
            *rows(["Notes"], lambda _, id: "; ".join(seen[id].notes)),
        ],
    }


@pages.get("/compare")
def compare() -> str:
    """Show the ticked runs side by side."""
    runs = (ticked := _ticked())[:MOST_COMPARED]
    return render_template("compare.html", runs=runs, asked=len(ticked), groups=_comparison(runs))


@pages.get("/runs/<int:id>/handover")
def handover(id: int) -> str:
    """Show a run's batch cards, data sheet and behaviour off ratio, at the size asked for."""
    from campaign.handover.pages import handover_document

    run, campaign = run_or_404(id), lab()

    def written() -> Document:
        batch_g = typed_number("batch_g", "g")
        found = computed_once(
            "Fitting the models",
            ("handover", campaign.path, id, batch_g),
            (campaign.version(state()), date.today()),
            lambda: campaign.handover(id, batch_g=batch_g),
        )
        return handover_document(found, {}, for_print=True)

    document, refusal = value_or_refusal(written)
    show_refusal("size", refusal)
    return render_template("handover.html", run=run, document=document)
