"""Whether an export's storage modulus is E′ or G′. In a rubber, E′ is three times G′."""

import re
from pathlib import Path
from typing import Literal

from campaign.plugin.tables import WORKBOOKS, read_bytes, read_sheets

ModulusKind = Literal["tensile", "shear"]

_HEAD_BYTES = 50_000
_HEAD_ROWS = 300
# The lookbehinds pass over a unit's or a word's last letter, and a quoted cell.
_SHEAR_SYMBOL = re.compile(r"(?<![\w/'])G ?'")
_TENSILE_SYMBOL = re.compile(r"(?<![\w/'])E ?'")
_SHEAR_WORDS = re.compile(
    r"torsion|shear[ _]?(storage|modul|sandwich|stress|strain)|parallel[ -]plate|\btorque\b",
    re.IGNORECASE,
)
_TENSILE_WORDS = re.compile(
    r"\btensi(on|le)\b|cantilever|bending|flexural|extensional|compression", re.IGNORECASE
)


def stated_modulus_kind(path: Path) -> ModulusKind:
    """Shear if the export's headers or its geometry say that alone; else tensile, as in most DMA.

    The column's symbol counts before the words, since a header may list clamps that were not used.
    """
    head = _head_of(path)
    for shear, tensile in ((_SHEAR_SYMBOL, _TENSILE_SYMBOL), (_SHEAR_WORDS, _TENSILE_WORDS)):
        says_shear, says_tensile = bool(shear.search(head)), bool(tensile.search(head))
        if says_shear != says_tensile:
            return "shear" if says_shear else "tensile"
    return "tensile"


def _head_of(path: Path) -> str:
    """The start of the file as text, with every kind of prime as an apostrophe."""
    if path.suffix.lower() in WORKBOOKS:
        rows = (row for sheet in read_sheets(path) for row in sheet.rows[:_HEAD_ROWS])
        text = "\t".join(cell for row in rows for cell in row if isinstance(cell, str))
    else:
        # Not `read_text`: settling the encoding of a large export once more would be slow.
        head = read_bytes(path)[:_HEAD_BYTES]
        text = head.decode("utf-16" if b"\0" in head else "utf-8", "replace")
        if text.count("\ufffd") and b"\0" not in head:
            text = head.decode("cp1252", "replace")
    return re.sub("[′’´`]", "'", text)
