"""A campaign that is being set up, and does not exist until it is confirmed."""

import copy
import hashlib
import json
import re
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from campaign.cache import Cache
from campaign.errors import CampaignError
from campaign.files import read_bytes, replace_file, writing
from campaign.spec import Settings
from campaign.spec.entries import Entry, get, named, put
from campaign.web.services.editing.change import Change
from campaign.web.services.editing.documents import Document
from campaign.web.services.editing.draft import Draft, Refusal
from campaign.web.services.editing.listing import NAME
from campaign.web.services.editing.product import Product
from campaign.web.services.editing.saving import Sent, saving
from campaign.web.services.editing.steps import step_of
from campaign.web.services.shared import SharedCampaign
from campaign.web.services.workspace import Workspace

KEY = re.compile(r"[0-9a-f]{16}")
FILE_ORDER = ("seed", "materials", "space", "quantities", "bench", "outcomes", "goal")


@dataclass
class Unfinished:
    """What has been typed so far: the campaign file's `data`, and the `product` that exists.

    `folder` is where the file will be, from the served one. `text` is that of the file that it
    copies, for the comments. `sheet` says how to read the spreadsheet that it was proposed from,
    whose names have been `renamed` since. Once it is confirmed, it is only the name it was
    `created` under.
    """

    folder: str
    data: Entry = field(default_factory=lambda: {"seed": "1"})
    name: str = ""
    product: Entry = field(default_factory=dict)
    text: str = ""
    sheet: dict[str, Any] | None = None
    renamed: dict[str, str] = field(default_factory=dict)
    entered: list[str] = field(default_factory=list)
    """The materials that were typed or read in for it, as against those that a shelf had."""
    created: str = ""

    @property
    def title(self) -> str:
        """Its name; or, until it has one, its first materials."""
        materials = ", ".join(list(named(self.data, "materials"))[:4])
        return self.name or f"A new campaign with {materials or 'no materials yet'}"

    def draft(self, workspace: Workspace) -> Draft:
        """Its setup as it stands."""
        file = Document(workspace.folder / self.folder / "the new campaign.yaml", self.text)
        return Draft.of(file, workspace.folder, self.data)

    def settings(self, workspace: Workspace) -> Settings:
        """Check all of it, the product too, and return its settings. Raises Refusal."""
        return self._checked(self.draft(workspace), Product(self.product))

    @staticmethod
    def _checked(draft: Draft, product: Product) -> Settings:
        product.first_run(settings := draft.settings(None))
        return settings

    def take_product(self, workspace: Workspace, sent: Sent) -> None:
        """Take the form of the product, and what that proposes. Raises CampaignError."""
        draft, typed = self.draft(workspace), copy.deepcopy(self.product)
        rows, data = sent.on_top_of(typed), copy.deepcopy(self.data)
        for listing in sent.listings:
            listing.write(rows[listing.name], typed)
        Product(typed).propose(Product(self.product), draft, data)
        self.product, self.data = typed, data

    def take(self, workspace: Workspace, step: str, sent: Sent, *, may_be_wrong: bool) -> list[str]:
        """Take the form of any other step, and return sentences on what followed from it.

        Raises CampaignError for a mistake in this step, unless it `may_be_wrong` for now. A shared
        shelf is saved at once, so that is never left wrong.
        """
        change = Change(self.draft(workspace))
        change.on_record = Product(self.product).on_record

        def product() -> Product:
            return Product(self.product).following(change.renames, change.data)

        def check(draft: Draft) -> None:
            if step == "materials":
                draft.check_data_sheets()
            self._checked(draft, product())

        with saving(workspace, change.before) as under_way:
            under_way.type_in(change, sent, sent.on_top_of(change.before.data))
            try:
                change.settle(check, sent.pressed)
            except Refusal as refusal:
                if step_of(refusal.keys) == step and (
                    change.draft.shelf_changes or not may_be_wrong
                ):
                    raise
            notes = under_way.write(change, sent)
        self.product, self.data = product().data, change.draft.own_data
        self.entered += [r.cells[NAME] for r in sent.typed.get("materials", ()) if not r.key]
        for old, new in (pair for names in change.renames.values() for pair in names.items()):
            self.renamed[next((k for k, v in self.renamed.items() if v == old), old)] = new
        return notes

    def create(
        self, workspace: Workspace, name: str, fill: Callable[[SharedCampaign], object]
    ) -> None:
        """Make it the campaign `name`, with the product as its first run, and then `fill` it.

        If that raises CampaignError before anything is on record, there is no such campaign.
        """
        first_run, data = (
            Product(self.product).first_run(self.settings(workspace)),
            copy.deepcopy(self.data),
        )
        for variable in named(data, "space", "variables").values():
            if get(variable, "earlier") and not self.sheet:
                put(variable, "earlier", None)
        if not self.text:
            data = {key: data[key] for key in FILE_ORDER if key in data} | data
        file = self.draft(workspace).file
        lab = workspace.create(name, file.with_data(data).text, file.path.parent)
        try:
            if first_run:
                lab.add(**first_run)
            fill(lab)
        except CampaignError:
            if not lab.ledger_path.exists():
                lab.path.unlink()
            raise


class UnfinishedSetups:
    """The unfinished setups of one served folder. They wait in the cache, under random keys."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        own = hashlib.sha256(bytes(workspace.folder)).hexdigest()[:16]
        self._folder = Cache("setups").folder / own

    @staticmethod
    def new_key() -> str:
        """A key that no setup has yet."""
        return secrets.token_hex(8)

    def _path(self, key: str) -> Path:
        if not KEY.fullmatch(key):
            raise CampaignError("There is no such setup.", "Start it anew.")
        return self._folder / key

    def get(self, key: str) -> Unfinished:
        """The setup with this key; a blank one if nothing has been typed yet."""
        path = self._path(key)
        with suppress(CampaignError, ValueError, TypeError):
            return Unfinished(**json.loads(read_bytes(path)))
        return Unfinished(
            self._workspace.folder_for_new.relative_to(self._workspace.folder).as_posix()
        )

    def put(self, key: str, setup: Unfinished) -> None:
        """Keep a setup under this key."""
        with writing(self._folder):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(self._path(key), json.dumps(asdict(setup)))

    def keep_file(self, key: str, upload: Path) -> Path:
        """Copy an upload, which lasts only a day, to stay as long as this setup; return where."""
        with writing(folder := self._path(key).with_suffix(".files")):
            folder.mkdir(mode=0o700, parents=True)
        replace_file(kept := folder.absolute() / upload.name, read_bytes(upload))
        return kept

    def discard(self, key: str) -> None:
        """Forget the setup with this key, and its files."""
        with writing(path := self._path(key)):
            path.unlink(missing_ok=True)
        shutil.rmtree(path.with_suffix(".files"), ignore_errors=True)

    def waiting(self) -> dict[str, Unfinished]:
        """Those that have not been confirmed, by key."""
        keys = (path.name for path in self._folder.glob("*") if KEY.fullmatch(path.name))
        return {key: setup for key in sorted(keys) if not (setup := self.get(key)).created}
