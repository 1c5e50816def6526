"""Running many jobs, and keeping results that are slow to compute."""

from campaign.cache import Cache
from campaign.jobs import run_jobs

__all__ = ["Cache", "run_jobs"]
