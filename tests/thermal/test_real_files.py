"""Public exports against the values that their authors or an independent analysis gave."""

import pytest

from campaign_thermal.dsc.analysis import analyse
from campaign_thermal.readers import read_run, read_runs


@pytest.fixture
def find(shared_data):
    def only(pattern):
        (path,) = (shared_data / "instruments").glob(pattern)
        return path

    return only


@pytest.mark.parametrize(
    ("pattern", "peaks_c", "loss_peak_c"),
    [
        ("dma-epoxy-hitachi/*", {0.2: 97.6, 1: 101.2, 5: 104.6, 10: 106.1, 20: 107.9}, 92.5),
        ("dma-epoxy-trios/*", {1: 156.6}, 149.3),
    ],
)
def test_dma(cli, find, pattern, peaks_c, loss_peak_c):
    results = cli("analyze", "dma", find(pattern), "--json").json["results"]
    assert {r["frequency_hz"]: r["tg_c"] for r in results} == pytest.approx(peaks_c, abs=1)
    assert [r["loss_peak_c"] for r in results if r["selected"]] == pytest.approx(
        [loss_peak_c], abs=1
    )


@pytest.mark.parametrize(
    ("command", "pattern", "reason"),
    [
        ("dma", "dma-no-tg/ares*", "spike"),
        ("dma", "dma-no-tg/T40*", "frequency sweep"),
        ("dsc", "dsc-dialects/ta_utf16_tga*", "no heat flow"),
        ("dsc", "dsc-dialects/netzsch_sta*", "no heat flow"),
        ("dsc", "dsc-dialects/setaram*", "row 2"),
    ],
)
def test_refusals(cli, find, command, pattern, reason):
    assert reason in cli("analyze", command, find(pattern), code=2).text


@pytest.mark.parametrize(
    ("rate", "peak_c", "enthalpy"),
    [(1, 117.2, 392), (2, 132.7, 405), (5, 154.0, 361), (7, 162.4, 392), (30, 202.1, 607)],
)
def test_epoxy_ramps(cli, find, rate, peak_c, enthalpy):
    path = find(f"dsc-cure-epoxy-mettler/* {rate}deg*")
    (result,) = cli("analyze", "dsc", path, "--json").json["results"]
    assert result["heating_rate_k_min"] == pytest.approx(rate, rel=0.01)
    assert result["peak_c"] == pytest.approx(peak_c, abs=1)
    assert result["enthalpy_j_g"] == pytest.approx(enthalpy, rel=0.03)


@pytest.mark.parametrize(
    ("rate", "peak_c", "enthalpy"),
    [(3, 116.37, 326), (5, 122.0, 342), (10, 127.9, 236), (20, 137.5, 242)],
)
def test_moulding_compound_ramps(find, rate, peak_c, enthalpy):
    run = read_run(find(f"dsc-cure-smc-ta/{rate}Cpm*"), "dsc")
    cure = analyse(run).cure_leg
    assert cure.curve.segment.rate_k_min == pytest.approx(rate, rel=0.01)
    assert cure.exotherm.peak_c == pytest.approx(peak_c, abs=1)
    straight = analyse(run, baseline="straight", limits=(90, 220)).cure_leg
    assert straight.exotherm.heat == pytest.approx(enthalpy, rel=0.03)


@pytest.mark.parametrize("hold_c", [100, 110, 120])
def test_only_the_hottest_hold_began_before_the_recording(find, hold_c):
    cure = analyse(read_run(find(f"dsc-cure-smc-ta/{hold_c}C_*"), "dsc")).cure_leg
    assert cure.curve.segment.start_c == pytest.approx(hold_c, abs=0.5)
    assert cure.exotherm.starts_on_baseline == (hold_c < 120)


@pytest.mark.parametrize(("hold_c", "enthalpy"), [(120, 430), (150, 465), (180, 495)])
def test_isotherms_after_three_minutes(find, hold_c, enthalpy):
    run = read_run(find(f"dsc-isothermal-pyris/*_{hold_c}.xlsx"), "dsc")
    hold = run.segments[-1]
    limits = (3 - run.time_s[hold.start] / 60, hold.duration_s / 60)
    assert analyse(run, limits=limits).enthalpy_j_g() == pytest.approx(enthalpy, rel=0.03)
    cure = analyse(run).cure_leg.exotherm
    assert cure.heat == pytest.approx(enthalpy, rel=0.06)
    assert cure.peak_s > 180  # not the furnace's overshoot


@pytest.mark.parametrize(
    ("name", "mass_mg", "rate", "direction", "segments"),
    [
        ("ta_universal_analysis", 9, 1, "up", 2),
        ("ta_trios_decimal_comma", 12.3, 10, "down", 4),
        ("netzsch_dsc", 77.8, 5, "down", 5),
        ("pyris_ascii", 7.244, 10, "down", 2),
        ("pyris_csv", None, 10, "down", 2),
    ],
)
def test_dialects_of_samples_that_do_not_cure(cli, find, name, mass_mg, rate, direction, segments):
    (result,) = cli("analyze", "dsc", find(f"dsc-dialects/{name}.txt"), "--json").json["results"]
    assert (result["mass_mg"], result["exotherm_direction"]) == (mass_mg, direction)
    assert result["heating_rate_k_min"] == pytest.approx(rate, rel=0.02)
    assert (len(result["segments"]), result["peak_c"]) == (segments, None)


def test_rheometer_and_conversion_tables(find):
    runs = read_runs(find("rheometer/rheocompass_gelation.csv"), "rheometer")
    assert [run.name.endswith("UV Cure") for run in runs] == [True] * 12
    run = read_run(find("kamal-simulated/*_20C_*"), "cure")
    assert run.segments[0].rate_k_min == pytest.approx(26.67, abs=0.01)
    assert run.conversion[[0, -1]] == pytest.approx([0, 1])
