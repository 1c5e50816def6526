"""A table of results as a Dataset, and a table of ideas to predict."""

from dataclasses import replace
from pathlib import Path

from campaign.plugin import CampaignError, Message
from campaign.plugin.tables import Table, read_table
from campaign_tg import limits
from campaign_tg.dataset import Dataset, Idea, MeasuredTg, check_plausible, distinct
from campaign_tg.mixture import ROLES, Compound
from campaign_tg.tables.columns import (
    MOLECULE_HEADERS,
    TG_HEADERS,
    Layout,
    Sources,
    headers,
    measured_values_c,
    tg_values_c,
)
from campaign_tg.tables.layouts import Mixtures

USUAL_LAYOUT = Layout()


def _open(path: Path, layout: Layout) -> Table:
    """Read the table, finding its header row by the usual names and those that the user gave."""
    usual = []
    for role in ROLES:
        usual += headers(role, MOLECULE_HEADERS) + headers(role, MOLECULE_HEADERS, slot="1")
    named = filter(None, (layout.resin, layout.hardener, layout.tg))
    table = read_table(path, [*usual, *TG_HEADERS, *named], layout.sheet)
    if not len(table):
        raise CampaignError("The table has no rows.", "List one mixture on each row.", path)
    if len(table) > limits.PREDICTIONS:
        raise CampaignError(
            f"The table has {len(table)} rows; the limit is {limits.PREDICTIONS}.",
            "Use a part of it.",
            path,
        )
    return table


def _sources(table: Table, mixtures: Mixtures) -> Sources:
    return Sources(table, ("source", "lab", "doi") if mixtures.are_blends else ("source", "lab"))


def read_results(path: Path, layout: Layout = USUAL_LAYOUT) -> Dataset:
    """Read a CSV or Excel table of results. A row with no Tg only adds its molecules.

    Tables of blends are collected from many papers, and some of their rows are no epoxies: those
    are left out, and listed. In a table of pairs, a row that cannot be used raises CampaignError.
    """
    table = _open(path, layout)
    mixtures = Mixtures(table, layout)
    sources = _sources(table, mixtures)
    results, errors = {}, []
    for row, tg_c in enumerate(tg_values_c(table, layout.tg)):
        try:
            if tg_c is None:
                mixtures.compounds(row)
            else:
                check_plausible(tg_c, table.place(row))
                results[row] = MeasuredTg(mixtures.mixture(row), tg_c, sources.labels[row])
        except CampaignError as error:
            errors.append(error)
    if errors and not (mixtures.are_blends and results):
        raise errors[0]
    resins, hardeners = (side.shelf for side in mixtures.sides)
    return Dataset(
        path.name,
        list(results.values()),
        resins,
        hardeners,
        sources.to_predict_for(list(results)),
        _notes_on_synonyms(resins) + _notes_on_synonyms(hardeners),
        left_out=[f"{error.place}: " + error.cause for error in errors],
    )


def _notes_on_synonyms(compounds: list[Compound]) -> list[str]:
    first = {compound.identity: compound for compound in distinct(compounds)}
    return [
        f"'{each.label}' has the structure of '{first[each.identity].label}', "
        "so they count as one molecule."
        for each in compounds
        if each.is_named and each != first[each.identity]
    ]


def read_ideas(path: Path, layout: Layout, dataset: Dataset) -> list[Idea]:
    """Read a table of mixtures to predict: one Idea for each row, in order.

    A row may use the names that `dataset` has. One that cannot be used gets a reason.
    """
    table = _open(path, replace(layout, sheet=None))
    # The user's headers are those of the results, which this table need not share.
    named = [h if h and table.find(h) else None for h in (layout.resin, layout.hardener)]
    mixtures = Mixtures(table, Layout(*named), (dataset.resins, dataset.hardeners))
    ideas = []
    for row, source in enumerate(_sources(table, mixtures).labels):
        try:
            mixture = mixtures.mixture(row)
            ideas.append(Idea(mixture, source, table.place(row), row=table.row_number(row)))
        except CampaignError as error:
            resins, hardeners = (side.as_written(row) for side in mixtures.sides)
            reason = Message.joined([error.cause, error.hint])
            ideas.append(Idea(None, source, str(error.place), reason, (resins, hardeners)))
    return [
        replace(idea, measured_tg_c=tg_c)
        for idea, tg_c in zip(ideas, measured_values_c(table), strict=True)
    ]
