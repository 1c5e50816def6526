"""A campaign that stays open in a long-lived process, for several people at once."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal

from campaign import limits
from campaign.api import attachments, instruments, locate
from campaign.api.campaign import Campaign
from campaign.api.files import Answer, CampaignFiles, View
from campaign.api.recording import Recorder
from campaign.domain import Experiment, Inputs, Observation, Recipe
from campaign.errors import CampaignError
from campaign.exchange.typed import check_held, checked_inputs
from campaign.extensions import registry
from campaign.extensions.declarations import Measurement
from campaign.files import confined_to, read_bytes, replace_file
from campaign.ledger import Event, State, history
from campaign.ledger import events as ev
from campaign.ledger.changes import scaled
from campaign.ledger.replay import undone_revisions
from campaign.report.runs import Run, as_run
from campaign.report.status import Status, status

if TYPE_CHECKING:
    from campaign.api.predicting import Predicted
    from campaign.situation import Situation

Watched = int | Literal["new runs", "everything"]
"""A number is a run's ID."""


@dataclass
class Visitor:
    """Who is acting, and the warnings that they should hear."""

    name: str = ""
    warnings: list[str] = field(default_factory=list)
    seen_rev: int = 0
    relies_on: Watched | None = None
    """A write is refused if this has changed since the revision that they saw."""


_visitor: ContextVar[Visitor | None] = ContextVar("visitor", default=None)


@contextmanager
def acting_as(visitor: Visitor) -> Iterator[None]:
    """Within it, every shared campaign acts for this visitor."""
    token = _visitor.set(visitor)
    try:
        yield
    finally:
        _visitor.reset(token)


def _warn(text: str) -> None:
    if (visitor := _visitor.get()) and text not in visitor.warnings:
        visitor.warnings.append(text)


class Stale(CampaignError):
    """What the user was looking at has changed. `changes` says how, a line each."""

    def __init__(self, changes: Sequence[str]) -> None:
        super().__init__(
            "This changed while you had the page open, so nothing was saved.",
            "What you typed is kept. Check it against the changes, and send it again.",
        )
        self.changes = list(changes)


def _revisions_of_run(events: Sequence[Event], id: int) -> list[history.Revision]:
    revs = {event.rev for event in events if isinstance(event, ev.RunEvent) and event.id == id}
    own = [
        event
        for event in events
        if (isinstance(event, ev.RunEvent) and event.id == id)
        or (isinstance(event, ev.Undo) and event.undoes in revs)
    ]
    undone = undone_revisions(events)
    return [replace(each, undone=each.rev in undone) for each in history.revisions(own)]


def _check_unchanged(events: Sequence[Event], visitor: Visitor | None) -> None:
    if not (visitor and events and visitor.relies_on) or visitor.seen_rev >= events[-1].rev:
        return
    if isinstance(visitor.relies_on, int):
        revisions = _revisions_of_run(events, visitor.relies_on)
    elif visitor.relies_on == "new runs":
        revisions = list(history.revisions([e for e in events if isinstance(e, ev.Issued)]))
    else:
        revisions = list(history.revisions(events))
    if later := [each for each in revisions if each.rev > visitor.seen_rev]:
        raise Stale([f"{each.by}: {change}" for each in later for change in each.changes])


def load_numerics() -> None:
    """Import what models need, so that the first suggestion need not wait for it."""
    for module in ("api.suggesting", "api.predicting", "models.gp", "report.sections"):
        import_module(f"campaign.{module}")


