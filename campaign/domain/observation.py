"""What one run gave for one outcome."""

from dataclasses import dataclass, field, replace
from statistics import stdev
from typing import Any, Literal

Sign = Literal["", ">", "<"]
UNMEASURABLE = "unmeasurable"
USUAL_SPECIMENS = 3  # behind a standard deviation that comes with no count


@dataclass(frozen=True, slots=True)
class Observation:
    """One outcome of one run, as the lab stated it: numbers, ratings, or that it had none."""

    specimens: list[float] = field(default_factory=list)
    """In the outcome's unit."""
    signs: list[Sign] = field(default_factory=list)
    """For each specimen, '>' or '<' if its number is only a limit. Empty if none is."""
    ratings: list[str] = field(default_factory=list)
    unmeasurable: bool = False
    sd: float | None = None
    count: int | None = None
    """With `sd`, of the specimens behind a mean that came without them."""
    method: str | None = None
    files: list[dict[str, str]] = field(default_factory=list)
    """The instrument files that it was read from, each with `name` and `sha256`."""
    details: list[dict[str, Any]] = field(default_factory=list)
    rounding: float = 0.0
    """Half of the last digit that its table showed."""

    @classmethod
    def of(cls, said: float | str, is_rating: bool) -> "Observation":
        """The reverse of `said`, for one specimen."""
        if not isinstance(said, str):
            return cls([said])
        return (
            cls(ratings=[said])
            if is_rating
            else cls([float(said[1:])], [">" if said[0] == ">" else "<"])
        )

    @property
    def mean(self) -> float:
        return sum(self.specimens) / len(self.specimens)

    @property
    def each(self) -> list[str]:
        """Each specimen as it was said, such as '130.8', '>240' or 'dry'."""
        signs = self.signs or [""] * len(self.specimens)
        return self.ratings or [f"{s}{v:.12g}" for s, v in zip(signs, self.specimens, strict=True)]

    def in_words(self, unit: str = "") -> str:
        if self.unmeasurable:
            return UNMEASURABLE
        signs = self.signs or [""] * len(self.specimens)
        numbers = (f"{sign}{value:g}" for sign, value in zip(signs, self.specimens, strict=True))
        return ", ".join(self.ratings) or f"{', '.join(numbers)} {unit}".strip()

    def after(self, count: int) -> "Observation":
        """Without its first specimens."""
        rest = self.specimens[count:], self.signs[count:], self.ratings[count:]
        return replace(self, specimens=rest[0], signs=rest[1], ratings=rest[2])

    @property
    def sign(self) -> Sign:
        """'>' or '<' if any specimen's number is only a limit, and so the mean's is too."""
        return next(filter(None, self.signs), "")

    @property
    def said(self) -> float | str:
        """The result in one value: the mean, a limit such as '>240', or a word."""
        if not self.specimens:
            return (
                "; ".join(self.ratings)
                if len(set(self.ratings)) > 1
                else next(iter(self.ratings), UNMEASURABLE)
            )
        return f"{self.sign}{self.mean:.12g}" if self.sign else self.mean

    @property
    def stated_count(self) -> int | None:
        """How many specimens there were, where that is known."""
        return self.count if self.sd is not None else len(self.each) or None

    @property
    def specimen_count(self) -> int:
        return self.stated_count or USUAL_SPECIMENS

    @property
    def specimen_sd(self) -> float | None:
        return (
            stdev(self.specimens)
            if self.sd is None and len(self.specimens) > 1 and not self.sign
            else self.sd
        )

    def can_take(self, other: "Observation") -> bool:
        """Whether the two can be pooled."""
        signs, has_sd = {self.sign, other.sign} - {""}, self.sd is not None or other.sd is not None
        return not (self.unmeasurable or other.unmeasurable) and len(signs) + has_sd < 2

    def with_more(self, other: "Observation") -> "Observation":
        """With the other's specimens after its own."""
        files = self.files + other.files
        if self.sd is None and other.sd is None:
            signs = [s for each in (self, other) for s in each.signs or [""] * len(each.specimens)]
            return replace(
                other,
                specimens=self.specimens + other.specimens,
                signs=signs if any(signs) else [],
                ratings=self.ratings + other.ratings,
                files=files,
            )
        # A mean of several stands for all of them, so the two are pooled by their counts.
        count = self.specimen_count + other.specimen_count
        mean = sum(each.specimen_count * each.mean for each in (self, other)) / count
        squares = sum(
            (each.specimen_count - 1) * (each.specimen_sd or 0.0) ** 2
            + each.specimen_count * (each.mean - mean) ** 2
            for each in (self, other)
        )
        sd = (squares / (count - 1)) ** 0.5
        return replace(other, specimens=[mean], sd=sd, count=count, files=files)
