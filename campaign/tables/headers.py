"""The name and the unit in a column's header, such as 'Tg (°C)'."""

import re
import unicodedata

from campaign.domain.units import is_unit, same_unit

IN_BRACKETS = r"\s*[(\[]((?:[^()\[\]]|\([^()\[\]]*\))*)[)\]]"
"""Brackets, which may hold one more pair, as in 'k (W/(m·K))'."""
BRACKETED = re.compile(f"(.*?){IN_BRACKETS}", re.DOTALL)
"""A header that ends in brackets. Its groups are the text before them and in them."""
MOLAR_MASS = re.compile(r"M\.?[Ww]\.?|m\.?w\.?")
"""'hardener MW' is a molecular weight. Only 'mW', with just this case, is milliwatts."""
NOT_A_UNIT = re.compile(
    r"#?\d+|s\.?d\.?|std|st(d|andard)?\.? ?dev\w*|err(or)?|n|±|\+/-", re.IGNORECASE
)
"""What brackets after a name may hold instead: a specimen's number, a scatter or a count."""


def name_key(name: str) -> str:
    """A `name` without its case, blanks, dots, hyphens and underscores, for comparing names."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_.\-]+", "", folded) or folded


def _with_ascii_signs(header: str) -> str:
    """With the brackets and unit signs of East Asian keyboards as the usual ones."""
    return header.translate(str.maketrans("（）［］％／", "()[]%/")).replace("℃", "°C")


def _is_unit_in_header(text: str) -> bool:
    return is_unit(text) and not MOLAR_MASS.fullmatch(text)


def unit_after_name(header: str, name: str, expected_unit: str) -> str | None:
    """The unit that follows `name` in a header: '' for none, and None if it is another name.

    Without brackets, it must be a known unit or the expected one.
    """
    key = name_key(name)
    if name_key(header) == key:
        return ""
    header = _with_ascii_signs(header[:300])
    if (found := BRACKETED.fullmatch(header)) and name_key(found[1]) == key:
        unit = found[2].strip()
        if MOLAR_MASS.fullmatch(unit) and not same_unit(unit, expected_unit):
            return None
        return None if NOT_A_UNIT.fullmatch(unit) and unit != "N" else unit  # N is newtons
    for gap in re.finditer(r"\s+in\s+|[\s_/,]+|(?=[%°])", header):
        rest = header[gap.end() :]
        if name_key(header[: gap.start()]) == key and (
            _is_unit_in_header(rest) or same_unit(rest, expected_unit)
        ):
            return rest
    return None


def names_in(header: str) -> set[str]:
    """The keys of the names that a header can be: itself, and what stands before a unit."""
    header = _with_ascii_signs(header[:300]).rstrip(": ")
    return {name_key(header), name_key(split_header(header)[0]), name_key(_unbracketed(header))}


def _unbracketed(header: str) -> str:
    return found[1] if (found := BRACKETED.fullmatch(header)) else header


def split_header(header: str) -> tuple[str, str]:
    """A header's name and its known unit: 'IPDA (g)' as ('IPDA', 'g'), or 'Tg (K) 2' as
    ('Tg 2', 'K'). With no such unit it comes back whole."""
    text = _with_ascii_signs(header[:300])
    for found in re.finditer(IN_BRACKETS, text):
        if found.start() and _is_unit_in_header(found[1].strip()):
            return text[: found.start()] + text[found.end() :], found[1].strip()
    for gap in re.finditer(r"\s+in\s+|[\s_,/]+|(?=[%°])", text):
        if gap.start() and _is_unit_in_header(text[gap.end() :]):
            return text[: gap.start()], text[gap.end() :]
    return header, ""


def header_unit(header: str) -> str:
    """The known unit in a header, such as 'g' in 'IPDA (g)'; empty if there is none."""
    return split_header(header)[1]


def sure_unit(header: str) -> str:
    """As `header_unit`, but a bare letter, as in 'resin C' or 'shore_D', is part of the name."""
    unit = header_unit(header)
    return "" if len(unit) == 1 and unit.isalpha() and header.endswith(unit) else unit
