"""serve: the bench page."""

import json
import sys
import webbrowser
from pathlib import Path
from threading import Thread
from typing import Annotated

from typer import Argument, Option

from campaign.options import JsonOption
from campaign.terminal import say, warn


def _show_link(heading: str, url: str, *, has_code: bool) -> None:
    say(f"{heading}\n\n  {url}\n")
    if has_code and sys.stdout.isatty():
        import segno

        segno.make(url).terminal(compact=True, border=2)


def serve(
    folder: Annotated[Path, Argument(help="The folder that holds the campaigns.")] = Path(),
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8642,
    host: Annotated[
        str, Option("--host", metavar="ADDRESS", help="0.0.0.0 lets the network's tablets in.")
    ] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    new_token: Annotated[
        bool,
        Option("--new-token", help="End the old link and all sessions, even of a running page."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Open the bench page: every campaign of a folder, in a browser.

    It works on the same files as the commands, at the same time. Only this computer can reach it,
    unless --host says otherwise, and only with the link that it prints.
    """
    from campaign.web.server import Server

    server = Server(folder, host, port, new_token=new_token)
    url = server.url
    if exposure := server.access.exposure(server.folder):
        warn(exposure)
    if as_json:
        print(json.dumps({"url": url}), flush=True)
    else:
        _show_link(f"The bench page for {server.folder} is at", url, has_code=bool(exposure))
        say("Keep this window open. Ctrl+C stops it.")

    def show_new_links() -> None:
        for link in server.links_after(url):
            if as_json:
                warn(f"The old link was ended. The page is now at {link}")
            else:
                _show_link(
                    "The old link was ended. The page is now at", link, has_code=bool(exposure)
                )

    Thread(target=show_new_links, daemon=True).start()
    if not (no_browser or as_json):
        Thread(target=webbrowser.open, args=[server.launch_page()], daemon=True).start()
    server.run()
