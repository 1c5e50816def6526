"""Materials of the shelf that are in no part yet, as substitutes for those that are."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from campaign import limits
from campaign.spec.entries import Entry, get, members, named, put
from campaign.web.services.editing.draft import Draft, Refusal, mixed_in
from campaign.web.services.editing.product import likely_roles


def on_the_shelf(draft: Draft, names: Iterable[str]) -> dict[str, list[str]]:
    """For each of these materials, the unused ones in stock whose data sheets give its role."""
    shelf, mixed = named(draft.data, "materials"), mixed_in(draft.data)
    spare = [name for name in shelf if name not in mixed][: limits.COMPONENTS - len(mixed)]
    found: dict[str, list[str]] = {}
    with suppress(Refusal):
        if spare and mixed:
            roles = likely_roles(draft, [*mixed, *spare])
            in_stock = draft.outline({"#all": {"of": [*mixed, *spare]}}).space.parts[0].offered
            for old in (name for name in names if name in roles):
                found[old] = [new for new in spare if roles[new] == roles[old] and new in in_stock]
    return found


def join_parts(data: Entry, swaps: Mapping[str, str]) -> None:
    """List each new material beside its old one in a file's `data`, on the same terms.

    `swaps` has the new by the old. A least share is not copied, as every run would need it.
    """
    for part in named(data, "space", "parts").values():
        listed = members(part)
        added = {
            new: {key: value for key, value in (listed[old] or {}).items() if key != "min"}
            for old, new in swaps.items()
            if old in listed and new not in listed
        }
        if added:
            listed |= added
            key = "choose" if get(part, "choose") else "of"
            put(part, key, listed if any(listed.values()) else list(listed))
