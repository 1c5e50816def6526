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
    """The description of each descriptor, by its name, in the order that `compute` uses."""
    return {str(each): each.description() for each in _calculator().descriptors}


def compute(smiles: str) -> list[float | None]:
    """The descriptors of a valid SMILES, in the order of `meanings`.

    A value is None where the descriptor is undefined for this molecule, or is only a yes or no.
    """
    with warnings.catch_warnings(), rdBase.BlockLogs():
        warnings.simplefilter("ignore")
        values = _calculator()(Chem.MolFromSmiles(smiles)).fill_missing()
    return [
        None if isinstance(value, bool) or not math.isfinite(value) else float(value)
        for value in values
    ]
