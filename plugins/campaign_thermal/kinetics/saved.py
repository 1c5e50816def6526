"""Results kept as versioned JSON, for other commands to read."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from campaign.plugin import VERSION, CampaignError
from campaign.plugin.tables import read_text, write_file

Celsius = Annotated[float, Field(gt=-273, lt=1600)]


class Saved(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal[1] = 1
    made_with: str = f"campaign {VERSION}"

    def write(self, path: Path) -> None:
        if path.suffix.lower() != ".json" or path.name.lower().endswith(".ledger.json"):
            raise CampaignError("A model cannot be saved so.", "Name it like resin.json.", path)
        write_file(path, self.model_dump_json(indent=2) + "\n")

    @classmethod
    def read(cls, path: Path, made_by: str) -> Self:
        remedy = f"Make it with: {made_by}"
        try:
            content = json.loads(read_text(path))
        except json.JSONDecodeError as error:
            cause = f"This is not a saved model: it is not valid JSON ({error.msg})."
            raise CampaignError(cause, remedy, f"{path}, line {error.lineno}") from None
        except (ValueError, RecursionError):
            raise CampaignError("This is not a saved model.", remedy, path) from None
        kind = cls.model_fields["kind"].default
        if not isinstance(content, dict) or content.get("kind") != kind:
            raise CampaignError(f"This is not a saved {kind} model.", remedy, path)
        if isinstance(version := content.get("format"), int) and version > 1:
            raise CampaignError(f"Format {version} is too new.", "Upgrade campaign.", path)
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            detail = " ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
            raise CampaignError(f"The model is damaged: {detail}.", remedy, path) from None
