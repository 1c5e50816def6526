"""What the user has settled about a table's columns: in this command, or in an earlier import."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

from campaign.errors import CampaignError, choices_hint
from campaign.exchange.typed import known_name
from campaign.ledger.events import MappingSettled
from campaign.tables import Table, cell_text
from campaign.tables.dates import DateOrder

Amounts = Literal["shares", "percent", "grams", "phr"]
"""What a table's amounts are in."""
Ids = Literal["ours", "labels", "ignore"]
"""What a table's ID column holds: this campaign's IDs, the lab's own labels, or nothing of use."""
Texts = str | Iterable[str]
OPTIONS = {"amounts": Amounts, "ids": Ids, "dates": DateOrder}


def _listed(texts: Texts | int) -> list[str]:
    return [str(texts)] if isinstance(texts, str | int) else list(map(str, texts))


def mapping_of(
    columns: Mapping[str, Texts] | None = None,
    ignore: Texts = (),
    failed: Texts = (),
    **options: str | None,
) -> MappingSettled:
    """What the user says in one command, with headers as typed. `options` are those of OPTIONS."""
    chosen: dict[str, Any] = {
        name: known_name(value, get_args(OPTIONS[name]), f"a choice for {name}")
        for name, value in options.items()
        if value
    }
    by_name = {name: _listed(headers) for name, headers in (columns or {}).items()}
    return MappingSettled(
        headers=[], columns=by_name, ignored=_listed(ignore), failed=_listed(failed), **chosen
    )


NOTHING_SAID = mapping_of()


def named_headers(mappings: Iterable[MappingSettled]) -> list[str]:
    """The headers that these mappings read, which help to find a table's header row."""
    return [title for each in mappings for titles in each.columns.values() for title in titles]


def recipe_names(table: Table) -> list[str]:
    """What heads each of the file's columns, if the table is turned. These can be ignored too."""
    is_turned = table.sheet.is_turned
    return [next(filter(None, map(cell_text, row))) if is_turned else "" for row in table.rows]


def _titles(table: Table, typed: str, option: str) -> list[str]:
    """The titles that a header or a position stands for. Only twins to ignore can be several."""
    titles = [table.titles[each.index] for each in table.meant_by(typed)]
    if option == "ignore" and typed and typed in recipe_names(table):
        return [typed]
    if not titles:
        hint = choices_hint(typed, filter(None, table.header)) + table.encoding_hint
        raise CampaignError(f"No column is named '{typed}'.", hint, table.path, option)
    if titles[1:] and option == "column":
        cause = f"Several columns are headed '{typed}': {'; '.join(titles)}."
        raise CampaignError(cause, "Give the position in place of the header.", table.path, option)
    return titles


def settled_mapping(
    table: Table, said: MappingSettled, earlier: Sequence[MappingSettled], names: list[str]
) -> MappingSettled:
    """What was `said`, by the table's titles, filled in from `earlier` imports, the latest first.

    `names` are what a column can be read as. A header keeps its meaning in any table. All else
    holds for tables of the same kind, which have every column that the earlier one had.
    """
    columns = {
        known_name(name, names, "an input or outcome"): [
            title for typed in headers for title in _titles(table, typed, "column")
        ]
        for name, headers in said.columns.items()
    }
    ignored = [title for typed in said.ignored for title in _titles(table, typed, "ignore")]
    options, failed = said.model_dump(include=set(OPTIONS), exclude_none=True), [*said.failed]
    for each in reversed(earlier):
        is_of_its_kind = set(each.headers) <= set(table.titles)
        free = {*(table.titles if is_of_its_kind else table.header), *recipe_names(table)}
        free -= {*ignored, *(title for titles in columns.values() for title in titles)}
        known = {n: t for n, t in each.columns.items() if n in names and free.issuperset(t)}
        columns, failed = known | columns, failed + each.failed
        if is_of_its_kind:
            options = each.model_dump(include=set(OPTIONS), exclude_none=True) | options
            ignored += [t for t in each.ignored if t in free and set(names) <= set(each.names)]
    taken = [*set(ignored), *(title for titles in columns.values() for title in titles)]
    for title in (title for title in taken if taken.count(title) > 1):
        raise CampaignError(f"'{title}' is given two uses.", "Keep one.", table.path, "column")
    return MappingSettled(
        headers=table.titles,
        columns=columns,
        ignored=sorted(set(ignored)),
        names=names,
        failed=sorted({text.strip().casefold() for text in failed}),
        **options,
    )
