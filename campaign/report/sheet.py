"""The weigh sheet of a run, as blocks of a document and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from campaign.composition import Recipe
from campaign.composition.recipe import values_of
from campaign.document import Block, Grid, Note, Section, number
from campaign.domain import Bench, Experiment, Inputs, Measure, Part, SearchSpace
from campaign.ledger import State
from campaign.ledger.changes import sheet_of_run
from campaign.remedies import IN_CAMPAIGN_FILE, Message, Remedy
from campaign.report.grounds import grounds_lines
from campaign.report.runs import is_run_allowed
from campaign.report.words import predicted_in_words
from campaign.spec import Settings
from campaign.spec.plan import plain_goal
from campaign.tables import cell_text


def _doses_g(recipe: Recipe) -> dict[str, float]:
    return {name: grams for name, grams in recipe.grams.items() if grams}


def is_outdated(state: State, run: Experiment) -> bool:
    """Whether a later edit of the campaign file changes a run's grams or lots, or rules it out."""
    then, now = state.settings_at(run.settings_order), state.settings
    if then.plain == now.plain:
        return False
    from campaign.spaces.space import Space

    inputs = state.inputs(run, planned=True)
    declared = {
        name: value for name, value in inputs.items() if name in state.declared.space.inputs
    }
    before, after = Recipe.of(then.space, run.planned), Recipe.of(state.declared.space, declared)
    if before and after:
        before, after = before.rounded(then.bench), after.rounded(now.bench)
        if _doses_g(before) != _doses_g(after) or not before.lots.items() <= after.lots.items():
            return True
    space = Space(now)
    return run.is_suggested and not space.allows(space.rows([inputs]))[0]


def outside_space_notes(state: State, run: Experiment) -> list[str]:
    """Return the caution for a run that today's bounds or constraints rule out, or else nothing."""
    if is_run_allowed(state, run):
        return []
    return ["It lies outside the campaign's space. The model learns from it all the same."]


def _part_json(recipe: Recipe, part: Part) -> dict[str, Any]:
    return {
        "name": part.name,
        "side": part.side,
        "weigh_g": recipe.masses(part),
        "phr": recipe.phr(recipe.part_g(part)),
        "equivalent_weights": recipe.equivalent_weights(part),
    }


def recipe_json(recipe: Recipe | None) -> dict[str, Any]:
    """Return a recipe's grams, parts, index, mixing ratio and lots as plain values.

    The top-level `phr` is that of the part that is dosed by index; `parts` has every part's. With
    no recipe, the grams and parts are empty.
    """
    if recipe is None:
        return {"weigh_g": {}, "parts": [], "index": None, "phr": None}
    indexed = recipe.space.indexed
    return {
        "weigh_g": dict(recipe.grams),
        "parts": [_part_json(recipe, part) for part in recipe.space.parts if recipe.part_g(part)],
        "index": recipe.index,
        "phr": recipe.phr(recipe.part_g(indexed)) if indexed else None,
        "b_per_100_a": {
            "mass": recipe.mixing_ratio(),
            "volume": recipe.mixing_ratio(by_volume=True),
        },
        "lots": recipe.lots,
    }


def sheet_json(state: State, run: Experiment, batch_g: float | None = None) -> dict[str, Any]:
    """Return a run's weigh sheet as `next --json` prints it.

    `batch_g` rescales the grams; None keeps the size that it was issued at. The cost is per kg, at
    today's prices.
    """
    recipe = sheet_of_run(state, run, batch_g)
    return {
        "id": run.id,
        "label": run.label or None,
        "status": run.status,
        "repeat_of": run.repeat_of,
        "phase": run.phase,
        "strategy": run.strategy,
        "goal": plain_goal(run.goal),
        "inputs": run.planned,
        "predicted": run.predicted,
        "why": run.why,
        **recipe_json(recipe),
        "cost": recipe and recipe.cost,
        "outdated": is_outdated(state, run),
    }


def _decimals(bench: Bench, recipe: Recipe) -> int:
    """Count the decimals to show: the balance's, or more if the sheet was made for a finer one."""
    used = (len(f"{grams:.9f}".rstrip("0").split(".")[1]) for grams in recipe.grams.values())
    return max(bench.decimals, *used)


def amounts_grid(bench: Bench, recipe: Recipe, *, with_lots: bool = False) -> Grid:
    """Tabulate the grams of each material in mixing order, with a last row for the total.

    Empty columns are left out, except that `with_lots` keeps the column of lots, to be written in.
    """
    parts, decimals = recipe.space.parts, _decimals(bench, recipe)
    has_parts = any(part.is_varied or part.measure != Measure.WT_PERCENT for part in parts[1:])
    is_premixed = all(material.contents for material in parts[0].materials.values())
    noun = "Masterbatch" if is_premixed else "Component"
    if has_parts:
        noun = "Material"
    rows = []
    for part in parts:
        shares = recipe.portion(part).shares
        for position, (name, grams) in enumerate(recipe.masses(part).items()):
            side = f" ({part.side})" if recipe.mixing_ratio() else ""
            rows.append(
                {
                    "Part": f"{part.name}{side}" if has_parts and position == 0 else "",
                    noun: name,
                    "Lot": recipe.lots.get(name, ""),
                    "Share": f"{shares[name]:.2%}" if part.is_blend else "",
                    "phr": number(recipe.phr(grams), 2) if has_parts else "",
                    "Grams": number(grams, decimals),
                }
            )
    header = [
        title
        for title in rows[0]
        if any(row[title] for row in rows) or (with_lots and title == "Lot")
    ]
    total = ["Total", *[""] * (len(header) - 2), number(recipe.total_g, decimals)]
    return Grid(header, [*([row[title] for title in header] for row in rows), total])


