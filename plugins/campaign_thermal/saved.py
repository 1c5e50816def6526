"""Results kept as versioned JSON, for other commands to read."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from campaign.plugin import VERSION, CampaignError, Message, Remedy
from campaign.plugin.settings import refusal_of
from campaign.plugin.tables import read_text

Celsius = Annotated[float, Field(gt=-273, lt=1600)]


class Saved(BaseModel):
    """A result that is kept as JSON. A subclass adds its fields, and a `kind` that names it."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal[1] = 1
    made_with: str = f"campaign {VERSION}"

    @property
    def text(self) -> str:
        """The file's content."""
        return self.model_dump_json(indent=2) + "\n"

    @classmethod
    def read(cls, path: Path, made_by: Remedy) -> Self:
        """Read and check a file of this kind, as `read_saved` does."""
        return read_saved(path, made_by, [cls])


_Kind = TypeVar("_Kind", bound=Saved)


def read_saved(path: Path, made_by: Remedy, kinds: Sequence[type[_Kind]]) -> _Kind:
    """The file's content, checked, as whichever of `kinds` it says it is.

    Raises CampaignError for any other content, and points to the command `made_by`.
    """
    remedy = Message("To make it, ", made_by)
    try:
        content = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        cause = "This is not a saved model: it is not valid JSON."
        raise CampaignError(cause, remedy, f"{path}, line {error.lineno}") from None
    except (ValueError, RecursionError):
        raise CampaignError("This is not a saved model.", remedy, path) from None
    names = [kind.model_fields["kind"].default for kind in kinds]
    if not isinstance(content, dict) or content.get("kind") not in names:
        raise CampaignError(f"This is not a saved {names[0]} model.", remedy, path)
    if isinstance(version := content.get("format"), int) and version > 1:
        raise CampaignError(f"Format {version} is too new.", "Upgrade campaign.", path)
    try:
        return kinds[names.index(content["kind"])].model_validate(content)
    except ValidationError as error:
        cause = Message("The model is damaged: ", refusal_of(error).cause)
        raise CampaignError(cause, remedy, path) from None
