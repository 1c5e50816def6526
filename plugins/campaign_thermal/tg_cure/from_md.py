"""The output of `campaign analyze md-tg --json`, as points of Tg against conversion."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from campaign.plugin import CampaignError, Message, Remedy
from campaign.plugin.tables import ZERO_C_K, read_text
from campaign_thermal.bounds import TEMPERATURE_BOUNDS_C
from campaign_thermal.tg_cure.inputs import MdLeg
from campaign_thermal.tg_cure.points import Point, standard_error

_LOWEST_K, _HIGHEST_K = (celsius + ZERO_C_K for celsius in TEMPERATURE_BOUNDS_C)
_IntervalEnd = Annotated[float, Field(ge=0, lt=1e4)]
# Other numbers are not guessed at: "cure2" may be a serial number, and "alpha0_5" a replica.
_CURE_IN_NAME = re.compile(
    r"(?<![a-z])(?:alpha|α|cure|conversion)[\s_=-]?"
    r"(?:(?P<per_cent>(?:100|\d\d?(?:[.,]\d+)?))\s?(?:%|pct)"
    r"|(?P<fraction>0[.,]\d+|[01](?:[.,]0+)?(?![.,p_-]?\d)))",
    re.IGNORECASE,
)


class _Scan(BaseModel):
    """One leg of a scan, or the mean of its replicas. A declined one has no `tg_k`."""

    model_config = ConfigDict(allow_inf_nan=False)

    file: str
    name: str
    direction: str
    tg_k: Annotated[float, Field(ge=_LOWEST_K, le=_HIGHEST_K)] | None
    low: _IntervalEnd | None
    high: _IntervalEnd | None

    @model_validator(mode="after")
    def _ends_are_in_order(self) -> Self:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError("The interval's ends are swapped.")
        return self


class _Output(BaseModel):
    results: Annotated[list[_Scan], Field(min_length=1)]
    replicas: list[_Scan]


def md_points(path: Path, leg: MdLeg | None) -> tuple[list[Point], list[str]]:
    """A simulated point for each scan in the file, and notes on the scans that are left out.

    The mean of a cure level's replicas stands in for them. Heating retraces the glass that cooling
    made, so only one direction counts: `leg`, or with None cooling if there is any. Raises
    CampaignError for any other JSON file, and for a scan whose name gives no degree of cure.
    """
    try:
        output = _Output.model_validate_json(read_text(path))
    except ValidationError:
        raise CampaignError(
            "This is not the output of the analysis of MD scans.",
            Message(
                "To make it, ", Remedy("save", example="md.json", command="analyze md-tg SCANS")
            ),
            path,
        ) from None
    directions = {scan.direction for scan in output.results}
    if leg and leg not in directions:
        hint = Message(Remedy("md-leg", leave_out=True), ".")
        raise CampaignError(f"No scan here has a {leg} leg.", hint, path, "md-leg")
    notes: list[str] = []
    if leg is None and {"cooling", "heating"} <= directions:
        leg = "cooling"
        others = Remedy("md-leg", "heating")
        notes.append(Message(f"{path}: the cooling legs are used. For the others, ", others, "."))

    def with_cure(scans: list[_Scan]) -> list[tuple[float, _Scan]]:
        return [(_cure_of(scan, path), scan) for scan in scans if leg in (None, scan.direction)]

    means = with_cure(output.replicas)
    averaged = {alpha for alpha, _ in means}
    singles = [(alpha, scan) for alpha, scan in with_cure(output.results) if alpha not in averaged]
    points = [
        Point(alpha, scan.tg_k - ZERO_C_K, is_md=True, error_k=standard_error(scan.low, scan.high))
        for alpha, scan in means + singles
        if scan.tg_k is not None
    ]
    if declined := len(means) + len(singles) - len(points):
        notes.append(f"{path}: {declined} of the scans gave no Tg, and are left out.")
    return points, notes


def _cure_of(scan: _Scan, path: Path) -> float:
    """The degree of cure in a scan's name, which holds its table's labels, or else in its path."""
    found = _cures_in(scan.name) or _cures_in(scan.file)
    if len(found) != 1:
        raise CampaignError(
            f"The name of the scan '{scan.name[:80]}' does not give one degree of cure.",
            "Give the table of scans an `alpha` column from 0 to 1, or name each log or its folder "
            "like alpha0.65. Then analyse the scans again.",
            path,
        )
    return found.pop()


def _cures_in(name: str) -> set[float]:
    cures = set()
    for match in _CURE_IN_NAME.finditer(name):
        value = float((match["per_cent"] or match["fraction"]).replace(",", "."))
        cures.add(value / 100 if match["per_cent"] else value)
    return cures
