"""What one run gave for one outcome."""

from dataclasses import dataclass, field, replace
from statistics import stdev
from typing import Any, Literal

Sign = Literal["", ">", "<"]
UNMEASURABLE = "unmeasurable"
USUAL_SPECIMENS = 3
"""How many specimens are assumed behind a standard deviation that comes with no count."""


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
    """The specimens' standard deviation, where `specimens` holds only their mean."""
    count: int | None = None
    """How many specimens stand behind that mean; None if it was not stated."""
    method: str | None = None
    files: list[dict[str, str]] = field(default_factory=list)
    """The instrument files that it was read from, each with `name` and `sha256`."""
    details: list[dict[str, Any]] = field(default_factory=list)
    rounding: float = 0.0
    """Half of the last digit that its table showed."""
    given_unit: str = field(default="", compare=False)
    """The unit that it came in, if its outcome declares none."""
    remarks: list[str] = field(default_factory=list, compare=False)
    """Each specimen that was written with a remark, such as '21.7 (CF)'. Its run keeps them."""

    @classmethod
    def of(cls, said: float | str, is_rating: bool) -> "Observation":
        """An observation of one specimen, from a number, a limit such as '>240', or a level."""
        if not isinstance(said, str):
            return cls([said])
        if is_rating:
            return cls(ratings=[said])
        return cls([float(said[1:])], [">" if said[0] == ">" else "<"])

    @property
    def _sign_of_each(self) -> list[Sign]:
        return self.signs or [""] * len(self.specimens)

    @property
    def mean(self) -> float:
        """The mean of the specimens' numbers. It must have some: a rating has none."""
        return sum(self.specimens) / len(self.specimens)

    @property
    def specimen_texts(self) -> list[str]:
        """Each specimen as text, such as '130.8', '>240' or 'dry'."""
        signed = zip(self._sign_of_each, self.specimens, strict=True)
        return self.ratings or [f"{sign}{value:.12g}" for sign, value in signed]

    def in_words(self, unit: str = "", *, with_sd: bool = False) -> str:
        """All its specimens for a message, such as '130.8, 131.2 °C' or '21.4 ± 0.8 MPa'."""
        if self.unmeasurable:
            return UNMEASURABLE
        signed = zip(self._sign_of_each, self.specimens, strict=True)
        numbers = ", ".join(f"{sign}{value:g}" for sign, value in signed)
        scatter = f" ± {self.sd:.3g}" if with_sd and self.sd is not None else ""
        return ", ".join(self.ratings) or f"{numbers}{scatter} {unit}".strip()

    def without_first(self, count: int) -> "Observation":
        """The same observation without its first `count` specimens."""
        return replace(
            self,
            specimens=self.specimens[count:],
            signs=self.signs[count:],
            ratings=self.ratings[count:],
        )

    def with_specimen(self, position: int, new: "Observation") -> "Observation":
        """The same observation with the specimen at `position`, from 0, replaced by `new`'s one."""

        def spliced(own: list[Any], other: list[Any]) -> list[Any]:
            is_by_specimen = len(own) == len(self.specimen_texts)
            return own[:position] + other + own[position + 1 :] if is_by_specimen else own + other

        signs = spliced(self._sign_of_each, new._sign_of_each)
        return replace(
            new,
            specimens=spliced(self.specimens, new.specimens),
            signs=signs if any(signs) else [],
            ratings=spliced(self.ratings, new.ratings),
            method=new.method or self.method,
            files=spliced(self.files, new.files),
            details=spliced(self.details, new.details),
        )

    @property
    def sign(self) -> Sign:
        """'>' or '<' if any specimen is only a limit, which makes the mean one too; else ''."""
        return next(filter(None, self.signs), "")

    @property
    def as_value(self) -> float | str:
        """The result in one value: the mean, a limit such as '>240', a level, or 'unmeasurable'.

        Ratings that disagree are all given, with semicolons between them.
        """
        if self.specimens:
            return f"{self.sign}{self.mean:.12g}" if self.sign else self.mean
        if len(set(self.ratings)) > 1:
            return "; ".join(self.ratings)
        return self.ratings[0] if self.ratings else UNMEASURABLE

    @property
    def stated_count(self) -> int | None:
        """How many specimens there were; None if that is not known."""
        return self.count if self.sd is not None else len(self.specimen_texts) or None

    @property
    def specimen_count(self) -> int:
        """How many specimens there were, with three assumed where that is not known."""
        return self.stated_count or USUAL_SPECIMENS

    @property
    def specimen_sd(self) -> float | None:
        """The specimens' standard deviation, as stated or computed, in the outcome's unit.

        None for a single specimen, a limit or a rating.
        """
        if self.sd is None and len(self.specimens) > 1 and not self.sign:
            return stdev(self.specimens)
        return self.sd

    def can_pool_with(self, other: "Observation") -> bool:
        """Whether the two can be pooled as specimens of one result.

        They cannot if one is unmeasurable, if they are opposite limits, or if one is a limit and
        the other a mean with a standard deviation.
        """
        if self.unmeasurable or other.unmeasurable:
            return False
        signs = {self.sign, other.sign} - {""}
        has_sd = self.sd is not None or other.sd is not None
        return not signs if has_sd else len(signs) < 2

    def pooled_with(self, other: "Observation") -> "Observation":
        """One observation of this one's specimens and then the other's. Check `can_pool_with`
        first.

        If either is a mean with a standard deviation, so is the result, as if from all the
        specimens.
        """
        files = self.files + other.files
        if self.sd is None and other.sd is None:
            signs = self._sign_of_each + other._sign_of_each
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
