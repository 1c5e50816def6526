"""Results that are slow to compute and safe to delete."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from campaign.version import VERSION


class Cache:
    """JSON values under JSON keys, in the user's cache folder or in CAMPAIGN_CACHE.

    `name` is this cache's own subfolder, which is `folder`. Each release has its own entries.
    A damaged entry is a miss, and a folder that cannot be written only costs time.
    """

    def __init__(self, name: str) -> None:
        from platformdirs import user_cache_dir

        self.folder = Path(os.environ.get("CAMPAIGN_CACHE") or user_cache_dir("campaign")) / name

    def _path(self, key: Any) -> Path:
        return self.folder / hashlib.sha256(json.dumps([VERSION, key]).encode()).hexdigest()

    def get(self, key: Any) -> Any:
        """The value stored under `key`, or None if there is none."""
        with suppress(OSError, ValueError):
            return json.loads(self._path(key).read_bytes())
        return None

    def put(self, key: Any, value: Any) -> None:
        """Store `value` in place of any other under `key`, if the folder can be written."""
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            self._path(key).write_text(json.dumps(value), encoding="ascii")

    def remember(self, key: Any, compute: Callable[[], Any]) -> Any:
        """The value under `key`. If there is none, what `compute` returns is stored first."""
        if (value := self.get(key)) is None:
            value = compute()
            self.put(key, value)
        return value
