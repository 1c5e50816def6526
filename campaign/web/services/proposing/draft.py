"""A campaign file whose ranges are those of an old spreadsheet's recipes."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from campaign import limits
from campaign.composition import Recipe
from campaign.domain import numeric
from campaign.domain.units import quantity
from campaign.errors import CampaignError
from campaign.exchange.outcome_columns import FAILURE
from campaign.exchange.samples import Row
from campaign.remedies import Message, Remedy
from campaign.spec import Settings
from campaign.spec.load import load_settings
from campaign.web.services.proposing import words
from campaign.web.services.proposing.columns import SheetColumn
from campaign.web.services.proposing.importing import SheetImport
from campaign.web.services.proposing.layout import Layout, SheetPart
from campaign.yaml_file import YamlFile

Values = dict[str, Any]
"""Part of a campaign file, with every number as text."""
Grams = dict[str, float]
WIDE_OPEN = {"min": "0", "max": "1e9"}
USUAL_INDEX = (0.7, 1.4)
MOST_WT_PERCENT = 95


def _rounded(value: float, way: Callable[[float], int], digits: int = 3) -> str:
    """Rounded down or up to so many digits. What has no more than those stays as it is."""
    step = 10.0 ** (math.floor(math.log10(abs(value) or 1)) + 1 - digits)
    return f"{way(round(value / step, 6)) * step:.12g}"


def _span(values: Sequence[float], digits: int = 3) -> Values:
    return {
        "min": _rounded(min(values), math.floor, digits),
        "max": _rounded(max(values), math.ceil, digits),
    }


def _dose(values: Sequence[float]) -> Values | str:
    """A range; or one number, if the values differ by no more than weighing does."""
    is_held = max(values) - min(values) <= 0.002 * max(values)
    return _rounded(median(values), round, 4) if is_held else _span(values)


def _outcome(columns: Sequence[SheetColumn]) -> Values:
    if columns[0].is_numeric:
        return {"unit": columns[0].unit} if columns[0].unit else {}
    found = {text.casefold(): text for column in columns for text in column.distinct}
    rank = {word: position for position, word in enumerate(words.WORST_FIRST.split())}
    levels = [key for key in found if key in rank or not FAILURE.search(key)]
    return {"levels": [found[key] for key in sorted(levels, key=lambda key: rank.get(key, -1))]}


def _setting(column: SheetColumn, values: Sequence[Any] | None) -> Values:
    """A setting that spans `values`, in steps as round as theirs; with None, any value."""
    unit = {"unit": column.unit} if column.unit else {}
    if not column.is_numeric:
        return {"values": column.distinct}
    if not values:
        return WIDE_OPEN | {"min": "-1e9"} | unit
    if len({*values}) == 1:
        return {"values": [f"{values[0]:.12g}"]} | unit
    width = max(values) - min(values)
    steps = (s for s in (5, 1, 0.5) if width >= 4 * s and not any(v % s for v in values))
    step = {"step": f"{size:g}"} if (size := next(steps, 0)) else {}
    return _span(values, 6 if step else 4) | step | unit


def _file(
    layout: Layout, weights: Mapping[str, Values], parts: Values, rows: Sequence[Row]
) -> Values:
    variables = {}
    for column in [*layout.settings, *layout.observed]:
        inputs = (row.inputs or {} for row in rows)
        given = [each[column.name] for each in inputs if column.name in each]
        variables[column.name] = _setting(column, given)
        variables[column.name] |= {"observed": "true"} if column in layout.observed else {}
    space = {"kind": "formulation", "parts": parts} if parts else {}
    materials = {name: weights.get(name, {}) for part in layout.parts for name in part.materials}
    return {
        **({"materials": materials} if materials else {}),
        "space": space | ({"variables": variables} if variables else {}),
        "outcomes": {name: _outcome(columns) for name, columns in layout.outcomes.items()},
    }


def _settings_to_read_by(values: Values) -> Settings:
    """A draft's settings. They need a goal, though reading a table does not depend on it."""
    text = json.dumps(
        values | {"goal": {next(iter(values["outcomes"])): "max"}}, ensure_ascii=False
    )
    try:
        return load_settings(YamlFile.parse(text, Path("draft.yaml")))
    except CampaignError as error:
        raise CampaignError(error.cause, error.hint) from None


