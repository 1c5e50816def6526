"""Where the page is served, and the checks on `Host` and on cross-site requests."""

import ipaddress
import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psutil
from flask import Request

from campaign.remedies import Message, Remedy
from campaign.web.sessions import Sessions

VIRTUAL_ADAPTER = re.compile(r"(?i)docker|br-|bridge|veth|vir|vbox|vm|tun|tap|wg|vpn|tailscale|zt")
"""In the names of the adapters of containers, virtual machines and VPNs, which no tablet is on."""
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
    """A server that listens on `host`, and the `sessions` of those who may use it."""

    host: str
    sessions: Sessions

    @property
    def is_on_every_network(self) -> bool:
        """Whether the host is 0.0.0.0 or ::, which listens on every address."""
        return bool((address := _address(self.host)) and address.is_unspecified)

    def answers_to(self, host_header: str) -> bool:
        """Whether a `Host` header names this computer.

        Another site's name that was pointed at this computer (DNS rebinding) does not.
        """
        name = host_name(host_header)
        if is_loopback(name) or name == self.host.lower():
            return True
        own = socket.gethostname().lower()
        return not is_loopback(self.host) and bool(_address(name) or name in (own, f"{own}.local"))

    @cached_property
    def addresses(self) -> list[str]:
        """Where other devices reach the page, the likeliest first; loopback if on no network."""
        if not self.is_on_every_network:
            return [self.host]
        if ":" in self.host:
            return _own_addresses(socket.AF_INET6) or ["::1"]
        return _own_addresses(socket.AF_INET) or ["127.0.0.1"]

    def origin(self, port: int | str) -> str:
        """Return the page's address, such as http://192.168.1.5:8642, for links and QR codes."""
        name = self.addresses[0]
        return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"

    def exposure(self, folder: Path) -> Message:
        """Warn of what listening on this host exposes. It is empty for loopback."""
        if is_loopback(self.host):
            return Message()
        where = "every network that this computer is on" if self.is_on_every_network else self.host
        text = Message(
            f"The page is open to {where}. Anyone there who has the link can read and change "
            f"every campaign in {folder}, under any name. The connection is not encrypted, so "
            "anyone who can watch that network can read the link and the data. Use it only on a "
            "network that you trust. To shut out the old link, ",
            Remedy("new-token"),
            ".",
        )
        first, *others = self.addresses
        if is_loopback(first):
            return text + " This computer is on no network now. Connect it, and start again."
        if others:
            text += f" If a tablet cannot reach {first}, put in its place: {' or '.join(others)}."
        return text


def _own_addresses(family: socket.AddressFamily) -> list[str]:
    """This computer's addresses on networks, as its adapters have them. Nothing is sent."""
    states = psutil.net_if_stats()
    found = sorted(
        (bool(VIRTUAL_ADAPTER.search(adapter)), address.is_link_local, place, str(address))
        for place, (adapter, entries) in enumerate(psutil.net_if_addrs().items())
        if adapter in states and states[adapter].isup
        for entry in entries
        # A browser takes no address with a zone, such as fe80::1%eth0.
        if entry.family == family and (address := _address(entry.address))
        if not (address.is_loopback or (address.is_link_local and address.version == 6))
    )
    return [address for *_, address in found]
