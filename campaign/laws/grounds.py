"""What a law's predictions rest on: whose data sheets, and which figures are missing."""

from collections.abc import Iterable

import numpy as np

from campaign.domain.prediction import Grounds
from campaign.laws.law import Coefficient, Law

MATTERS = 0.25  # of the law's residual: a missing figure that adds less doubt is not worth a word


def _by_key(coefficients: Iterable[Coefficient]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for each in coefficients:
        found.setdefault(each.key, []).append(each.subject)
    return found


def grounds(law: Law, rows: np.ndarray, results: int, *, together: bool = False) -> list[Grounds]:
    """The grounds of each row's prediction; or, `together`, one for all the rows."""
    sds = np.array([each.sd for each in law.coefficients])
    doubts = np.abs(law.linearised(law.tensor(rows), law.mean)[1].numpy()) * sds
    least = {"data sheet": 1e-3 * law.residual_sd, "missing": MATTERS * law.residual_sd}

    def counting(basis: str, row: np.ndarray) -> dict[str, list[str]]:
        weighty = (law.coefficients[i] for i in np.flatnonzero(row > least[basis]).tolist())
        return _by_key(each for each in weighty if each.basis == basis)

    return [
        Grounds(
            law=law.name,
            results=results,
            data_sheets=counting("data sheet", row),
            missing=counting("missing", row),
        )
        for row in (doubts.max(axis=0, keepdims=True) if together else doubts)
    ]
