"""One edit of a setup: from the typed rows, through its consequences and remedies, to settings."""

import copy
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import TypeVar

from campaign.errors import CampaignError
from campaign.ledger import Event, State
from campaign.ledger.renaming import renamed
from campaign.ledger.replay import replay
from campaign.remedies import Edit
from campaign.spec import Settings
from campaign.spec.entries import Entry, at, get, key_as_written, named, put, put_at
from campaign.spec.renaming import Renames, Renaming
from campaign.web.services.editing import following
from campaign.web.services.editing.cells import expanded_variable
from campaign.web.services.editing.documents import Document, as_written
from campaign.web.services.editing.draft import Draft, Refusal, mixed_in
from campaign.web.services.editing.following import OnRecord
from campaign.web.services.editing.listing import Listing, Rows
from campaign.web.services.editing.shelves import Shelf, read_entries, seen_from, with_references
from campaign.yaml_file import Keys

Answer = TypeVar("Answer")


class GoOnInACopy(Exception):
    """The user wants this `draft` as a new campaign, since the old one cannot take the change."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft


class Change:
    """An edit of the draft `before`, whose ledger has these `events` and the state `logged`.

    `data` is what the draft is to hold. `notes` say what was done besides what was typed.
    """

    def __init__(
        self, before: Draft, events: Sequence[Event] = (), logged: State | None = None
    ) -> None:
        self.before, self.events, self.logged = before, events, logged
        self.data, self.shelf = copy.deepcopy(before.data), before.shelf
        self.renames: dict[str, dict[str, str]] = {}
        self.logged_renames: Renames = {}
        self.on_record = OnRecord.of(logged)
        self.used_elsewhere: frozenset[str] = frozenset()
        """The materials that other campaigns take from its shelf."""
        self.notes: list[str] = []
        self._old, self._vouched = before.data, set[Keys]()

    @property
    def draft(self) -> Draft:
        """The draft as the edit leaves it so far."""
        return replace(self.before, data=self.data, shelf=self.shelf)

    def type_in(self, listings: Sequence[Listing], typed: Rows) -> None:
        """Take the rows of a form, with all that follows from them. Raises CampaignError."""
        for listing in listings:
            if names := listing.write(typed[listing.name], self.data):
                self.renames.setdefault(listing.declares, {}).update(names)
        space = get(self.data, "space")
        if get(space, "parts") and not get(space, "kind"):
            put(self.data, "space", {"kind": "formulation", **space})
        self._convert_amounts()
        self.follow()

    def _convert_amounts(self) -> None:
        parts = [named(each, "space", "parts") for each in (self._old, self.data)]
        if parts[0] == parts[1]:
            return
        with suppress(Refusal):
            space, state = self.before.outline().space, self.logged
            runs = list(filter(None, map(state.as_made, state.live[-200:]))) if state else []
            self.notes += following.changed_measures(self._old, self.data, space, runs)
        self.notes += following.stoichiometric_limits(self._old, self.data)

    def _keep_what_runs_have(self) -> None:
        old, data, on_record = self._old, self.data, self.on_record
        self.notes += following.removed_materials(old, data, on_record, self.used_elsewhere)
        self.notes += following.removed_members(old, data, on_record, bool(self.shelf))
        self.notes += following.parts_out_of_stock(data)
        self.notes += following.removed_settings_and_outcomes(old, data, on_record)

    def follow(self) -> None:
        """Do what follows from the changes to `data`, and apply the `renames`. Call it once."""
        self._keep_what_runs_have()
        self.notes += following.fixed_cure_steps(self._old, self.data)
        self.notes += following.lost_references(self._old, self.data)
        if not self.renames:
            return
        self._old, self.data = (Renaming(d, self.renames).file() for d in (self._old, self.data))
        if self.logged:
            self.logged_renames = self._known_to(self.logged.declared)
            self.logged = replay(renamed(self.events, self.logged_renames))
            self.on_record = OnRecord.of(self.logged)

    def _known_to(self, logged: Settings) -> Renames:
        """Those of the renames that concern the ledger, which may be behind the file."""
        space, file = logged.space, logged.file
        known = {
            "materials": {*(file.materials or ()), *space.materials},
            "parts": set(file.space.parts or ()),
            "variables": set(space.variables),
            "outcomes": set(logged.outcomes),
            "quantities": set(file.quantities or ()),
        }
        return {
            kind: {
                old: new
                for old, new in names.items()
                if old in known[kind] and new not in known[kind]
            }
            for kind, names in self.renames.items()
        }

    def move_materials(self, path: Path | None, root: Path) -> None:
        """Keep the materials on the shelf at `path`, which is made if need be; with None, here.

        What a shelf has already keeps its own values. `root` is the served folder.
        """
        folder, own = self.before.file.path.parent, named(self.data, "materials")
        is_new = path and not path.exists()
        if self.shelf and not self.shelf.document and self.shelf.entries:
            entries, notes = read_entries(self.shelf.path, None if is_new else mixed_in(self.data))
            saved = seen_from(folder, entries, self.shelf.path.parent)
            own, self.notes = (
                {n: each or saved.get(n, {}) for n, each in own.items()},
                self.notes + notes,
            )
        if self.shelf and not is_new:
            needed = with_references(own, mixed_in(self.data))
            own = {name: entry for name, entry in own.items() if name in needed}
        if not path:
            self.shelf = None
        elif is_new:
            self.shelf = Shelf(path, {}, Document(path))
        else:
            self.shelf = Shelf.open(path, root, mixed_in(self.data))
            theirs = seen_from(folder, self.shelf.entries, path.parent)
            if differing := [name for name in own if theirs.get(name, own[name]) != own[name]]:
                self.notes.append(f"The shelf's own figures count for {', '.join(differing)}.")
            own = theirs | (
                {n: e for n, e in own.items() if n not in theirs} if self.shelf.document else {}
            )
        self.data[key_as_written(self.data, "materials")] = own

    def settle(self, check: Callable[[Draft], Answer], pressed: Collection[str]) -> Answer:
        """Return `check` of the draft, applying those remedies of its refusals that were `pressed`.

        Raises the Refusal that none of them settles, and GoOnInACopy if that is the remedy.
        """
        unused = set(pressed)
        while True:
            try:
                return check(self.draft)
            except Refusal as refusal:
                if not (edit := next((e for e in refusal.edits if e.name in unused), None)):
                    raise
                unused.remove(edit.name)
                self._apply(edit)

    def settings(self, pressed: Collection[str] = (), confirmed: bool = False) -> Settings:
        """`settle` the edit against the ledger. `confirmed` vouches for a large change."""
        return self.settle(lambda d: d.settings(self.logged, confirmed, self._vouched), pressed)

    def _apply(self, edit: Edit) -> None:
        keys = list(map(str, takewhile(lambda key: isinstance(key, str), edit.keys)))
        if edit.action == "copy":
            raise GoOnInACopy(self.draft)
        if edit.action == "vouch":
            self._vouched.add(edit.keys)
        elif edit.action == "keep both":
            self._keep_both(keys)
        elif edit.action == "put back":
            self._put_back(keys)
        else:
            if keys[:2] == ["space", "variables"]:
                put_at(self.data, keys[:3], expanded_variable(at(self.data, *keys[:3])))
            put_at(self.data, keys, edit.value)

    def _put_back(self, keys: list[str]) -> None:
        old: Entry = self._old
        if self.logged and at(old, *keys) == at(self.data, *keys):  # it was changed in an editor
            dump = self.logged.declared.file.model_dump(
                mode="json", exclude_defaults=True, by_alias=True
            )
            old = as_written(dump)
        is_outcome = keys[0] == "outcomes" and len(keys) == 2
        for each in [keys, ["goal", keys[-1]]] if is_outcome else [keys]:
            value = copy.deepcopy(at(old, *each))
            if value or each is not keys or keys[-1] not in named(old, *keys[:-1]):
                put_at(self.data, each, value)
            else:
                put_at(self.data, keys[:-1], named(self.data, *keys[:-1]) | {keys[-1]: {}})

    def _keep_both(self, keys: list[str]) -> None:
        """Give the edited entry a new name, so that the old one is kept as if it were removed."""
        *section, old = keys
        kind, taken = (
            "outcomes" if section == ["outcomes"] else "materials",
            named(self.data, *section),
        )
        if at(self._old, *keys) == taken.get(old):
            raise CampaignError(f"{old} was changed in an editor.", "Put it back first.")
        new = next(name for name in (f"{old} {n}" for n in count(2)) if name not in taken)
        self.data = Renaming(self.data, {kind: {old: new}}).file()
        for key in ("title", "plausible", "useful_gain"):  # those were about the old one
            if at(self.data, *section, new, key) == at(self._old, *keys, key):
                put_at(self.data, [*section, new, key], None)
        self.notes.append(f"The new one is called {new}. Rename it as you like.")
        self._keep_what_runs_have()
