"""A batch on the balance: each reading against its target, and the targets after a slip."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from campaign.composition.lines import Line, all_lines, with_grams
from campaign.composition.recipe import Recipe
from campaign.composition.slips import Rescue, is_slip_of_the_hand, rescue
from campaign.domain import Bench

Verdict = Literal["unread", "good", "over", "short", "far"]


@dataclass(frozen=True)
class Dose:
    """A `line` of the sheet, what there was to weigh when its turn came, and what was read."""

    line: Line
    target_g: float
    read_g: float | None = None
    verdict: Verdict = "unread"
    """'good' is within the tolerance. 'far' is too far off for a slip of the hand."""

    @property
    def grams(self) -> float:
        """What it counts as: its reading, or else its target."""
        return self.target_g if self.read_g is None else self.read_g

    @property
    def is_anew(self) -> bool:
        """Whether a slip before it has changed its target."""
        return self.target_g != self.line.grams


@dataclass(frozen=True)
class Weighing:
    """The `doses` by key, in their order, and the batch that is `made` if all meet their targets.

    `rescue` is that of the latest slip, if there was one.
    """

    doses: dict[str, Dose]
    made: Recipe
    rescue: Rescue | None = None

    @property
    def latest(self) -> str:
        """The key of the last dose that has been read; '' if none has."""
        return next((k for k in reversed(self.doses) if self.doses[k].read_g is not None), "")

    @property
    def next(self) -> str:
        """The key of the dose to weigh now; '' if there is none after the last one read."""
        keys = [key for key, dose in self.doses.items() if dose.target_g]
        left = takewhile(lambda key: self.doses[key].read_g is None, reversed(keys))
        return ["", *left][-1]

    @property
    def slips(self) -> int:
        """How many readings miss their targets."""
        return sum(dose.verdict not in ("unread", "good") for dose in self.doses.values())

    @property
    def has_unread_anew(self) -> bool:
        """Whether `made` rests on a new target that no reading has confirmed."""
        return any(dose.is_anew and dose.read_g is None for dose in self.doses.values())


def order_of_weighing(sheet: Recipe) -> list[str]:
    """The keys of a sheet's doses, with both halves of a material that may go in both sides."""
    every = all_lines(sheet)
    keys = [
        key
        for key, line in every.items()
        if line.grams or (line.part.side == "both" and sheet.grams.get(line.name))
    ]
    return sorted(keys, key=lambda key: every[key].side) if sheet.space.mix_ratio else keys


def _verdict(read_g: float | None, target_g: float, batch_g: float, bench: Bench) -> Verdict:
    if read_g is None:
        return "unread"
    if bench.is_within_tolerance(read_g, target_g):
        return "good"
    if not is_slip_of_the_hand(read_g, target_g, batch_g):
        return "far"
    return "over" if read_g > target_g else "short"


def weigh(
    sheet: Recipe, plan: Recipe | None, readings: Mapping[str, float], bench: Bench
) -> Weighing:
    """Follow the `readings`, in grams by the keys of the `sheet`'s lines, one dose after another.

    After a slip, the later doses get the targets that `rescue` finds for the unrounded `plan`, at
    the sheet's size. With no `plan`, they keep the sheet's. A dose that comes before the last one
    read is taken to be in the cup, at its target. What is not on the sheet is added last.
    """
    every, order = all_lines(sheet), order_of_weighing(sheet)
    targets = {key: line.grams for key, line in every.items()}
    reached = max((order.index(key) + 1 for key in readings if key in order), default=0)
    extras = [key for key in every if key in readings and key not in order]
    cup, judged, latest = dict[str, float](), dict[str, Dose](), None
    for key in [*order[:reached], *extras]:
        verdict = _verdict(readings.get(key), targets[key], sheet.total_g, bench)
        judged[key] = Dose(every[key], targets[key], readings.get(key), verdict)
        cup[key] = judged[key].grams
        if verdict == "far":
            plan = latest = None  # most likely a typing error, on which no dose should rest
        elif plan and verdict in ("over", "short"):
            latest = rescue(plan, cup, bench)
            anew = {k: line.grams for k, line in all_lines(latest.recipe).items() if k not in cup}
            if any(abs(bench.steps(grams - targets[k])) > 1 for k, grams in anew.items()):
                targets |= anew
    doses = {key: judged.get(key) or Dose(every[key], targets[key]) for key in [*order, *extras]}
    return Weighing(doses, with_grams(sheet, targets | cup), latest)
