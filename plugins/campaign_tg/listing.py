"""The predictions as tables and a map, with short names for the molecules."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from campaign.plugin import Field, Message, Remedy
from campaign.plugin.output import Block, Grid, Plot, Section, number
from campaign.plugin.protocols import Role
from campaign_tg import plots
from campaign_tg.analysis import Analysis
from campaign_tg.blends import equivalent_weight, profile_of
from campaign_tg.dataset import distinct
from campaign_tg.ensemble import folds as schemes
from campaign_tg.mixture import ROLES, Compound, Mixture
from campaign_tg.predictions import Prediction

CASE_WORDS = {
    schemes.MEASURED: "measured",
    schemes.NEW_PAIR: "new pair",
    schemes.NEW_RESIN: "new resin",
    schemes.NEW_HARDENER: "new hardener",
    schemes.NEW_BOTH: "both new",
    schemes.NEW_SOURCE: "new source",
    schemes.PRIOR_ALONE: "built in",
    schemes.LEAVE_ONE_OUT: "leave one out",
    schemes.HOLDOUT: "70/30 split",
}
ROWS_ON_SCREEN = 50
ROWS_ON_PAGE = 1_000
REASONS_ON_SCREEN = 5
MAP_MOLECULES = 60


def case_in_words(case: str, analysis: Analysis) -> str:
    """Return the words for a case or a test: 'new pair' for 'new_pair', or 'new blend'."""
    if case == schemes.NEW_PAIR and not analysis.are_pairs:
        return "new blend"
    return CASE_WORDS[case]


@dataclass(frozen=True)
class Listing:
    """Which predictions the user wants to see first."""

    top: int
    target_c: float | None
    has_own_ideas: bool
    """Whether the ideas are the user's --predict table, and not all unmeasured pairs."""

    def top_positions(self, predictions: list[Prediction]) -> list[int]:
        """Return the positions of the `top` nearest the target; with no target, of the highest."""
        rank_by = {
            row: -each.tg_c if self.target_c is None else abs(each.tg_c - self.target_c)
            for row, each in enumerate(predictions)
            if each.tg_c is not None
        }
        return sorted(rank_by, key=rank_by.__getitem__)[: self.top]


class _Names:
    """The names of one role's molecules, for tables and axes.

    A SMILES is too long there, so a molecule with no name gets a code such as R1.
    """

    def __init__(self, role: Role, shelf: list[Compound], asked: list[Mixture]) -> None:
        compounds = shelf + [each.compound for mixture in asked for each in mixture.side(role)]
        self.role, self.compounds = role, distinct(compounds)
        named = {each.label for each in compounds if each.is_named}
        letter = role[0].upper()
        unnamed = [each for each in self.compounds if not each.is_named]
        while any(f"{letter}{n + 1}" in named for n in range(len(unnamed))):
            letter += "_"  # the user has a molecule called R1
        codes = {each.identity: f"{letter}{n + 1}" for n, each in enumerate(unnamed)}
        self.short = {each.identity: each.label for each in self.compounds} | codes

    def of_mixture(self, mixture: Mixture) -> str:
        """Name a mixture's resins or hardeners; if there are several, with their shares by mass."""
        side = mixture.side(self.role)
        compounds = [each.compound for each in side]
        names = [each.label if each.is_named else self.short[each.identity] for each in compounds]
        if len(side) == 1:
            return names[0]
        grams = np.array([each.equivalents * equivalent_weight(each.reactant) for each in side])
        shares = zip(names, 100 * grams / grams.sum(), strict=True)
        return " + ".join(f"{name} {share:.0f}%" for name, share in shares)

    def legend(self, identities: set[str]) -> list[list[str]]:
        """Return [code, SMILES] for each of these molecules that has no name."""
        return [
            [self.short[each.identity], each.label]
            for each in self.compounds
            if each.identity in identities and not each.is_named
        ]


