"""Command options that the core and the plugins spell alike."""

from pathlib import Path
from typing import Annotated

from typer import Option

JsonOption = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
HtmlOption = Annotated[
    Path | None, Option("--html", metavar="FILE", help="Also write a page with the plots.")
]
WorkersOption = Annotated[
    int | None, Option("--workers", min=1, help="How many cores to use (default: all).")
]
SchedulerOption = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]