def _open_part(part: SheetPart, is_indexed: bool) -> Values:
    """The part with no bounds, so that it can state any recipe of the sheet."""
    spec: Values = {"choose" if part.is_named_in_cells else "of": part.materials}
    if part.role == "hardener" and is_indexed:
        return spec | {"index": {"min": "0.01", "max": "9.9"}}
    return spec if part.role == "base" else spec | {"phr": WIDE_OPEN}


def _blend(part: SheetPart, recipes: Sequence[Grams]) -> Values:
    """What the part is made of in the recipes that have it: a bounded blend, or a choice."""
    masses = [[each.get(name, 0.0) for name in part.materials] for each in recipes]
    shares = [[100 * mass / sum(row) for mass in row] for row in masses if any(row)]
    if not shares:
        column = part.columns[0]
        cause = f"No recipe with a result has any {column.name}."
        raise CampaignError(cause, "Leave it out.", field=str(column.index))
    by_name = dict(zip(part.materials, zip(*shares, strict=True), strict=True))
    at_once = max(sum(map(bool, row)) for row in shares)
    if part.is_named_in_cells or (at_once == 1 < len(by_name) and all(map(any, by_name.values()))):
        return {"choose": part.materials}
    if len(by_name) == 1:
        return {"of": part.materials}
    bounds = {
        name: {
            end: f"{text}%"
            for end, text in _span(own).items()
            if text != {"min": "0", "max": "100"}[end]
        }
        for name, own in by_name.items()
    }
    return {"of": bounds} | ({"max_components": str(at_once)} if at_once < len(by_name) else {})


def _amounts(part: SheetPart, recipes: Sequence[Grams], measure: str) -> list[float]:
    """The part's amount in each recipe, whose grams are for 100 of the base."""
    own = [sum(each.get(name, 0.0) for name in part.materials) for each in recipes]
    totals = [100 if measure == "phr" else sum(each.values()) for each in recipes]
    return [100 * grams / total for grams, total in zip(own, totals, strict=True)]


def _dosed(part: SheetPart, recipes: Sequence[Grams], measure: str) -> Values:
    """A part other than the base. Each material of a choice has its own range."""
    spec, amounts = _blend(part, recipes), _amounts(part, recipes, measure)
    if "choose" in spec:
        own = {
            name: [a for a, each in zip(amounts, recipes, strict=True) if each.get(name)]
            for name in part.materials
        }
        spec["choose"] = {
            name: {measure: _dose(a or [*filter(None, amounts)])} for name, a in own.items()
        }
    else:
        spec[measure] = _dose([*filter(None, amounts)])
    if part.role == "hardener":
        return spec | {"side": "B"}  # never optional: a recipe with none is a blank, and no choice
    spec |= {"side": "B"} if words.ON_SIDE_B.search(part.name) else {}
    return spec | ({} if all(amounts) else {"optional": "true"})


def _in_wt_percent(
    layout: Layout, recipes: Sequence[Grams], amounts: str | None
) -> list[SheetPart]:
    """The additives that the sheet gives in per cent, if their ranges leave room for the rest."""
    found = [
        part
        for part in layout.parts
        if part.role == "additive"
        and (amounts or quantity(part.columns[0].unit))
        in ("percent", "shares", "share", "mass share")
    ]
    most = sum(max(_amounts(part, recipes, "wt_percent")) for part in found)
    return found if most < MOST_WT_PERCENT else []


def _in_proportion(layout: Layout, recipes: Sequence[Grams], is_choice: bool) -> Iterator[Values]:
    """The constraints that stand in for an index, each as phr of the main hardener."""
    import numpy as np

    from campaign.web.services.proposing.proportions import ROOM, proportions

    base, hardener, *additives = layout.reacting
    groups = [hardener.materials, base.materials, [n for p in additives for n in p.materials]]
    groups = [[n for n in names if any(each.get(n) for each in recipes)] for names in groups]
    cured = [each for each in recipes if any(map(each.get, groups[0]))]
    phr = [np.array([[each.get(n, 0.0) for n in names] for each in cured]) for names in groups]
    totals, kinds = phr[0].sum(1), phr[0].argmax(1) * is_choice
    spans = {kind: (totals[kinds == kind].min(), totals[kinds == kind].max()) for kind in {*kinds}}
    for each in proportions(phr[0], phr[1], phr[2], np.array([spans[kind] for kind in kinds])):
        # The base is 100 in all, so its main material's demand goes into the bound.
        demand = each.demand.copy()
        demand[: len(groups[1])] -= demand[phr[1].sum(0).argmax()]
        exact = np.r_[each.hardener, -demand] / each.hardener[phr[0].sum(0).argmax()]
        weights = np.array([float(f"{weight:.3g}") for weight in exact])
        sums, room = np.hstack(phr) @ weights, ROOM * totals.mean()
        ends, end = _span([sums.min() - room, sums.max() + room]), "min" if each.is_least else "max"
        named = zip([name for names in groups for name in names], weights, strict=True)
        yield {"sum": {n: f"{w:g}" for n, w in named if w}, end: ends[end], "in": "phr"}


