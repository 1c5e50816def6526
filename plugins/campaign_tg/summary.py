"""An Analysis for a reader, and as JSON."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from campaign.plugin.output import Block, Document, Grid, Note, Plot, Section, number
from campaign_tg import plots
from campaign_tg.analysis import Analysis, Prediction
from campaign_tg.dataset import Compound, distinct
from campaign_tg.ensemble import folds as schemes
from campaign_tg.ensemble.validation import Score

WORDS = {
    schemes.MEASURED: "measured",
    schemes.NEW_PAIR: "new pair",
    schemes.NEW_RESIN: "new resin",
    schemes.NEW_HARDENER: "new hardener",
    schemes.NEW_BOTH: "both new",
    schemes.LEAVE_ONE_OUT: "leave one out",
    schemes.HOLDOUT: "70/30 split",
}
MEMBER_WORDS = {
    "gp_descriptors": "Gaussian process on descriptors",
    "gp_network": "Gaussian process on descriptors and network counts",
    "knn": "nearest neighbours",
    "svr": "support vectors",
    "lasso": "LASSO",
}
USEFUL_ERROR_RATIO = 0.9  # to the error of guessing the mean
STABLE_SHARE = 0.6
ROWS_ON_SCREEN = 50
ROWS_ON_PAGE = 1_000
MAP_MOLECULES = 60


@dataclass(frozen=True)
class Listing:
    top: int
    target_c: float | None
    as_asked: bool

    def leading(self, predictions: list[Prediction]) -> list[Prediction]:
        """The pairs nearest the target, or with none the highest."""
        target_c = self.target_c
        return sorted(
            predictions, key=lambda p: -p.tg_c if target_c is None else abs(p.tg_c - target_c)
        )[: self.top]


def as_plain(analysis: Analysis, listing: Listing) -> dict[str, Any]:
    aimed = listing.target_c is not None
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
        "target_c": listing.target_c,
        "nearest": listing.leading(analysis.predictions) if aimed else [],
        "predictions": analysis.predictions,
        "warnings": [*analysis.dataset.notes, *_cautions(analysis)],
    }


class _Names:
    """A SMILES is too long for a table or an axis, so a molecule with no name gets a code."""

    def __init__(self, letter: str, compounds: list[Compound]) -> None:
        self.compounds = distinct(compounds)
        self._named = {each.label for each in compounds if each.is_named}
        unnamed = [each for each in self.compounds if not each.is_named]
        while any(f"{letter}{n + 1}" in self._named for n in range(len(unnamed))):
            letter += "_"
        self.codes = {each.identity: f"{letter}{n + 1}" for n, each in enumerate(unnamed)}
        self.short = {each.identity: each.label for each in self.compounds} | self.codes

    def __call__(self, label: str, identity: str) -> str:
        return label if label in self._named else self.short[identity]

    def key(self, identities: set[str]) -> list[list[str]]:
        return [
            [self.codes[each.identity], each.label]
            for each in self.compounds
            if each.identity in identities and not each.is_named
        ]


def as_document(analysis: Analysis, listing: Listing, *, whole: bool) -> Document:
    """`whole` is for the page, which has room for every prediction."""
    dataset = analysis.dataset
    resins = _Names("R", dataset.resins + [resin for resin, _ in analysis.asked])
    hardeners = _Names("H", dataset.hardeners + [hardener for _, hardener in analysis.asked])
    lists = _prediction_lists(analysis.predictions, listing, whole)
    sections = [
        Section(title, [_prediction_grid(rows, resins, hardeners)]) for title, rows in lists.items()
    ]
    if not lists:
        sections = [Section("", ["Every pair has a result. List others to try with --predict."])]
    if whole and max(len(resins.compounds), len(hardeners.compounds)) <= MAP_MOLECULES:
        sections.insert(1, Section("Map", [_map(analysis, resins, hardeners)]))
    checks = [
        Section("How far to trust it", _trust(analysis)),
        Section("Other sources", _sources(analysis)),
        Section(
            "The ensemble", [_members(analysis)] if whole or analysis.method == "paper" else []
        ),
        Section("Descriptors that go with Tg", _descriptors(analysis, 15 if whole else 5)),
    ]
    listed = [each for rows in lists.values() for each in rows]
    key = [
        *resins.key(set(resins.codes) if whole else {each.resin_smiles for each in listed}),
        *hardeners.key(
            set(hardeners.codes) if whole else {each.hardener_smiles for each in listed}
        ),
    ]
    structures = Section("Structures", [Grid(["Code", "SMILES"], key)] if key else [])
    # The page keeps its long lists for the end.
    order = (
        [*sections[:2], *checks, *sections[2:], structures]
        if whole
        else [*sections, structures, *checks]
    )
    measured_c = [result.tg_c for result in dataset.results]
    return Document(
        f"Tg of resin × hardener pairs: {dataset.name}",
        [section for section in order if section.blocks],
        f"{len(measured_c)} results on {dataset.pair_count} pairs, "
        f"from {min(measured_c):.0f} to {max(measured_c):.0f} °C; "
        + ("the paper's pipeline" if analysis.method == "paper" else "the default ensemble"),
    )


def _prediction_lists(
    predictions: list[Prediction], listing: Listing, whole: bool
) -> dict[str, list[Prediction]]:
    count, lists = len(predictions), {}
    if listing.target_c is not None:
        lists[f"Nearest {listing.target_c:g} °C"] = listing.leading(predictions)
    elif not listing.as_asked:
        lists[f"Highest predicted Tg of {count} unmeasured pairs"] = listing.leading(predictions)
    if (listing.as_asked and not lists) or (whole and count > listing.top):
        room = ROWS_ON_PAGE if whole else max(ROWS_ON_SCREEN, listing.top)
        title = "Predictions" if count <= room else f"The first {room} of {count} predictions"
        lists[title] = predictions[:room]
    return lists if predictions else {}


def _prediction_grid(rows: list[Prediction], resins: _Names, hardeners: _Names) -> Grid:
    return Grid(
        ["Resin", "Hardener", "Tg, °C", "95 % interval", "Case"],
        [
            [
                resins(each.resin, each.resin_smiles),
                hardeners(each.hardener, each.hardener_smiles),
                number(each.tg_c, 0),
                f"{number(each.low, 0)} to {number(each.high, 0)}",
                WORDS[each.case] + " *" * each.outside_range,
            ]
            for each in rows
        ],
        "* Outside the range of the measured Tg, where the model has not been tested."
        * any(each.outside_range for each in rows),
    )


def _map(analysis: Analysis, resins: _Names, hardeners: _Names) -> Plot:
    row_of, column_of = ({key: n for n, key in enumerate(s.short)} for s in (resins, hardeners))
    tg_c, measured = np.full((2, len(row_of), len(column_of)), np.nan)
    for each in analysis.predictions:
        tg_c[row_of[each.resin_smiles], column_of[each.hardener_smiles]] = each.tg_c
    for (resin, hardener), mean_c in analysis.dataset.own_means_c().items():
        if resin in row_of and hardener in column_of:
            measured[row_of[resin], column_of[hardener]] = mean_c
    return Plot(
        "map",
        "Tg in °C. Measured pairs are framed and bold; the others are predictions.",
        partial(
            plots.draw_map, [*resins.short.values()], [*hardeners.short.values()], tg_c, measured
        ),
        (max(5.0, 2 + 0.32 * len(column_of)), max(2.5, 1.2 + 0.24 * len(row_of))),
    )


def _cautions(analysis: Analysis) -> list[str]:
    asked = {each.case for each in analysis.predictions}
    cautions = []
    for case in schemes.CASES:
        score = analysis.scores.get(case)
        if case in asked and score is None:
            cautions.append(
                f"The case '{WORDS[case]}' could not be tested on so few molecules, "
                "so its intervals are the model's own estimate, widened."
            )
        elif case in asked and score and score.mae >= USEFUL_ERROR_RATIO * score.mae_of_mean:
            cautions.append(
                f"In the case '{WORDS[case]}' the model did little or no better than guessing "
                "the mean: do not choose by those predictions."
            )
    return cautions


def _score_cells(score: Score | None) -> list[str]:
    if score is None:
        return ["0", *"-----"]
    return [
        str(score.pairs),
        number(score.mae, 1),
        number(score.mape, 1),
        number(score.r2, 2),
        number(100 * score.coverage, 0),
        number(score.mae_of_mean, 1),
    ]


def _trust(analysis: Analysis) -> list[Block]:
    splits = "one random split" if analysis.repeats == 1 else f"{analysis.repeats} random splits"
    blocks: list[Block] = [
        *map(Note, _cautions(analysis)),
        *analysis.dataset.notes,
        Grid(
            ["Case", "Pairs", "MAE, K", "MAPE, %", "R²", "In interval, %", "MAE of mean, K"],
            [[WORDS[scheme], *_score_cells(score)] for scheme, score in analysis.scores.items()],
            f"Errors on pairs hidden from the model, over {splits}. In a new pair, each molecule "
            "has been measured with other partners. The last column always guesses the mean.",
        ),
    ]
    panels = {
        WORDS[scheme]: validation
        for scheme, validation in analysis.validations.items()
        if len(validation.rows)
    }
    if panels:
        caption = "Each held-out prediction against its result. On the line they agree."
        size_in = (7.2, 2.7 * -(-len(panels) // plots.PANELS_IN_A_ROW))
        blocks.append(Plot("held-out", caption, partial(plots.draw_held_out, panels), size_in))
    return blocks


def _sources(analysis: Analysis) -> list[Block]:
    if not analysis.offsets_k:
        return []
    source, counts = analysis.dataset.source, analysis.dataset.sources
    if source is None:
        scale = "a typical source. To predict for one of them, name it with --source"
    elif source not in counts:
        scale = "your lab, which has no results yet: the offsets below are not known"
    else:
        scale = f"'{source}'" if source else "your own results"
    return [
        f"Each source or method may read higher or lower. Predictions are on the scale of {scale}.",
        Grid(
            ["Source", "Results", "Reads higher by, K"],
            [
                [name or "your own", str(counts[name]), f"{offset_k:+z.0f}"]
                for name, offset_k in analysis.offsets_k.items()
            ],
        ),
    ]


def _members(analysis: Analysis) -> Grid:
    columns = 5 if analysis.method == "paper" else 2
    rows = [
        [
            MEMBER_WORDS.get(each.model, each.model.replace("_", " ")),
            number(100 * each.weight, 0),
            number(each.screened_mae, 1),
            number(each.tuned_mae, 1),
            ", ".join(f"{name} {value}" for name, value in each.settings.items()),
        ][:columns]
        for each in analysis.members
    ]
    return Grid(
        ["Model", "Weight, %", "Screened MAE, K", "Tuned MAE, K", "Settings"][:columns],
        rows,
        "These errors chose the settings, so they flatter." * (analysis.method == "paper"),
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
            f"{100 * STABLE_SHARE:.0f} %. Many descriptors are near twins, so none is a cause.",
        )
    ]
