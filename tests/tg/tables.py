"""Tables and campaigns of simulated results that several tests write."""

import json
from pathlib import Path

from .molecules import HARDENERS, MEASURED, RESINS, simulated_tg_c

PAIRS_HEADER = "resin,resin_smiles,hardener,hardener_smiles,Tg (°C)"


def pair_lines(names=MEASURED, shift_k=0):
    """Return a CSV line under PAIRS_HEADER for each (resin, hardener), with its simulated Tg."""
    return [
        f"{r},{RESINS[r]},{h},{HARDENERS[h]},{simulated_tg_c(r, h) + shift_k:.2f}" for r, h in names
    ]


def write(name, *lines, encoding="utf-8"):
    """Write the lines to a file, and return its path."""
    Path(name).write_text("\n".join(lines) + "\n", encoding=encoding)
    return Path(name)


def write_pairs_campaign(outcome, off_the_shelf=None):
    """Write lab.yaml: a campaign of all the test molecules, except one if it is named."""
    resins, hardeners = (
        {name: {"smiles": smiles} for name, smiles in shelf.items() if name != off_the_shelf}
        for shelf in (RESINS, HARDENERS)
    )
    space = {"kind": "pairs", "featurizer": "mordred", "resins": resins, "hardeners": hardeners}
    settings = {"space": space, "outcomes": {"tg": outcome}, "goal": {"tg": "max"}}
    write("lab.yaml", json.dumps(settings))


def table_to_import(names, shift_k=0, by_smiles=False):
    """Write these pairs' simulated results for `campaign import`, and return the file."""
    lines = [
        f"{RESINS[r] if by_smiles else r},{h},{simulated_tg_c(r, h) + shift_k}" for r, h in names
    ]
    return write("t.csv", "resin,hardener,tg", *lines)
