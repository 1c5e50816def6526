"""A campaign's setup as values, with its shelf's materials in place: saved, or not saved yet."""

import copy
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from campaign import limits
from campaign.api.checking import check_edit
from campaign.composition import Recipe
from campaign.errors import CampaignError
from campaign.ledger import State
from campaign.remedies import Edit, HowToEdit, Piece
from campaign.spec import Settings
from campaign.spec.doubts import doubts
from campaign.spec.entries import Entry, get, key_as_written, members, named, put
from campaign.spec.figures import doubtful_figures
from campaign.spec.load import load_settings
from campaign.web.services.editing.documents import Document
from campaign.web.services.editing.shelves import Shelf, as_listed, path_from, seen_from
from campaign.yaml_file import Keys, YamlFile

OUTLINED = ("kind", "parts", "mix_ratio", "basis", "resin", "components", "resins", "hardeners")


class Refusal(CampaignError):
    """A mistake in a setup, with the `keys` that lead to it, in place of a line."""

    def __init__(self, cause: Piece, hint: Piece = "", keys: Keys = ()) -> None:
        super().__init__(cause, hint)
        self.keys = tuple(map(str, keys))

    @property
    def edits(self) -> list[Edit]:
        """The changes that would each settle it."""
        advice = (piece for piece in self.hint.pieces if isinstance(piece, HowToEdit))
        return [edit for each in advice for edit in each.edits]


class _Place(str):
    """A place in a message that is the keys which lead there."""

    keys: Keys


class _TracedFile(YamlFile):
    """A file whose refusals can be traced to a cell, though one line may hold several."""

    def place(self, *keys: str | int) -> str:
        place = _Place(self.path.name)
        place.keys = keys
        return place


@contextmanager
def _tracing() -> Iterator[None]:
    try:
        yield
    except CampaignError as error:
        if isinstance(error.place, _Place):
            raise Refusal(error.cause, error.hint, error.place.keys) from None
        place = f"{error.place}: " if error.place else ""
        raise Refusal(place + error.cause, error.hint, ("materials",) if place else ()) from None


def sample_recipe(settings: Settings) -> Recipe | None:
    """Make a batch from the middle of every range, for the user to check the file by.

    None if there is nothing to weigh, or the grams cannot be worked out.
    """
    space = settings.space
    exact = Recipe.exact(space, [part.typical for part in space.parts])
    return exact.rounded(settings.bench) if exact else None


def mixed_in(data: Entry) -> list[str]:
    """The materials that the parts of a file's `data` name."""
    parts = named(data, "space", "parts").values()
    return list(dict.fromkeys(name for part in parts for name in members(part)))


@dataclass(frozen=True)
class Draft:
    """The `data` that the campaign `file` is to hold, with the entries of its `shelf` in it."""

    file: Document
    data: Entry
    shelf: Shelf | None = None

    @classmethod
    def of(cls, file: Document, root: Path, data: Entry | None = None) -> Self:
        """The draft of a file in the served folder `root`, as it is or with other `data`."""
        data, folder = file.data if data is None else data, file.path.parent
        if not isinstance(listed := get(data, "materials"), str):
            return cls(file, data)
        shelf = Shelf.open(path_from(folder, listed), root, mixed_in(data))
        entries = seen_from(folder, shelf.entries, shelf.path.parent)
        return cls(file, data | {key_as_written(data, "materials"): entries}, shelf)

    @property
    def own_data(self) -> Entry:
        """What the campaign file itself is to hold, in which a shelf is its path."""
        if not self.shelf:
            return self.data
        folder, listed = self.file.path.parent, get(self.file.data, "materials")
        if not (isinstance(listed, str) and path_from(folder, listed) == self.shelf.path):
            listed = as_listed(folder, self.shelf.path)
        return self.data | {key_as_written(self.data, "materials"): listed}

    @property
    def shelf_changes(self) -> list[tuple[Document, Document]]:
        """The shelf's document as it is and as it is to be, if they differ."""
        if not (shelf := self.shelf):
            return []
        entries = seen_from(shelf.path.parent, named(self.data, "materials"), self.file.path.parent)
        if entries == shelf.entries:
            return []
        return [(shelf.document or Document(shelf.path), shelf.holding(entries))]

    def as_copy(self, *, learns: bool) -> Document:
        """The text for a new campaign beside this one, which may list this one as a source."""
        data = copy.deepcopy(self.data if self.shelf_changes else self.own_data)
        for variable in named(data, "space", "variables").values():
            if get(variable, "earlier") and not learns:
                put(variable, "earlier", None)
        if learns:
            put(data, "learn_from", [*named(data, "learn_from"), self.file.path.name])
        return self.file.with_data(data)

    def _as_file(self) -> YamlFile:
        data = self.data
        if self.shelf and not self.shelf.document:
            data = data | {key_as_written(data, "materials"): str(self.shelf.path)}
        return _TracedFile(self.file.path, data)

    def _check_begun(self) -> None:
        """Refuse a step that is still empty."""
        space, has_materials = named(self.data, "space"), bool(get(self.data, "materials"))
        if not named(self.data, "outcomes"):
            raise Refusal("Nothing is measured yet.", "Add a property.", ("outcomes",))
        for name, outcome in named(self.data, "outcomes").items():
            if len(get(outcome, "levels") or ()) == 1:
                cause, keys = f"{name} has only one level.", ("outcomes", name, "levels")
                raise Refusal(cause, "List them all, lowest first.", keys)
        if not (get(space, "parts") or (not has_materials and space.keys() - {"kind"})):
            raise Refusal("Nothing is mixed yet.", "Add a part.", ("space", "parts"))

    def settings(
        self, logged: State | None, confirmed: bool = False, vouched: Collection[Keys] = ()
    ) -> Settings:
        """Check the draft as `check_edit` does, and return its settings. Raises Refusal.

        `logged` is the ledger's state, or None before the first run.
        """
        self._check_begun()
        file = self._as_file()
        with _tracing():
            settings = load_settings(file)
            if not (logged and logged.declared.plain == settings.plain):
                check_edit(file, settings, logged, confirmed, vouched)
            for doubt in doubts(file, settings) if logged else ():
                raise doubt
        return settings

    def _outlined(self, parts: Entry | None) -> YamlFile:
        file = self._as_file()
        space = {"kind": "formulation", "parts": parts}
        if not parts:
            space = {key: get(get(file.data, "space"), key) for key in OUTLINED}
        # Something must vary and be measured, and the balance must stand in nobody's way.
        variables = {"#": ["a", "b"], **({} if parts else named(file.data, "space", "variables"))}
        rest = {"outcomes": ["##"], "goal": {"##": "max"}, "bench": {"batch_g": "1000000"}}
        file.data = {
            "materials": get(file.data, "materials"),
            "space": space | {"variables": variables},
            **rest,
        }
        return file

    def outline(self, parts: Entry | None = None) -> Settings:
        """Settings with just its materials, parts and variables, for a setup that is unfinished.

        `parts` stand in for its own. Raises Refusal if those settings are wrong.
        """
        with _tracing():
            return load_settings(self._outlined(parts))

    def check_data_sheets(self) -> None:
        """Raise Refusal for a mistake in the materials themselves, whatever parts they are in."""
        names = list(named(self.data, "materials"))[: limits.COMPONENTS]
        if not names or (self.shelf and not self.shelf_changes):
            return
        with _tracing():
            file = self._outlined({"#all": {"of": names}})
            settings = load_settings(file)
            for question in () if mixed_in(self.data) else doubtful_figures(file, settings):
                raise question
