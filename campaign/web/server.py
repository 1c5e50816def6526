"""The page on a socket, served by Waitress."""

import gc
import logging
import mimetypes
import socket
import sys
import tempfile
from pathlib import Path

from waitress.server import create_server

from campaign.api.shared import load_numerics
from campaign.api.uploads import Uploads
from campaign.api.workspace import Workspace
from campaign.errors import CampaignError
from campaign.web.access import Access, folder_key, stored_token
from campaign.web.app import UPLOAD_BYTES, create_app
from campaign.web.site import Site

THREADS = 16
STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def _listening_socket(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise CampaignError(
            f"The page cannot listen on {host}, port {port} ({getattr(error, 'strerror', error)}).",
            "If it is running already, use that one. Or choose another --port or --host.",
        ) from None


def _warm_up() -> None:
    load_numerics()
    # A command hardly collects garbage, as it soon ends. A server must, but not among its imports.
    gc.freeze()
    gc.set_threshold(2000, 10, 10)


class Server:
    """The bench page for the campaigns in `folder`. It listens at once, and answers once run.

    Port 0 takes any free port. `url` is the link that lets a browser in, and `new_token` shuts out
    earlier links. Raises CampaignError if the folder or the address cannot be used.
    """

    def __init__(self, folder: Path, host: str, port: int, *, new_token: bool = False) -> None:
        if not (host := host.strip("[] ")):
            raise CampaignError("--host is empty.", "Give an address, or leave it out.")
        # Windows' registry may call a script plain text, and the browser would then not run it.
        for ending, media_type in STATIC_TYPES.items():
            mimetypes.add_type(media_type, ending)
        workspace, uploads = Workspace(folder), Uploads()
        self.folder, listener = workspace.folder, _listening_socket(host, port)
        token = stored_token(folder, renew=new_token)
        self.access = Access(host, token, f"campaign-{folder_key(folder)}")
        self.site = Site(workspace, uploads, self.access, listener.getsockname()[1])
        self.url = f"{self.site.origin}/?token={token}"
        self._waitress = create_server(
            create_app(self.site),
            sockets=[listener],
            threads=THREADS,
            ident="campaign",
            # Up to here the page itself refuses an upload, in words.
            max_request_body_size=4 * UPLOAD_BYTES,
        )

    def run(self) -> None:
        """Answer requests until Ctrl+C. It changes settings of the whole process."""
        # Large bodies are spooled to disk, and nothing but the cache may be written.
        (spool := self.site.uploads.root.with_name("spool")).mkdir(mode=0o700, exist_ok=True)
        tempfile.tempdir = str(spool)
        sys.setswitchinterval(0.0005)  # a page gets its turn often while a model is fitted
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self.site.tasks.warm_up(_warm_up)
        self._waitress.run()
