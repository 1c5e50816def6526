"""What this plugin's entry points name."""

from campaign.plugin import Command, Featurizer, Model

MORDRED = Featurizer(
    "Mordred descriptors of epoxy resins and hardeners, and features of their cured network.",
    "campaign_tg.featurizer:MordredFeaturizer",
)
TG_ENSEMBLE = Model(
    "An ensemble for the Tg of resin × hardener pairs.",
    "campaign_tg.campaign_model:TgEnsembleModel",
)
ANALYZE_TG_ENSEMBLE = Command(
    "Predict Tg for resin × hardener pairs that were never mixed.",
    "campaign_tg.command:analyze_tg_ensemble",
)
