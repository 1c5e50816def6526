"""The points of Tg against conversion in a mix of tables, DSC exports and MD results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from campaign.plugin import CampaignError, Field, Message
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.tg_cure.from_dsc import is_dsc_export, partial_cure_points, read_uncured
from campaign_thermal.tg_cure.from_md import md_points
from campaign_thermal.tg_cure.from_table import TableOptions, read_tg_table, table_points
from campaign_thermal.tg_cure.inputs import MdLeg
from campaign_thermal.tg_cure.points import Point, Points

MOST_ROWS = 10_000


@dataclass(frozen=True)
class TgSources:
    """The files, and what the user said about them. None stands for an option not given."""

    paths: Sequence[Path]
    table_options: TableOptions
    dsc_options: ReadOptions
    uncured: Path | None  # a DSC export of the fresh resin
    total_j_g: float | None  # the heat of full cure, in place of that export's
    tg_inf_c: float | None
    md_leg: MdLeg | None


def load_points(sources: TgSources) -> tuple[Points, list[str]]:
    """The points of all files, and notes on what was assumed or left out.

    Raises CampaignError if no point can be used, or if measured ones are of different methods.
    """
    points: list[Point] = []
    notes: list[str] = []
    methods: dict[str, str] = {}  # each method of measurement, and a place where it occurs
    paths, total_j_g = sources.paths, sources.total_j_g
    if sources.uncured:
        scan = read_uncured(sources.uncured, sources.dsc_options, total_j_g)
        points, notes, total_j_g = list(scan.points), list(scan.notes), scan.total_j_g
        methods["dsc"] = str(sources.uncured)
        # A wildcard for the partial cures may well catch this file too.
        paths = [path for path in paths if path.resolve() != sources.uncured.resolve()]

    exports = []
    for path in paths:
        if path.suffix.lower() == ".json":
            found, remarks = md_points(path, sources.md_leg)
        else:
            try:
                table = read_tg_table(path, sources.table_options)
            except CampaignError:
                if not (total_j_g or is_dsc_export(path, sources.dsc_options)):
                    raise
                exports.append(path)
                continue
            _check_count(len(points) + len(table), path)
            found, own_methods, remarks = table_points(table, sources.table_options)
            methods |= own_methods
        points += found
        notes += remarks
        _check_count(len(points), path)

    if exports:
        methods["dsc"] = str(exports[0])
        found, remarks = _partial_cures(exports, total_j_g, sources, points)
        points += found
        notes += remarks
    _check_one_method(methods)
    if not points:
        raise CampaignError(
            "No row can be used.", Message.joined(notes) or "Add rows.", sources.paths[0]
        )
    return Points.of(points), notes


def _partial_cures(
    exports: Sequence[Path], total_j_g: float | None, sources: TgSources, others: Sequence[Point]
) -> tuple[list[Point], list[str]]:
    """The exports' points and notes. `others` are the points so far, which may hold Tg∞."""
    if not total_j_g:
        raise CampaignError(
            "A DSC export gives its degree of cure only beside the uncured resin's heat.",
            Message(
                "Give that resin's export as ",
                Field("uncured"),
                ", or its heat in J/g as ",
                Field("total-heat"),
                ".",
            ),
            exports[0],
            "total-heat",
        )
    tg_inf_c = sources.tg_inf_c
    if tg_inf_c is None:
        cured_c = [point.tg_c for point in others if point.alpha == 1 and not point.is_md]
        tg_inf_c = max(cured_c, default=None)
    return partial_cure_points(exports, total_j_g, sources.dsc_options, tg_inf_c)


def _check_count(count: int, path: Path) -> None:
    if count > MOST_ROWS:
        raise CampaignError(f"There are over {MOST_ROWS:,} rows.", "Give one row a Tg.", path)


def _check_one_method(methods: Mapping[str, str]) -> None:
    if len(methods) > 1:
        raise CampaignError(
            f"The points come from several methods: {', '.join(sorted(methods)[:5])}.",
            "Their Tg values can differ by tens of kelvin: keep one, beside any 'md' rows.",
            list(methods.values())[1],
        )
