"""The campaigns of one folder. Nothing that it is asked for leads out of that folder."""

import re
from collections import Counter
from contextlib import suppress
from datetime import date
from pathlib import Path
from threading import Lock

from campaign.api import locate
from campaign.errors import CampaignError, choices_hint
from campaign.files import (
    LEDGER_ENDING,
    YAML_ENDINGS,
    portable_name,
    read_text,
    replace_file,
    writing,
)
from campaign.spec.entries import get, named
from campaign.spec.materials import MaterialSpec
from campaign.web.services import moving
from campaign.web.services.editing.documents import Document
from campaign.web.services.editing.shelves import path_from
from campaign.web.services.shared import SharedCampaign

NAME = re.compile(r"\w([\w -]{0,78}\w)?")
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")
SHELF_NAME = re.compile(r"(?i)shelf|material")


def _shelf_of(lab: SharedCampaign) -> Path | None:
    with suppress(CampaignError):
        if isinstance(listed := get(Document.read(lab.path).data, "materials"), str):
            return path_from(lab.path.parent, listed).resolve()
    return None


def _lists_materials(path: Path) -> bool:
    """Whether a file that is no campaign looks like a shelf."""
    if path.suffix.lower() not in YAML_ENDINGS:
        return bool(SHELF_NAME.search(path.stem))
    with suppress(CampaignError, ValueError, TypeError):
        data = Document.read(path).data
        entries = (named(data, "materials") or data).values()
        return any(get(entry, key) for entry in entries for key in MaterialSpec.model_fields)
    return False


