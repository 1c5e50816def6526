"""The one error type."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from campaign.remedies import Message, Piece, Remedy


class CampaignError(Exception):
    """A mistake the user can mend: its `cause`, what to do (`hint`) and where it is (`place`).

    `cause` and `hint` are Messages, so the options that they name are values too. `field` is what
    was given wrongly: the name of an option, an outcome, a material or a variable. It is empty if
    the mistake lies in none of them.
    """

    def __init__(
        self, cause: Piece, hint: Piece = "", place: object = None, field: str = ""
    ) -> None:
        self.cause, self.hint, self.place, self.field = Message(cause), Message(hint), place, field
        super().__init__(self.cause, self.hint, place, field)

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """The options and commands that would settle it. There are none if a file needs mending."""
        return self.hint.remedies

    @property
    def remedy(self) -> Remedy | None:
        """The first of the `remedies`, if there is one."""
        return next(iter(self.remedies), None)

    def at(self, place: object = None, *, field: str = "") -> "CampaignError":
        """A copy of the error with this `place` and `field`. One that it has already is kept."""
        return CampaignError(self.cause, self.hint, self.place or place, self.field or field)

    @property
    def message(self) -> Message:
        """Its place, cause and hint as one text, which keeps their pieces."""
        return Message.joined([f"{self.place}:" if self.place else "", self.cause, self.hint])

    def __str__(self) -> str:
        return str(self.message)


class NoFeatures(CampaignError):
    """A real product whose structure a featurizer cannot describe: a salt, a blend, a polymer.

    Given an equivalent weight, here or in the campaign file, a campaign uses it by its name alone.
    """

    equivalent_weight: float | None = None


@contextmanager
def about(field: str) -> Iterator[None]:
    """Within this block, a CampaignError that names no field gets this one."""
    try:
        yield
    except CampaignError as error:
        error.field = error.field or field
        raise


def choices_hint(typed: str, choices: Iterable[str]) -> str:
    """A remedy that names the one of the `choices` nearest to what was `typed`, or lists them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(typed.casefold()[:200], by_folded, n=1):
        return f"Did you mean '{by_folded[near[0]]}'?"
    listed = list(by_folded.values())
    more = ", ..." if len(listed) > 25 else ""
    return f"Choose from: {', '.join(listed[:25])}{more}." if listed else ""


def missing_extra(feature: str, extra: str) -> CampaignError:
    """The error for a `feature` that needs the packages of this `extra`, with the remedy."""
    return CampaignError(
        f"{feature} needs the '{extra}' extra, which is not installed.",
        f'In the folder you installed from, run: pip install ".[{extra}]" '
        "(for uv, see docs/install.md)",
    )
