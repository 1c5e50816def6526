"""The titles of one campaign's inputs, outcomes and quantities."""

from collections import Counter
from collections.abc import Iterator

from campaign.domain import Measure, SearchSpace
from campaign.domain.titles import Title, readable, spelt_out
from campaign.spec.file import CampaignFile
from campaign.yaml_file import Keys, invalid

QUANTITIES = {
    "cost_per_l": "cost by volume",
    "index": "stoichiometric index",
    "ratio_mass": "mix ratio by mass",
    "ratio_volume": "mix ratio by volume",
}
PROPERTIES = {"conductivity": "thermal conductivity"}
LONGEST_SYMBOL = 2  # letters: an outcome called k or E goes by its property


def _stated(file: CampaignFile) -> Iterator[tuple[str, str, Keys]]:
    """Each name that has a `title:`, that title, and the keys that lead to it."""
    for keys, section in (
        (("outcomes",), file.outcomes),
        (("space", "variables"), file.space.variables),
        (("space", "parts"), file.space.parts or {}),
    ):
        for name, spec in section.items():
            if spec.title:
                yield name, spec.title, (*keys, name, "title")


def _derived(file: CampaignFile, space: SearchSpace) -> dict[str, Title]:
    """Every title, before any two are told apart. An outcome wins over a quantity of its name."""
    terms = {n: QUANTITIES.get(n) or readable(n, each.unit) for n, each in space.quantities.items()}
    terms |= {name: readable(name, each.unit) for name, each in space.variables.items()}
    for part in space.parts:
        spec = (file.space.parts or {}).get(part.name)
        term = (spec and spec.title) or spelt_out(part.name)
        if part.is_choice:
            terms[part.name] = term
        if part.measure == Measure.RATIO:
            terms[part.amount_name] = "stoichiometric ratio"
        elif part.is_indexed:
            terms[part.amount_name] = f"{term} index"
        elif part.amount_name:
            terms[part.amount_name] = f"{term} amount" if part.is_choice else term
    for name, outcome in file.outcomes.items():
        terms[name] = readable(name, outcome.unit)
        if outcome.property and len(name) <= LONGEST_SYMBOL:
            terms[name] = PROPERTIES.get(outcome.property) or spelt_out(outcome.property)
    terms |= {name: title for name, title, keys in _stated(file) if "parts" not in keys[:2]}
    shares = (name for part in space.parts if part.is_blend for name in part.ingredients)
    return {n: Title.of(term) for n, term in terms.items()} | {n: Title(n, n) for n in shares}


def _shared(titles: dict[str, Title]) -> list[str]:
    """The names whose titles differ from another's by their case at most."""
    uses = Counter(title.term.casefold() for title in titles.values())
    return [name for name, title in titles.items() if uses[title.term.casefold()] > 1]


def titles_of(file: CampaignFile, space: SearchSpace) -> dict[str, Title]:
    """A title for each input, outcome and quantity, by its name. No two are alike.

    Where two would be, a stated title stays, and the others keep closer to their names.
    """
    titles, stated = _derived(file, space), {name for name, *_ in _stated(file)}
    for name in set(_shared(titles)) - stated - space.materials.keys():
        titles[name] = Title.of(spelt_out(name))
    while alike := [name for name in _shared(titles) if titles[name] != (name, name)]:
        titles |= {name: Title(name, name) for name in set(alike) - stated or alike}
    return titles


def check_titles(file: CampaignFile, space: SearchSpace) -> None:
    """Raise the ValueError of `invalid` if a `title:` is another's title or name."""
    names = [*space.inputs, *space.amounts, *file.outcomes, *(file.quantities or ())]
    owners = {name.casefold(): name for name in names}
    for name, title, keys in _stated(file):
        if (owner := owners.setdefault(title.casefold(), name)) != name:
            raise invalid(f"'{title}' already stands for {owner}.", *keys, hint="Choose another.")
