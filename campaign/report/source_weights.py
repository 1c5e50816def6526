"""What the models borrowed from other campaigns, tables and the literature, in words."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from campaign.document import Grid, number
from campaign.report.words import counted

if TYPE_CHECKING:
    from campaign.models.base import SourceWeight

MOST_IN_A_SENTENCE = 6
AGREEMENT = {
    "agrees": "agrees with this lab",
    "reversed": "runs against this lab, and is used in reverse",
    "unrelated": "shows no agreement with this lab, and counts for little",
    "untested": "not yet tested against this lab",
}


def _described(outcome: str, each: "SourceWeight") -> str:
    size = f"{counted(each.results, 'result')}; " if each.results else ""
    return f"{outcome} from {each.source} ({size}{AGREEMENT[each.agreement]})"


def _weight(each: "SourceWeight") -> str:
    if each.weight is None:
        return "-"
    return f"{number(each.weight, 2)} ± {number(each.weight_sd, 2)}"


def borrowed_sentence(source_weights: Mapping[str, Sequence["SourceWeight"]]) -> str:
    """Name each outcome's sources in one sentence, which is empty if there are none."""
    described = [
        _described(outcome, each) for outcome, weights in source_weights.items() for each in weights
    ]
    if not described:
        return ""
    if len(described) > MOST_IN_A_SENTENCE:
        described[MOST_IN_A_SENTENCE:] = ["and more"]
    return f"Borrowed: {'; '.join(described)}."


def source_weights_grid(source_weights: Mapping[str, Sequence["SourceWeight"]]) -> Grid:
    """Tabulate each outcome's sources, with their weights and their agreement with this lab."""
    rows = [
        [each.source, name, str(each.results or ""), _weight(each), AGREEMENT[each.agreement]]
        for name, weights in source_weights.items()
        for each in weights
    ]
    caption = (
        "A weight of 1 means that a difference there is the same difference here, and 0 that it "
        "tells nothing."
    )
    return Grid(["Source", "Outcome", "Results", "Weight", "So far"], rows, caption)
