"""Mordred's 2D descriptors (Moriwaki et al. 2018), from the mordredcommunity package."""

import math
import warnings
from functools import cache

from mordred import Calculator, descriptors
from rdkit import Chem, rdBase


@cache
def _calculator() -> Calculator:
    return Calculator(descriptors, ignore_3D=True)


def meanings() -> dict[str, str]:
    """Each descriptor's name and description, in order."""
    return {str(each): each.description() for each in _calculator().descriptors}


def compute(smiles: str) -> list[float | None]:
    """One value for each of `meanings`; None where it is undefined or a yes/no."""
    with warnings.catch_warnings(), rdBase.BlockLogs():
        warnings.simplefilter("ignore")
        values = _calculator()(Chem.MolFromSmiles(smiles)).fill_missing()
    return [
        None if isinstance(value, bool) or not math.isfinite(value) else float(value)
        for value in values
    ]
