"""The campaigns of one folder. Nothing that it is asked for leads out of that folder."""

import re
from collections import Counter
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
from campaign.web.services.shared import SharedCampaign

NAME = re.compile(r"\w([\w -]{0,78}\w)?")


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

    def campaigns(self) -> dict[str, SharedCampaign]:
        """Look for campaigns afresh, and return them by name.

        Two files of one name go by their paths instead, with ':' for the slash.
        """
        paths = list(filter(self._is_inside, locate.all_in(self.folder)))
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
        """Return the campaign of this name, or raise CampaignError with the likely names."""
        if (lab := self._open.get(name)) and lab.path.exists() and self._is_inside(lab.path):
            return lab
        if name not in (found := self.campaigns()):
            raise CampaignError(f"There is no campaign '{name}' here.", choices_hint(name, found))
        return found[name]

    def path_for_new(self, name: str) -> Path:
        """Say where a new campaign would go: beside the others, or in `campaigns/`.

        Raises CampaignError if the name is taken, or cannot name a file on every system.
        """
        if not NAME.fullmatch(name) or portable_name(name) != name:
            raise CampaignError(
                f"'{name}' cannot name a campaign." if name else "The campaign needs a name.",
                "Use up to 80 letters, digits, spaces, - and _.",
            )
        folders = [self.folder / each for each in locate.FOLDERS]
        own = {f"{name}{ending}".casefold() for ending in (*YAML_ENDINGS, LEDGER_ENDING)}
        if any(path.name.casefold() in own for folder in folders for path in folder.glob("*")):
            raise CampaignError(f"There is a '{name}' here already.", "Choose another name.")
        is_flat = not folders[0].exists() and locate.all_in(self.folder)
        path = (self.folder if is_flat else folders[0]) / f"{name}.yaml"
        if not self._is_inside(path):
            raise CampaignError("campaigns/ is a link to another folder.", "Serve that folder.")
        return path

    def create(self, name: str, text: str) -> None:
        """Write a new campaign file with this text, at `path_for_new(name)`."""
        with self._lock:
            path = self.path_for_new(name)
            with writing(path):
                path.parent.mkdir(exist_ok=True)
            replace_file(path, text)

    def copy_example(self, name: str, example: str) -> None:
        """Start the campaign `name` as a copy of one of the examples that ship."""
        self.create(name, read_text(locate.example_file(example)))
