"""An Analysis as a document for the terminal or the page, and as JSON."""

from functools import partial
from math import ceil
from typing import Any

from campaign.plugin import Field, Message, Remedy
from campaign.plugin.output import Block, Document, Grid, Note, Plot, Section, number
from campaign_tg import plots
from campaign_tg.analysis import Analysis
from campaign_tg.ensemble import folds as schemes
from campaign_tg.ensemble.validation import Score
from campaign_tg.listing import Listing, PredictionLists, case_in_words
from campaign_tg.predictions import comparable_values_c, compare_with_measured

MEMBER_WORDS = {
    "gp_descriptors": "Gaussian process on descriptors",
    "gp_network": "Gaussian process on descriptors and network counts",
    "gp_blends": "Gaussian process on the network and its fragments",
    "knn": "nearest neighbours",
    "svr": "support vectors",
    "lasso": "LASSO",
}
USEFUL_ERROR_RATIO = 0.9  # to the error of guessing the mean
STABLE_SHARE = 0.6
NOTES_SHOWN = 3
LEAST_FOR_HISTOGRAM = 5


def as_plain(analysis: Analysis, listing: Listing) -> dict[str, Any]:
    """Return what --json prints. docs/tg.md describes the keys."""
    nearest = [] if listing.target_c is None else listing.top_positions(analysis.predictions)
    return {
        "name": analysis.dataset.name,
        "method": analysis.method,
        "results": len(analysis.dataset.results),
        "source": analysis.dataset.source,
        "source_offsets_k": analysis.offsets_k,
        "repeats": analysis.repeats,
        "validation": analysis.scores,
        "members": analysis.members,
        "descriptors": analysis.descriptors,
        "descriptors_by_loading": analysis.descriptors_by_loading,
        "target_c": listing.target_c,
        "nearest": [analysis.predictions[row] for row in nearest],
        "predictions": analysis.predictions,
        "comparison": compare_with_measured(analysis.predictions),
        "uses_prior": analysis.uses_prior,
        "warnings": [
            *analysis.dataset.notes,
            *(f"Left out: {each}" for each in analysis.dataset.left_out),
            *_cautions(analysis),
        ],
    }


def as_document(analysis: Analysis, listing: Listing, *, for_page: bool) -> Document:
    """Lay the analysis out for a reader. `for_page` adds the longer lists of the HTML page."""
    lists = PredictionLists(analysis, listing, for_page)
    first, *others = lists.sections()
    has_members = analysis.members and (for_page or analysis.method == "paper")
    checks = [
        Section("Predicted against measured", _comparison(analysis)),
        Section("How far to trust it", _trust(analysis)),
        Section("Other sources", _sources(analysis)),
        Section("The ensemble", _members(analysis) if has_members else []),
        Section("Descriptors that go with Tg", _descriptors(analysis, 15 if for_page else 5)),
        Section("Results left out", _left_out(analysis, for_page)),
    ]
    overview = [Section("Map", lists.map()), Section("Spread of Tg", _histograms(analysis))]
    if for_page:
        # The page keeps its long lists for the end.
        order = [first, lists.declined(), *overview, *checks, *others, lists.structures()]
    else:
        order = [first, *others, lists.declined(), lists.structures(), *checks]
    what = "resin × hardener pairs" if analysis.are_pairs else "epoxy blends"
    return Document(
        f"Tg of {what}: {analysis.dataset.name}",
        [section for section in order if section.blocks],
        _subtitle(analysis),
    )


def _subtitle(analysis: Analysis) -> str:
    dataset = analysis.dataset
    if not (measured_c := [result.tg_c for result in dataset.results]):
        return "No results of your own: the built-in model alone"
    method = "the paper's pipeline" if analysis.method == "paper" else "the default ensemble"
    if analysis.uses_prior:
        method += ", with the built-in model"
    return (
        f"{_count(len(measured_c), 'result')} on "
        f"{_count(dataset.mixture_count, 'pair' if analysis.are_pairs else 'mixture')}, "
        f"from {min(measured_c):.0f} to {max(measured_c):.0f} °C; {method}"
    )


