"""A campaign's ledger and its YAML file, kept in step."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from campaign.edits import objections
from campaign.errors import CampaignError
from campaign.ledger import Event, FileStore, MemoryStore, Store
from campaign.ledger.store import damaged
from campaign.spec import Settings
from campaign.spec.load import load_settings
from campaign.state import State, replay
from campaign.yaml_file import YamlFile

LEDGER = ".ledger.json"
ENDINGS = (".yaml", ".yml")
Answer = TypeVar("Answer")


def ledger_of(path: Path) -> Path:
    return path.with_name(path.stem + LEDGER)


def yaml_of(ledger: Path) -> Path:
    files = [ledger.with_name(ledger.name.removesuffix(LEDGER) + ending) for ending in ENDINGS]
    return next(filter(Path.exists, files), files[0])


@dataclass(frozen=True)
class View:
    state: State
    events: list[Event]
    unlogged: list[Event]
    """The settings event that the next write must start with, if the YAML has changed."""


class Book:
    stores_predictions = True

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self.path, self.warn = path, warn
        self.store: Store = FileStore(ledger_of(path))
        self._replayed: tuple[list[Event], State] | None = None

    def logged(self, events: list[Event]) -> State:
        """The state by the ledger alone."""
        if self._replayed is None or self._replayed[0] is not events:
            seen, earlier = self._replayed or ([], None)
            has_grown = 0 < len(seen) < len(events) and events[len(seen) - 1] is seen[-1]
            try:
                self._replayed = events, replay(events, earlier if has_grown else None)
            except ValidationError as error:
                cause = f"its settings are not valid: {error.errors()[0]['msg']}"
                raise damaged(ledger_of(self.path), cause) from None
            except ValueError as error:
                raise damaged(ledger_of(self.path), str(error)) from None
        return self._replayed[1]

    def _settings(self, logged: State | None) -> Settings:
        file = YamlFile.read(self.path)
        settings = load_settings(file)
        if logged and settings.plain != logged.settings.plain:
            for cause, remedy, keys in objections(logged, settings):
                raise CampaignError(cause, remedy, file.place(*keys))
        return settings

    def view(self, *, lenient: bool = False) -> View:
        """With `lenient`, a broken YAML file gives way to the last logged settings."""
        events = self.store.read()
        logged = self.logged(events) if events else None
        try:
            settings = self._settings(logged)
        except CampaignError as error:
            if not (logged and lenient):
                raise
            self.warn(f"{error}\nUsing the settings last logged.")
            settings = logged.settings
        if logged and settings.plain == logged.settings.plain:
            return View(logged, events, [])
        state = logged.with_settings(settings) if logged else State(settings)
        return View(state, events, [{"type": "settings", "settings": settings.plain}])

    def write(
        self, decide: Callable[[View], tuple[list[Event], Answer]], *, lenient: bool = False
    ) -> Answer:
        """Under the lock: read, decide, and append the decision as one revision."""
        with self.store.locked():
            view = self.view(lenient=lenient)
            events, answer = decide(view)
            if not view.events and events:
                self._check_not_renamed()
            if events or (view.events and view.unlogged):
                self.store.append([*view.unlogged, *events])
        return answer

    def _check_not_renamed(self) -> None:
        for ledger in self.path.parent.glob(f"*{LEDGER}"):
            if not yaml_of(ledger).exists():
                raise CampaignError(
                    f"This ledger has no {yaml_of(ledger).name}. Was that file renamed?",
                    f"If so, rename the ledger to {ledger_of(self.path).name}; "
                    "if not, restore its YAML file or move the ledger to another folder.",
                    ledger,
                )


class Rehearsal(Book):
    """Fixed settings and a ledger in memory."""

    stores_predictions = False

    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(path, lambda text: None)
        self.store, self.settings = MemoryStore(), settings

    def _settings(self, logged: Any) -> Settings:
        return self.settings

    def _check_not_renamed(self) -> None:
        """No ledger file is started."""
