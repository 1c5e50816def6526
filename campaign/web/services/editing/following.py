"""What follows from an edit, so that the user need not make it in several places.

Each function changes the file's `data` in place, and yields a sentence on what it did.
"""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from campaign.composition import Recipe
from campaign.domain import Measure, Part, Portion, SearchSpace
from campaign.ledger import State
from campaign.ledger.edits import runs_by_material
from campaign.spec.data_sheet import named_figures
from campaign.spec.entries import Entry, at, get, members, named, put, put_at
from campaign.spec.variables import VariableSpec
from campaign.web.services.editing.cells import MEASURES, expanded_variable, measure_of, range_text
from campaign.web.services.editing.columns import is_on
from campaign.web.services.editing.documents import as_written
from campaign.web.services.editing.draft import mixed_in
from campaign.web.services.editing.shelves import with_references

PARTS = ("space", "parts")
RETIRED = {
    ("materials",): {"available": "false"},
    ("space", "resins"): {"available": "false"},
    ("space", "hardeners"): {"available": "false"},
    ("space", "components"): {"min": "", "max": "0"},
}
"""By where a material is listed, the settings that keep new runs from using it."""


@dataclass(frozen=True)
class OnRecord:
    """What runs have used: `materials`, `outcomes`, and `variables` with their latest values."""

    materials: frozenset[str] = frozenset()
    outcomes: frozenset[str] = frozenset()
    variables: Mapping[str, Any] = field(default_factory=dict)
    held_by: str = "Earlier runs have"

    @classmethod
    def of(cls, logged: State | None) -> Self:
        """What the runs of a ledger have used; nothing before the first run."""
        if not (logged and logged.live):
            return cls()
        space, latest = logged.settings.space, logged.inputs(logged.live[-1])
        return cls(
            frozenset(space.materials[name].name for name in runs_by_material(logged)),
            frozenset(name for run in logged.with_status("measured") for name in run.results),
            {name: latest[name] for name in space.variables},
        )

    def kept(self, name: str, how: str = "and no new run uses it") -> str:
        """The sentence on something that was removed, and stays."""
        return f"{self.held_by} {name}, so it stays on record, {how}."


def _changed(entry: Any, settings: Entry) -> Entry:
    changed = {"smiles": entry} if isinstance(entry, str) else copy.deepcopy(entry or {})
    for key, value in settings.items():
        put(changed, key, value)
    return changed


def _set_members(part: Entry, own: Entry) -> None:
    put(part, "choose" if get(part, "choose") else "of", own if any(own.values()) else list(own))


def _restore(before: Entry, data: Entry, keys: tuple[str, ...], name: str, entry: Any) -> None:
    """Put an entry back where it stood."""
    entries = list(named(data, *keys).items())
    entries.insert(max(list(named(before, *keys)).index(name), keys == PARTS), (name, entry))
    put_at(data, keys, dict(entries))


def removed_materials(
    before: Entry, data: Entry, on_record: OnRecord, elsewhere: frozenset[str]
) -> Iterator[str]:
    """Take a removed material out of its parts, unless runs or campaigns `elsewhere` have it."""
    needed = with_references(named(before, "materials"), on_record.materials | elsewhere)
    for keys, retired in RETIRED.items():
        for name, entry in named(before, *keys).items():
            if name in needed and name not in named(data, *keys):
                _restore(before, data, keys, name, _changed(entry, retired))
                holder = on_record
                if name in elsewhere - on_record.materials:
                    holder = replace(on_record, held_by="Another campaign has")
                yield holder.kept(name)
    gone = named(before, "materials").keys() - named(data, "materials").keys()
    for name, part in named(data, *PARTS).items():
        if gone & members(part).keys():
            _set_members(part, {n: own for n, own in members(part).items() if n not in gone})
            if not members(part):
                put_at(data, [*PARTS, name], None)
                yield f"The part {name} had no other material, and is removed."


