"""The values that the ledger's events hold."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from campaign.domain.prediction import Prediction, ScaleName


class Record(BaseModel):
    """A value in the ledger: immutable, strictly typed, and keeping fields it does not know."""

    model_config = ConfigDict(
        extra="allow", frozen=True, strict=True, allow_inf_nan=False, defer_build=True
    )


class TableRow(Record):
    """Where in which file something was imported from. Format 1 kept only the file's name."""

    file: str
    sha256: str = ""
    sheet: str = ""
    row: int = 0
    is_turned: bool = False
    """Whether the recipes stood in columns, so that `row` counts those."""


class RestsOn(Record):
    """A prediction's `Grounds`."""

    law: str
    results: int
    data_sheets: dict[str, list[str]]
    missing: dict[str, list[str]]


class Predicted(Record):
    """A `Prediction`, from which it can be made."""

    mean: float | str
    low: float | str
    high: float | str
    scale: ScaleName | None = None
    chances: dict[str, float] | None = None
    rests_on: RestsOn | None = None

    @model_validator(mode="before")
    @classmethod
    def _of_prediction(cls, given: Any) -> Any:
        return dict(given) if isinstance(given, Prediction) else given

    @model_validator(mode="after")
    def _has_levels_only_with_chances(self) -> Self:
        ends = self.mean, self.low, self.high
        if not all(end in self.chances if self.chances else isinstance(end, float) for end in ends):
            raise ValueError("a prediction has numbers, or else levels with their chances")
        return self

    @property
    def prediction(self) -> Prediction:
        """The value that it stores."""
        return Prediction(**self.model_dump(include=set(Predicted.model_fields)))


def copy_name(path: str) -> str:
    """The name of an attachment's copy, from its path in the ledger. It starts with a hash."""
    return path.rpartition("/")[2]


def given_name(path: str) -> str:
    """What the user called an attachment, from its copy's path or name."""
    return copy_name(path).partition("-")[2]
