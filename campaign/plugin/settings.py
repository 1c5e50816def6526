"""`YamlFile.read(path).validate(Model)`, for a model derived from Strict."""

from campaign.spec.values import Share
from campaign.yaml_file import Strict, YamlFile, invalid

__all__ = ["Share", "Strict", "YamlFile", "invalid"]
