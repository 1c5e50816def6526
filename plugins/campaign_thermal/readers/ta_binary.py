"""The binary files of TA's Q series (`.001`, `.002` and so on), as the sheet of their text export.

A UTF-16 header ends in a form feed. One byte then repeats the number of signals, and rows of
little-endian 32-bit floats follow, up to one whose time is -100. No specification is published:
this was worked out from one run, and checked against the text export of the same run.
"""

import re
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError
from campaign.plugin.tables import Cell, Sheet, read_bytes

START = "\ufeffCLOSED".encode("utf-16-le")
HEADER_END = "\n\f".encode("utf-16-le")
LAST_TIME = -100


def read_ta_binary(path: Path) -> Sheet | None:
    """The file as the sheet that its text export would be; None if it is not of this kind.

    Raises CampaignError if it is of this kind, but cut short or inconsistent.
    """
    if not re.fullmatch(r"\.\d{3}", path.suffix):
        return None
    head, found, body = read_bytes(path).partition(HEADER_END)
    if not (found and head.startswith(START)):
        return None
    lines = head.decode("utf-16", errors="replace").splitlines()
    count = sum(bool(re.match(r"Sig\d+ ", line)) for line in lines)
    hint = "Export the run as text from Universal Analysis."
    if not body or not count or body[0] != count:
        raise CampaignError("The binary file's header does not match its numbers.", hint, path)
    numbers = np.frombuffer(body, "<f4", (len(body) - 1) // (4 * count) * count, offset=1)
    table = numbers.reshape(-1, count)
    if not (is_last := table[:, 0] == LAST_TIME).any():
        raise CampaignError("The file is cut short.", "Copy the whole file again.", path)
    rows: list[list[Cell]] = [[*line.split(" ", 1)] for line in [*lines, "StartOfData"]]
    return Sheet(path, "run", rows + table[: is_last.argmax()].tolist(), "\t")
