import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.kinetics_curves import tg_points, true_tg_c, write_all
from campaign_thermal.tg_cure.dibenedetto import DiBenedetto
from campaign_thermal.tg_cure.fusion import fuse, pinned_kernel
from campaign_thermal.tg_cure.points import End, Points

ENDS = ("--tg0", -56.32, "--tg-inf", 89.12)


@pytest.fixture
def fit(cli, tmp_path):
    def call(tables, *options, code=0):
        paths = write_all(tables, tmp_path)
        finished = cli("analyze", "tg-cure", *paths, *options, "--json", code=code)
        return finished.text if code else finished.json

    return call


def test_dibenedetto_reference_values():
    curve = DiBenedetto(-56.32, 89.12, 0.31)
    assert curve.tg_c(0.53) == pytest.approx(-18.647, abs=1e-3)
    assert curve.tg_c(0.8976) == pytest.approx(50, abs=0.02)


def test_the_residual_is_pinned_at_both_ends():
    assert pinned_kernel(np.array([0.0, 1.0]), np.linspace(0, 1, 9)) == pytest.approx(0, abs=1e-12)


def test_biased_md_points_do_not_drag_the_curve(fit, rng, tmp_path):
    result = fit([tg_points(rng)], *ENDS, "--html", "tg.html")
    curve = pd.DataFrame(result["curve"])
    truth = true_tg_c(curve.alpha)
    assert truth.between(curve.low - 1e-9, curve.high + 1e-9).mean() >= 0.9
    assert (curve.high - curve.low).max() < 15
    assert curve.tg_c.iloc[[0, -1]].tolist() == [-56.32, 89.12]
    assert result["lambda"] == pytest.approx(0.31, abs=0.03)
    assert result["md_offset_k"] == pytest.approx(15, abs=5)
    assert "<img" in (tmp_path / "tg.html").read_text(encoding="utf-8")


@settings(max_examples=20)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(-90, 150), st.booleans()), min_size=2))
def test_any_points_give_a_rising_curve_between_the_ends(rows):
    alpha, tg_c, is_md = np.array(rows).T
    points = Points(alpha, tg_c, is_md.astype(bool), np.zeros(len(rows)))
    curve = fuse(points, (End.of(points, 0, -50), End.of(points, 1, 100)))
    assert (np.diff(curve.tg_c) >= 0).all()
    assert curve.tg_c[[0, -1]].tolist() == [-50, 100]
    assert ((curve.low_c <= curve.tg_c) & (curve.tg_c <= curve.high_c)).all()


def test_unmeasured_ends_are_fitted_and_flagged(fit):
    alpha = np.linspace(0.2, 0.95, 9)
    result = fit([pd.DataFrame({"alpha": alpha, "tg_c": true_tg_c(alpha)})])
    assert (result["tg0_c"], result["tg_inf_c"]) == pytest.approx((-56.32, 89.12), abs=0.1)
    assert len([warning for warning in result["warnings"] if "extrapolated" in warning]) == 2


def test_smoke_rows_and_gaps_stay_out(fit, rng):
    lab = tg_points(rng).query("source == 'dsc'")
    md = pd.DataFrame(
        {"alpha": [0.2, 0.4, 0.6], "tg_c": [90, 10, None], "preset": ["smoke", "Smoke", "screen"]}
    ).assign(source="md", low=None, high=None)
    result = fit([lab, md])
    assert result["curve"] == fit([lab])["curve"]
    assert "2 of the rows come from a 'smoke'" in result["warnings"][0]
    assert fit([lab, md], "--allow-smoke")["md_offset_k"] is not None


def test_per_cent_kelvin_and_a_european_spreadsheet(cli, fit, rng, tmp_path):
    table = tg_points(rng).round(2)
    other = pd.DataFrame(
        {
            "METHOD": table.source.str.upper(),
            "Tg (K)": table.tg_c + 273.15,
            "Degree of cure (%)": 100 * table.alpha,
        }
    )
    text = "Resin A\n\n" + other.round(2).to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "eu.csv").write_text(text, encoding="utf-16")
    found = cli("analyze", "tg-cure", "eu.csv", "--json").json
    assert found["lambda"] == pytest.approx(fit([table])["lambda"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.head(2), "partial cures"),
        (lambda t: t.assign(tg_c=-t.tg_c), "does not rise"),
        (lambda t: t.replace({"alpha": {0.55: 55}}), "not between 0 and 1"),
        (lambda t: t.replace({"source": {"md": "dma"}}), "several methods"),
        (lambda t: t.assign(Tg=t.pop("tg_c") + 273.15), "kelvin"),
        (lambda t: t.rename(columns={"tg_c": "value"}), "--tg-column"),
    ],
)
def test_unusable_tables_are_refused(fit, rng, spoil, message):
    assert message in fit([spoil(tg_points(rng))], code=2)
