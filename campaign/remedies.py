"""Messages that name what the user can set or do, as values which each interface words itself."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Field:
    """Something that the user sets, named in a sentence: an option, or a field of a form.

    `name` is the option without its dashes, such as 'total-heat'.
    """

    name: str

    def __str__(self) -> str:
        return f"--{self.name}"


class _InCampaignFile(Field):
    def __str__(self) -> str:
        return "in the campaign file"


IN_CAMPAIGN_FILE: Field = _InCampaignFile("campaign file")
"""Where a setting is changed: 'in the campaign file', which the bench page calls Setup."""


@dataclass(frozen=True)
class Edit:
    """A change to the campaign file that settles a refusal, and the `words` of its button.

    Its `action` concerns the entry that `keys` lead to: set it to `value`; put it back as it was;
    keep both the old and the new one; vouch that it corrects a mistake; or go on with it in a copy
    of the campaign.
    """

    words: str
    action: Literal["set", "put back", "keep both", "vouch", "copy"]
    keys: tuple[str | int, ...]
    value: str = ""

    @property
    def name(self) -> str:
        """What tells it from any other edit."""
        return ":".join(map(str, (self.action, *self.keys, self.value)))


@dataclass(frozen=True)
class HowToEdit(Field):
    """Advice on the campaign file: `name` for an editor; `in_form` and `edits` for the page."""

    in_form: str = ""
    edits: tuple[Edit, ...] = ()

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Remedy:
    """One thing to do. It stands in a sentence as a verb phrase: 'add --alike same'.

    `field` is an option's name without its dashes. It is set to `value` where the answer is known,
    so that a button can give it, or to something like `example` where the user must supply it. With
    neither it is a switch, and with `leave_out` it is to be cleared. With a `command`, such as
    'undo', the remedy is that other action, and not the same one tried again.
    """

    field: str = ""
    value: str = ""
    example: str = ""
    command: str = ""
    leave_out: bool = False

    def __str__(self) -> str:
        import shlex

        value = shlex.quote(self.value) if self.value else self.example
        option = f"--{self.field} {value}".strip() if self.field else value
        if self.command:
            return f"run: campaign {self.command} {option}".strip()
        return f"leave out {option}" if self.leave_out else f"add {option}"


Piece = str | Field | Remedy


def with_sentence_starts(pieces: Iterable[Piece]) -> Iterator[tuple[Piece, bool]]:
    """Each piece, and whether it is a field or a remedy that opens a sentence."""
    is_at_start = True
    for piece in pieces:
        yield piece, is_at_start and not isinstance(piece, str)
        if text := str(piece).rstrip():
            is_at_start = isinstance(piece, str) and text[-1] in ".?"


def capitalised(words: str) -> str:
    """The words with a capital first letter, and the rest as it is."""
    return words[:1].upper() + words[1:]


def _worded(pieces: Iterable[Piece], word: Callable[[Field | Remedy], str]) -> str:
    text = ""
    for piece, opens_sentence in with_sentence_starts(pieces):
        words = piece if isinstance(piece, str) else word(piece)
        text += capitalised(words) if opens_sentence else words
    return text


class Message(str):
    """A text of several pieces, some of them fields or remedies.

    As a string it has the command line's wording. `+` and `Message.joined` keep the pieces, and an
    f-string loses them.

    >>> Message("To replace it, ", Remedy("correct", example="REASON"), ".")
    'To replace it, add --correct REASON.'
    """

    pieces: tuple[Piece, ...]

    def __new__(cls, *given: Piece) -> Self:
        """Join the pieces. A Message among them brings its own."""
        pieces = tuple(piece for each in given for piece in getattr(each, "pieces", [each]))
        message = super().__new__(cls, _worded(pieces, str))
        message.pieces = pieces
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, self.pieces

    def __add__(self, other: Piece) -> "Message":
        return Message(self, other)

    def __radd__(self, other: Piece) -> "Message":
        return Message(other, self)

    @classmethod
    def joined(cls, texts: Iterable[Piece], separator: str = " ") -> "Message":
        """The `texts` that are not empty, with the `separator` between them."""
        pieces = [piece for text in texts if text for piece in (separator, text)]
        return cls(*pieces[1:])

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """What it tells the user to do, in order."""
        return tuple(piece for piece in self.pieces if isinstance(piece, Remedy))

    def worded(self, word: Callable[[Field | Remedy], str]) -> str:
        """The text as another interface says it, with `word` wording each field and remedy."""
        return _worded(self.pieces, word)