def chemistry_lines(recipe: Recipe) -> Iterator[str]:
    """State the equivalent weights, index and mixing ratio that a recipe's grams give."""
    space = recipe.space
    weights = [
        f"{part.name} {group} {number(weight)}"
        for part in space.parts
        for group, weight in recipe.equivalent_weights(part).items()
    ]
    if recipe.index and space.reaction:
        yield f"Equivalent weights (g/eq): {', '.join(weights)}."
        yield f"Index: {recipe.index:.3f} {space.reaction.index_means}."
        if space.indexed and space.indexed.measure == Measure.RATIO:
            yield f"Ratio: {1 / recipe.index:.3f} epoxy groups per active hydrogen."
    if by_mass := recipe.mixing_ratio():
        by_volume = recipe.mixing_ratio(by_volume=True)
        volume = f", 100:{by_volume:.1f} by volume" if by_volume else ""
        yield f"Mix A:B = 100:{by_mass:.1f} by mass{volume}."


def weighing_blocks(bench: Bench, recipe: Recipe) -> list[Block]:
    """Return a recipe's table of grams, followed by its `chemistry_lines`."""
    return [amounts_grid(bench, recipe), *chemistry_lines(recipe)]


def cautions(state: State, run: Experiment) -> Iterator[str]:
    """Say what someone must know before mixing from this sheet, such as that it is outdated."""
    space = state.settings.space
    if run.status == "waiting" and is_outdated(state, run):
        yield (
            "This sheet is from before your edit of the campaign file. If you have not mixed "
            f"it yet, do not: discard {state.reference(run)}, and run next again."
        )
    elif run.status != "waiting":
        yield Message(
            f"This run is {run.status}. To make it again, with today's lots, ",
            Remedy("repeat", state.reference(run), command="next"),
        )
    if run.inputs is not run.planned or run.actual.keys() - set(space.observed):
        yield f"This sheet is the plan. It was really made as {space.describe(state.inputs(run))}."
    if run.status == "waiting" and not run.is_suggested:
        yield from outside_space_notes(state, run)
    if space.parts and not state.recipe(run, planned=True):
        yield Message(
            f"Mix {space.describe(state.inputs(run, planned=True))}. The structure does not settle "
            "the equivalent weight, so the grams are unknown: add ahew: (or eew:) from the "
            "data sheet ",
            IN_CAMPAIGN_FILE,
            ". Then ",
            Remedy(command="next"),
        )


def setting_lines(space: SearchSpace, inputs: Inputs) -> Iterator[str]:
    """Say what to set each process variable to, and which ones are only to be noted."""
    for name, variable in space.variables.items():
        if variable.observed:
            yield f"Note the {name} ({variable.unit})." if variable.unit else f"Note the {name}."
        elif name in inputs:
            shared = " (the same for the whole batch of runs)" if variable.per_batch else ""
            yield f"Set {name}: {cell_text(inputs[name])} {variable.unit}".strip() + shared


def expectation_lines(
    settings: Settings, predicted: Mapping[str, Mapping[str, Any]], quantities: Mapping[str, float]
) -> Iterator[str]:
    """State each outcome's prediction, and the quantities that are not inputs."""
    for name, prediction in predicted.items():
        yield f"Predicted {name}: {predicted_in_words(prediction, settings.unit(name))}."
    for name, value in quantities.items():
        if name not in settings.space.inputs:
            yield (
                f"{name[0].upper()}{name[1:]}: {number(value)} {settings.unit(name)}".strip() + "."
            )
    yield from grounds_lines([predicted])


def title(run: Experiment) -> str:
    """Name a run and its origin, such as 'Experiment 7, A-12 (phase 2, optimize)'."""
    if run.repeat_of:
        origin = f"a repeat of {run.repeat_of}"
    elif not run.is_suggested:
        origin = run.strategy
    elif run.phase:
        origin = f"phase {run.phase}, {run.strategy}"
    else:
        origin = f"{run.strategy}, off the plan"
    label = f", {run.label}" if run.label else ""
    return f"Experiment {run.id}{label} ({origin})"


def sheet(state: State, run: Experiment, batch_g: float | None = None) -> Section:
    """Show what to weigh and set for one run, what it should give, and why it was chosen.

    `batch_g` rescales the grams; None keeps the size that it was issued at.
    """
    settings = state.settings
    blocks: list[Block] = list(map(Note, cautions(state, run)))
    if recipe := sheet_of_run(state, run, batch_g):
        blocks += weighing_blocks(settings.bench, recipe)
    blocks += setting_lines(settings.space, run.planned)
    quantities = values_of(
        settings.space, state.inputs(run, planned=True), recipe, settings.reported
    )
    blocks += expectation_lines(settings, run.predicted, quantities)
    if run.why:
        blocks.append(f"Why: {run.why}")
    return Section(title(run), blocks)


def masterbatches(state: State, runs: Sequence[Experiment]) -> Section:
    """Show how to make 100 g of each masterbatch that these runs use, if they use any."""
    space = state.settings.space
    used = [m for n, m in space.materials.items() if any(run.weigh_g.get(n) for run in runs)]
    premixes = [
        each for each in used if any(c.material.name in space.agents for c in each.contents)
    ]
    header = [f"{c.material.name} (g)" for each in premixes[:1] for c in each.contents]
    rows = [[each.name, *(number(100 * c.share, 2) for c in each.contents)] for each in premixes]
    grid = Grid(["Masterbatch", *header], rows)
    return Section("To make 100 g of a masterbatch", [grid] if rows else [])
