"""The export as a workbook to hand to a colleague. Its first sheet can be imported again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import date
from itertools import zip_longest
from typing import Any

from campaign.composition import Recipe
from campaign.composition.lines import Line, lines
from campaign.domain import Experiment, Observation
from campaign.exchange.export import export_table
from campaign.exchange.reading import printed_titles
from campaign.exchange.results import grams_header
from campaign.ledger import State
from campaign.spec import Settings
from campaign.spec.materials import UNITS
from campaign.tables.finding import EXPORT_SHEETS
from campaign.tables.headers import name_key, unit_after_name
from campaign.tables.write import Worksheet

RUNS, RECIPES, SPECIMENS, MATERIALS = EXPORT_SHEETS
MOST_RECIPES = 250
STANDING = "Judged as"
ONLY_TO_READ = f"To import results, fill them in on the sheet {RUNS}."
DATES = {"issued_on": "Issued on", "measured_on": "Measured on"}


def _titled(name: str, unit: str) -> str:
    """A header with its unit, unless import would then not know the name."""
    title = f"{name} ({unit})"
    return title if unit and unit_after_name(title, name, unit) == unit else name


def _heading(settings: Settings, name: str) -> str:
    """An outcome's or a setting's readable title, unless import would take it for another name."""
    title = settings.title(name, unit=False)
    return title if name in printed_titles(settings) or name_key(title) == name_key(name) else name


def _outcome_header(settings: Settings, name: str, ending: str = "") -> str:
    return _titled(_heading(settings, name) + ending, settings.unit(name))


def _leading_titles(state: State) -> dict[str, str]:
    """The export's first columns in a reader's order, with their headers."""
    settings, space = state.settings, state.settings.space
    titles = {"label": "Sample", "id": "ID", "status": "Status", STANDING: STANDING}
    for name in settings.outcomes:
        titles[name] = _outcome_header(settings, name)
        titles[f"{name}_sd"] = _outcome_header(settings, name, " SD")
        titles[f"{name}_specimens"] = f"{_heading(settings, name)} specimens"
    for name in space.inputs:
        is_share = name in space.part_of and space.part_of[name].is_blend
        unit = space.unit(name) if name in space.variables else ""  # an amount's name has its own
        heading = _heading(settings, name) if name in space.variables else name
        titles[name] = _titled(heading, "fraction" if is_share else unit)
    for name in settings.reported:
        titles.setdefault(name, _titled(name, settings.unit(name)))
    return titles | {n: title for n, title in (DATES | {"note": "Note"}).items() if n not in titles}


def _runs(state: State, standing: Mapping[int, str]) -> Worksheet:
    """The rows of the export, without the columns that say nothing."""
    settings, space = state.settings, state.settings.space
    header, rows = export_table(state)
    columns = dict(
        zip(header, zip(*rows, strict=True) if rows else [()] * len(header), strict=True)
    )
    columns[STANDING] = tuple(map(standing.get, columns["id"]))
    titles, own = _leading_titles(state), {*space.inputs, *settings.outcomes, *settings.reported}
    for name in (*settings.outcomes, *space.variables):
        if titles[name] != _heading(settings, name) and f"{name}_unit" not in own:
            columns.pop(f"{name}_unit", None)
        if f"{name}_specimens" not in own and set(columns.get(f"{name}_specimens", ())) <= {
            1,
            None,
        }:
            columns.pop(f"{name}_specimens", None)
    for name in DATES.keys() & columns.keys() - own:
        columns[name] = tuple(day and date.fromisoformat(day) for day in columns[name])
    grams = {grams_header(space, name) for name in space.materials} - own
    grams |= {f"B.{name}" for name in grams}
    titles |= {name: f"{name[:-2]} g" for name in columns if name in grams}
    titles |= {
        f"{name}_predicted": _outcome_header(settings, name, " predicted")
        for name in settings.outcomes
        if f"{name}_predicted" not in own
    }
    needed = {"label", "id", "status", "strategy", "note", *space.inputs, *settings.outcomes}
    names = [
        name
        for name in dict.fromkeys([*titles, *columns])
        if name in columns and (name in needed or any(c not in (None, "") for c in columns[name]))
    ]
    return Worksheet(
        RUNS,
        [titles.get(name, name) for name in names],
        list(zip(*(columns[name] for name in names), strict=True)),
        frozen_columns=2,
        decimals={i: settings.bench.decimals for i, name in enumerate(names) if name in grams},
    )


def _doses(recipes: Sequence[Recipe | None], state: State) -> Iterator[list[Any]]:
    """A row for each weighing in grams, then for their total, and with several parts in phr."""
    space = state.settings.space
    weighed = [{line.key: line for line in lines(each)} if each else {} for each in recipes]
    order = {name: position for position, name in enumerate(space.materials)}
    used = sorted(
        {key: line for each in weighed for key, line in each.items()}.values(),
        key=lambda line: (line.side if space.mix_ratio else "", order[line.name]),
    )
    has_sides = any(line.side == "B" for line in used)

    def row(line: Line, unit: str) -> list[Any]:
        cells = (
            (recipe.phr(own.grams) if unit == "phr" else own.grams) if recipe and own else None
            for recipe, own in zip(recipes, (each.get(line.key) for each in weighed), strict=True)
        )
        return [line.material.name + f", side {line.side}" * has_sides, unit, *cells]

    if used:
        yield from (row(line, "g") for line in used)
        yield ["Total", "g", *(each and each.total_g for each in recipes)]
    if used and space.parts[1:]:
        yield []
        yield from (row(line, "phr") for line in used)


def _recipes(state: State, runs: Sequence[Experiment]) -> Worksheet:
    """A column for each run: what was weighed and set, and what it gave."""
    settings, shown = state.settings, runs[-MOST_RECIPES:]
    recipes, inputs = [state.recipe(run) for run in shown], [state.inputs(run) for run in shown]
    rows: list[list[Any]] = [
        ["ID", "", *(run.id for run in shown)],
        ["Status", "", *(r.status for r in shown)],
        [],
    ]
    rows += [*_doses(recipes, state), []]
    decimals = {i: settings.bench.decimals for i, row in enumerate(rows) if row[1:2] == ["g"]}
    computed = {
        "Index": [each and each.index for each in recipes],
        "B per 100 A by mass": [each and each.mixing_ratio() for each in recipes],
        "B per 100 A by volume": [each and each.mixing_ratio(by_volume=True) for each in recipes],
    }
    for name in (name for name in settings.reported if name not in settings.space.inputs):
        computed[name] = [each and each.value(name) for each in recipes]

    def line(name: str, cells: Iterable[Any]) -> list[Any]:
        return [settings.title(name, unit=False), settings.unit(name), *cells]

    rows += [line(name, cells) for name, cells in computed.items() if any(cells)]
    rows += [line(name, (each[name] for each in inputs)) for name in settings.space.variables]
    rows.append([])
    rows += [line(name, (run.values.get(name) for run in shown)) for name in settings.outcomes]
    title = "As made; with no grams on record, for the usual batch. "
    if len(shown) < len(runs):
        title += f"These are the last {len(shown)} of {len(runs):,} runs. "
    header = ["Sample", "Unit", *(run.label or f"Run {run.id}" for run in shown)]
    return Worksheet(RECIPES, header, rows, title + ONLY_TO_READ, 2, decimals, is_turned=True)


def _specimens_of(result: Observation | None) -> Sequence[float | str]:
    if result is None or result.sd is not None:
        return ()
    if not result.signs:
        return result.ratings or result.specimens
    each = zip(result.signs, result.specimen_texts, result.specimens, strict=True)
    return [text if sign else value for sign, text, value in each]


def _specimens(state: State, runs: Sequence[Experiment]) -> Worksheet:
    """A row for each run's first specimens, for its second ones, and so on."""
    names, rows = list(state.settings.outcomes), []
    for run in (run for run in runs if run.status == "measured"):
        specimens = zip_longest(*(_specimens_of(run.results.get(name)) for name in names))
        rows += [[run.label, run.id, i, *each] for i, each in enumerate(specimens, 1)]
    header = ["Sample", "ID", "Specimen", *(_outcome_header(state.settings, n) for n in names)]
    title = f"A result that came as a mean and SD has none. {ONLY_TO_READ}"
    return Worksheet(SPECIMENS, header, rows, title, 2)


