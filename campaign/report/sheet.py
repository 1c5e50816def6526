"""The weigh sheet of a run, as blocks of a document and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from campaign.composition import Recipe
from campaign.composition.allowed import broken_limits
from campaign.composition.lines import Line, all_lines, lines
from campaign.composition.recipe import values_of
from campaign.document import Block, Grid, Note, Section, number
from campaign.domain import (
    Bench,
    CureStep,
    Experiment,
    Inputs,
    Limit,
    Material,
    Measure,
    Part,
    Prediction,
    SearchSpace,
    Window,
)
from campaign.domain.titles import origin_title
from campaign.ledger import State
from campaign.ledger.sheets import has_old_doses, sheet_of_run
from campaign.remedies import IN_CAMPAIGN_FILE, Message, Remedy
from campaign.report.grounds import grounds_lines
from campaign.report.runs import is_run_allowed
from campaign.report.words import predicted_in_words
from campaign.spec import Settings
from campaign.spec.plan import plain_goal
from campaign.tables import cell_text


def is_outdated(state: State, run: Experiment) -> bool:
    """Whether a later edit of the campaign file changes a run's grams or lots, or rules it out."""
    if state.settings_at(run.lots_order).plain == state.settings.plain:
        return False
    return (not run.weighed_g and has_old_doses(state, run)) or _is_ruled_out(state, run)


def _is_ruled_out(state: State, run: Experiment) -> bool:
    from campaign.spaces.sampler import Sampler

    space = Sampler(state.settings).limited(state.settings.exact_limits(run.goal))
    return run.is_suggested and not space.allows(space.rows([state.inputs(run, planned=True)]))[0]


def _breaches(settings: Settings, recipe: Recipe | None, limits: Sequence[Limit]) -> str:
    """The limits that a recipe breaks, such as 'its cost is 2.2, and must be at most 2'; or ''."""
    reasons = []
    for limit in broken_limits(recipe, limits, settings.bench.balance_g):
        asked = " or ".join(f"{each:g}" for each in limit.listed) or Window(limit.low, limit.high)
        if recipe and limit.name in settings.quantities:
            value = number(limit.of(recipe))
            reasons.append(f"its {settings.term(limit.name)} is {value}, and must be {asked}")
        else:
            reasons.append(f"it breaks the constraint on {limit.name}")
    return "; ".join(reasons)


def why_outside(settings: Settings, inputs: Inputs) -> str:
    """Say that a formulation is not allowed, with any limit that it breaks, as the mix ratio."""
    reasons = _breaches(settings, Recipe.of(settings.space, inputs), settings.space.limits)
    return f"It lies outside the campaign's space{': ' * bool(reasons)}{reasons}."


def new_lot_notes(state: State, run: Experiment) -> list[str]:
    """Return the caution for a suggested run that its reissue took past a limit, or nothing."""
    if not run.is_suggested or run.lots_order == run.settings_order:
        return []
    limits = [*state.settings.space.limits, *state.settings.exact_limits(run.goal)]
    reasons = _breaches(state.settings, state.recipe(run, planned=True), limits)
    note = f"With these lots, run {run.name} misses a limit: {reasons}. Make it for what it can "
    return [note + "teach, or discard it and ask for another."] if reasons else []


def outside_space_notes(state: State, run: Experiment) -> list[str]:
    """Return the caution for a run that today's bounds or constraints rule out, or else nothing."""
    if is_run_allowed(state, run):
        return []
    return [f"{why_outside(state.settings, state.inputs(run))} The model learns from it even so."]


def _uncounted(premix: Material) -> Iterator[str]:
    """What adds nothing to the equivalent weight of a premix, if that is from its contents."""
    if premix.stated_groups:
        return
    for each in (content.material for content in premix.contents):
        yield from (
            _uncounted(each) if each.equivalent_weights else [f"{each.name} in {premix.name}"]
        )
    if (rest := 1 - sum(content.share for content in premix.contents)) > 1e-9:
        yield f"the unnamed {100 * rest:.3g}% of {premix.name}"


def _taken_as_inert(recipe: Recipe) -> list[str]:
    """The materials and contents of a batch with an index that the index does not count."""
    groups, found = recipe.space.reacting_groups, list[str]()
    for line in lines(recipe) if recipe.index else ():
        found += _uncounted(line.material) if groups[line.name] else [line.material.name]
    return list(dict.fromkeys(found))


