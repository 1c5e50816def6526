"""The `campaign` command: parse, call, print."""

import errno
import gc
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence

from campaign.errors import CampaignError
from campaign.files import guarding_files, on_windows
from campaign.remedies import Field
from campaign.terminal import console, printable


def _in_words(error: CampaignError, arguments: Sequence[str]) -> str:
    """The error as it is printed. Its field is named as an option if it was typed as one."""
    option = Field(error.field)
    is_typed = error.field and str(option) in (word.partition("=")[0] for word in arguments)
    places = [error.place, option if is_typed and option not in error.cause.pieces else None]
    start = "".join(f"{place}: " for place in dict.fromkeys(map(str, filter(None, places))))
    return f"Error: {start}{error.cause}\n{error.hint}".strip()


def _report(error: CampaignError, arguments: Sequence[str]) -> int:
    """Print an error, and return the exit code for it."""
    console(stderr=True).print(printable(_in_words(error, arguments)), style="red", soft_wrap=True)
    return 2


def _incomplete_output(error: OSError) -> CampaignError:
    return CampaignError(
        f"The output cannot be written ({error.strerror}), so it is incomplete.",
        "Make room on the disk, or send it elsewhere. What the command recorded stays recorded.",
        error.filename,
    )


def run(arguments: Sequence[str]) -> int:
    """Run one command in this process and return its exit code."""
    from campaign.cli.app import root_command

    try:
        with guarding_files():
            root_command().main(list(arguments), "campaign", obj=list(arguments))
    except CampaignError as error:
        return _report(error, arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def _prepare_streams() -> None:
    """Let standard output and error take any letter, and let no output be lost unnoticed."""
    if isinstance(raw := getattr(sys.stdout, "buffer", None), io.FileIO):
        # Under PYTHONUNBUFFERED, Python drops what a filling disk does not take at once.
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(raw), sys.stdout.encoding, line_buffering=True
        )
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        # On Windows a file or a pipe gets the local code page, which may lack α, Δ and ≥.
        if on_windows() and not stream.isatty() and not os.environ.get("PYTHONIOENCODING"):
            stream.reconfigure(encoding="utf-8")
        stream.reconfigure(errors="replace")


def _hide_torch_notice() -> None:
    """Torch 2.15 objects to a call that GPyTorch makes on import, which no user can mend."""
    start = "`torch.jit.script` is"
    warnings.filterwarnings("ignore", re.escape(start), FutureWarning)
    os.environ.setdefault("PYTHONWARNINGS", f"ignore:{start}:FutureWarning")  # for workers


def _is_closed_pipe(error: OSError) -> bool:
    """Whether the program that read our output has ended. Windows reports that as EINVAL."""
    if on_windows() and error.errno == errno.EINVAL:
        return error.filename is None and not sys.stdout.isatty()
    return isinstance(error, BrokenPipeError)


def main() -> None:
    """Run the command in `sys.argv` and exit: 0 if it is done, 2 if refused, 130 on Ctrl+C."""
    # The matrices are small, so more threads only spin.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Importing the numerics creates millions of objects that the collector need not revisit.
    gc.set_threshold(200_000, 50, 100)
    _prepare_streams()
    _hide_torch_notice()
    try:
        code = run(sys.argv[1:])
        print(end="", flush=True)  # so that a closed pipe is met here, and not at exit
    except KeyboardInterrupt:  # before Typer is there to catch it
        code = 130
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if not (is_full or _is_closed_pipe(error)):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = _report(_incomplete_output(error), []) if is_full else 1
    gc.freeze()
    sys.exit(code)
