"""`Campaign`: the only place where the ledger meets the strategies."""

from campaign.api.campaign import Campaign

__all__ = ["Campaign"]