class PredictionLists:
    """The parts of the output that list predictions.

    `for_page` asks for the longer lists and the map of the HTML page.
    """

    def __init__(self, analysis: Analysis, listing: Listing, for_page: bool) -> None:
        self._analysis, self._for_page = analysis, for_page
        self._mixtures = {
            row: idea.mixture
            for row, idea in enumerate(analysis.ideas)
            if idea.mixture and not idea.reason
        }
        asked, dataset = list(self._mixtures.values()), analysis.dataset
        self._names = [
            _Names(role, shelf, asked)
            for role, shelf in zip(ROLES, (dataset.resins, dataset.hardeners), strict=True)
        ]
        self._lists = self._rows_by_title(listing) if asked else {}
        self._is_numbered = listing.has_own_ideas and not analysis.are_pairs

    def _rows_by_title(self, listing: Listing) -> dict[str, list[int]]:
        """The positions of the predictions in each table to show."""
        count = len(self._mixtures)
        leading = listing.top_positions(self._analysis.predictions)
        lists = {}
        if listing.target_c is not None:
            lists[f"Nearest {listing.target_c:g} °C"] = leading
        elif not listing.has_own_ideas:
            lists[f"Highest predicted Tg of {count} unmeasured pairs"] = leading
        if not lists or (self._for_page and count > listing.top):
            room = ROWS_ON_PAGE if self._for_page else max(ROWS_ON_SCREEN, listing.top)
            title = "Predictions" if count <= room else f"The first {room} of {count} predictions"
            lists[title] = list(self._mixtures)[:room]
        return lists

    def sections(self) -> list[Section]:
        """Return the tables of predictions, or one sentence if there is nothing to predict."""
        if not self._lists:
            said = Message(
                "Every pair has a result. List others to try with ", Field("predict"), "."
            )
            return [Section("", [said])]
        return [Section(title, [self._grid(rows)]) for title, rows in self._lists.items()]

    def _grid(self, rows: list[int]) -> Grid:
        analysis = self._analysis
        mixtures = [self._mixtures[row] for row in rows]
        predictions = [analysis.predictions[row] for row in rows]
        columns, notes = {}, []
        if self._is_numbered:
            columns["Row"] = [str(analysis.ideas[row].row) for row in rows]
        for names in self._names:
            columns[names.role.title()] = list(map(names.of_mixture, mixtures))
        if not analysis.are_pairs:
            columns["Index"] = list(map(_index_in_words, mixtures))
            notes.append("The index is active hydrogens or anhydride rings per epoxy group.")
        if any(len(mixture.components) > 2 for mixture in mixtures):
            notes.append("Shares are by mass.")
        columns["Tg, °C"] = [number(each.tg_c, 0) for each in predictions]
        columns["95 % interval"] = [
            f"{number(p.low, 0)} to {number(p.high, 0)}" for p in predictions
        ]
        if any(each.measured_tg_c is not None for each in predictions):
            columns["Measured"] = [number(each.measured_tg_c, 0) for each in predictions]
        columns["Case"] = [
            case_in_words(str(each.case), analysis) + (" *" if each.outside_range else "")
            for each in predictions
        ]
        if any(each.outside_range for each in predictions):
            notes.append("* Outside the range of the measured Tg, so not tested on these results.")
        cells = [list(row) for row in zip(*columns.values(), strict=True)]
        return Grid(list(columns), cells, " ".join(notes))

    def declined(self) -> Section:
        """List the rows that have no prediction, each with its place and reason."""
        reasons = []
        for idea, each in zip(self._analysis.ideas, self._analysis.predictions, strict=True):
            if idea.reason:
                place = idea.place or f"{each.resin} with {each.hardener}"
                reasons.append(Message(f"{place}: ", idea.reason))
        room = ROWS_ON_SCREEN if self._for_page else REASONS_ON_SCREEN
        if (more := len(reasons) - room) > 0:
            reasons[room:] = [
                Message(
                    f"And {more} more. For each one's reason, ", Remedy("csv", example="FILE"), "."
                )
            ]
        return Section("Not predicted", reasons)

    def structures(self) -> Section:
        """List the SMILES behind the codes that the tables and the map use."""
        listed = (self._mixtures[row] for rows in self._lists.values() for row in rows)
        shown = {identity for mixture in listed for identity in mixture.molecules}
        if self._has_map:
            shown |= {identity for names in self._names for identity in names.short}
        legend = [row for names in self._names for row in names.legend(shown)]
        return Section("Structures", [Grid(["Code", "SMILES"], legend)] if legend else [])

    @property
    def _has_map(self) -> bool:
        """A cell is a pair, so a list of blends, or of one pair at several ratios, has no map."""
        mixtures = self._mixtures.values()
        return (
            self._for_page
            and max(len(names.compounds) for names in self._names) <= MAP_MOLECULES
            and (self._analysis.are_pairs or not self._is_numbered)
            and all(len(mixture.components) == 2 for mixture in mixtures)
        )

    def map(self) -> list[Block]:
        """Return the plot of resins against hardeners, or nothing if it cannot show these."""
        if not self._has_map:
            return []
        resin_names, hardener_names = self._names
        row_of = {identity: row for row, identity in enumerate(resin_names.short)}
        column_of = {identity: column for column, identity in enumerate(hardener_names.short)}
        tg_c, measured_c = np.full((2, len(row_of), len(column_of)), np.nan)
        for row, mixture in self._mixtures.items():
            resin, hardener = mixture.molecules
            tg_c[row_of[resin], column_of[hardener]] = self._analysis.predictions[row].tg_c
        for (resin, hardener), mean_c in self._analysis.dataset.mean_tg_c_by_pair().items():
            if resin in row_of and hardener in column_of:
                measured_c[row_of[resin], column_of[hardener]] = mean_c
        resins, hardeners = (list(names.short.values()) for names in self._names)
        return [
            Plot(
                "map",
                "Tg in °C. Measured pairs are framed and bold; the others are predictions.",
                partial(plots.draw_map, resins, hardeners, tg_c, measured_c),
                (max(5.0, 2 + 0.32 * len(column_of)), max(2.5, 1.2 + 0.24 * len(row_of))),
            )
        ]


def _index_in_words(mixture: Mixture) -> str:
    """The mixture's index; a dash if it has a catalyst, whose equivalents are only nominal."""
    hardeners = (each.reactant for each in mixture.side("hardener"))
    is_counted = all(profile_of(each.smiles, each.role).groups for each in hardeners)
    return number(mixture.index if is_counted else None, 2)
