"""Who may use the page: the token, and the checks on `Host` and on cross-site requests."""

import hashlib
import ipaddress
import os
import re
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from flask import Request

from campaign.cache import Cache
from campaign.files import writing

TOKEN = re.compile(r"[\w-]{32}", re.ASCII)
HOST_HEADER = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


def folder_key(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]


def stored_token(folder: Path, *, renew: bool = False) -> str:
    """The folder's token. It is kept in the user's cache, as the folder may be shared or synced."""
    path = Cache("tokens").folder / folder_key(folder)
    with suppress(OSError, ValueError):
        if not renew and TOKEN.fullmatch(token := path.read_text(encoding="ascii")):
            return token
    with writing(path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(token := secrets.token_urlsafe(24), encoding="ascii")
    return token


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(name)
    return None


def is_loopback(name: str) -> bool:
    return address.is_loopback if (address := _address(name)) else name == "localhost"


def host_name(header: str) -> str:
    """A `Host` header without its port and brackets; empty if it is malformed."""
    return found[1] or found[2] if (found := HOST_HEADER.fullmatch(header.lower())) else ""


def is_cross_site(request: Request) -> bool:
    """Browsers say so in `Sec-Fetch-Site`, or else in `Origin`. Other clients send neither."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.lower().partition("://")[2] != request.host.lower()


@dataclass(frozen=True)
class Access:
    """`host` is what the server listens on. Cookies ignore ports, so each folder names its own."""

    host: str
    token: str
    cookie: str

    @property
    def is_everywhere(self) -> bool:
        return bool((address := _address(self.host)) and address.is_unspecified)

    def admits(self, token: str | None) -> bool:
        return secrets.compare_digest((token or "").encode(errors="replace"), self.token.encode())

    def knows(self, host_header: str) -> bool:
        """Another site's name that was pointed at this computer is not ours."""
        name = host_name(host_header)
        if is_loopback(name) or name == self.host.lower():
            return True
        own = socket.gethostname().lower()
        return not is_loopback(self.host) and bool(_address(name) or name in (own, f"{own}.local"))

    def origin(self, port: int | str) -> str:
        """By which another device, if any may, reaches the page."""
        name = _own_address() if self.is_everywhere else self.host
        return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"

    def exposure(self, folder: Path) -> str:
        """What the user must know about listening on this host; empty for loopback."""
        if is_loopback(self.host):
            return ""
        where = "every network that this computer is on" if self.is_everywhere else self.host
        return (
            f"The page is open to {where}. Anyone there who has the link can read and change "
            f"every campaign in {folder}, under any name. The connection is not encrypted, so "
            "anyone who can watch that network can read the link and the data. Use it only on a "
            "network that you trust. --new-token shuts out the old link."
        )


def _own_address() -> str:
    name = socket.gethostname()
    with suppress(OSError):
        return next((a for a in socket.gethostbyname_ex(name)[2] if not is_loopback(a)), name)
    return name
