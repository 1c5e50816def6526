"""A step of the setup as a form: the rows that it sends, and those that it shows."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count, takewhile
from typing import Any

from flask import g, request

from campaign.document import Block
from campaign.errors import CampaignError
from campaign.report import sheet
from campaign.spec import Settings
from campaign.spec.entries import Entry
from campaign.web.forms import at_field, store_upload, typed
from campaign.web.services.editing.change import Change
from campaign.web.services.editing.columns import Cells, Column, blank_cells
from campaign.web.services.editing.draft import Draft, Refusal, sample_recipe
from campaign.web.services.editing.listing import Listing, Row, Rows
from campaign.web.services.editing.saving import Sent
from campaign.web.services.editing.shelves import NEW_SHELF, as_listed, read_entries
from campaign.web.services.editing.steps import step_of
from campaign.web.site import site

FORM, MORE_ROWS = "setup", 3
OWN_LIST = ""


def _typed_cells(columns: Sequence[Column], prefix: str) -> Cells:
    cells: Cells = {}
    for column in columns:
        name = prefix + column.name
        if not column.lines:
            cells[column.name] = column.tidy(request.form.get(name, ""))
            continue
        starts = takewhile(
            lambda start: f"{start}name" in request.form, map(f"{name}.{{}}.".format, count())
        )
        lines = (_typed_cells(column.lines, start) for start in starts)
        cells[column.name] = [line for line in lines if line != blank_cells(column.lines)]
    return cells


def _typed_rows(listing: Listing) -> Iterator[Row]:
    """Fields are named LISTING.ROW.COLUMN, and those of a line have .LINE.COLUMN after that."""
    prefixes = (f"{listing.name}.{index}." for index in count())
    for prefix in takewhile(lambda each: f"{each}#key" in request.form, prefixes):
        key, is_removed = request.form[f"{prefix}#key"], f"{prefix}#remove" in request.form
        yield Row(key, _typed_cells(listing.columns, prefix), is_removed)


def _seen_rows() -> Rows:
    try:
        seen = json.loads(request.form.get("was", ""))
        return {n: [Row(k, dict(cells)) for k, cells in each.items()] for n, each in seen.items()}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise CampaignError("The form is incomplete.", "Open the page afresh.") from None


def _shelf_choices(draft: Draft) -> dict[str, str]:
    """The words for each place that the materials could be kept in, by the form's value."""
    workspace = site().workspace
    shelves = [*workspace.shelves(), *([draft.shelf.path] if draft.shelf else [])]
    named = {as_listed(workspace.folder, path): f"the shared shelf {path.name}" for path in shelves}
    return {OWN_LIST: "this campaign's own list", **named, NEW_SHELF: "a new shared shelf"}


def _own_shelf(draft: Draft) -> str:
    return as_listed(site().workspace.folder, draft.shelf.path) if draft.shelf else OWN_LIST


def _move_materials(change: Change) -> None:
    workspace, chosen = site().workspace, request.form["shelf"]
    if chosen == _own_shelf(change.before) or chosen == request.form.get("shelf-was"):
        return
    if chosen not in _shelf_choices(change.before):
        raise CampaignError("There is no such shelf here.", "Pick another.", field="shelf")
    path = None if chosen == OWN_LIST else workspace.folder / chosen
    if chosen == NEW_SHELF:
        with at_field("shelf-name"):
            path = workspace.path_for_new(typed("shelf-name") or "shelf", workspace.folder)
    with at_field("shelf"):
        change.move_materials(path, workspace.folder)


def sent(listings: Sequence[Listing]) -> Sent:
    """Read the form of a step. Raises CampaignError if it is garbled."""
    rows = {listing.name: list(_typed_rows(listing)) for listing in listings}
    move = _move_materials if "shelf" in request.form else None
    return Sent(listings, _seen_rows(), rows, g.get("pressed", ()), bool(typed("confirm")), move)


def with_uploaded_materials(listings: Sequence[Listing], data: Entry) -> tuple[Rows, list[str]]:
    """The rows of the materials with those of an uploaded shelf, and what was not read of that."""
    listing, uploads = listings[0], site().uploads
    key = store_upload("table")
    try:
        with at_field("table"):
            entries, notes = read_entries(uploads.files(key)[0])
            rows = listing.with_entries(data, entries)
    finally:
        uploads.discard(key)
    if unshown := sorted(listing.leaves & entries.keys()):
        notes.append(f"Not read, as this long shelf has them already: {', '.join(unshown)}.")
    said = f"{len(entries) - len(unshown)} materials are read in, and not saved yet."
    return {listing.name: rows}, [said, *notes]


def _with_blanks(listing: Listing, rows: Sequence[Row]) -> list[Row]:
    """End a listing that can grow with an empty row, or with more if the form asked for them."""
    if listing.shape == "record":
        return list(rows)
    if request.form.get("do") == f"more {listing.name}":
        return [*rows, *[listing.blank] * MORE_ROWS]
    is_first = not rows and listing.name == "materials"
    return [*rows, *[listing.blank] * (MORE_ROWS if is_first else listing.blank not in rows[-1:])]


def _locate(refusal: Refusal, listings: Sequence[Listing], rows: Rows) -> None:
    """Give a refusal the cell that it is about as its field, if that is among these rows."""
    nearest_first = sorted(listings, key=lambda each: each.keys == ("goal",))
    cells = (each.cell_at(rows[each.name], refusal.keys) for each in nearest_first if refusal.keys)
    refusal.field = next(filter(None, cells), "")


def shown(
    draft: Draft,
    listings: Sequence[Listing],
    data: Entry,
    rows: Rows | None = None,
    *,
    is_rebased: bool = False,
) -> dict[str, Any]:
    """What the template of a step needs: the `rows` given, those typed, or else those of `data`.

    With `is_rebased`, what was typed is put on top of the rows as they are now.
    """
    seen: Rows = {listing.name: listing.rows(data) for listing in listings}
    if rows is None and request.form.get("form") == FORM:
        form = sent(listings)
        rows, seen = (form.on_top_of(data), seen) if is_rebased else (form.typed, form.seen)
    rows = {**seen, **(rows or {})}
    refusal = g.problem.error if "problem" in g else None
    if isinstance(refusal, Refusal):
        _locate(refusal, listings, rows)
    has_shelf = any(listing.keys == ("materials",) for listing in listings)
    return {
        "draft": draft,
        "listings": listings,
        "rows": {each.name: _with_blanks(each, rows[each.name]) for each in listings},
        "was": json.dumps({name: {r.key: r.cells for r in each} for name, each in seen.items()}),
        "blank_cells": blank_cells,
        "shelves": _shelf_choices(draft) if has_shelf else {},
        "own_shelf": _own_shelf(draft),
        "at_fault": step_of(refusal.keys) if isinstance(refusal, Refusal) else "",
    }


def sources(draft: Draft) -> Mapping[str, str]:
    """The words for each file that the draft could learn from, by what its file would write."""
    listed = partial(as_listed, draft.file.path.parent)
    found = site().workspace.sources().items()
    return {listed(path): words for path, words in found if path != draft.file.path}


def sample_blocks(settings: Settings) -> list[Block]:
    """Show a weigh sheet from the middle of every range, or nothing if there is none."""
    recipe = sample_recipe(settings)
    return sheet.weighing_blocks(settings.bench, recipe) if recipe else []
