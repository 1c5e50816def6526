"""The campaign file's JSON Schema. `python -m campaign.spec.schema` prints it."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from campaign.spec.file import CampaignFile
from campaign.spec.materials import UNITS

PERCENT = {"type": "string", "pattern": "%$"}
NAMES = {"type": ["array", "string"]}
FIGURE = {"type": "string", "description": "A number with its unit, or a range."}
FIGURE_OR_SEVERAL = {"type": ["number", "string", "array"]}
SHARES = {"type": ["object", "string"]}
# The short forms that the validators expand, which pydantic cannot see.
SHORT_FIELDS = {
    ("CampaignFile", "outcomes"): NAMES,
    ("CampaignFile", "materials"): NAMES,
    ("SpaceSpec", "components"): NAMES,
    ("PartSpec", "of"): NAMES,
    ("PartSpec", "choose"): NAMES,
    ("Constraint", "sum"): {"type": "array"},
    ("Additive", "wt_percent"): PERCENT,
    **{("MaterialSpec", key): FIGURE for key in UNITS},
    ("MaterialSpec", "contains"): SHARES,
    ("MaterialSpec", "properties"): SHARES,
    ("MaterialSpec", "shape"): {"type": "string"},
    ("MixRatioSpec", "mass"): FIGURE_OR_SEVERAL,
    ("MixRatioSpec", "volume"): FIGURE_OR_SEVERAL,
    ("MaterialSpec", "lot"): {"type": "number"},
    ("Phase", "pool"): {"type": "string", "pattern": r"^1e\d$"},
    ("Range", "step"): PERCENT,
    **{
        (model, end): PERCENT
        for model in ("Bounds", "Component", "Constraint", "Range")
        for end in ("min", "max")
    },
}
SHORT_MODELS = {
    **{m: {"type": "null"} for m in ("Bounds", "Component", "Dose", "MaterialSpec", "OutcomeSpec")},
    "Resin": {"type": "string", "description": "A SMILES."},
    "Hardener": {"type": "string", "description": "A SMILES."},
    "Range": {"type": ["number", "string", "array"]},
    "VariableSpec": {"type": ["array", "string"]},
    "Until": {"const": "no_gain"},
}


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    """The schema for an editor to check a campaign file with, including its short forms."""
    schema = CampaignFile.model_json_schema(schema_generator=_Untitled)
    models = schema["$defs"]
    for (model, key), short in SHORT_FIELDS.items():
        fields = models.get(model, schema)["properties"]
        fields[key] = {"anyOf": [fields[key], short]}
    for model, short in SHORT_MODELS.items():
        models[model] = {"anyOf": [models[model], short]}
    return {"$schema": _Untitled.schema_dialect, **schema, "title": "A campaign file"}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
