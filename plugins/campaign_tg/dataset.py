"""What the analysis learns from and is asked, whether it came from a table or a campaign."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from campaign.plugin import CampaignError, Field, Message, Remedy, choices_hint
from campaign.plugin.scoring import PLAUSIBLE_TG
from campaign.plugin.tables import name_key
from campaign_tg import limits
from campaign_tg.mixture import INDEX_TOLERANCE, Compound, Mixture

LEAST_PAIRS = 4


@dataclass(frozen=True)
class MeasuredTg:
    """One measured Tg, in °C. Its `source` names the lab and method; '' is the user's own."""

    mixture: Mixture
    tg_c: float
    source: str


@dataclass(frozen=True)
class Idea:
    """A mixture whose Tg is asked for. For a row that cannot be read, `mixture` is None."""

    mixture: Mixture | None
    source: str = ""
    """Who would measure it, where its row says so."""
    place: str = ""
    """Its file and row, for messages."""
    reason: str | None = None
    """Why it cannot be predicted; None if it can."""
    written: tuple[str, str] = ("", "")
    """The resins and hardeners of a row with no mixture, as they stand there."""
    row: int | None = None
    """Its row in the file, as a spreadsheet numbers them."""
    measured_tg_c: float | None = None
    """A later measurement to compare the prediction with. No model learns from it."""


@dataclass(frozen=True)
class Dataset:
    """The results to learn from, perhaps none, and the resins and hardeners at hand."""

    name: str
    results: list[MeasuredTg]
    resins: list[Compound]
    hardeners: list[Compound]
    """The shelf: the molecules whose unmeasured pairs are predicted. One may have several names."""
    source: str | None
    """The source whose scale predictions are on. None is a lab that has given no results."""
    notes: list[str] = field(default_factory=list)
    """Sentences for the user about how the input was read."""
    left_out: list[str] = field(default_factory=list)
    """The place of each result that could not be used, and why."""
    index: float = 1.0
    """The stoichiometry at which the shelf's pairs are predicted."""

    @property
    def mixture_count(self) -> int:
        """How many different mixtures have a result. Repeats count once."""
        return len({result.mixture.key for result in self.results})

    @property
    def sources(self) -> Counter[str]:
        """The number of results from each source."""
        return Counter(result.source for result in self.results)

    def source_named(self, typed: str) -> str:
        """Return the typed source as the results spell it, or raise CampaignError."""
        for source in self.sources:
            if name_key(source) == name_key(typed):
                return source
        hint = choices_hint(typed, filter(None, self.sources)) or Message(
            Remedy("source", leave_out=True), "."
        )
        raise CampaignError(f"No result has the source '{typed}'.", hint, self.name, "source")

    def mean_tg_c_by_pair(self) -> dict[tuple[str, ...], float]:
        """Return the mean measured Tg in °C of each (resin, hardener), by their identities.

        Only results at `index` count, and only those of `source`, or of every source if that is
        None.
        """
        values_c = defaultdict(list)
        for result in self.results:
            mixture = result.mixture
            is_at_index = abs(mixture.index / self.index - 1) <= INDEX_TOLERANCE
            if len(mixture.molecules) == 2 and is_at_index and self.source in (result.source, None):
                values_c[mixture.molecules].append(result.tg_c)
        return {pair: fmean(values) for pair, values in values_c.items()}

    def unmeasured_pairs(self) -> list[Idea]:
        """List each resin with each hardener, except the pairs in `mean_tg_c_by_pair`.

        Raises CampaignError if there are more than `limits.PREDICTIONS`.
        """
        measured = self.mean_tg_c_by_pair()
        hardeners = distinct(self.hardeners)
        pairs = [
            (resin, hardener)
            for resin in distinct(self.resins)
            for hardener in hardeners
            if (resin.identity, hardener.identity) not in measured
        ]
        if len(pairs) > limits.PREDICTIONS:
            raise CampaignError(
                f"There are {len(pairs)} unmeasured pairs; the limit is {limits.PREDICTIONS}.",
                Message(
                    "List the ones you want in a table, and give it with ", Field("predict"), "."
                ),
                self.name,
            )
        return [Idea(Mixture.pair(resin, hardener, self.index)) for resin, hardener in pairs]

    def check_enough(self, remedy: str) -> None:
        """Raise CampaignError, with `remedy` as its hint, if too few mixtures have a result."""
        if (count := self.mixture_count) < LEAST_PAIRS:
            raise CampaignError(
                f"It takes the Tg of {LEAST_PAIRS} different pairs or blends to fit and check a "
                f"model, and this has {count}.",
                remedy,
                self.name,
            )

    def check_size(self) -> None:
        """Raise CampaignError if there are more results than `limits.RESULTS`."""
        if len(self.results) > limits.RESULTS:
            raise CampaignError(
                f"There are {len(self.results)} results; the limit is {limits.RESULTS}.",
                "Average the repeats, or keep the chemistries that matter to you.",
                self.name,
            )


def distinct(compounds: list[Compound]) -> list[Compound]:
    """Return each molecule once, under its first name, or its first spelling if it has none."""
    first: dict[str, Compound] = {}
    for compound in compounds:
        seen = first.get(compound.identity)
        if seen is None or (compound.is_named and not seen.is_named):
            first[compound.identity] = compound
    return list(first.values())


def check_plausible(tg_c: float, place: str | None = None) -> None:
    """Raise CampaignError at `place` if no epoxy could have this Tg."""
    low, high = PLAUSIBLE_TG["°C"]
    if not low <= tg_c <= high:
        raise CampaignError(
            f"A Tg of {tg_c:g} °C is outside {low:g} to {high:g} °C.",
            "Check the decimal mark, and the unit.",
            place,
        )
