"""`YamlFile.read(path).validate(Model)`, for a model derived from Strict."""

from campaign.yaml_file import Strict, YamlFile, invalid

__all__ = ["Strict", "YamlFile", "invalid"]
