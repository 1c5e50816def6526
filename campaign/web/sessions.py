"""The token in the page's link, and the sessions that browsers get for it.

Both derive from one secret for each folder. It is kept in the user's cache, because the folder may
be shared or synced, and is read for each request, so that a new one shuts running servers too.
"""

import hashlib
import hmac
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from campaign.cache import Cache
from campaign.files import writing

SESSION_S = 12 * 3600
_SECRET_BYTES = 32


class Sessions:
    """Who is let in to the page for the campaigns in `folder`, served on `host`.

    Each host has its own token and sessions, so that what crosses a network opens nothing else.
    A browser sends a cookie to every port of a host. So a session is not the token, lasts for
    SESSION_S, and holds only from the address that it was given to.
    """

    def __init__(self, folder: Path, host: str) -> None:
        key = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
        self._home, self._host = Cache("access").folder / key, host.lower()
        self.cookie = f"campaign-{key}-{hashlib.sha256(host.encode()).hexdigest()[:4]}"
        """The name of the cookie that holds a session."""

    def write_private(self, name: str, content: bytes) -> Path:
        """Write a file that no other login can read, whole or not at all, and return its path."""
        path, draft = self._home / name, self._home / f"{secrets.token_hex(8)}.tmp"
        with writing(path):
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.touch(mode=0o600)
            draft.write_bytes(content)
            return draft.replace(path)

    def _derived(self, *purpose: str) -> str:
        """A code that only the folder's secret gives; empty if there is no secret."""
        with suppress(OSError):
            if len(secret := (self._home / "secret").read_bytes()) == _SECRET_BYTES:
                return hmac.new(secret, ascii((self._host, purpose)).encode(), "sha256").hexdigest()
        return ""

    def renew(self) -> None:
        """End every link and session of this folder, on any host and in any running server."""
        self.write_private("secret", secrets.token_bytes(_SECRET_BYTES))

    def token(self) -> str:
        """The token for the link. It lasts over restarts, until `renew`."""
        if not self._derived("token"):
            self.renew()
        return self._derived("token")[:32]

    def accepts_token(self, offered: str) -> bool:
        """Whether this is the token. The comparison takes constant time."""
        token = self._derived("token")[:32].encode()
        return bool(token) and secrets.compare_digest(offered.encode(errors="replace"), token)

    def _record(self, session: str, client: str) -> Path:
        """The empty file that stands for a session. Its time says when that began."""
        return self._home / f"{self._derived('session', session, client)}.session"

    @staticmethod
    def _is_current(record: Path) -> bool:
        with suppress(OSError):
            return abs(time.time() - record.stat().st_mtime) < SESSION_S
        return False

    def begin(self, client: str) -> str:
        """Start a session for the browser at the address `client`, and return its value."""
        for record in self._home.glob("*.session"):
            if not self._is_current(record):
                with suppress(OSError):
                    record.unlink()
        session = secrets.token_urlsafe(24)
        self.write_private(self._record(session, client).name, b"")
        return session

    def admits(self, session: str, client: str) -> bool:
        """Whether this session was given to the address `client`, and has not ended."""
        record = self._record(session, client)
        return record.name != ".session" and self._is_current(record)

    def end(self, session: str, client: str) -> None:
        """End a session, also for whoever has a copy of its cookie."""
        with writing(record := self._record(session, client)):
            record.unlink(missing_ok=True)
