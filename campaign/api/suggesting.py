"""What `next` does: which phase is open, how many runs it needs, and the events that say so."""

from dataclasses import dataclass, field

import numpy as np

from campaign.domain import Goal, directions
from campaign.ledger import Event, State
from campaign.ledger import events as ev
from campaign.ledger.changes import weighing
from campaign.models import FEWEST_RESULTS
from campaign.situation import Situation
from campaign.spaces.sampler import Sampler
from campaign.spec import Phase
from campaign.spec.plan import plain_goal
from campaign.strategies import UsedUp, choose
from campaign.validation.replay import FIRST
from campaign.validation.stopping import reason_to_stop
from campaign.version import VERSION

COMPLETE = (
    "The plan is complete. To go on, add a phase to the campaign file, "
    "or ask for a run with --strategy or --goal."
)
USED_UP = "The space is used up: every formulation in it has been made or is waiting."


@dataclass
class Decision:
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Planner:
    def __init__(self, state: State, space: Sampler, predict: bool = True) -> None:
        self.state, self.settings, self.predict = state, state.settings, predict
        self.situation = Situation(state, space)
        self.decision = Decision()
        self.next_id = state.next_id
        self.turns = [(run.asked, run.goal) for run in state.live if run.asked != run.goal]

    def by_request(self, phase: Phase, count: int) -> Decision:
        if self._is_ready(phase):
            self._suggest(phase, count, None)
        return self.decision

    def by_plan(self, count: int) -> Decision:
        endings: list[ev.PhaseEnded] = []
        for position in self.state.open_phases:
            phase, name = self.settings.plan[position], self.settings.phase_names[position]
            phase = phase.model_copy(update={"goal": phase.goal or self.settings.goal})
            room, done = self.state.room(position), len(self.state.runs_of(position))
            reason = (
                reason_to_stop(self.situation, phase, done)
                if room
                else f"it has its {phase.runs} runs"
            )
            if reason:
                endings.append(ev.PhaseEnded(phase=name, text=reason))
            elif self._is_ready(phase):
                self._suggest(phase, int(min(count, room)), position)
                if room < count and USED_UP not in self.decision.notes:
                    self.decision.notes.append(f"The batch stops at the end of phase {name}.")
                return self._after(endings if self.decision.events else [])
            else:
                return self._instead_of_waiting(count)
        self.decision.notes.append(COMPLETE)
        # While runs are waiting, a discard can still reopen the last phase.
        return self._after([] if len(self.situation.waiting) else endings)

    def _after(self, endings: list[ev.PhaseEnded]) -> Decision:
        notes = [f"Phase {event.phase} has ended: {event.text}." for event in endings]
        return Decision([*endings, *self.decision.events], notes + self.decision.notes)

    def _is_ready(self, phase: Phase) -> bool:
        if phase.strategy == "random":
            return True
        lacking = self.situation.lacking(phase.goal or self.settings.outcomes)
        if not lacking or (not phase.goal and len(lacking) < len(self.settings.outcomes)):
            return True
        self.decision.notes.append(
            f"There are too few results for {phase.strategy}: it needs {FEWEST_RESULTS} of "
            f"{' and '.join(lacking)}. Record or import some, or ask for --strategy random."
        )
        return False

    def _instead_of_waiting(self, count: int) -> Decision:
        """If the opening runs failed and none is waiting, only more random ones can help."""
        if self.state.live and not len(self.situation.waiting):
            self.decision.notes.append("No run is waiting, so here is a random one meanwhile.")
            self._suggest(Phase(strategy="random"), count, None)
        return self.decision

    def _this_turn(self, goal: Goal) -> Goal:
        """`extremes` takes the direction that has had fewer runs."""
        turn = dict(goal)
        for name in (name for name, way in directions(goal).items() if way == "extremes"):
            ways = [taken[name] for asked, taken in self.turns if asked.get(name) == "extremes"]
            turn[name] = "min" if ways.count("min") < ways.count("max") else "max"
        return turn

    def _suggest(self, phase: Phase, count: int, position: int | None) -> None:
        situation = self.situation
        for _ in range(count):
            goal = self._this_turn(phase.goal) if phase.strategy == "optimize" else phase.goal
            rng = np.random.default_rng([self.settings.seed, self.next_id])
            try:
                turn = phase.model_copy(update={"goal": goal})
                choice = choose(situation, turn, rng, opening=position == 0)
            except UsedUp:
                self.decision.notes.append(USED_UP)
                return
            inputs = situation.space.inputs(choice.row)
            predicted = self._predictions(choice.row, phase)
            event = ev.Suggested(
                id=self.next_id,
                phase=None if position is None else self.settings.phase_names[position],
                position=None if position is None else position + 1,
                strategy=phase.strategy,
                goal=plain_goal(goal),
                asked=plain_goal(phase.goal) if goal != phase.goal else None,
                inputs=inputs,
                predicted=predicted,
                why=choice.why,
                model={name: self.settings.outcomes[name].model for name in predicted},
                engine=phase.engine,
                version=VERSION,
                **weighing(self.settings, inputs),
            )
            self.turns.append((phase.goal, goal))
            self.decision.events.append(event)
            situation.waiting = np.vstack([situation.waiting, choice.row])
            self.next_id += 1

    def _predictions(self, row: np.ndarray, phase: Phase) -> dict[str, dict[str, float]]:
        fewest = FIRST if phase.strategy == "random" else FEWEST_RESULTS
        return {
            name: self.situation.model(name).predict(row[None]).interval(0)
            for name, results in self.situation.results.items()
            if self.predict and len(results) >= fewest
        }
