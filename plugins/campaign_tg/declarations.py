"""The featurizer, model, prior and command that this plugin's entry points declare."""

from campaign.plugin import Command, Featurizer, Model, Prior

MORDRED = Featurizer(
    "Mordred descriptors of epoxy resins and hardeners, and features of their cured network.",
    "campaign_tg.featurizer:MordredFeaturizer",
)
TG_ENSEMBLE = Model(
    "An ensemble for the Tg of resin × hardener pairs.",
    "campaign_tg.campaign_model:TgEnsembleModel",
)
TG_PRIOR = Prior(
    "The Tg of epoxies from their structures, fitted to published formulations.",
    "campaign_tg.prior.model:EpoxyTgPrior",
    outcome="tg",
    unit="°C",
)
ANALYZE_TG_ENSEMBLE = Command(
    "Predict Tg for resins and hardeners that were never mixed.",
    "campaign_tg.command:analyze_tg_ensemble",
)
