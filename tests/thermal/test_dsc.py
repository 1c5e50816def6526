from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import gamma, norm

from .exports import DSC_HEADER, dsc_dialects, partly_cured, scan, table, write

MASS = ("--mass", 10)


@pytest.fixture
def dsc(cli):
    def analyse(rows, *options, header=DSC_HEADER):
        path = write(table(header, rows))
        return cli("analyze", "dsc", path, "--json", *options).json["results"][0]

    return analyse


def triangle(start_s=200, end_s=600, k_min=10):
    time_s = np.arange(end_s + 1.0)
    mw = np.interp(time_s, start_s + np.array([0, 100, 200]), [0, 10, 0])
    return np.c_[time_s, 50 + time_s * k_min / 60, mw]


@pytest.mark.parametrize("shape", [(200, 600, 10), (50, 300, 10), (0, 200, 10), (100, 600, 0)])
@pytest.mark.parametrize(
    ("header", "scale", "options"),
    [
        (DSC_HEADER, [1, 1, 1], MASS),
        (("Time (min)", *DSC_HEADER[1:]), [1 / 60, 1, 1], MASS),
        ((*DSC_HEADER[:2], "Heat Flow (W/g)"), [1, 1, 0.1], ()),
        (DSC_HEADER, [1, 1, 0.01], ("--mass", 0.1)),
        (DSC_HEADER, [1, 1, -1], MASS),
        (DSC_HEADER, [1, 1, -1], (*MASS, "--exotherm", "down")),
    ],
)
def test_a_triangle_of_one_joule(dsc, shape, header, scale, options):
    result = dsc(triangle(*shape) * scale, *options, header=header)
    assert result["enthalpy_j_g"] == pytest.approx(100, rel=0.005)
    assert result["tg_c"] is None


def test_the_mass_is_asked_for_only_where_needed(cli, dsc):
    assert "--mass" in cli("analyze", "dsc", write(table(DSC_HEADER, triangle())), code=2).err
    result = dsc(partly_cured())
    assert result["tg_c"] == pytest.approx(20, abs=0.3)
    assert result["enthalpy_j_g"] is None


@pytest.mark.parametrize("noise_w_g", [0, 0.002])
@pytest.mark.parametrize(
    "spike",
    [
        lambda t: 50 * (t < 10),
        lambda t: -50 * np.exp(-t / 2),
        lambda t: 50 * np.exp(-((t - 5) ** 2) / 4),
    ],
)
def test_one_step_and_one_peak_after_a_start_up_spike(cli, spike, noise_w_g):
    rows = partly_cured(2400, noise_w_g)
    rows[:, 2] += spike(rows[:, 0])
    found = cli("analyze", "dsc", write(table(DSC_HEADER, rows)), *MASS, "--json").json
    (segment,) = found["results"][0]["segments"]
    glass, exotherm = segment["glass_transition"], segment["exotherm"]
    # The tangent at a Gaussian step's middle meets its plateaus sqrt(π/2) deviations away.
    expected = [20 - 3 * np.sqrt(np.pi / 2), 20, 20]
    keys = ("onset_c", "midpoint_c", "inflection_c")
    assert [glass[key] for key in keys] == pytest.approx(expected, abs=0.6)
    assert glass["delta_cp_j_gk"] == pytest.approx(0.3, abs=0.01)
    keys = ("onset_c", "peak_c", "end_c", "enthalpy_j_g")
    assert [exotherm[key] for key in keys] == pytest.approx([96, 120, 144, 30], abs=1)
    assert not any("another" in warning for warning in found["warnings"])


@pytest.mark.parametrize("text", dsc_dialects(partly_cured()).values(), ids=range(6))
def test_every_vendor_gives_the_same_answer(cli, text):
    (result,) = cli("analyze", "dsc", write(text), "--json").json["results"]
    assert [result["tg_c"], result["enthalpy_j_g"]] == pytest.approx([20, 30], abs=0.3)


def test_four_segments_each_selectable(cli, dsc):
    time_s = np.arange(3601.0)
    celsius = np.interp(time_s, [0, 480, 780, 1740, 3600], [20, 100, 100, -60, 250])
    cp = 1.2 + 0.3 * norm.cdf(celsius, np.where(time_s < 1740, 60, 75), 3)
    rows = np.c_[time_s, celsius, 10 * cp * np.gradient(celsius)]  # endotherm up
    result = dsc(rows, *MASS)
    kinds = ["heating", "isothermal", "cooling", "heating"]
    assert [segment["kind"] for segment in result["segments"]] == kinds
    assert (result["tg_c"], result["peak_c"]) == (pytest.approx(60, abs=0.2), None)
    for number, kind in enumerate(kinds, 1):
        chosen = dsc(rows, *MASS, "--segment", number)
        assert [(s["number"], s["kind"]) for s in chosen["segments"]] == [(number, kind)]
    assert chosen["tg_c"] == pytest.approx(75, abs=0.2)
    assert "1 to 4" in cli("analyze", "dsc", "run.csv", "--segment", 5, code=2).err


