"""A campaign that stays open in a long-lived process, for several people at once."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from campaign import limits
from campaign.api import attachments, instruments, locate
from campaign.api.campaign import Campaign
from campaign.api.files import Answer, CampaignFiles, View
from campaign.composition import Recipe
from campaign.domain import Experiment, Inputs, Observation
from campaign.errors import CampaignError
from campaign.exchange.typed import check_held, checked_inputs
from campaign.extensions import registry
from campaign.extensions.declarations import Measurement
from campaign.files import confined_to, listed_path, read_bytes
from campaign.ledger import Event, State, history
from campaign.ledger.sheets import sheet_for_batch
from campaign.report.runs import Run, as_run
from campaign.report.status import Status, status
from campaign.terminal import progress
from campaign.web.services.browsing import Entry, entries
from campaign.web.services.strips import Strip, strips
from campaign.web.services.visitors import (
    check_unchanged,
    revisions_of_run,
    visitor_name,
    warn_visitor,
)

if TYPE_CHECKING:
    from campaign.fitted_campaign import FittedCampaign
    from campaign.report.summary import Summary
    from campaign.web.services.what_if import WhatIf

Value = TypeVar("Value")


def load_numerics() -> None:
    """Import what models need, so that the first suggestion need not wait for it."""
    for module in ("api.suggesting", "web.services.what_if", "models.gp", "report.sections"):
        import_module(f"campaign.{module}")


class SharedFiles(CampaignFiles):
    """A campaign's files, replayed once for all visitors. Each write bears its visitor's name."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, warn_visitor)

    @property
    def user(self) -> str:
        """The name that a write bears: the visitor's, or else the usual one."""
        return visitor_name() or super().user

    def write(
        self, decide: Callable[[View], tuple[Sequence[Event], Answer]], *, lenient: bool = False
    ) -> Answer:
        """Write as usual, but raise Stale if what the visitor relies on has changed."""

        def if_unchanged(view: View) -> tuple[Sequence[Event], Answer]:
            check_unchanged(view.events)
            return decide(view)

        return super().write(if_unchanged, lenient=lenient)


def _time_and_size(path: Path) -> tuple[int, int] | None:
    try:
        about = path.stat()
    except OSError:
        return None
    return about.st_mtime_ns, about.st_size


class Kept(Generic[Value]):
    """A value for the latest version of a campaign. Of the threads that want it, one makes it."""

    def __init__(self) -> None:
        self._kept: tuple[object, Value] | None = None
        self._making = Lock()

    def if_ready(self, version: object) -> Value | None:
        """Return the value of this version if it has been made; it never waits."""
        kept = self._kept
        return kept[1] if kept and kept[0] == version else None

    def get(self, version: Callable[[], object], make: Callable[[], Value]) -> Value:
        """Return the value, from `make` if need be. The `version` is asked after any wait."""
        with self._making:
            if (value := self.if_ready(now := version())) is None:
                self._kept = None  # so that two sets of models are never held at once
                self._kept = now, (value := make())
            return value


