"""What was borrowed from elsewhere, in words."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from campaign.document import Grid, number
from campaign.report.words import counted

if TYPE_CHECKING:
    from campaign.models.lenders import Loan

AGREEMENT = {
    "agrees": "agrees with this lab",
    "reversed": "runs against this lab, and is used in reverse",
    "unrelated": "shows no agreement with this lab, and counts for little",
    "untested": "not yet tested against this lab",
}


def _size(loan: "Loan") -> str:
    return f"{counted(loan.results, 'result')}; " if loan.results else ""


def borrowed_sentence(loans: Mapping[str, Sequence["Loan"]]) -> str:
    """`loans` are by outcome. Empty if there are none."""
    said = [
        f"{name} from {loan.source} ({_size(loan)}{AGREEMENT[loan.agreement]})"
        for name, each in loans.items()
        for loan in each
    ]
    return f"Borrowed: {'; '.join(said[:6])}{'; and more' if said[6:] else ''}." if said else ""


def loans_grid(loans: Mapping[str, Sequence["Loan"]]) -> Grid:
    rows = [
        [
            loan.source,
            name,
            str(loan.results or ""),
            "-"
            if loan.weight is None
            else f"{number(loan.weight, 2)} ± {number(loan.weight_sd, 2)}",
            AGREEMENT[loan.agreement],
        ]
        for name, each in loans.items()
        for loan in each
    ]
    caption = (
        "A weight of 1 means that a difference there is the same difference here, and 0 that it "
        "tells nothing."
    )
    return Grid(["Source", "Outcome", "Results", "Weight", "So far"], rows, caption)