class Workspace:
    """The campaigns in a folder and in its `campaigns/`, kept open. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise CampaignError("There is no such folder.", "Check its name, or make it.", folder)
        self.folder = folder.resolve()
        self._open: dict[str, SharedCampaign] = {}
        self._lock = Lock()

    def _is_inside(self, path: Path) -> bool:
        """Whether all that the campaign writes is really here, and not linked from elsewhere."""
        own = path, locate.ledger_of(path), path.with_name(f"{path.stem}.attachments")
        return all(each.resolve().is_relative_to(self.folder) for each in own)

    @property
    def _folders(self) -> list[Path]:
        folders = (self.folder / each for each in locate.FOLDERS)
        return [each for each in folders if each.resolve().is_relative_to(self.folder)]

    def _paths(self) -> list[Path]:
        return list(filter(self._is_inside, locate.all_in(self.folder)))

    def _former_names(self) -> dict[str, Path]:
        moved = (pair for folder in self._folders for pair in moving.new_names(folder).items())
        return {old.stem: new for old, new in moved}

    def campaigns(self) -> dict[str, SharedCampaign]:
        """Look for campaigns afresh, and return them by name.

        Two files of one name go by their paths instead, with ':' for the slash.
        """
        for folder in self._folders:
            moving.finish_renamings(folder, self._paths)
        paths = self._paths()
        counts = Counter(path.stem for path in paths)
        with self._lock:
            already_open = {lab.path: lab for lab in self._open.values()}
            found = {}
            for path in paths:
                name = path.stem
                if counts[name] > 1:
                    name = ":".join(path.relative_to(self.folder).parts)
                found[name] = already_open.get(path) or SharedCampaign(path)
            self._open = found
        return found

    def linked_elsewhere(self) -> list[str]:
        """Name the campaigns that are left out, because a link leads out of the folder."""
        return [path.stem for path in locate.all_in(self.folder) if not self._is_inside(path)]

    def campaign(self, name: str) -> SharedCampaign:
        """Return the campaign that has or had this name. Raises CampaignError if none does."""
        if (lab := self._open.get(name)) and lab.path.exists() and self._is_inside(lab.path):
            return lab
        if name not in (found := self.campaigns()):
            renamed = self._former_names().get(name)
            if lab := next((each for each in found.values() if each.path == renamed), None):
                return lab
            raise CampaignError(f"There is no campaign '{name}' here.", choices_hint(name, found))
        return found[name]

    def name_of(self, lab: SharedCampaign) -> str:
        """Return what a campaign is called today, in `campaigns` and in its address."""
        return next((name for name, each in self._open.items() if each is lab), lab.name)

    def _other_files(self) -> list[Path]:
        """The tables and YAML files here that are no campaigns."""
        endings, own = (*TABLE_ENDINGS, *YAML_ENDINGS), set(locate.all_in(self.folder))
        found = (p for folder in self._folders for p in sorted(folder.glob("[!.~]*")))
        files = (p for p in found if p.suffix.lower() in endings and p not in own and p.is_file())
        return [path for path in files if path.resolve().is_relative_to(self.folder)]

    def shelves(self) -> list[Path]:
        """The shelves here: those that a campaign uses, and other files that look like one."""
        listed = filter(None, map(_shelf_of, self.campaigns().values()))
        used = [path for path in listed if path.is_relative_to(self.folder) and path.is_file()]
        return sorted({*used, *filter(_lists_materials, self._other_files())})

    def using_shelf(self, path: Path) -> list[SharedCampaign]:
        """The campaigns here that take their materials from this shelf."""
        return [lab for lab in self.campaigns().values() if _shelf_of(lab) == path.resolve()]

    def learners_from(self, lab: SharedCampaign) -> list[Path]:
        """The campaign files here that list this one as a source."""
        return [path for path in self._paths() if lab.path in moving.sources_of(path).values()]

    def sources(self) -> dict[Path, str]:
        """The campaigns and tables here that one could learn from, with what to call each."""
        shelves = self.shelves()
        tables = (p for p in self._other_files() if p.suffix.lower() in TABLE_ENDINGS)
        found = {lab.path: name for name, lab in self.campaigns().items()}
        return found | {path: f"the table {path.name}" for path in tables if path not in shelves}

    @property
    def folder_for_new(self) -> Path:
        """Where a new campaign goes: beside the others, or in `campaigns/`."""
        usual = self.folder / locate.FOLDERS[0]
        return self.folder if not usual.exists() and locate.all_in(self.folder) else usual

    def path_for_new(self, name: str, folder: Path | None = None, own: Path | None = None) -> Path:
        """The path of a new YAML file called `name`, in `folder` or else in `folder_for_new`.

        Raises CampaignError if the name cannot name a file on every system, or if it is or was
        that of a campaign other than the one at `own`: labels with its address may still be around.
        """
        if not NAME.fullmatch(name) or portable_name(name) != name:
            raise CampaignError(
                f"'{name}' cannot name a file." if name else "It needs a name.",
                "Use up to 80 letters, digits, spaces, - and _.",
            )
        names = {f"{name}{ending}".casefold() for ending in (*YAML_ENDINGS, LEDGER_ENDING)}
        alike = {p for each in self._folders for p in each.glob("*") if p.name.casefold() in names}
        if alike - ({own, locate.ledger_of(own)} if own and own.stem != name else set()):
            raise CampaignError(f"There is a '{name}' here already.", "Choose another name.")
        for former, now in self._former_names().items():
            if former.casefold() == name.casefold() and now != own:
                cause = f"{now.stem} was called '{former}', and its labels may still say so."
                raise CampaignError(cause, "Choose another name.")
        path = (folder or self.folder_for_new) / f"{name}{own.suffix if own else '.yaml'}"
        if not self._is_inside(path):
            raise CampaignError("campaigns/ is a link to another folder.", "Serve that folder.")
        return path

    def create(self, name: str, text: str, folder: Path | None = None) -> SharedCampaign:
        """Write a new campaign file with this text, at `path_for_new`, and return the campaign."""
        with self._lock:
            path = self.path_for_new(name, folder)
            with writing(path):
                path.parent.mkdir(exist_ok=True)
            replace_file(path, text)
        return self.campaign(name)

    def copy_example(self, name: str, example: str) -> None:
        """Start the campaign `name` as a copy of one of the examples that ship."""
        self.create(name, read_text(locate.example_file(example)))

    def rename(self, lab: SharedCampaign, name: str) -> str:
        """Give a campaign another name, and return it; or raise CampaignError, and do nothing."""
        others = [path for path in self._paths() if path != lab.path]
        moving.rename(lab.path, self.path_for_new(name, lab.path.parent, lab.path), others)
        return name

    @staticmethod
    def is_archived(lab: SharedCampaign) -> bool:
        """Whether a campaign has been put away."""
        return locate.archive_note(lab.path).exists()

    @staticmethod
    def set_archived(lab: SharedCampaign, is_archived: bool) -> None:
        """Put a campaign away, or bring it back. Its files stay, so others still learn from it."""
        with writing(note := locate.archive_note(lab.path)):
            note.unlink(missing_ok=True)
            if is_archived:
                said = f"Archived on {date.today()}. Delete this to restore it."
                replace_file(note, f"{said}\n")
