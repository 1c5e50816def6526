"""What the analysis learns from and is asked, whether it came from a table or a campaign."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from campaign.plugin import CampaignError, choices_hint
from campaign.plugin.tables import name_key
from campaign_tg import limits

LEAST_PAIRS = 4
PLAUSIBLE_TG_C = (-150.0, 500.0)


@dataclass(frozen=True)
class Compound:
    label: str
    """Its name, or else its structure as the user wrote it."""
    identity: str
    is_named: bool


Pair = tuple[Compound, Compound]


@dataclass(frozen=True)
class Result:
    resin: str
    hardener: str
    """Both by identity."""
    tg_c: float
    source: str


@dataclass(frozen=True)
class Dataset:
    name: str
    results: list[Result]
    resins: list[Compound]
    hardeners: list[Compound]
    """The shelf: the molecules whose unmeasured pairs are predicted. One may have several names."""
    source: str | None
    """The source whose scale predictions are on. None is a lab that has given no results."""
    notes: list[str] = field(default_factory=list)

    @property
    def pair_count(self) -> int:
        return len({(result.resin, result.hardener) for result in self.results})

    @property
    def sources(self) -> Counter[str]:
        return Counter(result.source for result in self.results)

    def source_named(self, typed: str) -> str:
        for source in self.sources:
            if name_key(source) == name_key(typed):
                return source
        hint = choices_hint(typed, filter(None, self.sources)) or "Leave out --source."
        raise CampaignError(f"No result has the source '{typed}'.", hint, self.name)

    def own_means_c(self) -> dict[tuple[str, str], float]:
        """Each pair's mean Tg in the source that is predicted for, or with none in all."""
        values_c = defaultdict(list)
        for result in self.results:
            if self.source in (result.source, None):
                values_c[result.resin, result.hardener].append(result.tg_c)
        return {pair: fmean(values) for pair, values in values_c.items()}

    def unmeasured_pairs(self) -> list[Pair]:
        measured = self.own_means_c()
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
                "List the ones you want in a table, and give it with --predict.",
                self.name,
            )
        return pairs

    def check_size(self) -> None:
        if (count := self.pair_count) < LEAST_PAIRS:
            raise CampaignError(
                f"It takes the Tg of {LEAST_PAIRS} different pairs to fit and check a model, "
                f"and this has {count}.",
                "Measure a few more, or add results from the literature.",
                self.name,
            )
        if len(self.results) > limits.RESULTS:
            raise CampaignError(
                f"There are {len(self.results)} results; the limit is {limits.RESULTS}.",
                "Average the repeats, or keep the chemistries that matter to you.",
                self.name,
            )


def distinct(compounds: list[Compound]) -> list[Compound]:
    """Each molecule once, under its first name."""
    first: dict[str, Compound] = {}
    for compound in compounds:
        if (seen := first.get(compound.identity)) is None or compound.is_named > seen.is_named:
            first[compound.identity] = compound
    return list(first.values())


def check_plausible(tg_c: float, place: str) -> None:
    low, high = PLAUSIBLE_TG_C
    if not low <= tg_c <= high:
        raise CampaignError(
            f"A Tg of {tg_c:g} °C is outside {low:g} to {high:g} °C.",
            "Check the decimal mark, and the unit.",
            place,
        )
