"""A campaign's ledger and its YAML file, kept in step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

from pydantic import ValidationError

from campaign.api.locate import ledger_of, ledgers_without_file
from campaign.bad_values import refusal_of
from campaign.domain import Outcome
from campaign.errors import CampaignError
from campaign.files import listed_path, mark_as_input
from campaign.ledger import Event, FileStore, MemoryStore, State, Store
from campaign.ledger.events import SettingsLogged
from campaign.ledger.renaming import TodaysNames
from campaign.ledger.replay import replay
from campaign.ledger.store import damaged, login_name
from campaign.spec import Settings
from campaign.spec.load import load_settings
from campaign.spec.renaming import Renames
from campaign.yaml_file import YamlFile

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class View:
    """The ledger at one moment, under the campaign file as it is now."""

    state: State
    events: list[Event]
    unlogged: list[Event]
    """The settings event that the next write must start with, if the YAML has changed."""
    is_fallback: bool = False
    """Whether the YAML is broken, so that the settings are those last logged."""


def replayed(events: Sequence[Event], ledger: Path, earlier: State | None = None) -> State:
    """The state after the events, as `replay` gives it.

    A damaged `ledger` is named in the error.
    """
    try:
        return replay(events, earlier)
    except ValidationError as error:
        cause = refusal_of(error).cause.removesuffix(".")
        raise damaged(ledger, f"its settings are not valid: {cause}") from None
    except ValueError as error:
        raise damaged(ledger, str(error)) from None


class CampaignFiles:
    """Reads and writes the ledger of the campaign file at `path`, and nothing else does.

    Threads take turns at it, and so do processes that write.
    """

    stores_predictions = True

    def __init__(self, path: Path, warn: Callable[[str], None], user: str | None = None) -> None:
        self.path, self.warn, self._user = path, warn, user
        self._store: Store = FileStore(ledger_of(path))
        self._turn, self._names = RLock(), TodaysNames()
        self._checked: tuple[State | None, dict[str, Any]] | None = None
        """The last edit that was accepted: the state before it, and its settings' values."""
        self._replayed: tuple[list[Event], State] | None = None

    @property
    def user(self) -> str:
        """The name that is stored with each change."""
        return self._user or login_name()

    def outcomes(self, state: State) -> Mapping[str, Outcome]:
        """The outcomes against which a typed result is checked."""
        return state.settings.outcomes

    def events(self) -> list[Event]:
        """All the ledger's events, under today's names; none if the campaign has not started."""
        with self._turn:
            return self._names.of(self._store.read())

    def logged(self, events: list[Event]) -> State:
        """The state by these events alone. Only those new since the last call are replayed."""
        with self._turn:
            if self._replayed is None or self._replayed[0] is not events:
                seen, earlier = self._replayed or ([], None)
                has_grown = 0 < len(seen) < len(events) and events[len(seen) - 1] is seen[-1]
                state = replayed(events, ledger_of(self.path), earlier if has_grown else None)
                self._replayed = events, state
            return self._replayed[1]

    def _settings(self, logged: State | None, confirmed: bool | None) -> Settings:
        settings = load_settings(file := YamlFile.read(self.path))
        before, plain = self._checked or (None, None)
        is_checked = before is logged and plain == settings.plain
        if not (is_checked or (logged and settings.plain == logged.declared.plain)):
            from campaign.api.checking import check_edit
            from campaign.ledger.edits import consequences

            check_edit(file, settings, logged, confirmed)
            self._checked = logged, settings.plain
            for text in consequences(logged, settings) if logged else ():
                self.warn(text)
        return settings

    def check_materials(self, state: State) -> list[str]:
        """Raise CampaignError if a sheet could have a false index; else say what is not read."""
        from campaign.spec.doubts import doubts, unread_columns

        file = YamlFile.read(self.path)
        for doubt in doubts(file, state.declared):
            raise doubt
        return unread_columns(file, state.declared)

    def view(self, *, lenient: bool = False, confirmed: bool | None = None) -> View:
        """Read the ledger and the campaign file.

        With `lenient`, a broken campaign file gives a warning and the settings last logged.
        `confirmed` vouches for a large change in it, which then counts for the next write too.
        """
        events = self.events()
        logged = self.logged(events) if events else None
        try:
            settings = self._settings(logged, confirmed)
        except CampaignError as error:
            if not (logged and lenient):
                raise
            self.warn(error.message + "\nUsing the settings last logged.")
            return View(logged, events, [], is_fallback=True)
        if candidates := settings.space.candidates:
            mark_as_input(listed_path(self.path.parent, candidates))
        if logged and settings.plain == logged.declared.plain:
            return View(logged, events, [])
        state = logged.with_settings(settings) if logged else State(settings)
        return View(state, events, [SettingsLogged(settings=settings.plain)])

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A context in which no other thread or process can write the ledger. It does not nest."""
        with self._turn, self._store.locked():
            yield

    def log_settings(self, settings: Settings, renames: Renames) -> None:
        """Log settings that have been checked, with any new names in them. Call it `locked`."""
        renamed = {kind: dict(names) for kind, names in renames.items() if names}
        if (events := self.events()) and self.logged(events).declared.plain != settings.plain:
            self._store.append(
                [SettingsLogged(settings=settings.plain, renamed=renamed)], self.user
            )

    def write(
        self, decide: Callable[[View], tuple[Sequence[Event], Answer]], *, lenient: bool = False
    ) -> Answer:
        """Under the ledger's lock, read it and append what `decide` returns as one revision.

        `decide` gives the events and an answer, which is passed on. If it raises, nothing is
        written.
        """
        with self.locked():
            view = self.view(lenient=lenient)
            events, answer = decide(view)
            if not view.events and events:
                self._check_not_renamed()
            # A merge brings revisions that have their numbers, and logs the settings after them.
            unlogged = [] if any(event.rev for event in events) else view.unlogged
            if events or (view.events and unlogged):
                self._store.append([*unlogged, *events], self.user)
        return answer

    def _check_not_renamed(self) -> None:
        if orphans := ledgers_without_file(self.path.parent):
            ledger = orphans[0]
            raise CampaignError(
                f"This ledger has no {ledger.name.removesuffix('.ledger.json')}.yaml. "
                "Was that file renamed?",
                f"If so, rename the ledger to {ledger_of(self.path).name}; "
                "if not, restore its YAML file or move the ledger to another folder.",
                ledger,
            )


class Rehearsal(CampaignFiles):
    """Fixed settings and a ledger in memory."""

    stores_predictions = False

    def __init__(self, path: Path, settings: Settings) -> None:
        super().__init__(path, lambda text: None, "rehearsal")
        self._store, self.settings = MemoryStore(), settings

    def _settings(self, logged: State | None, confirmed: bool | None) -> Settings:
        return self.settings

    def check_materials(self, state: State) -> list[str]:
        """Nothing is weighed."""
        return []

    def outcomes(self, state: State) -> Mapping[str, Outcome]:
        """The outcomes without their plausible ranges: a simulated value is never a typing
        error."""
        return {
            name: replace(each, plausible=None) for name, each in self.settings.outcomes.items()
        }

    def _check_not_renamed(self) -> None:
        """No ledger file is started."""