def _part_json(recipe: Recipe, part: Part) -> dict[str, Any]:
    return {
        "name": part.name,
        "side": part.side,
        "weigh_g": {part.materials[name].name: g for name, g in recipe.masses(part).items()},
        "phr": recipe.phr(recipe.part_g(part)),
        "equivalent_weights": recipe.equivalent_weights(part),
    }


def recipe_json(recipe: Recipe | None) -> dict[str, Any]:
    """Return a recipe's grams, parts, index, mixing ratio and lots as plain values.

    The top-level `phr` is that of the part that is dosed by index; `parts` has every part's. With
    no recipe, the grams and parts are empty.
    """
    if recipe is None:
        return {"weigh_g": {}, "sides": {"A": {}, "B": {}}, "parts": [], "index": None, "phr": None}
    indexed = recipe.space.indexed
    return {
        "weigh_g": recipe.weigh_g,
        "sides": recipe.sides,
        "parts": [_part_json(recipe, part) for part in recipe.space.parts if recipe.part_g(part)],
        "index": recipe.index,
        "phr": recipe.phr(recipe.part_g(indexed)) if indexed else None,
        "b_per_100_a": {
            "mass": recipe.mixing_ratio(),
            "volume": recipe.mixing_ratio(by_volume=True),
        },
        "lots": recipe.lots,
        "inert": _taken_as_inert(recipe),
    }


def sheet_json(state: State, run: Experiment, batch_g: float | None = None) -> dict[str, Any]:
    """Return a run's weigh sheet as `next --json` prints it.

    `batch_g` rescales the grams; None keeps the size that it was issued at. The cost is per kg, at
    the prices of its lots.
    """
    recipe, space = current_sheet(state, run, batch_g), state.settings.space
    names = state.settings.computed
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
        "quantities": values_of(space, state.inputs(run, planned=True), recipe, names),
        "outdated": is_outdated(state, run),
    }


def decimals_of(bench: Bench, recipe: Recipe) -> int:
    """Count the decimals to show: the balance's, or more if the sheet was made for a finer one."""
    used = (len(f"{grams:.9f}".rstrip("0").split(".")[1]) for grams in recipe.grams.values())
    return max(bench.decimals, *used)


def _line_rows(recipe: Recipe, weighings: list[Line], decimals: int) -> Iterator[dict[str, str]]:
    parts, lots, has_sides = recipe.space.parts, recipe.lots, bool(recipe.mixing_ratio())
    has_parts = any(part.is_varied or part.measure != Measure.WT_PERCENT for part in parts[1:])
    is_premixed = all(material.contents for material in parts[0].materials.values())
    noun = "Material" if has_parts else "Masterbatch" if is_premixed else "Component"
    for (part, side), own in groupby(weighings, key=lambda line: (line.part, line.side)):
        shares, heading = (
            recipe.portion(part).shares,
            f"{part.name} ({side})" if has_sides else part.name,
        )
        for position, line in enumerate(own):
            yield {
                "Part": heading if has_parts and position == 0 else "",
                noun: line.material.name,
                "Lot": lots.get(line.material.name, ""),
                "Share": f"{shares[line.name]:.2%}" if part.is_blend else "",
                "phr": number(recipe.phr(line.grams), 2) if has_parts else "",
                "Grams": number(line.grams, decimals),
            }


def is_masterbatch(space: SearchSpace, material: Material) -> bool:
    """Whether it is a curing agent that comes premixed with the resin."""
    return any(content.material.name in space.agents for content in material.contents)


def role_of(space: SearchSpace, line: Line) -> str:
    """What a dose is there as, such as 'hardener'; '' where that would only repeat its name."""
    if is_masterbatch(space, line.material):
        return "masterbatch"
    return "" if line.part.name == line.material.name else line.part.name