def _count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def _histograms(analysis: Analysis) -> list[Block]:
    values_c = {
        "Measured": [result.tg_c for result in analysis.dataset.results],
        "Predicted": [each.tg_c for each in analysis.predictions if each.tg_c is not None],
    }
    shown = {name: each for name, each in values_c.items() if len(each) >= LEAST_FOR_HISTOGRAM}
    if not shown:
        return []
    caption = "How the values of Tg are spread. The line is a kernel density estimate."
    return [Plot("spread", caption, partial(plots.draw_histograms, shown), (7.2, 2.6))]


def _comparison(analysis: Analysis) -> list[Block]:
    """How the predictions did against the later measurements in the table of ideas."""
    blocks: list[Block] = []
    if found := compare_with_measured(analysis.predictions):
        cells = [
            str(found.count),
            number(found.mae, 1),
            f"{found.mean_error:+z.1f}",
            number(100 * found.coverage, 0),
        ]
        header = ["Compared", "MAE, K", "Predicted less measured, K", "In interval, %"]
        draw = partial(plots.draw_comparison, *comparable_values_c(analysis.predictions))
        blocks += [
            Grid(header, [cells], "The model did not learn from these measurements."),
            Plot("comparison", "Each prediction, with its 95 % interval.", draw, (3.6, 3.4)),
        ]
    already_learnt = sum(
        each.measured_tg_c is not None and each.case == schemes.MEASURED
        for each in analysis.predictions
    )
    if already_learnt:
        blocks.append(
            f"Not compared: {_count(already_learnt, 'row')} whose mixture is also in the results."
        )
    return blocks


def _cautions(analysis: Analysis) -> list[str]:
    """Warnings about the cases that were asked for and could not be tested, or tested badly."""
    if analysis.scores and not any(analysis.scores.values()):
        return ["There are too few results to test on, so the intervals are the model's own."]
    asked = {each.case for each in analysis.predictions}
    cautions = []
    for case in (each for each in schemes.CASES if each in asked and each in analysis.scores):
        score, word = analysis.scores[case], case_in_words(case, analysis)
        if score is None:
            cautions.append(
                f"The case '{word}' could not be tested on so few molecules, "
                "so its intervals are the model's own estimate, widened."
            )
        elif score.mae >= USEFUL_ERROR_RATIO * score.mae_of_mean:
            cautions.append(
                f"In the case '{word}' the model did little or no better than guessing "
                "the mean: do not choose by those predictions."
            )
    if count := analysis.papers_in_prior:
        cautions.append(
            f"The built-in model was fitted to {count} of these papers, so the errors on held-out "
            "results flatter it, and the intervals may be too narrow."
        )
    return cautions


def _left_out(analysis: Analysis, for_page: bool) -> list[Block]:
    notes: list[Block] = [*analysis.dataset.left_out]
    if not for_page and (more := len(notes) - NOTES_SHOWN) > 0:
        notes[NOTES_SHOWN:] = [
            Message(f"And {more} more. To list them, ", Remedy("html", example="FILE"), ".")
        ]
    return notes


def _score_cells(score: Score | None) -> list[str]:
    if score is None:
        return ["0", "-", "-", "-", "-", "-"]
    return [
        str(score.pairs),
        number(score.mae, 1),
        number(score.mape, 1),
        number(score.r2, 2),
        number(100 * score.coverage, 0),
        number(score.mae_of_mean, 1),
    ]


def _trust(analysis: Analysis) -> list[Block]:
    """The cautions, the table of held-out errors, and their plot."""
    dataset, scores = analysis.dataset, analysis.scores
    blocks: list[Block] = [
        *map(Note, _cautions(analysis)),
        *dataset.notes,
    ]
    if analysis.uses_prior:
        blocks.append(
            "The built-in model was fitted to published epoxies (collected by Zhang et al., "
            "Macromolecules 2025), with DSC, DMA and all kinds of cure mixed. A few results of "
            "your own bring it to your lab's scale."
        )
    if not any(scores.values()):
        return blocks
    splits = "one random split" if analysis.repeats == 1 else f"{analysis.repeats} random splits"
    rows = "pairs" if analysis.are_pairs else "mixtures"
    blocks.append(
        Grid(
            ["Case", rows.title(), "MAE, K", "MAPE, %", "R²", "In interval, %", "MAE of mean, K"],
            [[case_in_words(name, analysis), *_score_cells(s)] for name, s in scores.items()],
            f"Errors on {rows} hidden from the model, over {splits}. In a "
            f"{case_in_words(schemes.NEW_PAIR, analysis)}, each molecule has been measured in "
            f"other {rows}. The last column always guesses the mean.",
        )
    )
    panels = {
        case_in_words(scheme, analysis): validation
        for scheme, validation in analysis.validations.items()
        if len(validation.rows)
    }
    if panels:
        caption = "Each held-out prediction against its result. On the line they agree."
        size_in = (7.2, 2.7 * ceil(len(panels) / plots.PANELS_IN_A_ROW))
        blocks.append(Plot("held-out", caption, partial(plots.draw_held_out, panels), size_in))
    return blocks


