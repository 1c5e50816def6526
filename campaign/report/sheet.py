"""The weigh sheet."""

from collections.abc import Sequence
from typing import Any

from campaign.document import Block, Grid, Note, Section, number
from campaign.report.status import amount
from campaign.spaces import bench
from campaign.spec import Settings
from campaign.state import Experiment, State
from campaign.tables import cell_text


def grams_of(state: State, run: Experiment) -> dict[str, float]:
    """As planned; or worked out now, if an equivalent weight was missing then."""
    return run.weigh_g or bench.weigh(state.settings, state.inputs(run, planned=True))


def is_outdated(state: State, run: Experiment) -> bool:
    """Whether an edit since it was suggested changes its grams, or rules it out."""
    if run.logged_settings == state.settings.plain:
        return False
    from campaign.spaces.space import Space

    space, inputs = Space(state.settings), state.inputs(run, planned=True)
    planned, now = (
        {name: g for name, g in grams.items() if g}
        for grams in (grams_of(state, run), bench.weigh(state.settings, inputs))
    )
    return planned != now or not space.allows(space.rows([inputs]))[0]


def sheet_json(state: State, run: Experiment) -> dict[str, Any]:
    kept = ("id", "phase", "strategy", "goal", "inputs", "predicted", "why")
    sheet = {key: run.origin.get(key) for key in kept}
    sheet["weigh_g"] = grams_of(state, run)
    sheet["cost"] = bench.cost(state.settings.space, state.inputs(run, planned=True))
    sheet["outdated"] = is_outdated(state, run)
    if state.settings.space.kind == "pairs":
        planned = Settings.model_validate(run.logged_settings) if run.weigh_g else state.settings
        sheet["phr"] = bench.hardener_phr(planned.space, run.inputs)
    return sheet


def _amounts(settings: Settings, run: Experiment, grams: dict[str, float]) -> Grid:
    space, inputs = settings.space, run.origin["inputs"]
    decimals = max(
        settings.bench.decimals,
        *(len(f"{g:.9f}".rstrip("0").split(".")[1]) for g in grams.values()),
    )
    if space.kind == "pairs":
        header = ["Weigh", "phr", "Grams"]
        middle = {name: f"{100 * g / grams[inputs['resin']]:.1f}" for name, g in grams.items()}
    else:
        header = ["Masterbatch" if space.resin else "Component", "Share", "Grams"]
        middle = {name: f"{inputs[name]:.2%}" if name in inputs else "" for name in grams}
    rows = [[name, middle[name], number(g, decimals)] for name, g in grams.items() if g]
    return Grid(header, [*rows, ["Total", "", number(sum(grams.values()), decimals)]])


def sheet(state: State, run: Experiment) -> Section:
    settings, space, inputs = state.settings, state.settings.space, run.origin["inputs"]
    blocks: list[Block] = []
    if is_outdated(state, run):
        blocks.append(
            Note(
                "This sheet is from before your edit of the campaign file. If you have not mixed "
                f"it yet, do not: discard {run.id}, and run next again."
            )
        )
    if grams := grams_of(state, run):
        blocks.append(_amounts(settings, run, grams))
    elif space.kind == "pairs":
        blocks.append(
            Note(
                f"Mix {inputs['resin']} with {inputs['hardener']}. The structure does not settle "
                "the equivalent weight, so the grams are unknown: add ahew: (or eew:) from the "
                "data sheet to the campaign file, and run next again."
            )
        )
    if space.kind == "pairs" and grams:
        blocks.append(
            f"Ratio: {inputs.get('ratio', space.ratio):g} epoxy groups per active hydrogen."
        )
    blocks += [
        f"Set {name}: {cell_text(inputs[name])} {variable.unit}".strip()
        for name, variable in space.variables.items()
        if name in inputs and not (name == "ratio" and space.kind == "pairs")
    ]
    for name, p in run.predicted.items():
        unit = settings.unit(name) if name in settings.outcomes else ""
        interval = f"{number(p['low'])} to {number(p['high'])}"
        blocks.append(f"Predicted {name}: {amount(p['mean'], unit)} (95% interval {interval}).")
    if (cost := bench.cost(space, state.inputs(run, planned=True))) is not None:
        blocks.append(f"Cost: {number(cost)} per kg.")
    blocks.append(f"Why: {run.origin['why']}")
    chosen_by = (
        f"phase {run.phase}, {run.strategy}" if run.phase else f"{run.strategy}, off the plan"
    )
    return Section(f"Experiment {run.id} ({chosen_by})", blocks)


def masterbatches(settings: Settings, runs: Sequence[Experiment]) -> Section:
    """How to make 100 g of each masterbatch that these runs use."""
    space = settings.space
    if not (space.resin and runs):
        return Section("", [])
    agents, totals = bench.agent_weights(space), bench.masterbatch_weights(space)
    parts = {name: 100 * agents[name] / totals[name] for name in space.components}
    rows = [
        [name, number(100 - part, 2), number(part, 2)]
        for name, part in parts.items()
        if any(run.inputs.get(name) for run in runs)
    ]
    header = ["Masterbatch", f"{space.resin.name} (g)", "Curing agent (g)"]
    return Section("To make 100 g of a masterbatch", [Grid(header, rows)])
