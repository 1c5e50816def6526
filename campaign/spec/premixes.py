"""The shelf as domain values, with what each material takes from its contents or its `like`."""

from collections.abc import Mapping
from dataclasses import fields, replace

from campaign import limits
from campaign.domain import Content, DataSheet, Material
from campaign.domain.material import mean_price, mixed_weights
from campaign.errors import choices_hint
from campaign.spec.materials import MaterialSpec
from campaign.tables import name_key
from campaign.yaml_file import invalid

SHEET_KEYS = [each.name for each in fields(DataSheet)]


def _density(contents: tuple[Content, ...]) -> float | None:
    """Volumes add. None unless the contents are all of it, and each has a density."""
    known = [(each.share, each.material.density) for each in contents if each.material.density]
    is_whole = sum(share for share, _ in known) > 1 - 1e-9
    return 1 / sum(share / density for share, density in known) if is_whole else None


def _properties(contents: tuple[Content, ...]) -> dict[str, float]:
    found: dict[str, float] = {}
    for each in contents:
        for name, value in each.material.properties.items():
            found[name] = found.get(name, 0.0) + each.share * value
    return found


def _stated(name: str, spec: MaterialSpec, contents: tuple[Content, ...]) -> Material:
    """The material with its own values, and those of its contents where it has none."""
    weights = {} if spec.inert else mixed_weights(contents) | spec.equivalent_weights
    return Material(
        name,
        weights,
        spec.smiles,
        mean_price(contents) if spec.price is None else spec.price,
        spec.density or _density(contents),
        spec.lot,
        spec.available,
        contents,
        DataSheet(*(getattr(spec, key) for key in SHEET_KEYS)),
        _properties(contents) | (spec.properties or {}),
        bool(spec.inert),
    )


def _like(own: Material, other: Material, spec: MaterialSpec) -> Material:
    """The material with what it does not state taken from the other."""
    stated = {key: value for key, value in vars(own.data_sheet).items() if value is not None}
    may_be_inert = spec.inert is None and not own.equivalent_weights
    return replace(
        own,
        price=other.price if own.price is None else own.price,
        density=own.density or other.density,
        contents=own.contents or other.contents,
        data_sheet=replace(other.data_sheet, **stated),
        properties={**other.properties, **own.properties},
        is_inert=other.is_inert if may_be_inert else own.is_inert,
        like=other,
    )


def shelf_materials(specs: Mapping[str, MaterialSpec]) -> dict[str, Material]:
    """The materials by name. Raises the ValueError of `invalid`, with keys from the file's top."""
    spellings = {name_key(name): name for name in reversed(list(specs))}
    found: dict[str, Material] = {}

    def listed(typed: str) -> str:
        return typed if typed in specs else spellings.setdefault(name_key(typed), typed)

    def material(name: str, within: tuple[str, ...], key: str) -> Material:
        if name in within:
            loop = " → ".join([*within[within.index(name) :], name])
            cause = f"{name} {'contains' if key == 'contains' else 'is like'} itself: {loop}."
            raise invalid(cause, "materials", within[-1], key, hint=f"Remove one {key}: there.")
        if name not in specs:
            return Material(name)
        if name not in found and len(within) <= limits.PREMIX_DEPTH:
            found[name] = resolved(name, specs[name], (*within, name))
        if name not in found or found[name].depth > limits.PREMIX_DEPTH:
            cause = f"contains: and like: go over the limit of {limits.PREMIX_DEPTH} levels."
            raise invalid(cause, "materials", name, hint="State its values outright.")
        return found[name]

    def resolved(name: str, spec: MaterialSpec, within: tuple[str, ...]) -> Material:
        shares = ((listed(n), share) for n, share in (spec.contains or {}).items() if share)
        contents = tuple(Content(material(n, within, "contains"), share) for n, share in shares)
        own = _stated(name, spec, contents)
        if spec.like is None:
            return own
        if listed(spec.like) not in specs:
            hint = choices_hint(spec.like, specs)
            raise invalid(
                f"'{spec.like}' is not on the shelf.", "materials", name, "like", hint=hint
            )
        return _like(own, material(listed(spec.like), within, "like"), spec)

    return {name: material(name, (), "") for name in specs}
