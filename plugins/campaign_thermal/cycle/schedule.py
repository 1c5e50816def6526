"""An oven schedule, from and to the words that a chemist uses for it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from campaign.plugin import CampaignError
from campaign.plugin.tables import UNITS, convert, parse_number
from campaign_thermal.bounds import ROOM_C, TEMPERATURE_BOUNDS_C

MOST_STEPS = 50
_MOST_CHARACTERS = 5000
LONGEST_S = 10 * 365 * 86400.0

_NUMBER = r"(?:\d+(?:[.,]\d+)?|\.\d+)"
# In a schedule, a bare m is a minute and not a metre.
_TIME_UNITS = {name: name for name, unit in UNITS.items() if unit.quantity == "time"} | {"m": "min"}
_SPAN = rf"({_NUMBER})\s*({'|'.join(sorted(_TIME_UNITS, key=len, reverse=True))})"
_TIME = rf"(?P<time>(?:{_SPAN}\s*){{1,3}})"
_TEMPERATURE = rf"(?P<degrees>-?{_NUMBER})\s*(?:°|deg(?:rees)?)?\s*(?P<scale>[cfk])?"
_TEMPERATURE_WITH_UNIT = (
    rf"(?=-?{_NUMBER}\s*[°cfk]){_TEMPERATURE}"  # or "2 h 30" would be a hold at 30 °C
)
_HOLD = r"(?:(?:hold|dwell|(?:post|pre)?[- ]?cure):?\s*)?"
_RATE = rf"(?P<rate>{_NUMBER})\s*(?:°|deg)?\s*(?P<rate_scale>[cfk])?\s*(?:/|per)\s*(?P<per>min|h)"
_RAMP = r"(?:ramp|heat|cool)?\s*"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_HOLD}(?:for\s*)?{_TIME}(?:(?:at|@|/)\s*{_TEMPERATURE})?",
        rf"{_HOLD}{_TIME}{_TEMPERATURE_WITH_UNIT}",
        rf"{_HOLD}(?:at\s*)?{_TEMPERATURE}\s*(?:for|/|:|[x×])\s*{_TIME}",
        rf"{_HOLD}{_TEMPERATURE_WITH_UNIT}(?<!\d)\s*\(?{_TIME}\)?",
        rf"{_RAMP}to\s*{_TEMPERATURE}\s*(?P<sloping>in|over)\s*{_TIME}",
        rf"{_RAMP}(?:at\s*)?{_RATE}\s*to\s*{_TEMPERATURE}",
        rf"{_RAMP}to\s*{_TEMPERATURE}\s*(?:at|@)\s*{_RATE}",
    )
]
# A comma between digits is a decimal mark; "1 h at 80,2 h at 120" is refused rather than guessed.
_STEP_SEPARATOR = re.compile(r"(?:\b(?:and|then)\b|[;+&\n→]|->|(?<!\d),|,(?!\d))")
_SPELLINGS = str.maketrans({"º": "°", "˚": "°", "℃": "°c", "−": "-", "–": "-"})
_EXAMPLE = "Write steps like: 2 h at 120 °C, ramp 2 K/min to 170 °C, 90 min at 170 °C"


@dataclass(frozen=True)
class Leg:
    """One step of a schedule: a straight ramp, or a hold if its two temperatures are equal."""

    start_c: float
    end_c: float
    duration_s: float

    @property
    def words(self) -> str:
        """The step as `--schedule` takes it."""
        if self.start_c == self.end_c:
            return f"{duration_words(self.duration_s)} at {self.end_c:g} °C"
        rate_k_min = abs(self.end_c - self.start_c) / self.duration_s * 60
        return f"ramp {rate_k_min:.6g} K/min to {self.end_c:g} °C"


def parse_schedule(text: str, start_c: float, ramp_k_min: float | None = None) -> list[Leg]:
    """The legs of a schedule such as "2 h at 120 °C, ramp 2 K/min to 170 °C".

    The oven jumps between holds, unless `ramp_k_min` is given. The first ramp leaves from
    `start_c`. Raises CampaignError, naming the step, for text that is unclear.
    """
    plain = text.casefold().translate(_SPELLINGS)
    plain = re.sub(r"\b(?:rt|room temp(?:erature)?|ambient)\b", f"{ROOM_C:g} °c", plain)
    parts = _STEP_SEPARATOR.split(plain[:_MOST_CHARACTERS])
    steps = [step for part in parts if (step := " ".join(part.split()))]
    if not steps or len(steps) > MOST_STEPS or len(plain) > _MOST_CHARACTERS:
        raise CampaignError(f"A schedule has 1 to {MOST_STEPS} steps.", _EXAMPLE, field="schedule")
    legs: list[Leg] = []
    for step in steps:
        try:
            legs += _legs(step, legs[-1].end_c if legs else start_c, ramp_k_min, bool(legs))
        except CampaignError as error:
            raise error.at(f"Step '{step[:60]}'", field="schedule") from None
    if not 0 < sum(leg.duration_s for leg in legs) <= LONGEST_S:
        raise CampaignError("A schedule must take some time, up to ten years.", field="schedule")
    return legs


def schedule_words(legs: Sequence[Leg]) -> str:
    """The schedule as `--schedule` takes it."""
    return ", ".join(leg.words for leg in legs)


def duration_words(seconds: float) -> str:
    """A duration to the second, such as "1 h 30 min"."""
    hours, rest = divmod(round(seconds), 3600)
    parts = zip((hours, *divmod(rest, 60)), ("h", "min", "s"), strict=True)
    return " ".join(f"{count} {unit}" for count, unit in parts if count) or "0 s"


def time_words(seconds: float) -> str:
    """A time to three digits in the unit that suits it, such as "12.5 min"; a dash for NaN."""
    if not math.isfinite(seconds):
        return "-"
    units = ((86400, "d"), (3600, "h"), (60, "min"))
    size, unit = next((each for each in units if seconds >= 2 * each[0]), (1, "s"))
    count = seconds / size
    return f"{count:.0f} {unit}" if count >= 100 else f"{count:.3g} {unit}"


def _checked(temperature_c: float) -> float:
    low, high = TEMPERATURE_BOUNDS_C
    if not low <= temperature_c <= high:
        cause = f"{temperature_c:g} °C is outside {low:g} to {high:g} °C."
        raise CampaignError(cause, "Check the number and its unit.")
    return temperature_c


def _legs(step: str, now_c: float, ramp_k_min: float | None, has_begun: bool) -> list[Leg]:
    """The legs of one step, which finds the oven at `now_c`: a ramp, a hold, or both."""
    found = next(filter(None, (form.fullmatch(step.rstrip(".")) for form in _FORMS)), None)
    parts = found.groupdict() if found else {}
    if not found or not (parts["degrees"] or has_begun):
        raise CampaignError("This is neither a hold nor a ramp.", _EXAMPLE)
    target_c = now_c
    if parts["degrees"]:
        scale = {"f": "°F", "k": "K"}.get(parts["scale"] or "c", "°C")
        target_c = _checked(convert(parse_number(parts["degrees"]), scale, "°C"))
    if "rate" in parts:
        ramp_k_min = parse_number(parts["rate"])
        if parts["per"] == "h":
            ramp_k_min /= 60
        if parts["rate_scale"] == "f":
            ramp_k_min /= 1.8
        if ramp_k_min == 0:
            raise CampaignError("A ramp cannot have a rate of zero.", _EXAMPLE)
    spans = re.findall(_SPAN, parts.get("time") or "")
    hold_s = sum(convert(parse_number(count), _TIME_UNITS[unit], "s") for count, unit in spans)
    if "sloping" in parts:
        if hold_s == 0:
            raise CampaignError("A ramp takes some time.", _EXAMPLE)
        return [Leg(now_c, target_c, hold_s)]
    legs = []
    if ramp_k_min and not math.isclose(target_c, now_c):
        legs.append(Leg(now_c, target_c, abs(target_c - now_c) / ramp_k_min * 60))
    if hold_s:
        legs.append(Leg(target_c, target_c, hold_s))
    return legs
