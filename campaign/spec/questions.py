"""Entries of a campaign file that could be meant in two ways, and so are refused."""

from collections.abc import Iterator

from campaign.domain import Part
from campaign.errors import CampaignError
from campaign.spec.settings import Settings
from campaign.spec.short_forms import DOSE_ENDING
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
        if not part.is_costed and (part.amount_name not in earlier or settings.file.space.parts):
            yield _dose_as_variable(file, part)
        if part.is_blend:
            yield from _bare_among_per_cents(file, part, settings, logged)


def _dose_as_variable(file: YamlFile, part: Part) -> CampaignError:
    name, (low, high) = DOSE_ENDING.sub("", part.amount_name), part.span
    return CampaignError(
        f"{part.amount_name} is an amount to weigh, not a process setting.",
        "Use 'kind: formulation', and list it under parts: as "
        f"{name}: {{of: [MATERIAL], {part.measure}: {{min: {low:g}, max: {high:g}}}}}. "
        "If it is not weighed into the batch, give it another name or unit.",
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
