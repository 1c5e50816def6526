"""Reading and changing one mapping of the campaign file, whose keys may be in any letter case."""

from collections.abc import Mapping, Sequence
from typing import Any

from campaign.spec.values import lower_case, names_as_keys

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


def at(data: Any, *keys: str | int) -> Any:
    """Return the value that these keys and list positions lead to; None if there is none."""
    for key in keys:
        if isinstance(key, int):
            data = data[key] if isinstance(data, list) and key < len(data) else None
        else:
            data = get(data, key)
    return data


def named(data: Any, *keys: str | int) -> Entry:
    """Return the entries under these keys by name, even if the file only lists the names."""
    return dict(names_as_keys(at(data, *keys) or {}))


def put_at(data: Entry, keys: Sequence[str], value: Any) -> None:
    """As `put`, at the end of these keys. What lies on the way becomes a mapping."""
    for key in keys[:-1]:
        if not (value or get(data, key)):
            return
        if not isinstance(get(data, key), dict):
            data[key_as_written(data, key)] = named(data, key)
        data = get(data, key)
    put(data, keys[-1], value)


def members(part: Any) -> Entry:
    """Return a part's materials by name, whether it is a blend or a choice."""
    return named(part, "of") or named(part, "choose")
