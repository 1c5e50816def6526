"""The one check that a result passes before it is stored, by whichever road it comes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from statistics import median

from campaign.domain.experiment import Experiment
from campaign.domain.observation import Observation
from campaign.domain.outcome import Outcome
from campaign.domain.titles import capitalised
from campaign.domain.typing_errors import likely_value
from campaign.domain.units import convert_difference, quantity, same_unit
from campaign.errors import CampaignError
from campaign.remedies import IN_CAMPAIGN_FILE, Message, Remedy

CONFIRM, CORRECT = Remedy("confirm"), Remedy("correct", example="REASON")
# Specimens of one batch repeat within a few kelvin, and their bulk properties within tens of per
# cent. What depends on a flaw, such as a strength, scatters more.
WIDEST_SPREAD_K, WIDEST_BULK_RATIO, WIDEST_RATIO = 15.0, 2.5, 5.0
AGREEMENT = 0.25
"""Values agree if they differ by less than this share."""
FEWEST_FOR_A_RANGE = 3

# An outcome's nature is told by words in its name, its property, or what its unit measures.
BULK = re.compile("viscosity|modulus|density|conductivity")
POSITIVE = re.compile(f"{BULK.pattern}|strength|stress|shear|force|time|pot.?life|energy per area")
MAY_BE_NIL = re.compile(
    "strength|stress|shear|force|energy per area|adhesion|peel|share|yield|activity|conversion"
)
"""A joint can fall apart, and a reaction give nothing. For these, 0 is an ordinary result."""
SIGNED_NAMES = re.compile("change|shift|delta|diff(?!us)|drift|residual|stress|log")


def _odd_one(values: Sequence[float], usual: float | None) -> tuple[float, float | None]:
    """The specimen furthest from the others, or of two from the `usual`, and its likely value."""
    centre = median(values) if len(values) > 2 else values[0] if usual is None else usual
    odd, *rest = sorted(values, key=lambda value: -abs(value - centre))
    level = median(rest)
    slack = AGREEMENT * abs(level)
    return odd, likely_value(odd, level - slack, level + slack)


def _listed(result: Observation, unit: str) -> str:
    """Its specimens for a message, each with its instrument file if it has one."""
    if len(result.files) != len(result.specimens):
        return result.in_words(unit)
    pairs = zip(result.files, result.specimens, strict=True)
    return ", ".join(f"{file['name']} {value:.4g} {unit}".strip() for file, value in pairs)


@dataclass
class _OutcomeCheck:
    """One outcome, with what its other results say about its nature."""

    name: str
    outcome: Outcome
    on_record: list[float]
    incoming: list[float]
    units: set[str]
    """If it declares no unit, those in which its results were given; '' stands for none."""

    @property
    def term(self) -> str:
        return self.outcome.term or self.name

    @property
    def heading(self) -> str:
        return capitalised(self.term)

    @cached_property
    def words(self) -> str:
        return f"{self.name.casefold()} {self.outcome.measures} {quantity(self.outcome.unit) or ''}"

    @cached_property
    def others(self) -> list[float]:
        return sorted(self.on_record + self.incoming)

    @cached_property
    def spans_decades(self) -> bool:
        """Whether the results vary by factors. One small value does not show that."""
        above = [value for value in self.others if value > 0]
        are_signed = len(self.others) - len(above) > max(1, len(above) / 4)
        if len(above) < FEWEST_FOR_A_RANGE or are_signed or self.outcome.scale == "linear":
            return False
        low, high = above[0], above[-1]
        return high > 1000 * low or (high > 30 * low and high > 4 * median(above))

    @cached_property
    def is_positive(self) -> bool:
        """Whether it lies above 0 by its nature, as a viscosity does, or by its results."""
        outcome, name = self.outcome, self.name.casefold()
        least = min([*self.on_record, *(outcome.plausible or ())], default=0)
        if least < 0 or outcome.is_temperature:
            return False
        if outcome.scale == "log" or (
            POSITIVE.search(self.words) and not SIGNED_NAMES.search(name)
        ):
            return True
        return self.spans_decades and 0 not in self.on_record

    @cached_property
    def may_be_nil(self) -> bool:
        return bool(MAY_BE_NIL.search(self.words) and not BULK.search(self.words))

    def refuse_impossible(self, result: Observation) -> None:
        """Raise CampaignError for what the campaign file rules out, or leaves without meaning."""
        name, outcome, given = self.name, self.outcome, result.given_unit
        for unit in self.units:
            if unit != given and not same_unit(unit, given):
                here, before = (f"in {each}" if each else "bare numbers" for each in (given, unit))
                which = f"'unit: {unit}'" if unit else "the unit of those results"
                raise CampaignError(
                    f"{self.heading} has no declared unit. Its results so far are {before}, and "
                    f"the new ones are {here}.",
                    Message(
                        f"Give it {which} ", IN_CAMPAIGN_FILE, ". Other units are then converted."
                    ),
                    field=name,
                )
        for value in result.specimens:
            if outcome.scale == "log" and value <= 0:
                raise CampaignError(
                    f"{self.heading} = {value:g} has no logarithm, and its scale is log.",
                    "If it was too small to measure, write the limit, such as <0.1. Else change "
                    + Message("its scale ", IN_CAMPAIGN_FILE, "."),
                    field=name,
                )
            if (bounds := outcome.plausible) and not bounds[0] <= value <= bounds[1]:
                likely = likely_value(value, *bounds)
                guess = "" if likely is None else f"Did you mean {likely:g}? "
                raise CampaignError(
                    f"{self.heading} = {value:g} is outside the plausible range, {bounds[0]:g} to "
                    f"{bounds[1]:g}.",
                    Message(
                        f"{guess}If it is right, widen its plausible range ", IN_CAMPAIGN_FILE, "."
                    ),
                    field=name,
                )

    def _are_apart(self, low: float, high: float, values: Sequence[float]) -> bool:
        """Whether specimens from `low` to `high` cannot be of one batch."""
        if self.outcome.is_temperature:
            return convert_difference(high - low, self.outcome.unit, "K") > WIDEST_SPREAD_K
        others = self.others if len(self.others) >= FEWEST_FOR_A_RANGE else []
        reach = others[-1] - others[0] if others else 0.0
        if low == 0 and self.is_positive:  # among weak specimens, one may well fall apart
            return high > AGREEMENT * reach
        if low <= 0 <= high:
            return bool(reach) and high - low > 3 * reach
        small, large = sorted((abs(low), abs(high)))
        is_bulk = self.is_positive and BULK.search(self.words)
        if large <= small * (WIDEST_BULK_RATIO if is_bulk else WIDEST_RATIO):
            return False
        # Near 0 a ratio means nothing. There it takes a gap that is large for this outcome, or
        # several specimens that agree and another with their digits.
        comes_near_0 = not others or min(abs(others[0]), abs(others[-1])) < reach
        if self.is_positive or not comes_near_0 or high - low > (reach or 1.0):
            return True
        odd, likely = _odd_one(values, None)
        return len(values) > 2 and likely is not None and float(f"{odd:.1g}") != odd

    def doubt(self, result: Observation, earlier: Observation | None) -> str:
        """Why the result, with the `earlier` specimens, looks like a slip; empty if it does not."""
        term, unit = self.term, self.outcome.unit
        for value, sign in zip_longest(result.specimens, result.signs):
            is_too_low = value < 0 or (value == 0 and not self.may_be_nil)
            if is_too_low and sign != ">" and self.is_positive:
                return (
                    f"{self.heading} = {result.in_words(unit)}, but {term} lies above 0. Write a "
                    "limit such as <0.1 if it was too small to measure, or unmeasurable if the "
                    "test could not be run."
                )
        if result.sd and (
            convert_difference(result.sd, unit, "K") > WIDEST_SPREAD_K
            if self.outcome.is_temperature
            else self.is_positive and POSITIVE.search(self.words) and result.sd > result.mean
        ):
            said = result.in_words(unit, with_sd=True)
            return f"The scatter of {term} = {said} is too wide for one batch."
        parts = [earlier, result] if earlier else [result]
        signed = [pair for each in parts for pair in zip_longest(each.specimens, each.signs)]
        values = [value for value, _ in signed]
        # A limit counts only on the side where it says something: >240 is far from 24, not 2400.
        low = min((value for value, sign in signed if sign != ">"), default=max(values))
        high = max((value for value, sign in signed if sign != "<"), default=low)
        if low >= high or not self._are_apart(low, high, values):
            return ""
        odd, likely = _odd_one(values, median(self.others) if self.others else None)
        guess = "" if likely is None else f" Should {odd:g} be {likely:g}?"
        listed = ", ".join(_listed(each, unit) for each in parts)
        return f"The specimens of {term} disagree: {listed} are too far apart to average.{guess}"


class ResultCheck:
    """Checks results against the campaign's `outcomes` and the `runs` on record.

    Build one for a whole command, and call `check` for each run. `incoming` has the results by
    outcome of all the runs that arrive together, such as a table's rows. With `confirmed`, the user
    has said that doubtful values are right.
    """

    def __init__(
        self,
        outcomes: Mapping[str, Outcome],
        runs: Iterable[Experiment],
        incoming: Iterable[Mapping[str, Observation]] = (),
        *,
        confirmed: bool = False,
    ) -> None:
        self._outcomes, self._confirmed = outcomes, confirmed
        self._runs = [run for run in runs if run.status == "measured"]
        self._incoming = list(incoming)
        self._checks: dict[tuple[str, str], _OutcomeCheck] = {}

    def _of(self, name: str, given_unit: str) -> _OutcomeCheck:
        if (key := (name, given_unit)) not in self._checks:
            outcome = self._outcomes[name]
            runs = [r for r in self._runs if name in r.results and r.results[name].specimens]
            incoming = (each[name] for each in self._incoming if name in each)
            # Older ledgers do not say in which unit an instrument gave its value.
            stated = (run for run in runs if name in run.units or not run.results[name].files)
            self._checks[key] = _OutcomeCheck(
                name,
                replace(outcome, unit=outcome.unit or given_unit),
                [run.results[name].mean for run in runs],
                [median(each.specimens) for each in incoming if each.specimens],
                set() if outcome.unit else {run.units.get(name, "") for run in stated},
            )
        return self._checks[key]

    def check(
        self, results: Mapping[str, Observation], added_to: Mapping[str, Observation] | None = None
    ) -> None:
        """Raise CampaignError unless one run's new `results`, by outcome, may be stored.

        `added_to` has the results on record that they are to be pooled with. A value that is only
        doubtful gives an error with the remedy CONFIRM, which names every such value of the run.
        """
        doubts = {}
        for name, result in results.items():
            earlier = added_to.get(name) if added_to else None
            if earlier and not earlier.can_pool_with(result):
                term = self._outcomes[name].term or name
                raise CampaignError(
                    f"{result.in_words()} cannot be pooled with {term} = {earlier.in_words()}.",
                    Message("Give all its specimens, and ", CORRECT, "."),
                    field=name,
                )
            if result.specimens:
                (own := self._of(name, result.given_unit)).refuse_impossible(result)
                if not self._confirmed and (doubt := own.doubt(result, earlier)):
                    doubts[name] = doubt
        if doubts:
            hint = Message("If it is right, ", CONFIRM, ".")
            raise CampaignError(" ".join(doubts.values()), hint, field=next(iter(doubts)))
