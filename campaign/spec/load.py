"""From a YAML file to resolved settings: molecules checked, equivalent weights filled in."""

from pathlib import Path

from campaign.errors import CampaignError
from campaign.extensions import registry
from campaign.extensions.declarations import Model
from campaign.spec.settings import Settings
from campaign.yaml_file import YamlFile

WEIGHT_KEY = {"resin": "eew", "hardener": "ahew"}


def load_settings(file: YamlFile) -> Settings:
    settings = file.validate(Settings)
    for name, outcome in settings.outcomes.items():
        try:
            if outcome.model != "gp":
                registry.declaration(Model, outcome.model)
        except CampaignError as error:
            raise error.at(file.place("outcomes", name, "model")) from None
    return _with_molecules(settings, file) if settings.space.kind == "pairs" else settings


def _with_molecules(settings: Settings, file: YamlFile) -> Settings:
    try:
        featurizer = registry.featurizer(settings.space.featurizer)
    except CampaignError as error:
        raise error.at(file.place("space", "featurizer")) from None
    goals = [settings.goal, *(phase.goal for phase in settings.phases)]
    needs_cost = settings.space.max_cost is not None or any("cost" in goal for goal in goals)
    resolved = settings.model_dump()
    for role, shelf in settings.space.shelves.items():
        for name, chemical in shelf.items():
            structure: str | Path = chemical.smiles or file.path.parent / chemical.structure
            try:
                molecule = featurizer.describe(structure, role)
                weight = getattr(chemical, WEIGHT_KEY[role]) or molecule.equivalent_weight
                if weight is None and needs_cost and chemical.available:
                    raise CampaignError("Its cost needs its grams.", f"Add {WEIGHT_KEY[role]}:.")
            except CampaignError as error:
                place = file.place("space", f"{role}s", name)
                raise CampaignError(f"{name}: {error.cause}", error.hint, place) from None
            entry = {"smiles": molecule.identity, "structure": None, WEIGHT_KEY[role]: weight}
            resolved["space"][f"{role}s"][name] |= entry
    return Settings.model_validate(resolved)