class SharedFiles(CampaignFiles):
    """One replay of the ledger serves all visitors, and each write bears its own one's name."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, _warn)

    @property
    def user(self) -> str:
        return visitor.name if (visitor := _visitor.get()) and visitor.name else super().user

    def write(
        self, decide: Callable[[View], tuple[Sequence[Event], Answer]], *, lenient: bool = False
    ) -> Answer:
        def if_unchanged(view: View) -> tuple[Sequence[Event], Answer]:
            _check_unchanged(view.events, _visitor.get())
            return decide(view)

        return super().write(if_unchanged, lenient=lenient)

    def rewrite(self, compose: Callable[[State | None], str]) -> None:
        """Under the ledger's lock, replace the campaign file with a text made for what is logged.

        A started campaign logs the edit at once, so that it bears its author's name.
        """
        with self._turn, self._store.locked():
            events = self.events()
            replace_file(self.path, compose(self.logged(events) if events else None))
            if events and (unlogged := self.view().unlogged):
                self._store.append(unlogged, self.user)


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (about := path.stat()).st_mtime_ns, about.st_size
    return None


class SharedCampaign(Campaign):
    """Keeps what is slow to work out for as long as the files stay the same."""

    files: SharedFiles

    def __init__(self, path: Path) -> None:
        super().__init__(SharedFiles(path))
        self._runs: tuple[Any, dict[int, tuple[Experiment, Run]]] = (None, {})
        self._status: tuple[State, Status] | None = None
        self._fitted: tuple[object, State, Situation] | None = None
        self._fitting = Lock()

    def version(self, state: State) -> tuple[object, ...]:
        """Differs whenever a model of this state could: by the ledger, the file or a source."""
        settings = state.settings
        named = filter(None, [*settings.learn_from, settings.space.candidates])
        paths = [self.path.parent / Path(each.replace("\\", "/")).expanduser() for each in named]
        sources = [_stamp(each) for path in paths for each in (path, locate.ledger_of(path))]
        last = [event.uid for event in self.files.events()[: state.events][-1:]]
        return self.path, state.events, *last, json.dumps(settings.plain), *sources

    def runs(self, state: State) -> dict[int, Run]:
        """All but the undone, by ID. Only those that changed since the last call are worked out."""
        terms = state.settings.plain, state.settings.space.inputs
        known = self._runs[1] if self._runs[0] == terms else {}
        pairs = {
            id: known[id] if id in known and known[id][0] is run else (run, as_run(state, run))
            for id, run in state.experiments.items()
            if run.status != "undone"
        }
        self._runs = terms, pairs
        return {id: shown for id, (_, shown) in pairs.items()}

    def status_of(self, state: State) -> Status:
        if not (kept := self._status) or kept[0] is not state:
            runs = self.runs(state)
            own = [runs[run.id] for run in state.own()]
            self._status = kept = state, status(self.name, state, own)
        return kept[1]

    def log_of(self, id: int) -> list[history.Revision]:
        """The revisions that touch a run, each with only its changes to that run."""
        return _revisions_of_run(self.files.events(), id)

    def stray_copies(self) -> list[Path]:
        """Second copies of the ledger that hold entries which it lacks."""
        return locate.stray_copies(self.ledger_path, self.files.events())

    def is_fitted(self, state: State) -> bool:
        """Whether `what_if` can answer at once."""
        return bool(self._fitted and self._fitted[0] == self.version(state))

    def what_if(self, state: State, inputs: Mapping[str, Any]) -> "Predicted":
        """As `predict`, but the models are kept for the next question."""
        from campaign.api.predicting import predict_with
        from campaign.situation import Situation

        check_held(state.settings.space, checked := checked_inputs(state.settings.space, inputs))
        with self._fitting:
            if not (kept := self._fitted) or kept[0] != self.version(state):
                version, informed = self.version(state), self._informed(lenient=True)
                kept = version, informed, Situation(informed, self.space(informed))
            answer = predict_with(kept[2], kept[1], [checked])[0]
            self._fitted = kept
        return answer

    def as_weighed(
        self, state: State, run: Experiment, grams: Mapping[str, Any], batch_g: float | None
    ) -> tuple[Recipe, list[str]]:
        """What `record` would make of these grams, and its cautions. Nothing is written."""
        recorder = Recorder(state, run, correct="a preview")
        recorder.weighed(grams, batch_g)
        (event,) = (each for each in recorder.events if isinstance(each, ev.Weighed))
        return Recipe(state.space_with_lots_of(run), event.weighed_g), recorder.notes

    def measurements(self, state: State) -> dict[str, Measurement]:
        """The plugins' measurements that can give one of this campaign's outcomes."""
        found = {}
        for name, declared in registry.working(Measurement).items():
            with suppress(CampaignError):
                instruments.methods_for(state, name)
                found[name] = declared
        return found

    def as_read(
        self, state: State, measurement: str, paths: Sequence[Path], options: Mapping[str, str]
    ) -> tuple[list[tuple[str, Observation]], list[str]]:
        """What `record` would take from these instrument files. Nothing is written, and nothing
        outside their folders is read."""
        if not paths:
            raise CampaignError("No file is left to read.", "Upload the sample's export too.")
        with confined_to(*(path.parent for path in paths)):
            return instruments.measured_results(state, {measurement: paths}, options)

    def sheet_for(self, state: State, inputs: Inputs, batch_g: float | None) -> Recipe | None:
        """The weigh sheet of a formulation that is no run yet, such as a recommendation."""
        bench, exact = state.settings.bench, Recipe.of(state.settings.space, inputs)
        return scaled(exact, bench, bench.batch_g if batch_g is None else batch_g, "this")

    def attachment(self, run: Experiment, position: int) -> bytes:
        """The content of one of a run's attachments, which must lie beside the ledger."""
        folder, listed = self.ledger_path.parent.resolve(), run.attachments[position]
        path = (folder / listed).resolve()
        if not (attachments.OUR_PATHS.fullmatch(listed) and path.is_relative_to(folder)):
            raise CampaignError("This attachment is not in the campaign's folder.", "Copy it in.")
        return read_bytes(path, limits.ATTACHMENT_BYTES)
