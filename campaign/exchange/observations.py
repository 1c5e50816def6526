"""The one reading of a written result, whether it is typed or stands in a table's cell."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from campaign.domain import Observation, Outcome
from campaign.domain.observation import UNMEASURABLE, Sign
from campaign.domain.units import convert_difference, is_unit, quantity, same_unit
from campaign.errors import CampaignError
from campaign.exchange.typed import known_name, number_and_unit, number_in, time_in_seconds
from campaign.remedies import IN_CAMPAIGN_FILE, Message
from campaign.tables import GAPS, cell_text, decimal_mark, looks_numeric, split_unit
from campaign.tables.cells import Shown

LONGEST_RESULT = 2000  # characters
SIGNS: dict[str, Sign] = {">": ">", "≥": ">", "＞": ">", "<": "<", "≤": "<", "＜": "<"}
LIMIT = re.compile(rf"\s*([{''.join(SIGNS)}])=?\s*(\S.*)", re.DOTALL)
BETWEEN_SPECIMENS = re.compile(r"(?:[;\n]|,\s(?![nN] ?=)|\s/\s)(?![^()\[\]]*[)\]])")
TWO_OR_ONE = re.compile(r"(\d+), (\d+)(\D*)")
PLUS_MINUS = re.compile(r"±|\+/?[-−]")
# Brackets that follow a slash, as in W/(m·K), belong to the unit.
ASIDE = re.compile(r"(?<![/·*])[(\[]([^()\[\]]*)[)\]]")
COUNT = re.compile(r"[,;]? ?\bn ?= ?([1-9]\d{0,3})\b[,;]?", re.IGNORECASE)
SD_PREFIX = re.compile(r"^(?:±|\+/-|s\.?d\.? ?[=:]?) *", re.IGNORECASE)
FACTOR = re.compile(r"[x×*·] ?\d|e[-+]?\d|10(\^|[⁻⁰¹²³⁴-⁹])", re.IGNORECASE)
GAP = "  "  # one blank could join two numbers as thousands
HOW_TO_WRITE = (
    'Write it like 130.8. A limit is written like ">240", and a test that could not be run as '
    "unmeasurable."
)


def split_sign(value: Any) -> tuple[Sign, Any]:
    """'>240' as ('>', '240')."""
    found = LIMIT.fullmatch(value) if isinstance(value, str) else None
    return (SIGNS[found[1]], found[2]) if found else ("", value)


def with_sign(sign: str, text: str) -> str:
    """The text with the sign of a limit before each of its specimens that has none."""
    pieces = (each.strip() for each in BETWEEN_SPECIMENS.split(text))
    return "; ".join(each if LIMIT.fullmatch(each) else sign + each for each in pieces if each)


def is_unmeasurable(value: Any) -> bool:
    """Whether a typed value or a cell says that the test could not be run."""
    return isinstance(value, str) and value.strip().casefold() in (UNMEASURABLE, "not measurable")


def _is_gap(outcome: Outcome, cell: Any) -> bool:
    word = cell.strip().lstrip("'").casefold() if isinstance(cell, str) else None
    return word in GAPS and word not in map(str.casefold, outcome.levels)


def _ratings(name: str, outcome: Outcome, value: Any) -> Observation:
    """One level, or several with semicolons between them. Each may have a remark in brackets."""
    text, levels = cell_text(value), {level.casefold(): level for level in outcome.levels}
    words = [text] if text.casefold() in levels else [word.strip() for word in text.split(";")]
    remarks = [word for word in words if word.casefold() not in levels]
    words = [ASIDE.sub("", word).strip() if word in remarks else word for word in words]
    for word in (word for word in words if word.casefold() not in levels):
        listed = f"Give one of its levels: {', '.join(outcome.levels)}."
        if LIMIT.fullmatch(word):
            raise CampaignError(f"{name} is a rating, so '{word}' cannot be a limit on it.", listed)
        raise CampaignError(
            f"'{word}' is not a level of {name}.", f"{listed} Or add it to levels:."
        )
    return Observation(ratings=[levels[word.casefold()] for word in words], remarks=remarks)


def _in_outcomes_unit(
    outcome: Outcome, number: float, unit: str, column_unit: str, sd: float | None = None
) -> Observation:
    """A number in `unit`, converted. With no declared unit it stays, and keeps its own."""
    if unit and not is_unit(unit) and not same_unit(unit, outcome.unit or column_unit):
        raise CampaignError(
            f"'{unit[:40]}' is not {outcome.unit or 'a known unit'}.",
            f"Give the value in {outcome.unit or 'the unit that the campaign file declares'}. "
            "A remark goes in brackets, as in 21.7 (CF).",
        )
    wanted = outcome.unit or column_unit or unit
    return Observation(
        [number_in(number, wanted, given=unit)],
        sd=sd and convert_difference(sd, unit, wanted),
        given_unit="" if outcome.unit else wanted,
    )


def _is_unit_aside(aside: str, expected: str) -> bool:
    """Whether brackets hold a unit. Capitals such as (C) or (F) are more often a failure mode."""
    is_alike = quantity(aside) == quantity(expected)
    is_known = is_unit(aside) and (is_alike or not aside.isupper())
    return is_known or same_unit(aside, expected)


def _specimen(
    outcome: Outcome, text: str, column_unit: str, decimal: str | None
) -> tuple[Observation, str]:
    """One number with its sign, scatter, count and remark, and the unit that is written with it."""
    sign, rest = split_sign(text)
    expected = column_unit or outcome.unit
    count, remarks, asides = None, [], []
    if counted := COUNT.search(rest):
        count, rest = int(counted[1]), COUNT.sub(GAP, rest)
    if not same_unit(split_unit(rest)[1], expected):  # a unit may have brackets: Pa·m^(1/2)
        asides, rest = [each.strip() for each in ASIDE.findall(rest)], ASIDE.sub(GAP, rest)
    mean, *scatters = (each.strip() for each in PLUS_MINUS.split(rest))
    if not any(map(str.isdigit, mean)) or text.startswith(("(", "[")):
        raise CampaignError(f"'{text[:40]}' is not a number.", HOW_TO_WRITE)
    digits, own_unit = split_unit(mean)
    for aside in filter(None, asides):
        sd_digits, sd_unit = split_unit(sd_text := SD_PREFIX.sub("", aside))
        if looks_numeric(sd_digits) and (not sd_unit or same_unit(sd_unit, own_unit or expected)):
            if aside.isdecimal() and not digits.replace(",", "").isdecimal() and not count:
                raise CampaignError(
                    f"In '{text[:40]}', {aside} could be a standard deviation or a count.",
                    f"Write {digits} ± {aside}, or {digits} (n={aside}).",
                )
            scatters.append(sd_text)
        elif FACTOR.match(aside):
            raise CampaignError(f"'{text[:40]}' has a factor in brackets.", "Multiply it out.")
        elif not own_unit and _is_unit_aside(aside, expected):
            mean, own_unit = f"{mean} {aside}", aside
        else:
            remarks = [" ".join(text.split())]
    if len(scatters) > 1 or (scatters and (sign or scatters[0].startswith(("-", "−")))):
        raise CampaignError(
            f"'{text[:40]}' is not a mean with its standard deviation.", "Write it like 21.4 ± 0.8."
        )
    sd_unit = split_unit(scatters[0])[1] if scatters else ""
    is_relative = sd_unit == "%" and "%" not in (own_unit or expected or "%")
    written = own_unit or ("" if is_relative else sd_unit)
    decimal = decimal_mark([mean, *scatters]) or decimal
    number, unit = number_and_unit(mean, expected if own_unit else written or expected, decimal)
    sd = None
    if is_relative:
        sd = abs(number) * number_in(scatters[0], "share", decimal)
    elif scatters:
        sd, sd_unit = number_and_unit(scatters[0], written or expected, decimal)
        sd = convert_difference(sd, sd_unit, unit)
    found = _in_outcomes_unit(outcome, number, unit, column_unit, sd)
    if count and sd is None:  # a mean without its scatter can only count as one specimen
        remarks = [" ".join(text.split())]
        count = None
    found = replace(found, signs=[sign] if sign else [], count=count, remarks=remarks)
    return found, unit if written else ""


def _specimens(outcome: Outcome, cell: Any, unit: str, decimal: str | None) -> list[Observation]:
    """What one cell holds for an outcome that is a number."""
    if isinstance(cell, Shown) and cell.unit:
        return [_in_outcomes_unit(outcome, float(cell), cell.unit, unit)]
    if not isinstance(cell, str) or looks_numeric(cell):
        return [
            _in_outcomes_unit(outcome, *number_and_unit(cell, unit or outcome.unit, decimal), unit)
        ]
    if len(text := cell.strip()) > LONGEST_RESULT:
        raise CampaignError(f"A result is limited to {LONGEST_RESULT} characters.", HOW_TO_WRITE)
    if (two := TWO_OR_ONE.fullmatch(text)) and (len(two[1]) != len(two[2]) or decimal == ","):
        raise CampaignError(
            f"'{text[:40]}' could be one number or two.",
            "Put a semicolon between specimens, and no blank inside a number.",
        )
    is_one_time = ", " in text and time_in_seconds(split_sign(text)[1], unit) is not None
    pieces = [text] if is_one_time else BETWEEN_SPECIMENS.split(text)
    pieces = [each.strip() for each in pieces if not _is_gap(outcome, each)] or [text]
    decimal = decimal_mark(pieces) or decimal
    found = [_specimen(outcome, piece, unit, decimal) for piece in pieces]
    units = {written for _, written in found}
    has_other_unit = any(not same_unit(each, unit or outcome.unit) for each in units - {""})
    if ("" in units and has_other_unit) or len({each.sd is None for each, _ in found}) > 1:
        raise CampaignError(
            f"The specimens in '{text[:40]}' are not written alike.",
            "Give each as a plain number, all with the unit or all without. A count is (n=3).",
        )
    return [each for each, _ in found]


def pooled(name: str, one: Observation, other: Observation) -> Observation:
    """Two readings of the outcome `name` as specimens of one result; else CampaignError."""
    if one.unmeasurable and other.unmeasurable:
        return one
    if one.unmeasurable or other.unmeasurable:
        raise CampaignError(f"{name} has a value, and is unmeasurable too.", "Keep one of the two.")
    if one.given_unit != other.given_unit and not same_unit(one.given_unit, other.given_unit):
        raise CampaignError(
            f"The specimens of {name} are not in one unit, and it has none declared.",
            Message("Give it a unit: ", IN_CAMPAIGN_FILE, ", and they are converted."),
        )
    if one.sign and other.sign and one.sign != other.sign:
        raise CampaignError(f"{name} is both above and below a limit.", "Check the signs.")
    if not one.can_pool_with(other):
        raise CampaignError(
            f"A limit on {name} cannot be pooled with a mean of several specimens.",
            "Give each specimen.",
        )
    return replace(one.pooled_with(other), remarks=one.remarks + other.remarks)


def read_result(
    name: str,
    outcome: Outcome,
    cells: Sequence[Any],
    unit: str | Sequence[str] = "",
    decimal: str | None = None,
) -> Observation | None:
    """One run's result for the outcome `name`, in that outcome's unit; None if all cells are empty.

    A cell is a number, a timedelta, or text: '130,8 °C', '>240', '3100 ± 120 psi', '10.7 (1.5)',
    '21.7 (CF)', '1 h 20 min', '20; 25; 27', 'unmeasurable' or a level. All their specimens are
    pooled. `unit` is that of a number which states none: one for all cells, or one for each.
    `decimal` is the table's decimal mark, if it shows one.

    Raises CampaignError for text that is no result, or could be read in two ways. Whether the value
    can be right is for `ResultCheck` to say.
    """
    found: list[Observation] = []
    units = [unit] * len(cells) if isinstance(unit, str) else unit
    try:
        for cell, its_unit in zip(cells, units, strict=True):
            if is_unmeasurable(cell):
                found.append(Observation(unmeasurable=True))
            elif _is_gap(outcome, cell):
                continue
            elif outcome.levels:
                found.append(_ratings(name, outcome, cell))
            else:
                found += _specimens(outcome, cell, its_unit, decimal)
        if not found:
            return None
        whole = reduce(lambda one, other: pooled(name, one, other), found)
    except CampaignError as error:
        raise error.at(field=name) from None
    return replace(whole, method=outcome.method) if outcome.method else whole


def typed_observations(
    outcomes: Mapping[str, Outcome], values: Mapping[str, Any]
) -> dict[str, Observation]:
    """Typed results as observations, by the outcomes' own names; else CampaignError.

    `values` maps outcomes, in any letter case, to a value or a list of them, as `read_result` takes
    them.
    """
    given: dict[str, list[Any]] = {}
    for typed, value in values.items():
        name = known_name(typed, outcomes, "an outcome of this campaign")
        is_several = isinstance(value, Iterable) and not isinstance(value, str)
        given.setdefault(name, []).extend(value if is_several else [value])
    found = {}
    for name, specimens in given.items():
        for gap in (each for each in specimens if _is_gap(outcomes[name], each)):
            raise CampaignError(
                f"'{gap}' is not a {'level' if outcomes[name].levels else 'number'}.",
                "If the test could not be run, write unmeasurable. If it is still to come, leave "
                "it out.",
                field=name,
            )
        if not (result := read_result(name, outcomes[name], specimens)):
            raise CampaignError(f"{name} has no value.", "Give at least one.", field=name)
        found[name] = result
    return found
