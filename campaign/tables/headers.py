"""The name and the unit in a column's header, such as 'Tg (°C)'."""

import re
import unicodedata

from campaign.domain.units import is_unit, same_unit

BRACKETED = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]", re.DOTALL)
NOT_A_UNIT = re.compile(
    r"#?\d+|s\.?d\.?|std|st(d|andard)?\.? ?dev\w*|err(or)?|n|±|\+/-", re.IGNORECASE
)


def name_key(name: str) -> str:
    """A name without its case, blanks, dots, hyphens and underscores, for comparing names."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_.\-]+", "", folded) or folded


def _with_ascii_signs(header: str) -> str:
    """With the brackets and unit signs of East Asian keyboards as the usual ones."""
    return header.translate(str.maketrans("（）［］％／", "()[]%/")).replace("℃", "°C")


def unit_after_name(header: str, name: str, unit: str) -> str | None:
    """The unit that follows `name` in a header ('' for none), or None if it is not that name."""
    key = name_key(name)
    if name_key(header) == key:
        return ""
    header = _with_ascii_signs(header[:300])
    if (found := BRACKETED.fullmatch(header)) and name_key(found[1]) == key:
        return None if NOT_A_UNIT.fullmatch(unit := found[2].strip()) and unit != "N" else unit
    for gap in re.finditer(r"\s+in\s+|[\s_/,]+|(?=[%°])", header):
        rest = header[gap.end() :]
        if name_key(header[: gap.start()]) == key and (is_unit(rest) or same_unit(rest, unit)):
            return rest
    return None


def header_unit(header: str) -> str:
    """The known unit that a header ends in, if any."""
    last = re.split(r"[\s_(\[]", _with_ascii_signs(header).rstrip(" )]"))[-1]
    return last if last != header and is_unit(last) else ""
