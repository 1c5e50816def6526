"""The campaign file as validated settings. Nothing here computes."""

from campaign.spec.plan import Goal, Phase, Until, Window, describe_goal, directions, windows
from campaign.spec.settings import Outcome, Settings
from campaign.spec.space import Bench, SpaceSpec, Variable

__all__ = [
    "Bench",
    "Goal",
    "Outcome",
    "Phase",
    "Settings",
    "SpaceSpec",
    "Until",
    "Variable",
    "Window",
    "describe_goal",
    "directions",
    "windows",
]
