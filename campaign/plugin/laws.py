"""What the target of a `Law` receives and returns."""

from campaign.domain import Material
from campaign.laws.law import Coefficient
from campaign.laws.plugins import MixingRule

__all__ = ["Coefficient", "Material", "MixingRule"]
