"""Entries of a campaign file that could be meant in two ways, and so are refused."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from campaign.domain import Part
from campaign.domain.outcome import PROPERTY_UNITS
from campaign.errors import CampaignError, choices_hint
from campaign.extensions import registry
from campaign.extensions.declarations import Law, Measurement
from campaign.remedies import HowToEdit
from campaign.spec.settings import Settings
from campaign.spec.short_forms import DOSE_ENDING
from campaign.tables import name_key
from campaign.yaml_file import YamlFile


def ambiguities(
    file: YamlFile, settings: Settings, logged: Settings | None
) -> Iterator[CampaignError]:
    """An error for each ambiguous entry of the file, with its line and how to settle it.

    `logged` is the ledger's latest settings, or None. An entry that is already logged keeps its
    meaning and is not questioned.
    """
    for part in settings.space.parts:
        earlier = logged.space.amounts if logged else {}
        is_variable = part.amount_name in settings.file.space.variables and not part.is_indexed
        if is_variable and (part.amount_name not in earlier or settings.file.space.parts):
            yield _dose_as_variable(file, part)
        if part.is_blend:
            yield from _bare_among_per_cents(file, part, settings, logged)
    for name, outcome in settings.outcomes.items():
        before = logged.outcomes.get(name) if logged else None
        if outcome.method and outcome.method != (before and before.method):
            yield from _unknown_method(file, name, outcome.method)
        if outcome.measures and outcome.measures not in PROPERTY_UNITS:
            yield from _unfit_plugin_law(file, settings, name)


def _unfit_plugin_law(file: YamlFile, settings: Settings, name: str) -> Iterator[CampaignError]:
    """Asked here, so that a ledger still opens when the plugin of an earlier setting is gone."""
    measures, known = settings.outcomes[name].measures, registry.installed(Law)
    if measures not in known:
        hint = choices_hint(measures, [*PROPERTY_UNITS, *known])
        place = file.place("outcomes", name, "property")
        yield CampaignError(f"No law is known for '{measures}'.", hint, place, field=name)
        return
    with file.locating_errors():
        settings.file.outcomes[name].check_unit(name, registry.declaration(Law, measures).unit)


def _unknown_method(file: YamlFile, outcome: str, method: str) -> Iterator[CampaignError]:
    """A lab may name a method of its own. One that looks like an instrument's may be a slip."""
    instruments = registry.loadable(Measurement)
    offered = [name for each in instruments.values() for name in each.methods]
    if method in offered:
        return
    written = str(file.typed("outcomes", outcome, "method") or method)
    is_in_words = " " in written.strip()  # as a lab writes its own
    meant = [
        name
        for name in offered
        for spelling in (name, name.partition("_")[2])
        if _likeness(method, spelling) >= (1 if is_in_words else 0.8)
    ]
    if not is_in_words and (instrument := instruments.get(method.partition("_")[0])):
        meant += instrument.methods
    if meant := sorted(dict.fromkeys(meant), key=lambda name: -_likeness(method, name)):
        yield CampaignError(
            f"No instrument file gives {outcome} by the method '{written}'.",
            f"The nearest: {', '.join(meant)}. If you type the results of a method of your own, "
            f"name it in several words, such as 'in-house {written}'.",
            file.place("outcomes", outcome, "method"),
            field=outcome,
        )


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, name_key(one[:100]), name_key(other)).ratio()


def _dose_as_variable(file: YamlFile, part: Part) -> CampaignError:
    name, (low, high) = DOSE_ENDING.sub("", part.amount_name), part.span
    return CampaignError(
        f"{part.amount_name} is an amount to weigh, not a process setting.",
        HowToEdit(
            "Use 'kind: formulation', and list it under parts: as "
            f"{name}: {{of: [MATERIAL], {part.measure}: {{min: {low:g}, max: {high:g}}}}}. "
            "If it is not weighed into the batch, give it another name or unit.",
            "Make it a part of the recipe. If it is not weighed in, give it another name or unit.",
        ),
        file.place("space", "variables", part.amount_name),
    )


def _bare_among_per_cents(
    file: YamlFile, part: Part, settings: Settings, logged: Settings | None
) -> Iterator[CampaignError]:
    """Beside 40% and 5%, is a bare 0.5 a half or half a per cent?"""
    listed = ("parts", part.name, "of") if settings.file.space.parts else ("components",)
    typed = {
        (name, end): text
        for name in part.ingredients
        for end in ("min", "max")
        if (text := file.typed("space", *listed, name, end))
    }
    if not any(text.endswith("%") for text in typed.values()):
        return
    for (name, end), text in typed.items():
        if text.endswith("%") or float(text) == 0:
            continue
        before = logged.space.part_of.get(name) if logged else None
        logged_bound = None
        if before:
            ingredient = before.ingredients[name]
            logged_bound = ingredient.least if end == "min" else ingredient.most
        if float(text) != logged_bound:
            yield CampaignError(
                f"The {end} of {name} is a bare {text}, beside bounds in per cent.",
                f"If you mean per cent, write {text}%. If not, write {100 * float(text):g}%.",
                file.place("space", *listed, name, end),
            )
