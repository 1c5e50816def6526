"""Reading and changing one mapping of the campaign file, whose keys may be in any letter case."""

from collections.abc import Mapping
from typing import Any

from campaign.spec.values import lower_case

Entry = dict[str, Any]
"""A mapping as the YAML file has it. Its values are mappings, lists and text, never numbers."""


def key_as_written(entry: Mapping[str, Any], key: str) -> str:
    """Return the entry's own spelling of a key, or the key itself if the entry lacks it."""
    return key if key in entry else next((k for k in entry if lower_case(k) == key), key)


def get(entry: Any, key: str) -> Any:
    """Return a setting's value; None if it is missing, or if `entry` is no mapping."""
    return entry.get(key_as_written(entry, key)) if isinstance(entry, dict) else None


def put(entry: Entry, key: str, value: Any) -> None:
    """Set a setting, or remove it if the value is empty."""
    if value:
        entry[key_as_written(entry, key)] = value
    else:
        entry.pop(key_as_written(entry, key), None)