def amounts_grid(bench: Bench, recipe: Recipe) -> Grid:
    """Tabulate the weighings in their order, with the total, and each side's if there is a ratio.

    Empty columns are left out.
    """
    decimals, rows = decimals_of(bench, recipe), list[dict[str, str]]()
    for side, group in groupby(
        lines(recipe), key=lambda ln: ln.side if recipe.space.mix_ratio else ""
    ):
        weighings = list(group)
        rows += _line_rows(recipe, weighings, decimals)
        if side:
            grams = number(sum(line.grams for line in weighings), decimals)
            rows.append({"Part": f"Side {side}", "Grams": grams})
    header = [title for title in rows[0] if any(row.get(title) for row in rows)]
    rows.append({header[0]: "Total", "Grams": number(recipe.total_g, decimals)})
    return Grid(header, [[row.get(title, "") for title in header] for row in rows])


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
    if inert := _taken_as_inert(recipe):
        yield f"Taken as inert: {', '.join(inert)}."
    if by_mass := recipe.mixing_ratio():
        by_volume = recipe.mixing_ratio(by_volume=True)
        volume = f", 100:{by_volume:.1f} by volume" if by_volume else ""
        held = space.mix_ratio
        cartridge = (
            f" ({recipe.quantity(held.quantity):.3g}:1 by {held.quantity[6:]})" if held else ""
        )
        yield f"Mix A:B = 100:{by_mass:.1f} by mass{volume}{cartridge}."


def weighing_blocks(bench: Bench, recipe: Recipe) -> list[Block]:
    """Return a recipe's table of grams, followed by its `chemistry_lines`."""
    return [amounts_grid(bench, recipe), *chemistry_lines(recipe)]


def current_sheet(state: State, run: Experiment, batch_g: float | None) -> Recipe | None:
    """What to weigh for a run: its sheet, or while it waits, the doses as they stand after a slip.

    `batch_g` gives its plan at that size instead.
    """
    is_under_way = run.status == "waiting" and run.read_g and batch_g in (None, run.batch_g)
    return state.recipe(run) if is_under_way else sheet_of_run(state, run, batch_g)


def _was_made_otherwise(state: State, run: Experiment) -> bool:
    """Whether a setting differs from the run's plan, or a dose by more than its tolerance."""
    if any(run.planned.get(name) not in (None, value) for name, value in run.actual.items()):
        return True
    shown, made = current_sheet(state, run, None), state.recipe(run)
    if not (run.weighed_g and shown and made):
        return run.inputs is not run.planned
    planned, is_within = all_lines(shown), state.settings.bench.is_within_tolerance
    return not all(is_within(ln.grams, planned[key].grams) for key, ln in all_lines(made).items())


def cautions(state: State, run: Experiment) -> Iterator[str]:
    """Say what someone must know of this sheet, such as that the run was made otherwise."""
    if run.status != "waiting":
        yield Message(
            f"This run is {run.status}. To make it again, with today's lots, ",
            Remedy("repeat", state.reference(run), command="next"),
        )
    if _was_made_otherwise(state, run):
        made = state.settings.describe(state.inputs(run))
        yield f"This sheet is the plan. It was really made as {made}."
    yield from cautions_before_mixing(state, run)


def cautions_before_mixing(state: State, run: Experiment) -> Iterator[str]:
    """Say why a run should not be mixed as it stands, such as that its sheet is outdated."""
    space = state.settings.space
    if run.status == "waiting" and is_outdated(state, run):
        name = state.reference(run)
        start = "This sheet is from before your edit of the campaign file. If you have not mixed "
        start += "it yet, do not: "
        if not run.weighed_g and has_old_doses(state, run):
            yield Message(start, Remedy("reissue", command=f"sheet {name}"))
        else:
            yield f"{start}discard {name}, and run next again."
    elif run.status == "waiting":
        yield from new_lot_notes(state, run)
    if run.status == "waiting" and not run.is_suggested:
        yield from outside_space_notes(state, run)
    if space.parts and not state.recipe(run, planned=True):
        yield Message(
            f"Mix {state.settings.describe(state.inputs(run, planned=True))}. The structure does "
            "not settle the equivalent weight, so the grams are unknown: add ahew: (or eew:) "
            "from the data sheet ",
            IN_CAMPAIGN_FILE,
            ". Then ",
            Remedy(command="next"),
        )


def _hold(space: SearchSpace, inputs: Inputs, step: CureStep) -> str:
    time, heat = (
        f"{cell_text(inputs[each])} {space.unit(each) or unit}"
        if isinstance(each, str)
        else f"{each:g} {unit}"
        for each, unit in ((step.h, "h"), (step.c, "°C"))
    )
    return f"{time} at {heat}"