def _materials(state: State) -> Worksheet:
    """A row for each material, as the campaign file has it today."""
    space, found = state.settings.space, dict[str, dict[str, Any]]()
    for key, each in space.materials.items():
        parts = [found.get(each.name, {}).get("Part"), space.part_of[key].name]
        contents = (f"{c.material.name} {100 * c.share:.4g}%" for c in each.contents)
        figures = {"density": each.density, **asdict(each.data_sheet), **each.properties}
        found[each.name] = {
            "Material": each.name,
            "Part": ", ".join(filter(None, parts)),
            "Lot": each.lot,
            **{f"{group} (g/eq)": weight for group, weight in each.equivalent_weights.items()},
            "price (per kg)": each.price,
            **{_titled(name, UNITS.get(name, "")): value for name, value in figures.items()},
            "Contains": ", ".join(contents) or None,
            "SMILES": each.smiles,
            "Available": None if each.available else "no",
        }
    filled = (name for row in found.values() for name, cell in row.items() if cell is not None)
    header = sorted(
        dict.fromkeys(["Material", *filled]),
        key=lambda name: (name not in ("Material", "Part", "Lot"), not name.endswith("(g/eq)")),
    )
    rows = [[row.get(name) for name in header] for row in found.values()]
    title = f"As the campaign file has them today. The sheet {RUNS} has each run's own lots."
    return Worksheet(MATERIALS, header, rows, title, 1)


def export_workbook(state: State, standing: Mapping[int, str]) -> list[Worksheet]:
    """The sheets of runs, recipes, specimens and materials. Undone runs are left out.

    `standing` has words such as 'best run' for some runs, by ID.
    """
    runs = [run for run in state.experiments.values() if run.status != "undone"]
    return [
        _runs(state, standing),
        _recipes(state, runs),
        _specimens(state, runs),
        _materials(state),
    ]
