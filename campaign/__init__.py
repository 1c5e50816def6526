"""A closed-loop lab assistant for people who formulate thermosets."""

from typing import TYPE_CHECKING, Any

from campaign.errors import CampaignError
from campaign.version import VERSION as __version__

if TYPE_CHECKING:
    from campaign.api import Campaign

__all__ = ["Campaign", "CampaignError", "__version__"]


def __getattr__(name: str) -> Any:
    # On first use, so that a plugin or `--help` does not pay for the settings schema.
    if name == "Campaign":
        from campaign.api import Campaign

        return Campaign
    raise AttributeError(name)