def removed_members(
    before: Entry, data: Entry, on_record: OnRecord, is_shared: bool
) -> Iterator[str]:
    """Keep a material of the runs in its part at 0, if it has been taken out of all parts.

    On a shelf that `is_shared`, being out of stock would keep other campaigns from it too.
    """
    for name, old in named(before, *PARTS).items():
        lost = [n for n in members(old) if n in on_record.materials and n not in mixed_in(data)]
        if not lost:
            continue
        if not (part := named(data, *PARTS).get(name)):
            measure = measure_of(old).replace("index", "") or "phr"
            side = get(old, "side") or ("B" if get(old, "index") else None)
            unused = {"choose" if get(old, "choose") else "of": lost, measure: "0"}
            _restore(before, data, PARTS, name, _changed(unused, {"side": side}))
        elif get(part, "choose") and is_shared:
            continue
        else:
            own = members(part)
            for each in lost:
                own[each] = (
                    named(old, "choose").get(each, {}) if get(part, "choose") else {"max": "0%"}
                )
                if get(part, "choose"):
                    put_at(data, ["materials", each, "available"], "false")
            _set_members(part, {n: own[n] for n in members(old) if n in own} | own)
        yield from map(on_record.kept, lost)


def parts_out_of_stock(data: Entry) -> Iterator[str]:
    """Leave out a part that has nothing in stock, unless a batch cannot do without it."""
    shelf = named(data, "materials")
    for name, part in named(data, *PARTS).items():
        in_stock = (is_on(shelf.get(each), "available", default=True) for each in members(part))
        if measure_of(part) not in ("", "index") and not (any(in_stock) or is_on(part, "optional")):
            put(part, "optional", "true")
            yield f"Nothing of the part {name} is in stock, so new runs leave it out."


def removed_settings_and_outcomes(before: Entry, data: Entry, on_record: OnRecord) -> Iterator[str]:
    """Hold a removed setting at its latest value, and keep a removed outcome that has results."""
    keys = ("space", "variables")
    for name, entry in named(before, *keys).items():
        if name in on_record.variables and name not in named(data, *keys):
            kept, how = expanded_variable(entry), "and may be left empty"
            if not is_on(kept, "observed"):
                value = as_written(on_record.variables[name])
                kept = _changed(kept, {"min": "", "max": "", "step": "", "values": [value]})
                how = f"held at {value} {get(kept, 'unit') or ''}".strip()
            _restore(before, data, keys, name, kept)
            yield on_record.kept(name, how)
    for name, entry in named(before, "outcomes").items():
        if name in on_record.outcomes and name not in named(data, "outcomes"):
            _restore(before, data, ("outcomes",), name, copy.deepcopy(entry))
            yield on_record.kept(name, "outside the specification")


def fixed_cure_steps(before: Entry, data: Entry) -> Iterator[str]:
    """Give a step of the cure a fixed value, if the setting that it took has been removed."""
    old, left = (named(each, "space", "variables") for each in (before, data))
    for step in at(data, "space", "cure") or ():
        for key in (key for key in "ch" if get(step, key) in old.keys() - left.keys()):
            try:
                variable = VariableSpec.model_validate(old[get(step, key)]).to_domain()
            except ValueError:
                continue  # the checks will ask for a value
            middle = variable.values[0] if variable.values else sum(variable.span) / 2
            value = f"{as_written(variable.earlier or middle)} {variable.unit}".strip()
            yield f"The cure is now fixed at {value}, in place of {get(step, key)}."
            put(step, key, value)


def _names(data: Entry) -> set[str]:
    """All that a goal, a limit or a belief could name in a file."""
    parts, shelf = named(data, *PARTS), named(data, "materials")
    found = {*parts, *mixed_in(data), *(f"{n}_{measure_of(part)}" for n, part in parts.items())}
    found |= {
        n for each in mixed_in(data) for n in named_figures(get(shelf.get(each), "contains") or {})
    }
    found |= {*named(data, "space", "variables"), *named(data, "space", "components")}
    return found | {*named(data, "outcomes"), *named(data, "quantities")}


