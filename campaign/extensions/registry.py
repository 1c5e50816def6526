"""Finding plugins through entry points, the bundled ones like any other."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pkgutil import resolve_name
from typing import Any, TypeVar

from campaign.errors import CampaignError, choices_hint
from campaign.extensions.declarations import Declaration, Featurizer
from campaign.extensions.protocols import MoleculeFeaturizer

Kind = TypeVar("Kind", bound=Declaration)


@cache
def _entries(group: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=group)}


def installed(kind: type[Declaration]) -> dict[str, EntryPoint]:
    """The entry points of one kind of plugin by name, without importing any of them."""
    return _entries(f"campaign.{kind.__name__.lower()}s")


@contextmanager
def naming_plugin_in_errors(kind: type[Declaration], name: str) -> Iterator[None]:
    """Within this block, any unexpected exception becomes a CampaignError that names the plugin."""
    try:
        yield
    except CampaignError:
        raise
    except Exception as error:
        package = getattr(installed(kind)[name].dist, "name", "unknown")
        raise CampaignError(
            f"The plugin '{name}' from the package {package} is broken "
            f"({type(error).__name__}: {error}).",
            "Reinstall or remove that package; everything else still works.",
        ) from error


def declaration(kind: type[Kind], name: str) -> Kind:
    """The declaration of the plugin of this name. Raises CampaignError if missing or broken."""
    entries = installed(kind)
    if name not in entries:
        raise CampaignError(
            f"No {kind.__name__.lower()} plugin named '{name}' is installed.",
            choices_hint(name, entries),
        )
    with naming_plugin_in_errors(kind, name):
        declared = entries[name].load()
        if not isinstance(declared, kind):
            raise TypeError(f"{entries[name].value} is not a {kind.__name__}")
    return declared


def loadable(kind: type[Kind]) -> dict[str, Kind]:
    """The declarations of one kind that load, by name. Broken plugins are passed over."""
    found = {}
    for name in installed(kind):
        with suppress(CampaignError):
            found[name] = declaration(kind, name)
    return found


def load(kind: type[Declaration], name: str) -> Any:
    """Import and return the function or class that a plugin's declaration names as its target."""
    target = declaration(kind, name).target
    with naming_plugin_in_errors(kind, name):
        return resolve_name(target)


@cache
def featurizer(name: str) -> MoleculeFeaturizer:
    """The one shared instance of the featurizer plugin of this name."""
    with naming_plugin_in_errors(Featurizer, name):
        return load(Featurizer, name)()
