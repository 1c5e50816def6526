"""The `campaign` command: parse, call, print."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from campaign.errors import CampaignError
from campaign.files import guarding_files
from campaign.terminal import console, printable


def run(arguments: Sequence[str]) -> int:
    """Run one command in this process and return its exit code."""
    from campaign.cli.app import root_command

    try:
        with guarding_files():
            root_command().main(list(arguments), "campaign", obj=list(arguments))
    except CampaignError as error:
        place = f"{error.place}: " if error.place else ""
        message = f"Error: {place}{error.cause}\n{error.hint}".strip()
        console(stderr=True).print(printable(message), style="red", soft_wrap=True)
        return 2
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def main() -> None:
    # The matrices are small, so more threads only spin.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Importing the numerics creates millions of objects that the collector need not revisit.
    gc.set_threshold(200_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        code = run(sys.argv[1:])
    except KeyboardInterrupt:  # before Typer is there to catch it
        code = 130
    gc.freeze()
    sys.exit(code)
