"""The manual's path from raw files to the gel point and the Tg curve, on simulated files.

The expected values are those that the paper publishes, from which the files were simulated.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.kinetics_curves import true_tg_c
from benchmarks.kinetics_paper import MD_OFFSET_K, partial_cure, write_raw_files
from tests.manual import follow


def saved(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def test_the_published_parameters_are_recovered(cli, tmp_path):
    write_raw_files(tmp_path, np.random.default_rng(0))
    follow("cure.md", cli)

    model = saved("resin.json")
    assert (model["e1_kj_mol"], model["enthalpy_j_g"]) == pytest.approx((46.12, 138.1), rel=0.005)
    assert saved("gel.json")["samples"][0]["alpha"] == pytest.approx(0.53, abs=0.005)
    curve = pd.DataFrame({key: saved("tg.json")[key] for key in ("alpha", "tg_c")})
    assert curve.tg_c.iloc[[0, -1]].tolist() == pytest.approx([-56.32, 89.12], abs=0.3)
    assert (curve.tg_c - true_tg_c(curve.alpha)).abs().max() < 4


@pytest.mark.parametrize("hold_c", [70, 100])
def test_the_fit_holds_the_published_lambda(cli, tmp_path, hold_c):
    """At 100 °C, the paper's own hold, most samples have too little heat left to measure."""
    write_raw_files(tmp_path, np.random.default_rng(1), hold_c)
    scans = cli("analyze", "md-tg", "scans.csv", "--by", "volume", "--json").out
    Path("md.json").write_text(scans, encoding="utf-8")
    files = [*tmp_path.glob("partial*"), "uncured.csv", "md.json"]
    fit = cli("analyze", "tg-cure", *files, "--uncured", "uncured.csv", "--json").json
    assert fit["lambda"] == pytest.approx(0.31, abs=0.04)
    assert fit["lambda_interval"][0] < 0.31 < fit["lambda_interval"][1]
    assert fit["tg_inf_c"] == pytest.approx(89.12, abs=2)
    assert fit["md_offset_k"] == pytest.approx(MD_OFFSET_K, abs=5)
    assert fit["r2_md"] > 0.97
    band = pd.DataFrame(fit["curve"])
    assert true_tg_c(band.alpha).between(band.low, band.high).mean() >= 0.9
    assert any("too faint to measure" in warning for warning in fit["warnings"])


def test_a_faint_residual_cure_just_past_tg_is_not_called_full_cure(cli):
    """About 7 % of the heat is left, as a low hump that the glass transition half hides."""
    partial_cure(3, 100, np.random.default_rng(0)).to_csv("faint.csv", index=False)
    assert "No degree of cure" in cli("analyze", "dsc", "faint.csv", "--total-heat", 138.1).text
    partial_cure(30, 100, np.random.default_rng(0)).to_csv("cured.csv", index=False)
    assert "cure 100%" in cli("analyze", "dsc", "cured.csv", "--total-heat", 138.1).text
