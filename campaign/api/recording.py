"""The events for a result, a failure, weighed amounts or a discard, and the checks before them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from campaign.document import number
from campaign.errors import CampaignError
from campaign.ledger import Event
from campaign.spaces import bench
from campaign.spaces.inputs import known_name, number_in
from campaign.spec import Settings
from campaign.state import WITHDRAWN, Experiment, State

FAR = 1.5  # half-widths of the 95 % interval, so about three standard deviations


@dataclass
class Entry:
    """The specimens of one outcome, as they are about to be stored."""

    outcome: str
    specimens: list[float]
    method: str | None
    files: list[dict[str, str]] = field(default_factory=list)
    details: list[dict[str, Any]] = field(default_factory=list)

    @property
    def mean(self) -> float:
        return sum(self.specimens) / len(self.specimens)


def experiment(state: State, id: int) -> Experiment:
    if id not in state.experiments:
        waiting = ", ".join(str(run.id) for run in state.having("waiting"))
        hint = f"Waiting: {waiting}." if waiting else "Get one with 'next', or 'import' your own."
        raise CampaignError(f"There is no experiment {id}.", hint)
    return state.experiments[id]


def plausible(settings: Settings, name: str, value: float) -> float:
    bounds = settings.outcomes[name].plausible
    if bounds and not bounds[0] <= value <= bounds[1]:
        shifted = (value * 10.0**power for power in (-1, 1, -2, 2, -3, 3))
        likely = next((each for each in shifted if bounds[0] <= each <= bounds[1]), None)
        raise CampaignError(
            f"{name} = {value:g} is outside the plausible range, {bounds[0]:g} to {bounds[1]:g}.",
            f"{'' if likely is None else f'Did you mean {likely:g}? '}"
            "If it is right, widen plausible: in the campaign file.",
        )
    return value


def typed_entries(settings: Settings, values: Mapping[str, Any]) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for typed, given in values.items():
        name = known_name(typed, settings.outcomes, "an outcome of this campaign")
        outcome = settings.outcomes[name]
        is_several = isinstance(given, Iterable) and not isinstance(given, str)
        specimens = [number_in(each, outcome.unit) for each in (given if is_several else [given])]
        if not specimens:
            raise CampaignError(f"{name} has no value.", "Give at least one.")
        entry = entries.setdefault(name, Entry(name, [], outcome.method))
        entry.specimens += [plausible(settings, name, each) for each in specimens]
    return list(entries.values())


def result_event(settings: Settings, id: int, entry: Entry, **more: Any) -> Event:
    event = {"type": "result", "id": id, "action": "new", **vars(entry), **more}
    event["unit"] = settings.outcomes[entry.outcome].unit
    return {key: value for key, value in event.items() if value or key in ("method", "unit")}


def remark(kind: str, id: int, text: str) -> Event:
    return {"type": kind, "id": id, "text": text}


@dataclass
class Recorder:
    """Collects one `record` command's events, and what the user should hear about them."""

    state: State
    run: Experiment
    add: bool = False
    correct: str | None = None
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    weighed_g: dict[str, float] = field(default_factory=dict)

    def weighed(self, amounts: Mapping[str, Any]) -> None:
        run, space = self.run, self.state.settings.space
        planned = run.weigh_g or bench.weigh(self.state.settings, self.state.inputs(run))
        if not planned:
            raise CampaignError(f"Experiment {run.id} has no grams to weigh.", "Use --note.")
        names = dict.fromkeys([*planned, *space.components])
        given = {
            known_name(n, names, "on its weigh sheet"): number_in(g, "g")
            for n, g in amounts.items()
        }
        for name, grams in given.items():
            before = run.weighed_g.get(name, planned.get(name))
            if before not in (grams, planned.get(name)) and not self.correct:
                raise CampaignError(
                    f"{name} is on record as {before:g} g.", "To replace it, add --correct REASON."
                )
            if grams < 0:
                raise CampaignError(f"{name} is {grams:g} g.", "An amount cannot be negative.")
            if abs(grams - planned.get(name, 0)) > 0.05 * sum(planned.values()):
                self.notes.append(
                    f"Check {name}: {grams:g} g, against {planned.get(name, 0):g} planned."
                )
        self.weighed_g = planned | run.weighed_g | given
        event = {"type": "weighed", "id": run.id, "weighed_g": self.weighed_g}
        self.events.append(event | {"inputs": self._as_weighed(self.weighed_g, planned)})

    def _as_weighed(self, grams: dict[str, float], planned: dict[str, float]) -> dict[str, Any]:
        """By the equivalent weights of the day it was planned, which its masterbatches had."""
        inputs, space = self.run.inputs, self.state.settings.space
        then = Settings.model_validate(self.run.logged_settings).space
        if space.kind == "mixture":
            if not any(grams.get(name) for name in space.components):
                raise CampaignError("Every component would be 0 g.", "Check the amounts.")
            lots = {n: then.components.get(n, part) for n, part in space.components.items()}
            return inputs | bench.shares_from_grams(
                then.model_copy(update={"components": lots}), grams
            )
        resin, hardener = grams[inputs["resin"]], grams[inputs["hardener"]]
        if not (resin and hardener):
            raise CampaignError("A pair needs both resin and hardener.", "Check the amounts.")
        phr = bench.hardener_phr(then, inputs) or bench.hardener_phr(space, inputs) or 0.0
        off = phr / (100 * hardener / resin)
        if "ratio" in space.variables:
            return inputs | {"ratio": round(self.state.inputs(self.run)["ratio"] * off, 6)}
        if abs(off - 1) > 0.03:
            self.notes.append(
                f"The ratio is {off - 1:+.0%} off. The model sees that only if ratio is a variable."
            )
        return inputs

    def result(self, entry: Entry) -> None:
        run, settings = self.run, self.state.settings
        before = run.results.get(entry.outcome) if run.status == "measured" else None
        if run.status == "failed" and not self.correct:
            raise CampaignError(
                f"Experiment {run.id} is on record as failed.",
                "If it was not, add --correct REASON.",
            )
        if before and not (self.add or self.correct):
            raise CampaignError(
                f"Experiment {run.id} already has {entry.outcome} = "
                f"{', '.join(f'{value:g}' for value in before.specimens)}. Nothing was changed.",
                "For one more specimen, add --add. To replace the value, add --correct REASON.",
            )
        if self.correct and not before and run.status != "failed":
            raise CampaignError(
                f"Experiment {run.id} has no {entry.outcome} to correct.",
                "Check the number; for a first result, leave out --correct.",
            )
        action = "new" if not before else "add" if self.add else "correct"
        self.events.append(
            result_event(
                settings,
                run.id,
                entry,
                action=action,
                reason=self.correct,
                source=run.source,
                weighed_g=self.weighed_g or run.weighed_g,
            )
        )
        self._flag_surprise(entry)

    def _flag_surprise(self, entry: Entry) -> None:
        if not (predicted := self.run.predicted.get(entry.outcome)):
            return
        for value in entry.specimens:
            if abs(value - predicted["mean"]) > FAR * (predicted["high"] - predicted["mean"]):
                self.notes.append(
                    f"{entry.outcome} = {value:g} is far from the prediction, "
                    f"{number(predicted['low'])} to {number(predicted['high'])}. It is stored; "
                    "if it is a slip, record it again with --correct REASON."
                )

    def failed(self, reason: str) -> None:
        if self.run.status in ("measured", "failed") and not self.correct:
            raise CampaignError(
                f"Experiment {self.run.id} is on record as {self.run.status}.",
                "To replace that, add --correct REASON.",
            )
        self.events.append(remark("failed", self.run.id, reason) | {"reason": self.correct})

    def note(self, text: str) -> None:
        self.events.append(remark("note", self.run.id, text))

    def finish(self) -> None:
        if not self.events:
            first = next(iter(self.state.settings.outcomes))
            raise CampaignError(
                "There is nothing to record.", f"Add --{first} VALUE or --failed REASON."
            )
        revives = any(event["type"] in ("result", "failed") for event in self.events)
        if revives and self.run.status in WITHDRAWN:
            self.note(f"recorded after the run was {self.run.status}")
            self.notes.append(
                f"Experiment {self.run.id} had been {self.run.status}; it counts again."
            )


def discard_event(run: Experiment, reason: str) -> Event:
    if run.status in WITHDRAWN:
        raise CampaignError(f"Experiment {run.id} is already {run.status}.", "Nothing was changed.")
    if run.status != "waiting" and not reason:
        raise CampaignError(
            f"Experiment {run.id} is on record as {run.status}.",
            "To set it aside all the same, add --reason TEXT.",
        )
    return remark("discarded", run.id, reason)
