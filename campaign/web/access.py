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
    """Return a short hash of a folder's real path, which names its token and its cookie."""
    return hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]


def stored_token(folder: Path, *, renew: bool = False) -> str:
    """Return the folder's secret token, making one if there is none or if `renew` is set.

    It is kept in the user's cache, because the folder itself may be shared or synced.
    """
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
    """Whether a host name or address reaches only this computer."""
    return address.is_loopback if (address := _address(name)) else name == "localhost"


def host_name(header: str) -> str:
    """Strip a `Host` header of its port and brackets. A malformed one gives ''."""
    if not (found := HOST_HEADER.fullmatch(header.lower())):
        return ""
    ipv6_address, name = found.groups()
    return ipv6_address or name


def is_cross_site(request: Request) -> bool:
    """Whether a browser says that another site made this request.

    It says so in `Sec-Fetch-Site`, or else in `Origin`. Other clients send neither, and pass.
    """
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.lower().partition("://")[2] != request.host.lower()


@dataclass(frozen=True)
class Access:
    """Who may use a server that listens on `host`: those who have its `token`.

    A browser keeps the token in the `cookie` of this name. Cookies ignore ports, so each folder has
    its own.
    """

    host: str
    token: str
    cookie: str

    @property
    def is_on_every_network(self) -> bool:
        """Whether the host is 0.0.0.0 or ::, which listens on every address."""
        return bool((address := _address(self.host)) and address.is_unspecified)

    def accepts_token(self, token: str | None) -> bool:
        """Whether this is the right token. The comparison takes constant time."""
        return secrets.compare_digest((token or "").encode(errors="replace"), self.token.encode())

    def answers_to(self, host_header: str) -> bool:
        """Whether a `Host` header names this computer.

        Another site's name that was pointed at this computer (DNS rebinding) does not.
        """
        name = host_name(host_header)
        if is_loopback(name) or name == self.host.lower():
            return True
        own = socket.gethostname().lower()
        return not is_loopback(self.host) and bool(_address(name) or name in (own, f"{own}.local"))

    def origin(self, port: int | str) -> str:
        """Return the page's address, such as http://192.168.1.5:8642, for links and QR codes."""
        name = _own_address() if self.is_on_every_network else self.host
        return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"

    def exposure(self, folder: Path) -> str:
        """Warn of what listening on this host exposes. It is '' for loopback."""
        if is_loopback(self.host):
            return ""
        where = "every network that this computer is on" if self.is_on_every_network else self.host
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
