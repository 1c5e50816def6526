"""A plugin's own YAML file: `YamlFile.read(path).validate(Model)`, with a Strict model."""

from campaign.bad_values import refusal_of
from campaign.spec.values import Share
from campaign.yaml_file import Strict, YamlFile, invalid

__all__ = ["Share", "Strict", "YamlFile", "invalid", "refusal_of"]