def setting_lines(settings: Settings, inputs: Inputs) -> Iterator[str]:
    """Say what to set each process variable to, and which ones are only to be noted."""
    in_cure = {each for step in settings.space.cure for each in (step.c, step.h)}
    for name, variable in settings.space.variables.items():
        term = settings.term(name)
        if variable.observed:
            yield f"Note the {term} ({variable.unit})." if variable.unit else f"Note the {term}."
        elif name in inputs and (variable.per_batch or name not in in_cure):
            shared = " (the same for the whole batch of runs)" if variable.per_batch else ""
            yield f"Set {term}: {cell_text(inputs[name])} {variable.unit}".strip() + shared
    if steps := cure_in_words(settings.space, inputs):
        yield f"Cure: {steps}."


def cure_in_words(space: SearchSpace, inputs: Inputs) -> str:
    """The steps of the cure, such as '2 h at 80 °C, then 1 h at 150 °C'; '' if there are none."""
    return ", then ".join(_hold(space, inputs, step) for step in space.cure)


def _quantities_in_words(settings: Settings, quantities: Mapping[str, float]) -> Iterator[str]:
    ratio = settings.space.mix_ratio
    said_elsewhere = (*settings.space.inputs, "index", ratio and ratio.quantity)
    for name, value in quantities.items():
        if name in settings.reported and name not in said_elsewhere:
            shown = f"{number(value)} {settings.unit(name)}".strip()
            yield f"{settings.title(name, unit=False)}: {shown}."


def _quantities(state: State, run: Experiment, recipe: Recipe | None) -> dict[str, float]:
    settings = state.settings
    return values_of(settings.space, state.inputs(run, planned=True), recipe, settings.reported)


def quantity_lines(state: State, run: Experiment, recipe: Recipe | None) -> Iterator[str]:
    """State the quantities of a run's sheet that are not inputs."""
    return _quantities_in_words(state.settings, _quantities(state, run, recipe))


def expectation_lines(
    settings: Settings, predicted: Mapping[str, Prediction], quantities: Mapping[str, float]
) -> Iterator[str]:
    """State each outcome's prediction, and the quantities that are not inputs."""
    for name, prediction in predicted.items():
        expected = predicted_in_words(prediction, settings.unit(name))
        yield f"Predicted {settings.term(name)}: {expected}."
    yield from _quantities_in_words(settings, quantities)
    yield from grounds_lines(settings, [predicted])


def title(settings: Settings, run: Experiment) -> str:
    """Name a run and its origin, such as 'Run 7, A-12 (phase 2, seeking the best)'."""
    origin = origin_title(run)
    if run.is_suggested and settings.file.phases:
        origin = f"phase {run.phase}, {origin}" if run.phase else f"{origin}, off the plan"
    label = f", {run.label}" if run.label else ""
    return f"Run {run.id}{label} ({origin})"


def sheet(state: State, run: Experiment, batch_g: float | None = None) -> Section:
    """Show what to weigh and set for one run, what it should give, and why it was chosen.

    `batch_g` rescales the grams; None keeps the size that it was issued at.
    """
    settings = state.settings
    blocks: list[Block] = list(map(Note, cautions(state, run)))
    if recipe := current_sheet(state, run, batch_g):
        blocks += weighing_blocks(settings.bench, recipe)
    blocks += setting_lines(settings, run.planned)
    blocks += expectation_lines(settings, run.predicted, _quantities(state, run, recipe))
    if run.why:
        blocks.append(f"Why: {run.why}")
    return Section(title(settings, run), blocks)


def masterbatches(state: State, runs: Sequence[Experiment]) -> Section:
    """Show how to make 100 g of each masterbatch that these runs use, if they use any."""
    space = state.settings.space
    used = [m for n, m in space.materials.items() if any(run.weigh_g.get(n) for run in runs)]
    premixes = [each for each in used if is_masterbatch(space, each)]
    header = [f"{c.material.name} (g)" for each in premixes[:1] for c in each.contents]
    rows = [[each.name, *(number(100 * c.share, 2) for c in each.contents)] for each in premixes]
    grid = Grid(["Masterbatch", *header], rows)
    return Section("To make 100 g of a masterbatch", [grid] if rows else [])
