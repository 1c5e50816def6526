"""All that the campaign advises, decided once: the best run, what to make, and what must give."""

from dataclasses import dataclass

from campaign.domain import directions, windows
from campaign.domain.outcome import ENOUGH_RESULTS
from campaign.errors import CampaignError
from campaign.fitted_campaign import FittedCampaign
from campaign.remedies import Message
from campaign.report.judgement import BestRun, Judge
from campaign.report.obstacle import Obstacle, lost_run, obstacle
from campaign.strategies.negotiating import Bound, Relaxation, bounds_in_the_way, relaxations
from campaign.strategies.recommend import Recommendation, Recommender


@dataclass(frozen=True)
class Advice:
    """What to make if the campaign ended today, and what stands in the way.

    The field names are keys of `recommend --json`.
    """

    recommendations: list[Recommendation]
    """Best first. Unless a pass `is_likely`, the first is the nearest miss that results support."""
    is_likely: bool
    """Whether some formulation is more likely than not to meet every limit."""
    measured: int
    """How many runs of the lab's own it rests on."""
    best_run: BestRun | None
    blocker: str | None
    """The outcome of `obstacle`. With none, the models' view, which is None if a pass is likely."""
    obstacle: Obstacle | None
    lost_run: str
    """How to carry over the run that would be best but for a material that has gone; or empty."""
    relax: list[Relaxation]
    bounds: list[Bound]

    @property
    def is_early(self) -> bool:
        """Whether there are too few results to tell a conflict from doubt."""
        return self.measured < ENOUGH_RESULTS


def advise(judge: Judge, fitted: FittedCampaign, most: int | None = None) -> Advice:
    """The advice for the campaign's main goal, with up to `most` recommendations.

    Raises CampaignError if there is no goal, or too few results for all of its outcomes.
    """
    state, goal = judge.state, judge.settings.main_goal
    best, blocked = judge.best_run(goal), obstacle(state, judge, goal)
    leaders = {n: judge.best({**windows(goal), n: way}) for n, way in directions(goal).items()}
    passing = {n: run.id for n, run in leaders.items() if run and run.meets(windows(goal))}
    try:
        best_id = best.id if best and not best.misses else None
        recommender = Recommender(fitted, goal, best_id, passing)
    except CampaignError as error:
        error.hint = Message.joined([error.hint, best.words if best else ""])
        raise
    return Advice(
        recommender.recommendations(most),
        recommender.is_likely,
        len(judge.runs),
        best,
        blocked.outcome if blocked else recommender.furthest_off,
        blocked,
        lost_run(state, judge, goal),
        relaxations(recommender),
        bounds_in_the_way(recommender),
    )
