"""The rows of the campaign file's listings, as a form sends them and as it shows them."""

import json
from collections.abc import Iterator, Sequence
from itertools import count, takewhile

from flask import request

from campaign.document import Block
from campaign.errors import CampaignError
from campaign.report import sheet
from campaign.spec import Settings
from campaign.web.services.editing import Listing, Row, Rows, sample_recipe

MORE_ROWS = 3


def typed_rows(listings: Sequence[Listing]) -> dict[str, list[Row]]:
    """Read the rows that the form sent, by listing. Fields are named LISTING.INDEX.COLUMN."""

    def rows(listing: Listing) -> Iterator[Row]:
        prefixes = (f"{listing.name}.{index}." for index in count())
        for prefix in takewhile(lambda each: f"{each}#key" in request.form, prefixes):
            sent = {c.name: request.form.get(prefix + c.name, "") for c in listing.columns}
            cells = {name: " ".join(text.split()) for name, text in sent.items()}
            yield Row(request.form[f"{prefix}#key"], cells, f"{prefix}#remove" in request.form)

    return {listing.name: list(rows(listing)) for listing in listings}


def rows_as_json(rows: Rows) -> str:
    """Pack the rows that a form starts with into its hidden field `was`."""
    return json.dumps({name: {r.key: r.cells for r in each} for name, each in rows.items()})


def seen_rows() -> Rows:
    """Unpack the rows that the form started with. Raises CampaignError if they are garbled."""
    try:
        seen = json.loads(request.form.get("was", ""))
        return {n: [Row(k, dict(cells)) for k, cells in each.items()] for n, each in seen.items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise CampaignError("The form is incomplete.", "Open the page afresh.") from None


def _blanks_at_end(rows: Sequence[Row], blank: Row) -> int:
    return len(list(takewhile(lambda row: row == blank, reversed(rows))))


def with_blanks(listings: Sequence[Listing], rows: Rows, least: int = 1) -> Rows:
    """End each listing that can grow with `least` empty rows, or add more if the form asked."""
    padded = {}
    for listing in listings:
        own, blank = list(rows.get(listing.name, ())), Row("", listing.blank)
        if not listing.can_grow:
            missing = 0
        elif request.form.get("do") == f"more {listing.name}":
            missing = MORE_ROWS
        else:
            missing = least - _blanks_at_end(own, blank)
        padded[listing.name] = own + [blank] * missing
    return padded


def sample_blocks(settings: Settings) -> list[Block]:
    """Show a weigh sheet from the middle of every range, or nothing if there is none."""
    recipe = sample_recipe(settings)
    return sheet.weighing_blocks(settings.bench, recipe) if recipe else []
