import json

import numpy as np
import pytest

from benchmarks.kinetics_curves import RATES_K_MIN, Truth


@pytest.fixture(scope="session")
def ramps():
    """The simulated polyurethane at 3, 5, 10 and 20 K/min, without noise."""
    return [Truth().ramp(rate) for rate in RATES_K_MIN]


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def instruments(shared_data):
    return shared_data / "instruments"


@pytest.fixture
def model_file(tmp_path):
    """Write the polyurethane's model as a user could by hand, with any changes."""

    def write(**changes):
        law = {"a1_per_s": 2e4, "e1_kj_mol": 46.12, "a2_per_s": 1.2e5, "e2_kj_mol": 46.12}
        content = {"format": 1, "kind": "cure-kinetics", **law, "m": 0.6, "n": 1.7}
        path = tmp_path / "resin.json"
        path.write_text(json.dumps(content | {"enthalpy_j_g": 138} | changes), encoding="utf-8")
        return path

    return write


@pytest.fixture
def cycle(cli, model_file):
    """Run `analyze cure-cycle` on that model: its JSON, or its message if it is to fail."""

    def call(*options, code=0, **model):
        finished = cli("analyze", "cure-cycle", model_file(**model), *options, "--json", code=code)
        return finished.text if code else finished.json

    return call
