"""Everything a report says. The terminal, JSON and the page are views of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from campaign.domain import Goal, Outcome, SearchSpace, directions
from campaign.models.base import Doubt
from campaign.models.lenders import Loan
from campaign.report.runs import Run
from campaign.report.status import Status
from campaign.strategies.recommend import Recommendation
from campaign.terminal import to_plain
from campaign.validation import blind, crossval, effects, findings, maps
from campaign.validation.outlook import Outlook
from campaign.validation.replay import Replay
from campaign.validation.scores import Score

FEWEST_TO_JUDGE = 5  # one-step-ahead predictions


@dataclass(frozen=True)
class Depth:
    full: bool
    repeats: int
    folds: Sequence[int]
    workers: int | None


@dataclass(frozen=True)
class Trust:
    model: str
    beats_mean: bool
    expected_error: float
    """The mean miss of the latest one-step-ahead predictions, and no less than the noise."""
    over_last: int
    expected_factor: float | None
    """The same on a log scale, as a ratio."""


@dataclass(frozen=True)
class Scatter:
    specimen_sd: float | None
    runs_with_specimens: int
    widest: list[tuple[int, float]]
    """(ID, range of its specimens) where that is beyond the usual scatter."""
    noise_sd: float | None
    """In the outcome's unit; on a log scale, at the median result, as `specimen_sd` is."""


@dataclass(frozen=True)
class Bargain:
    run: Run
    saving: float | None
    """Against the best run, if there is one: of the mixture's cost, or else of the agent's."""


@dataclass
class Analysis:
    """One outcome. What its results are too few for stays empty."""

    count: int
    direction: str | None
    scale: str | None = None
    """linear, log or rating."""
    unmeasurable: int = 0
    borrowed: list[Loan] = field(default_factory=list)
    one_step_ahead: dict[str, Replay] = field(default_factory=dict)
    cross_validation: dict[str, list[crossval.CrossValidation]] = field(default_factory=dict)
    trust: Trust | None = None
    blind_record: list[blind.BlindRecord] = field(default_factory=list)
    closing_check: dict[str, Score] = field(default_factory=dict)
    outlook: list[Outlook] = field(default_factory=list)
    lasso: effects.Lasso | None = None
    effect_sizes: list[effects.Effect] = field(default_factory=list)
    synergy: findings.Synergies | None = None
    scatter: Scatter | None = None
    suspects: list[Doubt] = field(default_factory=list)
    cheapest: list[Bargain] = field(default_factory=list)
    slices: list[maps.Slice] = field(default_factory=list)
    pair_map: maps.PairMap | None = None


@dataclass(frozen=True)
class Summary:
    status: Status
    aims: Goal
    space: SearchSpace
    titles: dict[str, str]
    """Outcomes, variables and cost, each with its unit."""
    runs: list[Run]
    """The lab's own, in the order of their first results."""
    outcomes: dict[str, Analysis]
    pareto_front: list[Run]
    recommendation: Recommendation | None
    declared: dict[str, Outcome]
    is_full: bool
    trusted: Status
    """As `status`, without the results that the model doubts."""

    @property
    def leading(self) -> list[str]:
        """What the goal raises or lowers; failing that, what it limits, or else the first
        outcome."""
        return list(directions(self.aims) or self.aims or self.outcomes)[: 4 if self.aims else 1]

    def is_detailed(self, name: str) -> bool:
        return self.is_full or name in self.leading or len(self.outcomes) <= 2

    def error_unit(self, name: str) -> str:
        return "level" if self.declared[name].levels else self.status.units[name]


def as_json(summary: Summary, verdict: list[str]) -> dict[str, Any]:
    """Keyed by analysis, then by outcome."""
    by_analysis = {
        each.name: {
            name: getattr(analysis, each.name) for name, analysis in summary.outcomes.items()
        }
        for each in fields(Analysis)
    }
    rest = {
        "runs": summary.runs,
        "pareto_front": summary.pareto_front,
        "recommendation": summary.recommendation,
        "best_trusted": summary.trusted.best,
    }
    return to_plain({"verdict": verdict, **vars(summary.status), **by_analysis, **rest})
