"""Everything a report says. The terminal, JSON and the page are views of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from campaign.domain import Goal, SearchSpace, directions, windows
from campaign.laws.grounds import Grounds
from campaign.models import AS_PUBLISHED, PAPER_MODELS
from campaign.models.base import Doubt, SourceWeight
from campaign.report.advice import Advice
from campaign.report.grounds import Disagreement
from campaign.report.runs import Run
from campaign.report.status import Status
from campaign.spec import Settings
from campaign.strategies.recommend import Recommendation
from campaign.terminal import to_plain
from campaign.validation import blind, crossval, effects, maps
from campaign.validation.lasso import LassoEquation
from campaign.validation.outlook import Outlook
from campaign.validation.replay import Replay
from campaign.validation.scores import HeldOut
from campaign.validation.synergy import Synergies

FEWEST_TO_JUDGE = 5  # one-step-ahead predictions
MOST_DETAILED, MOST_IN_SENTENCES = 4, 2  # outcomes


@dataclass(frozen=True)
class Depth:
    """How thoroughly a report tests its models.

    With `full`, all the models are replayed, and cross-validated `repeats` times at each number of
    `folds`, in `workers` processes (None chooses the number). `as_published` adds the models that
    have the amino-acid paper's own settings. With `first_page`, no effects or maps are worked out.
    """

    full: bool
    repeats: int
    folds: Sequence[int]
    workers: int | None
    as_published: bool = False
    first_page: bool = False

    @property
    def all_models(self) -> tuple[str, ...]:
        """The names of the models that a full comparison has."""
        return (*PAPER_MODELS, *AS_PUBLISHED) if self.as_published else PAPER_MODELS


@dataclass(frozen=True)
class Trust:
    """How well an outcome's own `model` has predicted each result from those before it.

    `beats_mean` says whether it clearly missed by less than guessing the mean did.
    """

    model: str
    beats_mean: bool
    expected_error: float
    """The mean miss of the last `over_last` predictions, in the outcome's unit.

    It is never less than the noise alone would cause.
    """
    over_last: int
    expected_factor: float | None
    """The same miss as a ratio, for an outcome on a log scale; otherwise None."""


@dataclass(frozen=True)
class Scatter:
    """How much an outcome scatters, as standard deviations in its unit.

    `specimen_sd` is between specimens of one batch, and None if no run had several. `noise_sd` is
    the model's estimate between batches, and None if there is no model yet. On a log scale, both
    hold at the median result.
    """

    specimen_sd: float | None
    runs_with_specimens: int
    widest: list[tuple[int, float]]
    """(ID, range of its specimens) where that is beyond the usual scatter."""
    noise_sd: float | None


@dataclass(frozen=True)
class Bargain:
    """A cheap run that is as good as the best."""

    run: Run
    saving: float
    """The fraction saved against the best run.

    It is of the mixture's cost if that is known, and otherwise of the curing agent's.
    """


@dataclass
class Analysis:
    """All that a report finds about one outcome. A field stays empty if results are too few.

    `count` is the number of the lab's own results, and `direction` is 'max', 'min', 'extremes' or
    None. `one_step_ahead`, `cross_validation` and `closing_check` are by model, the outcome's own
    first in the first two. The field names are keys of `report --json`.
    """

    count: int
    direction: str | None
    scale: str | None = None
    """linear, log or rating."""
    unmeasurable: int = 0
    borrowed: list[SourceWeight] = field(default_factory=list)
    rests_on: Grounds | None = None
    disagreements: list[Disagreement] = field(default_factory=list)
    one_step_ahead: dict[str, Replay] = field(default_factory=dict)
    cross_validation: dict[str, list[crossval.CrossValidation]] = field(default_factory=dict)
    trust: Trust | None = None
    blind_record: list[blind.BlindRecord] = field(default_factory=list)
    closing_check: dict[str, HeldOut] = field(default_factory=dict)
    outlook: list[Outlook] = field(default_factory=list)
    lasso: LassoEquation | None = None
    effect_sizes: list[effects.Effect] = field(default_factory=list)
    synergy: Synergies | None = None
    scatter: Scatter | None = None
    suspects: list[Doubt] = field(default_factory=list)
    cheapest: list[Bargain] = field(default_factory=list)
    slices: list[maps.Slice] = field(default_factory=list)
    pair_map: maps.PairMap | None = None

    @property
    def beats_mean(self) -> bool:
        """Whether the outcome's model has been judged, and clearly beats guessing the mean."""
        return bool(self.trust and self.trust.beats_mean)


