"""What the lists of a setup form offer, so that no name need be typed twice."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from campaign.api.checking import checked_settings
from campaign.domain.titles import capitalised, readable
from campaign.errors import CampaignError
from campaign.spec import Settings
from campaign.spec.data_sheet import named_figures
from campaign.spec.entries import at, get, named
from campaign.spec.values import lower_case
from campaign.web.services.editing.documents import IN_AN_EDITOR
from campaign.web.services.editing.draft import Draft, mixed_in
from campaign.web.services.editing.listing import Listing
from campaign.web.services.editing.shelves import MOST_SHOWN
from campaign.yaml_file import YamlFile


@dataclass(frozen=True)
class Offered:
    """The names that a `draft` has, and the files in the folder that it could learn from.

    `earlier` heads the field for what a new setting was before; it is empty if nothing was made.
    `sought` is part of a material's name, for a shelf that is too long to show.
    """

    draft: Draft
    sources: Mapping[str, str] = field(default_factory=dict)
    earlier: str = ""
    sought: str = ""

    def names(self, *keys: str) -> list[str]:
        """The names under these keys of the file."""
        return list(named(self.draft.data, *keys))

    def titles(self, *keys: str) -> dict[str, str]:
        """The titles of the outcomes or settings under these keys, by name."""
        return {
            name: get(entry, "title") or capitalised(readable(name, get(entry, "unit") or ""))
            for name, entry in named(self.draft.data, *keys).items()
        }

    def listings(self, of_step: "Callable[[Offered], list[Listing]]") -> list[Listing]:
        """The listings of a step. Raises CampaignError if they cannot show the draft."""
        try:
            found = of_step(self)
            for listing in found:
                listing.rows(self.draft.data)
        except (ValueError, TypeError, AttributeError):
            checked_settings(YamlFile.read(self.draft.file.path), None)  # it names the line
            raise CampaignError("The forms cannot show this file.", IN_AN_EDITOR) from None
        return found

    @property
    def kind(self) -> str:
        """Its kind of space. With only settings to vary, it has none."""
        return lower_case(at(self.draft.data, "space", "kind")) or ""

    @cached_property
    def mixed(self) -> list[str]:
        """The materials that a run can hold."""
        short_forms = ("components", "additives", "resins", "hardeners")
        found = [name for key in short_forms for name in self.names("space", key)]
        return list(dict.fromkeys([*mixed_in(self.draft.data), *found]))

    @cached_property
    def contents(self) -> list[str]:
        """What those materials contain."""
        shelf = named(self.draft.data, "materials")
        shares = (named_figures(get(shelf.get(name), "contains") or {}) for name in self.mixed)
        return list(dict.fromkeys(name for each in shares for name in each))

    @cached_property
    def unshown(self) -> frozenset[str]:
        """The materials of a long shelf that are not in use, and not among those sought."""
        others = set(self.names("materials")) - {*self.mixed, *self.contents}
        if len(others) <= MOST_SHOWN:
            return frozenset()
        found = sorted(n for n in others if self.sought and self.sought.casefold() in n.casefold())
        return frozenset(others - set(found[:MOST_SHOWN]))

    @property
    def members(self) -> list[str]:
        """The materials, contents and parts, which a limit on a sum can name."""
        return list(dict.fromkeys([*self.mixed, *self.contents, *self.names("space", "parts")]))

    @cached_property
    def _outline(self) -> Settings | None:
        with suppress(CampaignError):
            return self.draft.outline()
        return None

    @property
    def computed(self) -> dict[str, str]:
        """The titles of the quantities that every such formulation has, by name."""
        if not (settings := self._outline):
            return {"cost": "Cost (per kg)"}
        shares = settings.space.materials
        titles = {n: settings.title(n) for n in settings.quantities if n not in shares}
        return titles | {n: f"{n} (share of its part)" for n in settings.quantities if n in shares}

    @property
    def causes(self) -> dict[str, str]:
        """What an outcome can rise or fall with, with titles by name."""
        variables = self._outline.space.variables if self._outline else {}
        settings = {n: title for n, title in self.computed.items() if n in variables}
        return {name: name for name in [*self.members, *self.names("quantities")]} | settings
