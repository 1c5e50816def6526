"""All that a plugin may import. This module is light; so are the submodules until they are used.

campaign.plugin            the declarations that entry points name, and the error type
campaign.plugin.analyses   what an analysis returns
campaign.plugin.protocols  what a featurizer, a model and a measurement receive and return
campaign.plugin.laws       what a law receives and returns
campaign.plugin.tables     reading and writing text, CSV and Excel; units
campaign.plugin.output     the terminal, `--json`, plots and the HTML page
campaign.plugin.settings   a YAML file to a validated model
campaign.plugin.jobs       many jobs, on local cores or a Dask cluster; the cache
campaign.plugin.gp         the core's Gaussian process, for a kernel of one's own
campaign.plugin.scoring    R², folds and the calibration of intervals
campaign.plugin.groups     SMARTS patterns for the reactive groups of thermosets
campaign.plugin.results    a campaign's results
"""

from campaign.errors import CampaignError, NoFeatures, choices_hint, missing_extra
from campaign.extensions.declarations import (
    Analysis,
    Command,
    Featurizer,
    Law,
    Measurement,
    Model,
    Prior,
    Task,
)
from campaign.extensions.inputs import Setting, options_help
from campaign.remedies import IN_CAMPAIGN_FILE, Field, Message, Remedy
from campaign.version import VERSION

__all__ = [
    "IN_CAMPAIGN_FILE",
    "VERSION",
    "Analysis",
    "CampaignError",
    "Command",
    "Featurizer",
    "Field",
    "Law",
    "Measurement",
    "Message",
    "Model",
    "NoFeatures",
    "Prior",
    "Remedy",
    "Setting",
    "Task",
    "choices_hint",
    "missing_extra",
    "options_help",
]