@dataclass(frozen=True)
class Summary:
    """A whole report as values: the status, the advice, and an Analysis of each outcome.

    `advice` is None until the goal has a model or a law for one of its outcomes.
    """

    status: Status
    settings: Settings
    depth: Depth
    runs: list[Run]
    """The lab's own, in the order of their first results."""
    outcomes: dict[str, Analysis]
    pareto_front: list[Run]
    advice: Advice | None
    unpredicted: list[str]
    """The goal's outcomes that have too few results for a model, and no law."""
    exact_outlook: dict[str, list[Outlook]] = field(default_factory=dict)
    """By quantity, the chance of a gain, if the goal pushes nothing else and has tested limits."""
    trade_off_chance: float | None = None
    """With several aims, the chance that ten more runs add to the Pareto front."""

    @property
    def recommendation(self) -> Recommendation | None:
        """What to make if the campaign ended today."""
        return self.advice.recommendations[0] if self.advice else None

    @property
    def proposal(self) -> str:
        """What a table or a legend calls the recommendation."""
        return "nearest in reach" if self.advice and not self.advice.is_likely else "recommended"

    @property
    def aims(self) -> Goal:
        """The campaign's main goal."""
        return self.settings.main_goal

    @property
    def space(self) -> SearchSpace:
        """What may be mixed and set."""
        return self.settings.space

    @property
    def conflict(self) -> list[str]:
        """The two limits that conflict most; empty unless two stand in the way of a pass."""
        if not self.advice or self.advice.is_likely:
            return []
        best = self.status.best_run
        names = [each.outcome for each in self.advice.relax]
        names += [self.status.blocker] if self.status.blocker else []
        names += [miss.outcome for miss in best.misses] if best else []
        pair = list(dict.fromkeys(names))[:2]
        return pair if len(pair) == 2 else []

    @cached_property
    def leading(self) -> list[str]:
        """The outcomes that the report is chiefly about, at most four.

        These are what the goal raises or lowers; or else the blocker, or the limit that the runs
        miss most often. With no goal, it is the first outcome.
        """
        if aimed := self.settings.modelled(directions(self.aims)):
            return aimed[:MOST_DETAILED]
        if self.status.blocker in self.outcomes:
            return [self.status.blocker]
        limits = windows(self.aims)
        missed = {
            name: sum(run.breaks({name: limits[name]}) for run in self.runs)
            for name in self.settings.modelled(limits)
        }
        return [max(missed, key=missed.__getitem__)] if missed else list(self.outcomes)[:1]

    @property
    def in_sentences(self) -> list[str]:
        """The outcomes whose model's record the first page spells out."""
        is_specification = len(self.aims) > MOST_IN_SENTENCES and self.leading[0] in windows(
            self.aims
        )
        return [] if is_specification else self.leading[:MOST_IN_SENTENCES]

    def is_detailed(self, name: str) -> bool:
        """Whether an outcome gets full sections with plots, and not just a paragraph."""
        return self.depth.full or name in self.leading or len(self.outcomes) <= 2

    def is_rating(self, name: str) -> bool:
        """Whether this is an outcome with levels."""
        return name in self.outcomes and bool(self.settings.outcomes[name].levels)

    def unit(self, name: str) -> str:
        """The unit of an outcome or a quantity; empty if it has none."""
        return self.settings.unit(name)


def as_json(summary: Summary, verdict: list[str]) -> dict[str, Any]:
    """Return what `report --json` prints. Findings are keyed by analysis, then by outcome."""
    by_analysis = {
        each.name: {
            name: getattr(analysis, each.name) for name, analysis in summary.outcomes.items()
        }
        for each in fields(Analysis)
    }
    by_analysis["outlook"] |= summary.exact_outlook
    rest = {
        "runs": summary.runs,
        "pareto_front": summary.pareto_front,
        "recommendation": summary.recommendation,
        "relax": summary.advice.relax if summary.advice else [],
        "bounds": summary.advice.bounds if summary.advice else [],
        "best_trusted": summary.status.best,
    }
    return to_plain({"verdict": verdict, **to_plain(summary.status), **by_analysis, **rest})
