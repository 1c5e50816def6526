"""Which changes to the campaign file would reinterpret the past."""

from collections.abc import Iterator
from typing import Any

from campaign.extensions import registry
from campaign.spaces.bench import agent_weights
from campaign.spec import Settings
from campaign.state import State
from campaign.units import same_unit

Objection = tuple[str, str, tuple[str | int, ...]]
"""The cause, the remedy, and the keys that lead to the line."""
AFRESH = "Put it back, or start a new campaign and import this one's export."


def objections(state: State, new: Settings) -> Iterator[Objection]:
    yield from _phases(state, new)
    if state.live:
        yield from _space(state, new)
        yield from _recipe(state, new)
        yield from _imported_units(state, new)
        yield from _molecules(state, new)
        yield from _variables(state, new)
        yield from _outcomes(state, new)


def _phases(state: State, new: Settings) -> Iterator[Objection]:
    old = state.settings
    for position, name in enumerate(old.phase_names):
        before, now = ([p.model_dump() for p in s.plan[position:][:1]] for s in (old, new))
        if name in state.ended and before != now:
            remedy = "Put it back, and add or change a later phase instead."
            yield f"Phase {name} has ended, so it cannot change.", remedy, ("phases", position)


def _space(state: State, new: Settings) -> Iterator[Objection]:
    old = state.settings.space
    for key in ("kind", "basis", "ratio"):
        if (before := getattr(old, key)) != getattr(new.space, key):
            yield f"Earlier runs were made with {key}: {before}.", AFRESH, ("space", key)
    for name in old.components:
        if name not in new.space.components and any(run.inputs.get(name) for run in state.live):
            remedy = "Put it back under that name; to stop using it, give it 'max: 0'."
            yield f"Earlier runs contain {name}.", remedy, ("space", "components")


def _recipe(state: State, new: Settings) -> Iterator[Objection]:
    """What every batch was made with, and the model therefore cannot see."""
    old, made = state.settings.space, state.having("measured", "failed")
    weights = agent_weights(new.space)
    for name, before in agent_weights(old).items():
        is_other = abs(weights.get(name, before) / before - 1) > 0.02
        if is_other and any(run.inputs.get(name) for run in made):
            remedy = "Put it back with 'max: 0', and list the new masterbatch under a new name."
            yield (
                f"Earlier runs used another ratio of {name} to resin.",
                remedy,
                ("space", "components", name),
            )
    levels = [sorted(each.wt_percent for each in s.additives.values()) for s in (old, new.space)]
    if levels[0] != levels[1] and any(not run.source for run in made):
        remedy = f"{AFRESH[:-1]} with --source, which allows for an offset."
        yield "Earlier runs were made with other additives.", remedy, ("space", "additives")


def _imported_units(state: State, new: Settings) -> Iterator[Objection]:
    stated = {pair for run in state.live for pair in run.origin.get("units", {}).items()}
    for name, unit in stated:
        declared = new.outcomes.get(name) or new.space.variables.get(name)
        if declared and _other_unit(declared.unit, unit):
            keys = ("outcomes", name) if name in new.outcomes else ("space", "variables", name)
            yield f"{name} was imported in {unit}.", f"Write 'unit: {unit}'.", keys


def _molecules(state: State, new: Settings) -> Iterator[Objection]:
    for role, shelf in state.settings.space.shelves.items():
        for name in {run.inputs[role] for run in state.live} & shelf.keys():
            now, keys = new.space.shelves.get(role, {}).get(name), ("space", f"{role}s", name)
            if now is None:
                remedy = "Put it back under that name; to stop using it, add 'available: false'."
                yield f"Earlier runs contain {name}.", remedy, keys
            elif now.smiles != shelf[name].smiles:
                # Another version of the featurizer may spell the same molecule differently.
                then = registry.featurizer(new.space.featurizer).describe(shelf[name].smiles, role)
                if then.identity != now.smiles:
                    remedy = "Put it back, and list the new molecule under a new name."
                    yield f"Earlier runs used {name} with another structure.", remedy, keys


def _variables(state: State, new: Settings) -> Iterator[Objection]:
    old, keys = state.settings.space.variables, ("space", "variables")
    for name in old.keys() - new.space.variables.keys():
        remedy = "Put it back under that name; to hold it fixed, list one value."
        yield f"Earlier runs set {name}.", remedy, keys
    for name, now in new.space.variables.items():
        before = old.get(name)
        if any(name not in run.inputs for run in state.live):
            if now.earlier is None:
                remedy = (
                    "State it, as in {min: 1, max: 9, earlier: 5} or {values: [a, b], earlier: a}."
                )
                yield f"What was {name} in the earlier runs?", remedy, (*keys, name)
            elif before and before.earlier not in (None, now.earlier):
                yield f"Earlier runs had {name} = {before.earlier}.", AFRESH, (*keys, name)
        if before and (before.is_label != now.is_label or _other_unit(before.unit, now.unit)):
            yield f"Earlier runs gave {name} in another unit or form.", AFRESH, (*keys, name)
        elif before and now.is_label and set(now.values or ()) - set(before.values or ()):
            used = {run.inputs.get(name) for run in state.live}
            for label in used & set(before.values or ()) - set(now.values or ()):
                remedy = "Keep that name. To replace it, remove it and add the other in two edits."
                yield f"Earlier runs used {name} = {label}.", remedy, (*keys, name)


def _other_unit(before: str, now: str) -> bool:
    return bool(before) and not same_unit(before, now)


def _outcomes(state: State, new: Settings) -> Iterator[Objection]:
    for name, before in state.settings.outcomes.items():
        results = [run.results[name] for run in state.having("measured") if name in run.results]
        now, remedy = new.outcomes.get(name), "Put it back, and declare a second outcome."
        if not results:
            continue
        if now is None:
            yield f"{name} has results.", "Put it back under that name.", ("outcomes",)
        elif _other_unit(before.unit, now.unit):
            yield f"The results for {name} are in {before.unit}.", remedy, ("outcomes", name)
        elif now.method and now.method != before.method:
            for method in {result.method for result in results} - {None, now.method}:
                yield f"The results for {name} are by {method}.", remedy, ("outcomes", name)


def changes(old: Any, new: Any, path: str = "") -> list[str]:
    """The differences between two logged settings, in words."""
    if isinstance(old, list) and isinstance(new, list) and path.endswith("phases"):
        old, new = (dict(enumerate(phases, 1)) for phases in (old, new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [f"{path} from {old} to {new}"]
    found = []
    for key in {**old, **new}:
        inner = f"{path}.{key}".lstrip(".")
        if key in old and key in new:
            found += changes(old[key], new[key], inner)
        else:
            found.append(f"{inner} {'added' if key in new else 'removed'}")
    return found