class SharedCampaign(Campaign):
    """A campaign that keeps its runs, status and models for as long as its files are unchanged.

    Threads may share it. Its methods take the `state` that the caller has read, so that one page is
    consistent.
    """

    files: SharedFiles

    def __init__(self, path: Path) -> None:
        super().__init__(SharedFiles(path))
        self._runs: tuple[Any, dict[int, tuple[Experiment, Run]]] = (None, {})
        self._status, self._strips = Kept[Status](), Kept[dict[str, Strip]]()
        self._history, self._first_page = Kept[list[Entry]](), Kept["Summary"]()
        self._models, self._with_sources = Kept["FittedCampaign"](), Kept[State]()

    def version(self, state: State) -> tuple[object, ...]:
        """Return a cache key that changes with the ledger, the settings or any source file."""
        settings = state.settings
        named = filter(None, [*settings.learn_from, settings.space.candidates])
        paths = [listed_path(self.path.parent, each) for each in named]
        sources = [
            _time_and_size(each) for path in paths for each in (path, locate.ledger_of(path))
        ]
        last = [event.uid for event in self.files.events()[: state.events][-1:]]
        return self.path, state.events, *last, json.dumps(settings.plain), *sources

    def runs(self, state: State) -> dict[int, Run]:
        """Return all runs but the undone, by ID. Only those that changed are worked out again."""
        terms = state.settings.plain, state.settings.space.inputs
        earlier_terms, earlier = self._runs
        if earlier_terms != terms:
            earlier = {}
        pairs = {}
        for id, experiment in state.experiments.items():
            if experiment.status == "undone":
                continue
            is_unchanged = id in earlier and earlier[id][0] is experiment
            pairs[id] = earlier[id] if is_unchanged else (experiment, as_run(state, experiment))
        self._runs = terms, pairs
        return {id: run for id, (_, run) in pairs.items()}

    def _own_measured(self, state: State) -> list[Run]:
        runs = self.runs(state)
        return [runs[run.id] for run in state.own_measured()]

    def status_of(self, state: State) -> Status:
        """Return the status at this state."""
        return self._status.get(
            lambda: self.version(state), lambda: status(self.name, state, self._own_measured(state))
        )

    def strips_of(self, state: State) -> dict[str, Strip]:
        """Return the runs against each of the goal's aims, and each other outcome, by name."""
        best = self.status_of(state).best_run
        return self._strips.get(
            lambda: self.version(state),
            lambda: strips(state.settings, self._own_measured(state), best.id if best else None),
        )

    def history_entries(self) -> list[Entry]:
        """List the revisions, the latest first."""
        events = self.files.events()
        return self._history.get(lambda: (len(events), events[-1:]), lambda: entries(events))

    def first_page(self) -> "Summary":
        """Work out the report's first page as the campaign now stands, unless that is at hand."""
        return self._first_page.get(
            lambda: self.version(self.state(lenient=True)),
            lambda: self.report(first_page=True, workers=1),
        )

    def first_page_if_ready(self, state: State) -> "Summary | None":
        """Return the `first_page` of this state if it is at hand."""
        return self._first_page.if_ready(self.version(state))

    def log_of(self, id: int) -> list[history.Revision]:
        """List the revisions that touch a run, each with only its changes to that run."""
        return revisions_of_run(self.files.events(), id)

    def stray_copies(self) -> list[Path]:
        """Find copies of the ledger, as syncing leaves them, with entries that it lacks."""
        return locate.stray_copies(self.ledger_path, self.files.events())

    def _fitted(self, state: State) -> "FittedCampaign":
        """One set of models serves all pages and searches. Each can take 30 MB."""

        def fit() -> "FittedCampaign":
            fitted = Campaign._fitted(self, state)
            unknown = fitted.outcomes_without_model(fitted.results)
            with progress("Fitting the models", len(fitted.results)) as advance:
                for name in fitted.results:  # now, so that no two threads fit the same one
                    if name not in unknown:
                        fitted.model(name)
                    advance(1)
            return fitted

        return self._models.get(lambda: self.version(state), fit)

    def is_fitted(self, state: State) -> bool:
        """Whether `what_if` can answer at once."""
        with_sources = self._with_sources.if_ready(self.version(state))
        return bool(with_sources and self._models.if_ready(self.version(with_sources)))

    def what_if(self, state: State, inputs: Mapping[str, Any]) -> "WhatIf":
        """Predict and judge one formulation, and keep the models for the next question."""
        from campaign.web.services.what_if import what_if

        checked = checked_inputs(state.settings.space, inputs)
        check_held(state.settings.space, checked)
        with_sources = self._with_sources.get(
            lambda: self.version(state), lambda: self._state_with_sources(lenient=True)
        )
        return what_if(self._fitted(with_sources), with_sources, checked)

    def measurements(self, state: State) -> dict[str, Measurement]:
        """Find the plugins' measurements that give one of this campaign's outcomes."""
        found = {}
        for name, declared in registry.loadable(Measurement).items():
            with suppress(CampaignError):
                instruments.methods_for(state, name)
                found[name] = declared
        return found

    def preview_reading(
        self, state: State, measurement: str, paths: Sequence[Path], options: Mapping[str, str]
    ) -> tuple[list[tuple[str, Observation]], list[str]]:
        """Return the results and warnings that `record` would take from these files.

        Nothing is written, and nothing outside the files' folders is read.
        """
        if not paths:
            raise CampaignError("No file is left to read.", "Upload the sample's export too.")
        with confined_to(*(path.parent for path in paths)):
            return instruments.measured_results(state, {measurement: paths}, options)

    def recipe_for(self, state: State, inputs: Inputs, batch_g: float | None) -> Recipe | None:
        """Work out the grams of a formulation that is no run yet, such as a recommendation.

        `batch_g` of None is the usual batch. Returns None if the grams cannot be worked out.
        """
        bench, exact = state.settings.bench, Recipe.of(state.settings.space, inputs)
        return sheet_for_batch(exact, bench, bench.batch_g if batch_g is None else batch_g, "this")

    def attachment(self, run: Experiment, position: int) -> bytes:
        """Read a run's attachment (from 0). Raises CampaignError unless it lies by the ledger."""
        folder, listed = self.ledger_path.parent.resolve(), run.attachments[position]
        path = (folder / listed).resolve()
        if not (attachments.COPY_PATH.fullmatch(listed) and path.is_relative_to(folder)):
            raise CampaignError("This attachment is not in the campaign's folder.", "Copy it in.")
        return read_bytes(path, limits.ATTACHMENT_BYTES)
