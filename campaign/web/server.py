"""The page on a socket, served by Waitress."""

import ctypes
import gc
import logging
import mimetypes
import platform
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from html import escape
from pathlib import Path

from waitress.server import create_server

from campaign.errors import CampaignError
from campaign.remedies import Field, Message, Remedy
from campaign.web.access import Access, is_loopback
from campaign.web.app import UPLOAD_BYTES, create_app
from campaign.web.services.shared import load_numerics
from campaign.web.services.uploads import Uploads
from campaign.web.services.workspace import Workspace
from campaign.web.sessions import Sessions
from campaign.web.site import Site

THREADS = 16
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def _listening_socket(host: str, port: int, is_renewed: bool) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        running = (
            "The old links and sessions are ended. If it is running already, its window shows the "
            "new link."
            if is_renewed
            else "If it is running already, use that one."
        )
        raise CampaignError(
            f"The page cannot listen on {host}, port {port} ({getattr(error, 'strerror', error)}).",
            Message(running, " Or choose another ", Field("port"), " or ", Field("host"), "."),
        ) from None
    # Many systems take their own name for a loopback address.
    if is_loopback(bound := listener.getsockname()[0]) and not is_loopback(host):
        listener.close()
        raise CampaignError(
            f"Here {host} means {bound}, which no other device can reach.",
            Message("To let them in, ", Remedy("host", "0.0.0.0"), "."),
            field="host",
        )
    return listener


def _return_freed_memory() -> None:
    """Have all threads share one heap, and keep large matrices out of it.

    Otherwise glibc lets each thread keep as much as its largest model took. Call this before any
    thread starts.
    """
    if platform.libc_ver()[0] == "glibc":
        for setting in {M_ARENA_MAX: 1, M_MMAP_THRESHOLD: 2**22, M_TRIM_THRESHOLD: 2**25}.items():
            ctypes.CDLL(None).mallopt(*setting)


def _warm_up() -> None:
    load_numerics()
    # A command hardly collects garbage, as it soon ends. A server must, but not among its imports.
    gc.freeze()
    gc.set_threshold(2000, 10, 10)


class Server:
    """The bench page for the campaigns in `folder`. It listens at once, and answers once run.

    Port 0 takes any free port. `new_token` ends the folder's links and sessions, also those of a
    server that is running. Raises CampaignError if the folder or the address cannot be used.
    """

    def __init__(self, folder: Path, host: str, port: int, *, new_token: bool = False) -> None:
        if not (host := host.strip("[] ")):
            raise CampaignError(
                Message(Field("host"), " is empty."),
                "Give an address, or leave it out.",
                field="host",
            )
        # Windows' registry may call a script plain text, and the browser would then not run it.
        for ending, media_type in STATIC_TYPES.items():
            mimetypes.add_type(media_type, ending)
        workspace, uploads = Workspace(folder), Uploads()
        self.folder, self.access = workspace.folder, Access(host, Sessions(folder, host))
        if new_token:
            self.access.sessions.renew()
        listener = _listening_socket(host, port, new_token)
        self.site = Site(workspace, uploads, self.access, listener.getsockname()[1])
        _return_freed_memory()
        self._waitress = create_server(
            create_app(self.site),
            sockets=[listener],
            threads=THREADS,
            ident="campaign",
            # Up to here the page itself refuses an upload, in words.
            max_request_body_size=4 * UPLOAD_BYTES,
        )

    @property
    def url(self) -> str:
        """The link that lets a browser in."""
        return f"{self.site.origin}/?token={self.access.sessions.token()}"

    def launch_page(self) -> str:
        """The address of a private file that leads a browser on to the link.

        The link itself would stand in the browser's command line, where other logins can read it.
        """
        page = f'<!doctype html><meta http-equiv="refresh" content="0; url={escape(self.url)}">'
        path = self.access.sessions.write_private(f"open-{self.site.port}.html", page.encode())
        return path.absolute().as_uri()

    def links_after(self, url: str) -> Iterator[str]:
        """Wait for the link to change from `url`, and yield each new one."""
        while True:
            time.sleep(1)
            if (now := self.url) != url:
                yield (url := now)

    def run(self) -> None:
        """Answer requests until Ctrl+C. It changes settings of the whole process."""
        # Large bodies are spooled to disk, and nothing but the cache may be written.
        (spool := self.site.uploads.root.with_name("spool")).mkdir(mode=0o700, exist_ok=True)
        tempfile.tempdir = str(spool)
        sys.setswitchinterval(0.0005)  # a page gets its turn often while a model is fitted
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self.site.tasks.warm_up(_warm_up)
        self._waitress.run()
