"""The formulator's nouns as plain values. Nothing here reads, writes or needs NumPy."""

from campaign.domain.bench import Bench
from campaign.domain.experiment import Experiment
from campaign.domain.goal import Goal, Window, describe_goal, directions, windows
from campaign.domain.material import Content, DataSheet, Group, Material
from campaign.domain.observation import Observation
from campaign.domain.outcome import Outcome
from campaign.domain.part import ABSENT, Ingredient, Inputs, Measure, Part, Portion, numeric
from campaign.domain.prediction import Prediction
from campaign.domain.quantity import Limit, Quantity
from campaign.domain.search_space import AtMost, CureStep, MixRatio, SearchSpace, SumLimit
from campaign.domain.variable import Variable

__all__ = [
    "ABSENT",
    "AtMost",
    "Bench",
    "Content",
    "CureStep",
    "DataSheet",
    "Experiment",
    "Goal",
    "Group",
    "Ingredient",
    "Inputs",
    "Limit",
    "Material",
    "Measure",
    "MixRatio",
    "Observation",
    "Outcome",
    "Part",
    "Portion",
    "Prediction",
    "Quantity",
    "SearchSpace",
    "SumLimit",
    "Variable",
    "Window",
    "describe_goal",
    "directions",
    "numeric",
    "windows",
]
