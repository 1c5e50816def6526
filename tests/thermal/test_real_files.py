"""Public exports against the values that their authors or an independent analysis gave."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx

from campaign_thermal.dsc.analysis import analyse
from campaign_thermal.readers import read_run, read_runs

from .hard_curves import KINDS, backgrounds, judge, simulate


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
    assert not cure.heat_doubts()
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
    assert (len(result["segments"]), result["peak_c"], result["tg_c"]) == (segments, None, None)


def test_rheometer_and_conversion_tables(find):
    runs = read_runs(find("rheometer/rheocompass_gelation.csv"), "rheometer")
    assert [run.name.endswith("UV Cure") for run in runs] == [True] * 12
    run = read_run(find("kamal-simulated/*_20C_*"), "cure")
    assert run.segments[0].rate_k_min == pytest.approx(26.67, abs=0.01)
    assert run.conversion[[0, -1]] == pytest.approx([0, 1])


@pytest.mark.parametrize(
    ("pattern", "tg_c", "enthalpy", "event"),
    [
        ("dsc-hard/polyamide_150.txt", None, None, ("melting", 210)),
        ("dsc-hard/moulding*", None, approx(111, rel=0.05), ("cure", 112.2)),
        ("dsc-hard/heat_cool*", approx(-14.8, abs=2.5), None, ("melting", 52)),
        ("dsc-hard/pmma*", approx(117.5, abs=2.5), None, ("decomposition", 363)),
        ("dsc-hard/pet*", None, None, ("melting", 248)),
        ("made-up/01*", approx(60, abs=3), None, None),
        ("made-up/02*", None, None, None),
        ("made-up/05*", approx(-10, abs=3), None, ("crystallisation", 16)),
        ("made-up/06*", approx(90, abs=1), None, None),
        ("made-up/07*", None, None, ("melting", 225)),
        ("made-up/09*", approx(95, abs=1), None, None),
        ("made-up/15*", approx(170, abs=1), None, None),
        ("made-up/19*", None, approx(60, rel=0.03), ("decomposition", 330)),
    ],
)
def test_hard_files(cli, find, pattern, tg_c, enthalpy, event):
    (result,) = cli("analyze", "dsc", find(pattern), "--json").json["results"]
    assert (result["tg_c"], result["enthalpy_j_g"]) == (tg_c, enthalpy)
    if event:
        named = [(e["name"], e["at_c"]) for leg in result["segments"] for e in leg["events"]]
        assert (event[0], approx(event[1], abs=2)) in named


@pytest.mark.parametrize("number", ["03", "04"])
def test_a_dip_before_a_cure_is_no_tg(find, number):
    analysis = analyse(read_run(find(f"made-up/{number}*"), "dsc"))
    assert (analysis.glass_leg, analysis.cure_leg.exotherm.peak_c) == (None, approx(135, abs=1))


def test_a_start_up_is_no_hold(find):
    analysis = analyse(read_run(find("made-up/12*"), "dsc"))
    assert (len(analysis.legs), analysis.notes) == (1, [])
    assert analysis.enthalpy_j_g() == approx(300, rel=0.01)


@pytest.mark.parametrize(("minutes", "alpha", "tg_c"), [(5, 0.72, 8.1), (30, 0.998, 88.1)])
def test_partial_cures(cli, find, minutes, alpha, tg_c):
    path = find(f"made-up/20*_{minutes}min*")
    (result,) = cli("analyze", "dsc", path, "--total-heat", 138.1, "--json").json["results"]
    assert result["degree_of_cure"] == approx(alpha, abs=0.005)
    assert result["tg_c"] == approx(tg_c, abs=0.5)


def test_made_up_layouts(cli, find):
    hold = cli("analyze", "dsc", find("made-up/08*"), "--mass", 10, "--json").json["results"]
    assert hold[0]["enthalpy_j_g"] == approx(783, rel=0.01)
    gel = cli("analyze", "gel", find("made-up/10*"), "--json").json["results"]
    assert [each["crossover_s"] for each in gel] == approx([300], abs=1)
    dma = cli("analyze", "dma", find("made-up/11*"), "--json").json["results"]
    assert [each["tg_c"] for each in dma] == approx([115, 121, 127], abs=0.3)


def test_ten_samples_side_by_side(find):
    runs = read_runs(find("dsc-hard/netzsch_compare.txt"), "dsc")
    rates = [[leg.rate_k_min for leg in run.segments] for run in runs]
    assert rates == [approx([20, -20, 20])] * 10
    analysis = analyse(runs[2])  # small melts, a ringing furnace and a cooler that falls behind
    assert (analysis.glass_leg, analysis.cure_leg) == (None, None)


def test_the_binary_file_holds_what_its_text_export_does(find):
    binary, text = (read_run(find(f"dsc-hard/polyamide_150.{e}"), "dsc") for e in ("001", "txt"))
    assert (binary.mass_mg, binary.exotherm) == (text.mass_mg, text.exotherm)
    for signal, tolerance in (("temperature_c", 0.01), ("heat_flow_mw", 0.01)):
        # The text export has fewer rows, so they are compared at its times.
        own = np.interp(text.time_s, binary.time_s, getattr(binary, signal))
        assert np.quantile(np.abs(own - getattr(text, signal)), 0.99) < tolerance


def test_simulated_transitions_on_real_baselines(shared_data):
    """A sample of `benchmarks/instrument_hard.py`, which gives the rates."""
    grounds = backgrounds(shared_data / "instruments")
    verdicts = Counter(judge(*simulate(kind, seed, grounds)) for kind in KINDS for seed in range(3))
    assert verdicts["wrong"] <= 1
    assert verdicts["right"] >= 30