def _check_index(indices: Sequence[float], is_confirmed: bool) -> None:
    if not (is_confirmed or USUAL_INDEX[0] <= median(indices) <= USUAL_INDEX[1]):
        raise CampaignError(
            f"By these figures, the sheet's index runs from {min(indices):.2f} to "
            f"{max(indices):.2f}. Most recipes are near 1.",
            Message(
                "Check each figure and its kind. If they are right, ", Remedy("off-ratio"), "."
            ),
        )


def _parts(
    layout: Layout, recipes: Sequence[Grams], indices: Sequence[float], amounts: str | None
) -> Values:
    by_weight, parts = _in_wt_percent(layout, recipes, amounts), {}
    for part in layout.parts:
        if part.role == "base":
            parts[part.name] = _blend(part, recipes)
        elif part.role == "hardener" and indices:
            parts[part.name] = _blend(part, recipes) | {"index": _dose(indices)}
        else:
            parts[part.name] = _dosed(part, recipes, "wt_percent" if part in by_weight else "phr")
    # They are weighed in this order, and the pot life starts with the hardener.
    last = [
        p.name for p in layout.parts if p is layout.hardener or parts[p.name].get("side") == "B"
    ]
    return {name: parts[name] for name in sorted(parts, key=last.__contains__)}


def check_readable(layout: Layout, rows_of: SheetImport) -> None:
    """Raise CampaignError if a row cannot be imported, whatever the equivalent weights are."""
    any_weights = {
        name: {"ahew" if part.role == "hardener" else "eew": "100"}
        for part in layout.reacting
        for name in part.materials
    }
    draft_values(layout, rows_of, any_weights if layout.has_index else {}, off_ratio=True)


def draft_values(
    layout: Layout,
    rows_of: SheetImport,
    weights: Mapping[str, Values] | None = None,
    *,
    off_ratio: bool = False,
) -> Values:
    """The campaign file for a sheet, without a goal. Its ranges span the recipes with a result.

    `weights` has the entry of each material that reacts, such as {"eew": "187"}. With them the
    hardener is dosed by index, and without them constraints hold it to the sheet's proportions.
    `off_ratio` vouches for an index far from 1. Raises CampaignError if a row cannot be imported.
    """
    weights = weights or {}
    open_parts = {part.name: _open_part(part, bool(weights)) for part in layout.parts}
    settings = _settings_to_read_by(_file(layout, weights, open_parts, ()))
    if not (rows := rows_of.rows(settings)):
        raise CampaignError("No recipe has a result.", "Check which columns are results.")
    made = (Recipe.of(settings.space, row.inputs or {}) for row in rows if layout.parts)
    recipes = [{name: each.phr(g) for name, g in each.grams.items()} for each in made if each]
    indexed = settings.space.indexed
    indices = [numeric(row.inputs[indexed.amount_name]) for row in rows if indexed and row.inputs]
    if indices:
        _check_index(indices, off_ratio)
    parts = _parts(layout, recipes, indices, rows_of.options.get("amounts"))
    values = _file(layout, weights, parts, rows)
    if (hardener := layout.hardener) and not weights:
        held = list(_in_proportion(layout, recipes, "choose" in parts[hardener.name]))
        values["space"] |= {"constraints": held} if held else {}
    if batches := [sum(row.grams.values()) for row in rows if row.grams]:
        values["bench"] = {"batch_g": _rounded(min(median(batches), limits.BATCH_G), round, 2)}
    rows_of.plan(_settings_to_read_by(values))
    return values
