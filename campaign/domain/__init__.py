"""The formulator's nouns as plain values. Nothing here reads, writes or needs NumPy."""

from campaign.domain.bench import Bench
from campaign.domain.experiment import Experiment
from campaign.domain.goal import Goal, Window, describe_goal, directions, windows
from campaign.domain.material import Group, Masterbatch, Material
from campaign.domain.observation import Observation
from campaign.domain.outcome import Outcome
from campaign.domain.part import ABSENT, Ingredient, Inputs, Measure, Part, Portion
from campaign.domain.recipe import Recipe
from campaign.domain.search_space import AtMost, SearchSpace, SumLimit
from campaign.domain.variable import Variable

__all__ = [
    "ABSENT",
    "AtMost",
    "Bench",
    "Experiment",
    "Goal",
    "Group",
    "Ingredient",
    "Inputs",
    "Masterbatch",
    "Material",
    "Measure",
    "Observation",
    "Outcome",
    "Part",
    "Portion",
    "Recipe",
    "SearchSpace",
    "SumLimit",
    "Variable",
    "Window",
    "describe_goal",
    "directions",
    "windows",
]