def _sources(analysis: Analysis) -> list[Block]:
    if not analysis.offsets_k:
        return []
    source, counts = analysis.dataset.source, analysis.dataset.sources
    if source is None:
        scale: str = Message(
            "a typical source. To predict for one of them, name it with ", Field("source")
        )
    elif source not in counts:
        scale = "your lab, which has no results yet: the offsets below are not known"
    else:
        scale = f"'{source}'" if source else "your own results"
    return [
        Message(
            "Each source or method may read higher or lower. Predictions are on the scale of ",
            scale,
            ".",
        ),
        Grid(
            ["Source", "Results", "Reads higher by, K"],
            [
                [name or "your own", str(counts[name]), f"{offset_k:+z.0f}"]
                for name, offset_k in analysis.offsets_k.items()
            ],
        ),
    ]


def _model_in_words(model: str) -> str:
    return MEMBER_WORDS.get(model, model.replace("_", " "))


def _members(analysis: Analysis) -> list[Block]:
    """The models of the ensemble. For the paper's pipeline, each of its three steps."""
    if analysis.method != "paper":
        rows = [[_model_in_words(m.model), number(100 * m.weight, 0)] for m in analysis.members]
        return [Grid(["Model", "Weight, %"], rows)]
    return [_screened(analysis), _tuned(analysis)]


def _screened(analysis: Analysis) -> Grid:
    test = analysis.member_test
    rows = [
        [
            _model_in_words(each.model),
            number(each.screened_mae, 1),
            number(each.screened_r2, 2),
            number(each.held_out_mae, 1),
            number(each.held_out_r2, 2),
        ]
        for each in analysis.members
    ]
    if score := analysis.scores[test]:
        rows.append(["the ensemble", "-", "-", number(score.mae, 1), number(score.r2, 2)])
    return Grid(
        ["Model", "Screened MAE, K", "R²", "Hidden MAE, K", "R²"],
        rows,
        "Screening uses fixed settings. The last two columns are for each model alone, tuned if "
        f"it was among the best, on the hidden results of the '{case_in_words(test, analysis)}' "
        "test.",
    )


def _tuned(analysis: Analysis) -> Grid:
    rows = [
        [
            _model_in_words(each.model),
            number(100 * each.weight, 0),
            number(each.tuned_mae, 1),
            number(each.tuned_r2, 2),
            ", ".join(f"{name} {value}" for name, value in each.settings.items()),
        ]
        for each in analysis.members
        if each.tuned_mae is not None
    ]
    resins, hardeners = map(len, analysis.descriptors_by_loading.values())
    return Grid(
        ["Tuned model", "Weight, %", "MAE, K", "R²", "Settings"],
        rows,
        "These errors chose the settings, so they are too low. Of Mordred's descriptors, "
        f"{resins} are defined and vary among the resins, and {hardeners} among the hardeners; "
        "'descriptors' is the most that a model keeps of each, by PCA loading.",
    )


def _descriptors(analysis: Analysis, count: int) -> list[Block]:
    if not (shown := analysis.descriptors[:count]):
        return []
    stable = sum(each.selected >= STABLE_SHARE for each in shown)
    return [
        Grid(
            ["Of the", "Descriptor", "Meaning", "Effect, K", "Chosen, %"],
            [
                [d.molecule, d.name, d.meaning, f"{d.k_per_sd:+.1f}", number(100 * d.selected, 0)]
                for d in shown
            ],
            "By LASSO, per standard deviation. The last column is how often it is chosen again "
            f"when a fifth of the molecules is left out: {stable or 'none'} of these reached "
            f"{100 * STABLE_SHARE:.0f} %. Many descriptors rise and fall together, so do not read "
            "one as a cause.",
        )
    ]
