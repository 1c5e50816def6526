import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import r2_score

from benchmarks.kinetics_curves import tg_points, true_tg_c, write_all
from benchmarks.kinetics_paper import dsc_run, md_scans, partial_cure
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


def test_r2_is_that_of_the_reported_equation(cli, fit, rng):
    table = tg_points(rng)
    result, is_md = fit([table], *ENDS, "--html", "tg.html"), table.source == "md"
    predicted_c = true_tg_c(table.alpha, result["lambda"]) + result["md_offset_k"] * is_md
    for key, rows in (("r2_md", is_md), ("r2_measured", ~is_md)):
        assert result[key] == pytest.approx(r2_score(table.tg_c[rows], predicted_c[rows]))
    adjusted_c = table.tg_c - result["md_offset_k"] * is_md
    expected = r2_score(adjusted_c, true_tg_c(table.alpha, result["lambda"]))
    assert result["r2"] == pytest.approx(expected)
    assert f"R² = {expected:.4f}" in cli("analyze", "tg-cure", "run0.csv", *ENDS).text
    assert f"R² = {expected:.4f}" in Path("tg.html").read_text(encoding="utf-8")


def test_two_points_have_no_r2(fit, rng):
    assert fit([tg_points(rng)[1:3]], *ENDS)["r2"] is None


def test_faint_residual_heat_does_not_pass_for_full_cure(fit, rng):
    """After 3 min at 100 °C, Tg is some 28 K short, and the heat left is too faint to see."""
    runs = [partial_cure(minutes, 100, rng) for minutes in (3, 30)]
    result = fit([*runs, tg_points(rng)[:4]], "--total-heat", 138.1)
    assert result["tg_inf_c"] == pytest.approx(89.12, abs=2)
    assert "run0.csv is left out" in result["warnings"][0]


def test_the_uncured_scan_must_show_a_cure(fit, rng, tmp_path):
    (cold,) = write_all([dsc_run([(0, -100), (900, -25)], rng)], tmp_path, "cold")
    assert "cure" in fit([tg_points(rng)], "--uncured", cold, code=2)


@pytest.fixture
def md_points(cli, fit, rng):
    """Run `analyze md-tg` on tables of scans by name, and hand its output to `analyze tg-cure`."""

    def call(scans, *options, code=0):
        for name, table in scans.items():
            Path(name).parent.mkdir(exist_ok=True)
            table.to_csv(name, index=False)
        found = cli("analyze", "md-tg", *scans, "--by", "volume", "--json")
        # As Windows PowerShell's `>` writes it.
        Path("md.json").write_text(found.out, encoding="utf-16")
        result = fit([tg_points(rng)[:6]], "md.json", *options, code=code)
        if code:
            return result
        return [(p["alpha"], p["tg_c"]) for p in result["points"] if p["source"] == "md"]

    return call


def scan_with_tg(tg_k, rng):
    kelvin = np.arange(150.0, 500, 5)
    volume = 0.9 + np.where(kelvin < tg_k, 2e-4, 6e-4) * (kelvin - tg_k)
    return pd.DataFrame({"temperature (K)": kelvin, "specific volume": rng.normal(volume, 1e-4)})


@pytest.mark.parametrize("name", ["alpha0.65.csv", "cure_65pct.csv", "alpha=0.65/scan_2.csv"])
def test_a_scans_name_gives_its_cure(md_points, rng, name):
    (point,) = md_points({name: scan_with_tg(300, rng)})
    assert point == (0.65, pytest.approx(26.85, abs=1))


@pytest.mark.parametrize("name", ["scan.csv", "cure2.csv", "alpha0_5.csv", "alpha050.csv"])
def test_an_unclear_name_is_not_guessed_at(md_points, rng, name):
    assert "like alpha0.65" in md_points({name: scan_with_tg(300, rng)}, code=2)


def test_replicas_and_legs_of_md_scans_count_once(md_points, rng):
    legs = [
        scan_with_tg(tg_k + shift_k, rng)[::step].assign(alpha=0.5, replica=replica, leg=leg)
        for replica, shift_k in ((1, -4), (2, 4))
        for leg, tg_k, step in (("cooling", 280, -1), ("heating", 300, 1))
    ]
    scans = {"scans.csv": pd.concat(legs)}
    assert md_points(scans) == [(0.5, pytest.approx(6.85, abs=1))]
    assert md_points(scans, "--md-leg", "heating") == [(0.5, pytest.approx(26.85, abs=1))]


def test_other_json_and_a_missing_leg_are_refused(fit, md_points, rng):
    scans = {"scans.csv": md_scans(rng).query("alpha < 0.35")}
    assert "no scan here has a cooling" in md_points(scans, "--md-leg", "cooling", code=2).lower()
    sound = json.loads(Path("md.json").read_bytes())
    scan = sound["results"][0]
    for results in (1, [scan | {"low": -5}], [scan | {"high": scan["low"] - 1}]):
        Path("md.json").write_text(json.dumps(sound | {"results": results}), encoding="utf-8")
        assert "not the output of" in fit([tg_points(rng)], "md.json", code=2)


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
