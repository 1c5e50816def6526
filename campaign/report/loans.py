"""What the models borrowed from other campaigns, tables and the literature, in words."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from campaign.document import Grid, number
from campaign.report.words import counted

if TYPE_CHECKING:
    from campaign.models.lenders import Loan

MOST_IN_A_SENTENCE = 6
AGREEMENT = {
    "agrees": "agrees with this lab",
    "reversed": "runs against this lab, and is used in reverse",
    "unrelated": "shows no agreement with this lab, and counts for little",
    "untested": "not yet tested against this lab",
}


def _described(outcome: str, loan: "Loan") -> str:
    size = f"{counted(loan.results, 'result')}; " if loan.results else ""
    return f"{outcome} from {loan.source} ({size}{AGREEMENT[loan.agreement]})"


def _weight(loan: "Loan") -> str:
    if loan.weight is None:
        return "-"
    return f"{number(loan.weight, 2)} ± {number(loan.weight_sd, 2)}"


def borrowed_sentence(loans: Mapping[str, Sequence["Loan"]]) -> str:
    """Name each outcome's sources in one sentence, which is empty if there are none."""
    described = [_described(outcome, loan) for outcome, each in loans.items() for loan in each]
    if not described:
        return ""
    if len(described) > MOST_IN_A_SENTENCE:
        described[MOST_IN_A_SENTENCE:] = ["and more"]
    return f"Borrowed: {'; '.join(described)}."


def loans_grid(loans: Mapping[str, Sequence["Loan"]]) -> Grid:
    """Tabulate each outcome's sources, with their weights and their agreement with this lab."""
    rows = [
        [loan.source, name, str(loan.results or ""), _weight(loan), AGREEMENT[loan.agreement]]
        for name, each in loans.items()
        for loan in each
    ]
    caption = (
        "A weight of 1 means that a difference there is the same difference here, and 0 that it "
        "tells nothing."
    )
    return Grid(["Source", "Outcome", "Results", "Weight", "So far"], rows, caption)