def _without(entry: Any, key: str, gone: set[str]) -> set[str]:
    """Take these names out of a list or mapping, and return those that it had."""
    if had := gone & (listed := named(entry, key)).keys():
        kept = {name: each for name, each in listed.items() if name not in gone}
        put(entry, key, kept if isinstance(get(entry, key), dict) else list(kept))
    return had


def lost_references(before: Entry, data: Entry) -> Iterator[str]:
    """Drop the aims, limits and beliefs about what the file no longer has."""
    gone, dropped = _names(before) - _names(data), set[str]()
    for user in [data, *(get(data, "phases") or ())]:
        dropped |= _without(user, "goal", gone)
    for outcome in named(data, "outcomes").values():
        dropped |= _without(outcome, "rises_with", gone) | _without(outcome, "falls_with", gone)
    rules = at(data, "space", "constraints") or []
    for rule in rules:
        dropped |= _without(rule, "sum", gone) | _without(rule, "of", gone)
    if dropped:
        put_at(data, ["space", "constraints"], [r for r in rules if get(r, "sum") or get(r, "of")])
        yield f"What was asked or expected of {', '.join(sorted(dropped))} is removed with it."


def _remeasured(space: SearchSpace, part: Part, measure: Measure, amount: float) -> float:
    """An amount of a part in another measure, with all else in the middle of its range."""
    portions = [Portion(p.typical.shares, amount) if p is part else p.typical for p in space.parts]
    recipe = Recipe.exact(space, portions)
    return recipe.amount(replace(part, measure=measure)) if recipe else float("nan")


def changed_measures(
    before: Entry, data: Entry, space: SearchSpace, runs: list[Recipe]
) -> Iterator[str]:
    """Convert an amount whose measure was changed, and whose numbers were left as they were.

    `space` is that of `before`. A range becomes that of the `runs`, if they span one.
    """
    for part in space.parts[1:]:
        old, new = (named(each, *PARTS).get(part.name, {}) for each in (before, data))
        was, now = measure_of(old), measure_of(new)
        if (
            now in ("", was)
            or not get(new, now)
            or range_text(get(old, was)) != range_text(get(new, now))
        ):
            continue
        dose, measure = part.doses[0], Measure(now)
        numbers = [_remeasured(space, part, measure, each) for each in dose.values or dose.span]
        had = {Recipe(space, run.grams).amount(replace(part, measure=measure)) for run in runs}
        if len(had) > 2 and not dose.values and dose.span[0] < dose.span[1]:
            numbers = [min(had), max(had)]
        if not all(0 <= each < 1e9 for each in numbers):
            continue  # for want of an equivalent weight or a density, which the checks will name
        texts = list(
            dict.fromkeys(f"{each:.3g}" if each < 100 else f"{each:.0f}" for each in numbers)
        )
        amount = texts if dose.values else dict(zip(("min", "max"), texts, strict=False))
        put(new, now, amount if len(texts) > 1 else texts[0])
        converted = f"{range_text(get(new, now))} ({MEASURES[now]})"
        yield f"The amount of {part.name} is converted to {converted}."


def stoichiometric_limits(before: Entry, data: Entry) -> Iterator[str]:
    """Drop the weighted sums in phr that stood in for the index of a part which now has one."""
    rules = at(data, "space", "constraints") or []
    for name, part in named(data, *PARTS).items():
        if measure_of(part) == "index" and measure_of(named(before, *PARTS).get(name)) == "phr":
            weighted = [
                r for r in rules if get(r, "in") == "phr" and isinstance(get(r, "sum"), dict)
            ]
            if needless := [r for r in weighted if get(r, "sum").keys() & members(part).keys()]:
                put_at(data, ["space", "constraints"], [r for r in rules if r not in needless])
                yield f"The index takes the place of the weighted limits on {name} in phr."
