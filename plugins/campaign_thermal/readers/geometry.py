"""Whether an export's storage modulus is E′ or G′. In a rubber, E′ is three times G′."""

import re

from campaign_thermal.readers.signals import PRIMES
from campaign_thermal.settings import ModulusKind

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


def stated_modulus_kind(text: str) -> ModulusKind | None:
    """The kind that an export's headers and lines of text name; None if they name both or neither.

    A column's symbol counts before any words, since a header may list clamps that were not used.
    """
    text = text.translate(PRIMES)
    for shear, tensile in ((_SHEAR_SYMBOL, _TENSILE_SYMBOL), (_SHEAR_WORDS, _TENSILE_WORDS)):
        says_shear, says_tensile = bool(shear.search(text)), bool(tensile.search(text))
        if says_shear != says_tensile:
            return "shear" if says_shear else "tensile"
    return None
