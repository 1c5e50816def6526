"""What is known of an outcome before any result: mixing rules, and the lab's stated directions."""

from campaign.laws.features import features_for
from campaign.laws.law import Coefficient, Law
from campaign.laws.mixing import chance_mixable
from campaign.laws.outcomes import law_for

__all__ = ["Coefficient", "Law", "chance_mixable", "features_for", "law_for"]
