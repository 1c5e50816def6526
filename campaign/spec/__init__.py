"""The campaign file, checked and turned into domain values. Its short forms end here."""

from campaign.spec.plan import Phase, Until
from campaign.spec.settings import Settings

__all__ = ["Phase", "Settings", "Until"]
