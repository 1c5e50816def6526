"""What a model expects of one outcome of one formulation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

ScaleName = Literal["linear", "log", "rating"]
Value = float | str


class Grounds(TypedDict):
    """The `law` in words, the lab's own count of `results`, and materials by data-sheet key."""

    law: str
    results: int
    data_sheets: dict[str, list[str]]
    missing: dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class Prediction(Mapping[str, Any]):
    """A predicted result, and the 95 % interval for a new measurement, in the outcome's unit.

    For a rating these are levels. It is also a mapping of the fields that are set, as JSON and the
    ledger hold it, so `prediction["mean"]` is `prediction.mean`.
    """

    mean: Value
    """On a log scale, the median."""
    low: Value
    high: Value
    scale: ScaleName | None = None
    """That on which its error is normal; None in a ledger from before that was stored."""
    chances: dict[str, float] | None = None
    """For a rating, each level's probability."""
    rests_on: Grounds | None = None

    def __getitem__(self, key: str) -> Any:
        if (value := vars(self)[key]) is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[str]:
        return (key for key, value in vars(self).items() if value is not None)

    def __len__(self) -> int:
        return len([*iter(self)])

    def widened(self, factor: float) -> tuple[float, float]:
        """The ends of an interval of numbers that is so many times as wide, on its scale."""
        low, mean, high = float(self.low), float(self.mean), float(self.high)
        if self.scale == "log" and min(low, mean, high) > 0:
            return mean * (low / mean) ** factor, mean * (high / mean) ** factor
        half = max(high - mean, mean - low)  # the other may have been cut off at 0
        return mean - factor * half, mean + factor * half
