"""What each type of event must hold. docs/ledger.md explains them; further fields are kept."""

from functools import cache
from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter
from typing_extensions import TypedDict

FORMAT = 1
Event = dict[str, Any]
Inputs = dict[str, float | str]


class Stamped(TypedDict):
    rev: int
    at: str
    by: str


class SettingsLogged(Stamped):
    type: Literal["settings"]
    settings: dict[str, Any]


class Interval(TypedDict):
    mean: float
    low: float
    high: float


class Suggested(Stamped):
    type: Literal["suggested"]
    id: int
    inputs: Inputs
    weigh_g: dict[str, float]
    predicted: dict[str, Interval]
    strategy: str
    goal: dict[str, str | list[float | None]]
    phase: str | None
    position: int | None
    why: str


class Added(Stamped):
    type: Literal["added"]
    id: int
    inputs: Inputs
    strategy: str
    source: str


class InstrumentFile(TypedDict):
    name: str
    sha256: str


class Measured(Stamped):
    type: Literal["result"]
    id: int
    outcome: str
    specimens: Annotated[list[float], Field(min_length=1)]
    action: Literal["new", "add", "correct"]
    method: str | None
    files: NotRequired[list[InstrumentFile]]


class Weighed(Stamped):
    type: Literal["weighed"]
    id: int
    weighed_g: dict[str, float]
    inputs: Inputs


class Remark(Stamped):
    type: Literal["note", "failed", "discarded"]
    id: int
    text: str


class PhaseEnded(Stamped):
    type: Literal["phase_ended"]
    phase: str
    text: str


class Undo(Stamped):
    type: Literal["undo"]
    undoes: int


AnyEvent = SettingsLogged | Suggested | Added | Measured | Weighed | Remark | PhaseEnded | Undo


@cache
def event_checker() -> TypeAdapter[Any]:
    events = list[Annotated[AnyEvent, Field(discriminator="type")]]
    return TypeAdapter(events, config=ConfigDict(allow_inf_nan=False, strict=True))
