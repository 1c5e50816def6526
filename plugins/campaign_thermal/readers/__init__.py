"""Instrument exports, from any vendor, as typed runs."""

from campaign_thermal.readers.export import read_run, read_runs
from campaign_thermal.readers.techniques import Technique

__all__ = ["Technique", "read_run", "read_runs"]
