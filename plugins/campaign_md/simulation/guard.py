"""Run a command, and end it and its children once this process's standard input closes.

The job that starts this script holds the other end. So LAMMPS stops however the job
ends, even if it is killed outright, on any operating system.
"""

import contextlib
import os
import subprocess
import sys
import threading

import psutil


def _end_children_when_input_closes() -> None:
    os.read(sys.stdin.fileno(), 1)
    # Suspend them first, or a launcher could start its child between the listing and the kill.
    family: list[psutil.Process] = []
    while found := [p for p in psutil.Process().children(recursive=True) if p not in family]:
        for process in found:
            with contextlib.suppress(psutil.Error):
                process.suspend()
        family += found
    # The command itself goes last, since this script exits with it.
    for process in reversed(family):
        with contextlib.suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    command = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    threading.Thread(target=_end_children_when_input_closes, daemon=True).start()
    sys.exit(command.wait())
