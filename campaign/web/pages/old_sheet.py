"""Starting from an old spreadsheet: what its columns are, and its equivalent weights."""

import re
from typing import Any, cast, get_args
from urllib.parse import urlencode

from flask import Blueprint, g, render_template, url_for

from campaign.tables.sheets import sheet_names
from campaign.web.forms import show_refusal, typed, typed_under
from campaign.web.import_options import as_options, first_values, remedy_buttons, typed_fields
from campaign.web.pages.new_campaign import begin
from campaign.web.services.proposing.columns import Direction, OldSheet, read_old_sheet
from campaign.web.services.proposing.draft import check_readable, draft_values
from campaign.web.services.proposing.importing import SheetImport
from campaign.web.services.proposing.layout import Layout
from campaign.web.services.proposing.roles import ROLES, Role, suggested_amounts, suggested_roles
from campaign.web.services.proposing.weights import KINDS, Weight, material_entries, wanted_weights
from campaign.web.site import Done, computed_once, site, value_or_refusal
from campaign.web.submissions import submission

pages = Blueprint("old_sheet", __name__, url_prefix="/new/sheet/<key>")
READING = "Reading the spreadsheet"


def _sheet(key: str) -> OldSheet:
    direction = next((each for each in get_args(Direction) if each == typed("direction")), None)
    return read_old_sheet(site().uploads.files(key)[0], typed("sheet"), direction)


def _roles(sheet: OldSheet) -> list[Role]:
    """The chosen role of each column, with what a remedy's button has said; else the suggested."""
    chosen, roles = typed_under("role."), suggested_roles(sheet.columns)
    title = typed("column").partition("=")[2]
    for text, role in ((typed("ignore"), "unused"), (title, "outcome")):
        chosen |= {str(each.index): role for each in sheet.table.meant_by(text) if text}
    given = (chosen.get(str(each.index)) for each in sheet.columns)
    pairs = zip(given, roles, strict=True)
    return [cast(Role, own) if own in get_args(Role) else usual for own, usual in pairs]


def _answers(sheet: OldSheet) -> dict[str, str]:
    """All that is settled about the sheet, as fields."""
    roles = {f"role.{c.index}": r for c, r in zip(sheet.columns, _roles(sheet), strict=True)}
    return typed_fields() | {"direction": sheet.direction} | roles


def _import(sheet: OldSheet, layout: Layout) -> SheetImport:
    own = {"sheet": sheet.table.sheet.name or None, "ignore": layout.left_out}
    amounts = {"amounts": suggested_amounts(sheet.columns, _roles(sheet))}
    options = amounts | as_options(typed_fields()) | own | {"columns": layout.columns_of}
    return SheetImport(sheet.table.path, options)


def _drafted(rows_of: SheetImport, values: dict[str, Any]) -> Done:
    name = " ".join(re.findall(r"\w[\w-]*\w|\w", rows_of.path.stem[:80]))
    return Done(begin(values, name, rows_of))


@pages.get("")
def columns(key: str) -> str:
    """Show the role that is suggested, or was chosen, for each column of the upload `key`."""
    path, subject = site().uploads.files(key)[0], (key, typed("sheet"), typed("direction"))
    sheet, refusal = computed_once(
        READING, subject, 0, lambda: value_or_refusal(lambda: _sheet(key))
    )
    show_refusal("table", refusal)
    return render_template(
        "old_columns.html",
        key=key,
        name=path.name,
        sheet=sheet,
        sheets=value_or_refusal(lambda: sheet_names(path))[0],
        roles=_roles(sheet) if sheet else [],
        role_titles=ROLES,
        chosen=typed_fields(),
        first_values=first_values,
        buttons=remedy_buttons([g.problem.error.hint] if "problem" in g else []),
    )


@pages.post("")
@submission(columns, slow=READING, needs_name=False)
def from_columns(key: str) -> Done:
    """Check that the rows can be read with these roles. Then ask for any equivalent weights."""
    sheet = _sheet(key)
    rows_of = _import(sheet, layout := Layout(sheet.columns, _roles(sheet)))
    if not layout.hardener:
        return _drafted(rows_of, draft_values(layout, rows_of))
    check_readable(layout, rows_of)
    return Done(f"{url_for('.weights', key=key)}?{urlencode(_answers(sheet))}")


@pages.get("/weights")
def weights(key: str) -> str:
    """Ask for the equivalent weight of each material that reacts."""
    sheet = _sheet(key)
    layout = Layout(sheet.columns, _roles(sheet))
    return render_template(
        "old_weights.html",
        name=sheet.table.path.name,
        wanted=wanted_weights(layout),
        are_needed=layout.has_index,
        kinds=KINDS,
        answers=_answers(sheet),
        back=f"{url_for('.columns', key=key)}?{urlencode(_answers(sheet))}",
    )


@pages.post("/weights")
@submission(weights, slow=READING, needs_name=False)
def from_weights(key: str) -> Done:
    """Draft the campaign, by index with the typed figures, or else in the sheet's proportions."""
    sheet = _sheet(key)
    rows_of = _import(sheet, layout := Layout(sheet.columns, _roles(sheet)))
    kinds = {field: kind for field, kind in typed_under("kind.").items() if kind in KINDS}
    given = {
        f"weight.{i}": Weight(each.material, kinds.get(str(i), each.kind), typed(f"weight.{i}"))
        for i, each in enumerate(wanted_weights(layout))
    }
    entries = {} if typed("do") == "without" else material_entries(given)
    values = draft_values(layout, rows_of, entries, off_ratio=bool(typed("off-ratio")))
    return _drafted(rows_of, values)