def cure_with_a_step():
    """100 J/g, lopsided, while the baseline moves by 0.6 J/(g K) with the conversion."""
    celsius = np.linspace(0, 300, 1500)
    shapes = norm(110, 8), norm(150, 18)
    j_gk = sum(50 * shape.pdf(celsius) + 0.3 * shape.cdf(celsius) for shape in shapes)
    return np.c_[celsius * 6, celsius, 10 * (j_gk - 1.5) / 6]


def test_the_default_baseline_follows_the_conversion(dsc):
    rows = cure_with_a_step()
    assert dsc(rows, *MASS)["enthalpy_j_g"] == pytest.approx(100, rel=0.005)
    inside = rows[(rows[:, 1] >= 70) & (rows[:, 1] <= 240)]
    chord = np.linspace(inside[0, 2], inside[-1, 2], len(inside))
    by_hand = np.trapezoid(inside[:, 2] - chord, inside[:, 0]) / 10
    straight = dsc(rows, *MASS, "--baseline", "straight", "--limits", "70..240")
    assert straight["enthalpy_j_g"] == pytest.approx(by_hand, rel=0.005)
    assert by_hand > 110


def test_a_blank_takes_out_the_instrument(cli, dsc):
    rows, blank = partly_cured(), partly_cured(900)
    rows[:, 2] += np.sin(rows[:, 1] / 15)
    blank[:, 2] = np.sin(blank[:, 1] / 15)
    write(table(DSC_HEADER, blank), "blank.csv")
    result = dsc(rows, *MASS, "--blank", "blank.csv")
    assert [result["tg_c"], result["enthalpy_j_g"]] == pytest.approx([20, 30], abs=0.3)
    write(table(DSC_HEADER, blank * [2, 1, 1]), "blank.csv")
    assert (
        "same temperature" in cli("analyze", "dsc", "run.csv", "--blank", "blank.csv", code=2).text
    )


def test_an_isotherm_without_a_temperature_column(dsc):
    time_s = np.arange(0, 7200.0, 4)
    mw = 10 * 400 * time_s / 400**2 * np.exp(-time_s / 400) - 0.3
    result = dsc(np.c_[time_s, mw], *MASS, "--hold", 120, header=DSC_HEADER[::2])
    assert result["enthalpy_j_g"] == pytest.approx(400, rel=0.005)
    assert result["segments"][0]["exotherm"]["peak_s"] == pytest.approx(400, abs=5)


def test_degree_of_cure(dsc):
    write(table(DSC_HEADER, partly_cured(heat_j_g=300), above=["Mass: 10 mg"]), "uncured.csv")
    for total in (300, "uncured.csv"):
        result = dsc(partly_cured(), *MASS, "--total-heat", total)
        assert result["degree_of_cure"] == pytest.approx(0.9, abs=0.002)
    assert dsc(partly_cured(heat_j_g=0), *MASS, "--total-heat", 300)["degree_of_cure"] == 1
    assert dsc(partly_cured(), *MASS, "--total-heat", 20)["degree_of_cure"] is None


@pytest.mark.parametrize("last_c", [110, 130, 145])
def test_a_scan_that_stops_in_the_exotherm_gives_no_enthalpy(cli, last_c):
    rows = partly_cured()
    path = write(table(DSC_HEADER, rows[rows[:, 1] < last_c]))
    found = cli("analyze", "dsc", path, *MASS, "--total-heat", 300, "--json").json
    (result,) = found["results"]
    assert (result["enthalpy_j_g"], result["degree_of_cure"]) == (None, None)
    assert result["tg_c"] == pytest.approx(20, abs=0.3)
    assert any("cut short" in warning for warning in found["warnings"])


def test_an_ageing_dip_is_not_a_cure(dsc):
    rows = partly_cured(heat_j_g=0)
    rows[:, 2] -= 10 * 3 / 6 * norm.pdf(rows[:, 1], 27, 2.5)
    result = dsc(rows * [1, 1, -1], *MASS)
    assert (result["exotherm_direction"], result["peak_c"]) == ("down", None)
    assert result["segments"][0]["glass_transition"]["delta_cp_j_gk"] == pytest.approx(
        0.3, abs=0.01
    )


