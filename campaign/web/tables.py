"""The rows of the campaign file's listings, as a form sends them and as it shows them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, takewhile

from flask import request

from campaign.api.editing import CellError, Listing, Row, Rows, sample_sheet
from campaign.document import Block
from campaign.errors import CampaignError
from campaign.report import sheet
from campaign.spec import Settings
from campaign.web.forms import FieldError

MORE_ROWS = 3


def typed_rows(listings: Sequence[Listing]) -> dict[str, list[Row]]:
    """A row's fields are named LISTING.INDEX.COLUMN."""

    def rows(listing: Listing) -> Iterator[Row]:
        prefixes = (f"{listing.name}.{index}." for index in count())
        for prefix in takewhile(lambda each: f"{each}#key" in request.form, prefixes):
            sent = {c.name: request.form.get(prefix + c.name, "") for c in listing.columns}
            cells = {name: " ".join(text.split()) for name, text in sent.items()}
            yield Row(request.form[f"{prefix}#key"], cells, f"{prefix}#remove" in request.form)

    return {listing.name: list(rows(listing)) for listing in listings}


def packed(rows: Rows) -> str:
    """For a hidden field, which tells later what the user had before them."""
    return json.dumps({name: {r.key: r.cells for r in each} for name, each in rows.items()})


def seen_rows() -> Rows:
    try:
        seen = json.loads(request.form.get("was", ""))
        return {n: [Row(k, dict(cells)) for k, cells in each.items()] for n, each in seen.items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise CampaignError("The form is incomplete.", "Open the page afresh.") from None


def with_blanks(listings: Sequence[Listing], rows: Rows, least: int = 1) -> Rows:
    """With at least so many empty rows at the end, and more where they were asked for."""
    found = {}
    for listing in listings:
        own, blank = list(rows.get(listing.name, ())), Row("", listing.blank)
        empty = len(list(takewhile(blank.__eq__, reversed(own))))
        more = MORE_ROWS if request.form.get("do") == f"more {listing.name}" else least - empty
        found[listing.name] = own + [blank] * (more if listing.can_grow else 0)
    return found


@contextmanager
def at_cell() -> Iterator[None]:
    try:
        yield
    except CellError as error:
        field = (
            error.listing if error.row is None else f"{error.listing}.{error.row}.{error.column}"
        )
        raise FieldError(field, error.cause, error.hint) from None


def sample_blocks(settings: Settings) -> list[Block]:
    if not (recipe := sample_sheet(settings)):
        return []
    return [sheet.amounts_grid(settings.bench, recipe), *sheet.chemistry_lines(recipe)]
