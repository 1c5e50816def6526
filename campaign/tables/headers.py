"""The name and the unit in a column's header, such as 'Tg (°C)'."""

import re
import unicodedata

from campaign.domain.units import is_unit, same_unit

BRACKETED = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]", re.DOTALL)
"""A header that ends in brackets. Its groups are the text before them and in them."""
MOLAR_MASS = re.compile(r"M\.?[Ww]\.?|m\.?w\.?")
"""'hardener MW' is a molecular weight. Only 'mW', with just this case, is milliwatts."""
NOT_A_UNIT = re.compile(
    r"#?\d+|s\.?d\.?|std|st(d|andard)?\.? ?dev\w*|err(or)?|n|±|\+/-", re.IGNORECASE
)
"""What brackets after a name may hold instead: a specimen's number, a scatter or a count."""


def name_key(name: str) -> str:
    """A name without its case, blanks, dots, hyphens and underscores, for comparing names."""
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


def header_unit(header: str) -> str:
    """The known unit that a header ends in, such as 'g' in 'IPDA (g)'; empty if there is none."""
    last = re.split(r"[\s_(\[]", _with_ascii_signs(header).rstrip(" )]"))[-1]
    return last if last != header and _is_unit_in_header(last) else ""
