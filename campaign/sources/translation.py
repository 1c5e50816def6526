"""Putting another space's runs and results in this campaign's terms.

Shares keep their size, so they sum to less than 1 where a run held materials that we lack.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from campaign.composition import Recipe
from campaign.domain import ABSENT, Inputs, Measure, Observation, Outcome, Part, SearchSpace
from campaign.domain.part import OTHER
from campaign.domain.units import convert
from campaign.errors import CampaignError
from campaign.tables import name_key


def matched(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> dict[str, str]:
    """A map from each of their names to ours, for those that differ at most in case or
    punctuation."""
    by_key = {name_key(name): name for name in ours}
    return {name: by_key[name_key(name)] for name in theirs if name_key(name) in by_key}


def _converted(value: float, theirs: str, ours: str) -> float:
    return convert(value, theirs, ours) if theirs and ours else value


def translated_result(result: Observation, theirs: Outcome, ours: Outcome) -> float | str | None:
    """A source's result as it would be typed here: in our unit, or as our level.

    It is None if our outcome cannot express it. Raises CampaignError if the units cannot be
    converted.
    """
    if (number := theirs.number(result)) is None or bool(theirs.levels) != bool(ours.levels):
        return None
    if theirs.levels:
        return {level.casefold(): level for level in ours.levels}.get(
            theirs.levels[int(number)].casefold()
        )
    number = float(f"{_converted(number, theirs.unit, ours.unit):.8g}")
    return f"{result.sign}{number}" if result.sign else number


class Translation:
    """Translates formulations from their space to ours.

    Materials are matched by name, or else by structure. One that we lack stands for one of ours
    that is `like` it. Variables are matched by name.
    """

    def __init__(self, theirs: SearchSpace, ours: SearchSpace) -> None:
        self.theirs, self.ours = theirs, ours
        by_structure = {each.smiles: name for name, each in ours.materials.items() if each.smiles}
        twins = {each.like.name: name for name, each in ours.materials.items() if each.like}
        self.names = {name: twins[like] for name, like in matched(theirs.materials, twins).items()}
        self.names |= {
            name: by_structure[each.smiles]
            for name, each in theirs.materials.items()
            if each.smiles in by_structure
        } | matched(theirs.materials, ours.materials)
        self.variables = matched(theirs.variables, ours.variables)
        self.usual = theirs.inputs_of([part.typical for part in theirs.parts])
        self._home = {part.name: self._home_of(part) for part in theirs.parts}

    def _home_of(self, part: Part) -> Part | None:
        """Our part in which its materials belong that we lack."""
        homes = [
            self.ours.part_of[self.names[name]] for name in part.ingredients if name in self.names
        ]
        alike = (
            each
            for each in self.ours.parts
            if name_key(each.name) == name_key(part.name) or (part.role and each.role == part.role)
        )
        return max(homes, key=homes.count) if homes else next(alike, None)

    @property
    def notes(self) -> Iterator[str]:
        """Sentences for the user on the materials and variables that only one side has."""
        lacked = [name for name in self.theirs.materials if name not in self.names]
        lacked += [name for name in self.theirs.variables if name not in self.variables]
        unsaid = [name for name in self.ours.variables if name not in self.variables.values()]
        for who, names in (("the source has", lacked), ("this campaign has", unsaid)):
            if names:
                yield f"Only {who} {', '.join(names[:8])}{', and more' if len(names) > 8 else ''}."

    def _grams(self, inputs: Inputs) -> tuple[dict[str, dict[str, float]], float | None]:
        """A run's masses, by our part ('' for none) and then their material; and its index."""
        portions = self.theirs.portions(self.usual | inputs)
        recipe, index = Recipe.exact(self.theirs, portions), None
        found: dict[str, dict[str, float]] = {}
        for part, portion in zip(self.theirs.parts, portions, strict=True):
            index = part.measure.as_index(portion.amount) if part.is_indexed else index
            masses = (
                recipe.masses(part)
                if recipe
                else {n: s * portion.amount for n, s in portion.shares.items()}
            )
            for name, grams in masses.items():
                home = (
                    self.ours.part_of[self.names[name]]
                    if name in self.names
                    else self._home[part.name]
                )
                found.setdefault(home.name if home else "", {})[name] = grams
        return found, index or (recipe.index if recipe else None)

    def _choice(self, part: Part, name: str) -> str:
        if name in self.names:
            return self.names[name]
        has_structures = any(map(part.structure, part.ingredients))
        theirs = self.theirs.part_of.get(name)
        # A molecule that is on no shelf goes by its SMILES.
        structure = name if theirs is None else theirs.structure(name)
        is_alike = theirs is None or theirs.role == part.role
        return structure if structure and has_structures and is_alike else OTHER

    def _composition(self, part: Part, grams: dict[str, float]) -> Inputs:
        if part.is_choice:
            return {
                part.name: self._choice(part, max(grams, key=grams.__getitem__))
                if grams
                else ABSENT
            }
        weights = {n: w for each in self.theirs.parts for n, w in each.grams_per_share.items()}
        sizes = {name: mass / weights.get(name, 1) for name, mass in grams.items()}
        shares = dict.fromkeys(part.composition_inputs, 0.0)
        if part.is_blend:
            for name in sizes.keys() & self.names.keys():
                shares[self.names[name]] += sizes[name] / sum(sizes.values())
        return {**shares}

    def _parts(self, inputs: Inputs) -> Inputs:
        """The run's shares, choices and amounts, for each of our parts."""
        grams, index = self._grams(inputs)
        found: Inputs = {}
        totals = {name: sum(each.values()) for name, each in grams.items()}
        for part in self.ours.parts:
            found |= self._composition(part, grams.get(part.name, {}))
            whole = (
                totals.get(self.ours.parts[0].name)
                if part.measure == Measure.PHR
                else sum(totals.values())
            )
            if part.is_indexed:
                found |= {part.amount_name: part.measure.as_index(index)} if index else {}
            elif whole:
                found[part.amount_name] = 100 * totals.get(part.name, 0.0) / whole
        return found

    def inputs(self, inputs: Inputs) -> Inputs:
        """One of their runs as our inputs. Those that it says nothing of are left out."""
        found = self._parts(inputs) if self.theirs.parts else {}
        for name, ours in self.variables.items():
            value, variable = inputs.get(name), self.ours.variables[ours]
            if isinstance(value, str) and variable.is_label:
                found[ours] = matched({value: 0}, dict.fromkeys(variable.values)).get(value, value)
            elif isinstance(value, int | float) and not variable.is_label:
                with suppress(CampaignError):  # the same name for another quantity
                    found[ours] = _converted(value, self.theirs.variables[name].unit, variable.unit)
        return {
            n: v if isinstance(v, str) else float(f"{v:.6g}")
            for n, v in found.items()
            if n in self.ours.inputs
        }
