"""Gel time, activation energy and enthalpy as outcomes of a campaign."""

import io

import pandas as pd
import pytest

from benchmarks.kinetics_curves import Truth, gelling, write_all

CAMPAIGN = """
space: {kind: mixture, components: [a, b]}
outcomes:
  gel_time: {unit: min}
  true_gel: {unit: s, method: gel_winter_chambon}
  ea: {unit: kJ/mol}
  enthalpy: {unit: J/g}
goal: {gel_time: min}
"""


@pytest.fixture
def record(cli, tmp_path):
    (tmp_path / "resin.yaml").write_text(CAMPAIGN, encoding="utf-8")
    cli("next", "resin")

    def call(option, tables, code=0):
        options = [word for path in write_all(tables, tmp_path) for word in (option, path)]
        finished = cli("record", 1, *options, code=code)
        return finished.text if code else pd.read_csv(io.StringIO(cli("export").out)).iloc[0]

    return call


def test_gel_times(record, rng):
    row = record("--gel", [gelling(rng, gel_s, exponent=0.5) for gel_s in (590, 610)])
    assert (row["gel_time"], row["true_gel"]) == pytest.approx((10, 600), rel=0.03)


def test_a_criterion_that_finds_nothing_records_nothing(record, rng):
    assert "finds no gel point" in record("--gel", [gelling(rng, rad_s=(1,))], code=2)


def test_activation_energy_and_enthalpy(record, ramps, rng):
    row = record("--kinetics", [Truth().heat_flow(ramp, rng) for ramp in ramps])
    assert (row["ea"], row["enthalpy"]) == pytest.approx((46.12, 138), rel=0.02)


def test_one_heating_rate_records_no_activation_energy(record, ramps, rng):
    assert "three heating rates" in record("--kinetics", [Truth().heat_flow(ramps[0], rng)], code=2)
