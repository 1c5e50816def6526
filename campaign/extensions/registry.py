"""Finding plugins through entry points, the bundled ones like any other."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any, TypeVar

from campaign.errors import CampaignError, choices_hint
from campaign.extensions.declarations import Declaration

Kind = TypeVar("Kind", bound=Declaration)


@cache
def installed(kind: type[Declaration]) -> dict[str, EntryPoint]:
    group = f"campaign.{kind.__name__.lower()}s"
    return {entry.name: entry for entry in entry_points(group=group)}


def _broken(entry: EntryPoint, error: Exception) -> CampaignError:
    package = f" from the package {entry.dist.name}" if entry.dist else ""
    return CampaignError(
        f"The plugin '{entry.name}'{package} is broken ({type(error).__name__}: {error}).",
        "Reinstall or remove that package; everything else still works.",
    )


def declaration(kind: type[Kind], name: str) -> Kind:
    entries = installed(kind)
    if name not in entries:
        raise CampaignError(
            f"No {kind.__name__.lower()} plugin named '{name}' is installed.",
            choices_hint(name, entries),
        )
    try:
        declared = entries[name].load()
        if not isinstance(declared, kind):
            raise TypeError(f"{entries[name].value} is not a {kind.__name__}")
    except Exception as error:
        raise _broken(entries[name], error) from error
    return declared


def load(kind: type[Declaration], name: str) -> Any:
    """Import the plugin's real code."""
    target = declaration(kind, name).target
    try:
        return resolve_name(target)
    except CampaignError:
        raise
    except Exception as error:
        raise _broken(installed(kind)[name], error) from error