def test_melting_after_a_step_is_neither_cure_nor_tg(cli, dsc):
    rows = partly_cured(heat_j_g=-60)
    judged = dsc(rows * [1, 1, -1], *MASS)
    assert (judged["exotherm_direction"], judged["peak_c"]) == ("down", None)
    write(table(DSC_HEADER, rows))
    found = cli("analyze", "dsc", "run.csv", *MASS, "--exotherm", "up", "--json").json
    (result,) = found["results"]
    assert (result["tg_c"], result["peak_c"]) == (pytest.approx(20, abs=0.3), None)
    assert not found["warnings"]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("rows", "tg_c", "enthalpy"),
    [
        (scan(lambda c: 400 * norm.pdf(c, 180, 18) - 40 * norm.pdf(c, 85, 3)), None, 400),
        (scan(lambda c: 50 * gamma.pdf(c, 3, 84, 10) - 0.35 * norm.cdf(c, 80, 3)), 80, 50),
        (scan(lambda c: 400 * norm.pdf(c, 130, 15), 75, 183), None, 400),
        (scan(lambda c: 400 * norm.pdf(c, 130, 18) + 3 * np.exp((c - 300) / 15)), None, 400),
        (scan(lambda c: -6 * norm.pdf(c, 80, 20) - 0.3 * norm.cdf(c, 170, 4)), 170, None),
    ],
    ids=["hardener melts", "cure just above Tg", "tight scan", "decomposes", "moist"],
)
def test_what_lies_beside_a_result_does_not_move_it(dsc, rows, sign, tg_c, enthalpy):
    result = dsc(rows * [1, 1, sign], *MASS)
    assert result["tg_c"] == (tg_c and pytest.approx(tg_c, abs=1))
    assert result["enthalpy_j_g"] == (enthalpy and pytest.approx(enthalpy, rel=0.03))


def test_separate_exotherms_are_listed_and_not_added_unasked(cli, dsc):
    rows = scan(lambda c: 280 * norm.pdf(c, 80, 10) + 170 * norm.pdf(c, 220, 12))
    result = dsc(rows, *MASS, "--total-heat", 500)
    (other,) = result["segments"][0]["other_exotherms"]
    assert [result["enthalpy_j_g"], other["enthalpy_j_g"]] == pytest.approx([280, 170], rel=0.01)
    assert result["degree_of_cure"] is None
    spanned = dsc(rows, *MASS, "--total-heat", 500, "--limits", "30..280 °C")
    assert spanned["degree_of_cure"] == pytest.approx(0.1, abs=0.01)


def test_the_gap_between_two_peaks_is_not_a_cure_upside_down(dsc):
    rows = scan(lambda c: 280 * norm.pdf(c, 150, 13) + 170 * norm.pdf(c, 340, 25), -60, 400)
    assert dsc(rows, *MASS)["peak_c"] == pytest.approx(150, abs=0.5)


def test_a_number_that_lost_its_decimal_mark_adds_no_heat(dsc):
    rows = partly_cured()
    rows[820, 2] *= 1000
    assert dsc(rows, *MASS)["enthalpy_j_g"] == pytest.approx(30, abs=0.3)


def test_filtered_noise_is_no_glass_transition(dsc):
    rows = scan(lambda c: 450 * norm.pdf(c, 160, 14))
    rows[:, 2] += lfilter([1], [1, -0.9], np.random.default_rng(1).normal(0, 0.08, len(rows)))
    result = dsc(rows, *MASS)
    assert (result["tg_c"], result["enthalpy_j_g"]) == (None, pytest.approx(450, rel=0.03))


def test_a_hold_between_an_overshoot_and_a_cooling(dsc):
    time_s = np.arange(0, 9000.0, 2)
    celsius = np.interp(time_s, [0, 8400, 9000], [120, 120, 20])
    w_g = 400 * gamma.pdf(time_s, 3, 0, 500) + 0.4 * np.exp(-(((time_s - 50) / 12) ** 2))
    result = dsc(np.c_[time_s, celsius, 10 * (w_g + 0.3 * (time_s >= 8400))], *MASS)
    assert result["enthalpy_j_g"] == pytest.approx(400, rel=0.01)
    assert result["segments"][0]["exotherm"]["peak_s"] == pytest.approx(1000, abs=10)


def test_table_and_plot(cli):
    path = write(table(DSC_HEADER, partly_cured(noise_w_g=0)), "[bold]$a$.csv")
    shown = cli("analyze", "dsc", path, *MASS, "--plot", "check.svg").text
    assert "[bold]$a$.csv" in shown
    assert "96.0 °C 120.0 °C 144.0 °C" in shown
    picture = Path("check.svg").read_text(encoding="utf-8")
    assert all(
        label in picture for label in ("Tg midpoint 20.0", "Baseline and limits", "30.0 J/g")
    )


@pytest.mark.parametrize(
    "option",
    [
        "--mass=0",
        "--mass=nan",
        "--limits=90",
        "--limits=300..400",
        "--limits=70..240 min",
        "--total-heat=-3",
        "--unit=time",
    ],
)
def test_bad_options(cli, option):
    assert cli("analyze", "dsc", write(table(DSC_HEADER, partly_cured())), option, code=2).err
